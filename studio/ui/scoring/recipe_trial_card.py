"""Trying the recipe: on the cases' known answers, and on any that is typed."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer

from studio.analysis.calibration.recipe_trial import with_contradiction_gate
from studio.core.formatting import when
from studio.engine.hub import NotDownloaded
from studio.kinds.registry import kind_of
from studio.ui.scoring.misjudged import MisjudgedList
from studio.ui.scoring.try_answer_panel import TryAnswerPanel
from studio.ui.state.preflight import Preflight
from studio.ui.state.recipe_tester import RecipeTester
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialogs import Action, Dialog
from studio.ui.widgets.labels import IconLabel, label, show_text
from studio.ui.widgets.layout import NEAR, STRETCH, Card, column, row, rule
from studio.ui.widgets.notices import ActionButton


class RecipeTrialCard(Card):
    def __init__(
        self, tester: RecipeTester, preflight: Preflight, fit_weights: Callable[[], object]
    ) -> None:
        super().__init__()
        self._document, self._job = tester.document, tester.job
        self._tester, self._preflight, self._fit_weights = tester, preflight, fit_weights
        self._sign = IconLabel()
        self._headline = label(look="strong", wrap=True)
        self._advice = label(wrap=True)
        self._basis = label(look="small", wrap=True)
        self._action = ActionButton("")
        self._see = Button("See which", self._list_answers, look="link")
        self._typed = TryAnswerPanel(tester)
        self._progress_timer = QTimer(self, interval=500)
        self._progress_timer.timeout.connect(self._draw)
        self.set_parts(
            label("Try the scoring", "heading"),
            column(
                row(self._sign, self._headline, grow=1),
                row(self._basis, self._see, grow=0),
                spacing=2,
            ),
            self._advice,
            row(self._action, STRETCH),
            rule(),
            self._typed,
            spacing=NEAR,
        )
        tester.changed.connect(self._draw)

    def display(self) -> None:
        scenario = self._document.scenario
        self.setVisible(kind_of(scenario).compares_texts and bool(scenario.cases))
        if not self.isHidden():
            self._tester.update()
            self._draw()
            self._typed.display()

    def _draw(self) -> None:
        tester, trial = self._tester, self._tester.trial
        if tester.working:
            self._progress_timer.start()
        else:
            self._progress_timer.stop()
        self._see.setVisible(bool(trial and (trial.passing_wrong or trial.failing_right)))
        self._action.setEnabled(not self._job.busy)
        if trial and (trial.right or trial.wrong or trial.unscored):
            sign = ("check", "good") if trial.is_clear else ("alert-outline", "warning")
            self._sign.set_icon(*sign)
            remedies: dict[str, Action] = {
                "contradiction": ("Fail opposite answers", self._add_gate),
                "fit": ("Tune the scoring…", self._fit_weights),
                "rate": ("Rate real answers", partial(self._document.show_page, "rate")),
            }
            rated = when(
                "rating" in self._document.scenario.recipe.entries,
                " Your ratings are left out.",
            )
            self._say(
                trial.headline,
                trial.basis + rated,
                trial.doubt or trial.advice,
                None if trial.doubt else remedies.get(trial.remedy),
            )
            return
        self._sign.set_icon("information-outline", "muted")
        if trial:
            self._say(
                "No known answers to try it on",
                "Give some cases a known-wrong answer or a second expected one, and this shows "
                "whether the scoring tells them apart.",
            )
        elif tester.working:
            self._say(
                "Scoring the cases' known answers…", tester.progress, action=("Stop", tester.stop)
            )
        elif isinstance(tester.problem, NotDownloaded):
            self._say(
                "This takes a download first",
                "Comparing answers by their meaning takes a helper model on this computer.",
                action=("Download…", self._download),
            )
        else:
            why = str(tester.problem or when(self._job.busy, "It waits for the work under way."))
            self._say(
                "Would wrong answers pass?",
                why or "Scoring the known answers takes a while here.",
                action=("Find out", self._find_out),
            )

    def _say(
        self, headline: str, basis: str, advice: str = "", action: Action | None = None
    ) -> None:
        show_text(self._headline, headline)
        show_text(self._basis, basis)
        show_text(self._advice, advice)
        self._action.offer(action)

    def _find_out(self) -> None:
        self._tester.update(asked=True)
        self._draw()

    def _add_gate(self) -> None:
        recipe = with_contradiction_gate(self._document.scenario.recipe)
        self._document.edit_recipe("add check for contradictions", recipe)
        self._download()

    def _download(self) -> None:
        self._preflight.with_scoring_models(self._find_out)

    def _list_answers(self) -> None:
        if (trial := self._tester.trial) is None:
            return
        found = [*trial.passing_wrong, *trial.failing_right]
        dialog = Dialog(self, trial.headline, 760)
        answers = MisjudgedList([(each, each.score.total or 0) for each in found], 320)
        dialog.accepted.connect(
            lambda: self._typed.show_answer(answers.chosen.case, answers.chosen.text)
        )
        dialog.present_list(trial.basis, answers, "See its score")
