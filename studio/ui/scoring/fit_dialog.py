"""Fitting the weights and the pass mark to ratings and known answers."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QGridLayout, QWidget

from studio.analysis.calibration.fit import RecipeFit, applied
from studio.analysis.calibration.labelled_answers import automatic
from studio.core.errors import StudioError
from studio.core.formatting import count, when
from studio.core.setup.recipe import Recipe
from studio.engine.hub import NotDownloaded
from studio.operations.fit import fit_scenario
from studio.operations.try_recipe import MeasureTexts
from studio.scoring.entry_titles import title_of
from studio.ui.scoring.misjudged import MisjudgedList
from studio.ui.state.preflight import Preflight
from studio.ui.state.recipe_tester import RecipeTester
from studio.ui.tasks import Failure
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialogs import Dialog
from studio.ui.widgets.labels import ElidedLabel, label
from studio.ui.widgets.layout import GAP, MARGIN, STRETCH, Part, column, refill, rule, scrolling
from studio.ui.widgets.notices import Notice

_ABOUT = (
    "This sets how much each part of the score counts, and the pass mark, so that the scoring "
    "agrees with your ratings and with the cases' expected and known-wrong answers."
)


def _table(*rows: tuple[str, ...]) -> QGridLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(MARGIN + GAP)
    grid.setVerticalSpacing(3)
    grid.setColumnStretch(0, 1)
    for line, (first, *others) in enumerate(rows):
        grid.addWidget(ElidedLabel(first, "" if line else "caption"), line, 0)
        for place, text in enumerate(others, 1):
            grid.addWidget(
                label(text, "" if line else "caption"), line, place, Qt.AlignmentFlag.AlignRight
            )
    return grid


class FitWeightsDialog(Dialog):
    def __init__(self, window: QWidget, tester: RecipeTester, preflight: Preflight) -> None:
        super().__init__(window, "Tune the scoring", 720)
        self._window, self._tester, self._preflight = window, tester, preflight
        self._document = tester.document
        self._scenario = self._document.scenario
        self._fit: RecipeFit | None = None
        self._headline = label("Scoring the rated and known answers…", "heading", wrap=True)
        self._body = column(STRETCH, spacing=GAP)
        self._progress_timer = QTimer(self, interval=500)
        self._progress_timer.timeout.connect(
            lambda: self._headline.setText(
                f"Scoring the rated and known answers… {tester.progress}"
            )
        )
        self._progress_timer.start()
        self.setMinimumHeight(600)
        rate = Button("Rate answers", self._go_to_rate, icon="thumbs-up-down-outline")
        self.present(
            [self._headline, scrolling(self._body)], "Apply", about=_ABOUT, extra=[rate], grow=1
        )
        self.accept_button.setEnabled(False)
        self.accepted.connect(self._apply)
        self.finished.connect(self._end)
        self._waiting = True
        if tester.job.busy:
            self._show("Wait until the work under way has ended.")
        else:
            tester.submit(self._work, self._show, self._failed, replaces="fit")

    def _work(self, measure: MeasureTexts) -> RecipeFit | str:
        return fit_scenario(self._document.file, self._scenario, measure)

    def _failed(self, failure: Failure) -> None:
        if self._waiting and isinstance(failure, NotDownloaded):
            self._waiting = False
            self.reject()
            self._preflight.with_scoring_models(
                lambda: FitWeightsDialog(self._window, self._tester, self._preflight)
            )
        else:
            self._show(str(failure) if isinstance(failure, StudioError) else "Stopped.")

    def _show(self, result: RecipeFit | str) -> None:
        if not self._waiting:
            return
        self._waiting = False
        self._progress_timer.stop()
        if isinstance(result, str):
            self._headline.setText(result)
            refill(self._body, STRETCH)
            self.setMinimumHeight(0)
            self.resize(self.width(), 280)
            return
        self._fit = result
        self._headline.setText(result.headline)
        refill(self._body, *self._parts(result, automatic(self._scenario.recipe)))
        self.accept_button.setEnabled(result.helps)

    def _parts(self, result: RecipeFit, before: Recipe) -> list[Part]:
        sources = [
            (count(a.size, "rating" if a.rated else "known answer"), a.before, a.after)
            for a in result.agreements
        ]
        agreements = _table(
            ("Pass or fail agrees with", "Now", "Tuned"),
            *((source, f"{now:.0%}", f"{fitted:.0%}") for source, now, fitted in sources),
        )
        method = "“Tuned” is measured on cases that played no part in the tuning." + when(
            any(each.rated for each in result.agreements),
            " You are mostly asked about doubtful answers, so agreement on all answers is likely "
            "higher.",
        )
        after = result.recipe if result.helps else before

        def share(recipe: Recipe, name: str) -> str:
            entry = recipe.entries[name]
            if entry.must_pass and not entry.weight:
                return "must pass"
            return f"{recipe.shares.get(name, 0):.0%}"

        rows = [
            ("Measure", "Agrees on its own", "Counts now", "Tuned"),
            *(
                (title_of(e), f"{result.alone[n]:.0%}", share(before, n), share(after, n))
                for n, e in before.entries.items()
            ),
            ("Pass mark", "", f"{before.threshold:.2f}", f"{after.threshold:.2f}"),
        ]
        weights = _table(*(each if result.helps else each[:-1] for each in rows))
        advice = when(
            not result.helps,
            "Keep the scoring as it is, rate more answers, or add a measure or a check that sees "
            "what these miss.",
        )
        parts: list[Part] = [
            agreements,
            label(f"{method} {advice}", "small", wrap=True),
            rule(),
            weights,
        ]
        if result.caution:
            parts.insert(0, caution := Notice())
            caution.say(result.caution, "warning")
        if not result.differing:
            return [*parts, STRETCH]
        title = (
            f"Where the scoring {when(result.helps, 'still ')}differs: "
            f"{count(len(result.differing), 'answer')}"
        )
        return [*parts, label(title, "strong"), MisjudgedList(result.differing, 130)]

    def _end(self) -> None:
        if self._waiting:
            self._waiting = False
            self._tester.stop()

    def _go_to_rate(self) -> None:
        self.reject()
        self._document.show_page("rate")

    def _apply(self) -> None:
        document = self._document
        if self._fit:
            recipe = applied(self._fit.recipe, document.scenario.recipe)
            document.show_page("scoring")
            document.edit_recipe("tune the scoring", recipe)
