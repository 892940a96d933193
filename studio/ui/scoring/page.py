"""Editing a scenario's kind of answer and its recipe."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QShowEvent

from studio.core.cases.problems import has_expected
from studio.core.formatting import count, quoted
from studio.core.setup.recipe import Recipe
from studio.kinds.registry import kind_of
from studio.operations.run.readiness import SetupProblem
from studio.scoring.cleanup import CLEANUP_STEPS
from studio.scoring.entry_titles import title_of
from studio.scoring.recipe_entries import all_entries, needs_expected
from studio.scoring.recipes import PRESETS, is_extra, matching_preset, mismatch_warning, with_preset
from studio.ui.page import Page
from studio.ui.scoring.actions_card import ActionsCard
from studio.ui.scoring.answer_format_card import AnswerFormatCard
from studio.ui.scoring.choice_method_card import ChoiceMethodCard
from studio.ui.scoring.encoder_card import EncoderCard
from studio.ui.scoring.judge import JudgeCard
from studio.ui.scoring.kind_card import KindCard
from studio.ui.scoring.recipe_trial_card import RecipeTrialCard
from studio.ui.scoring.rules import RulesCard
from studio.ui.scoring.schema_dialog import ask_for_schema
from studio.ui.scoring.score_preview import ScorePreviewCard
from studio.ui.scoring.try_reply_card import TryReplyCard
from studio.ui.scoring.weights import WeightsEditor
from studio.ui.state.preflight import Preflight
from studio.ui.state.recipe_tester import RecipeTester
from studio.ui.state.run_commands import RunCommands
from studio.ui.state.settled_scenario import SettledScenario
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.fields import CheckBox, NumberField, explained, setting
from studio.ui.widgets.fold import Fold
from studio.ui.widgets.labels import label, tip
from studio.ui.widgets.layout import (
    MARGIN,
    NEAR,
    ROOM,
    STRETCH,
    add,
    card,
    column,
    heading,
    row,
    scrolling,
)
from studio.ui.widgets.notices import Notice


def _in_words(recipe: Recipe) -> str:
    """Describe comparisons that are no preset's, which an import can bring as well as an edit."""
    if titles := [title_of(entry) for entry in recipe.metrics if not is_extra(entry)]:
        return f"Answers are now compared by {quoted(titles)}. Choose a kind to replace that."
    return "Choose one to compare each answer with the expected ones."


class ScoringPage(Page):
    def __init__(
        self,
        runs: RunCommands,
        tester: RecipeTester,
        preflight: Preflight,
        fit_weights: Callable[[], object],
    ) -> None:
        super().__init__(tester.document)
        self._library = preflight.library
        self._presets = {}
        for name, preset in PRESETS.items():
            self._presets[name] = button = Button(preset.title, partial(self._use_preset, name))
            button.setCheckable(True)
            button.setToolTip(tip(preset.explanation))
        self._preset_note = label(look="small", wrap=True)
        self._mismatch_notice = Notice()
        self._fit = Button("Tune the scoring…", fit_weights, look="link")
        self._weights = WeightsEditor(self.document, self._fit)
        self._threshold = NumberField("Pass mark", 0, 1, 0.05, self._set_threshold)
        self._steps = {
            name: CheckBox(step.title, partial(self._switch_step, name))
            for name, step in CLEANUP_STEPS.items()
        }
        self._encoder_card = EncoderCard(self.document)
        self._rules = RulesCard(self.document)
        # The judge's card follows whichever list brought the judge in.
        self._rules_judge = JudgeCard(self.document, self._library)
        self._judge = JudgeCard(self.document, self._library)
        self._recipe_trial = RecipeTrialCard(tester, preflight, fit_weights)
        self.effect = ScorePreviewCard(runs)

        settled = SettledScenario(self.document)
        self._try_reply = TryReplyCard(settled)

        self._kind = KindCard(self.document)
        self._method = ChoiceMethodCard(self.document)
        self._format = AnswerFormatCard(self.document, settled)
        self._actions = ActionsCard(self.document)
        self._preset_card = card(
            label("Kind of text", "heading"),
            row(*self._presets.values(), spacing=4),
            self._preset_note,
            self._mismatch_notice,
            spacing=NEAR,
        )
        self._more = Fold("More", "", self.draw)
        paste = Button("Paste a JSON schema…", lambda: ask_for_schema(self, self.document))
        about = "If a program will read the answers, its programmer can give you their fields."
        self._schema = card(setting("Fields from a schema", about, paste))
        about = "Each part gives an answer 0 to 1. The sliders set how much each one counts."
        self._weights_card = card(heading("What the score is made of", about), self._weights)
        about = "An answer passes from this score up."
        self._pass_mark = card(setting("Pass mark", about, self._threshold))
        left = column(
            self._kind,
            self._method,
            self._format,
            self._actions,
            self._rules,
            self._rules_judge,
            self._preset_card,
            self._more,
            self._schema,
            self._weights_card,
            self._judge,
            self._pass_mark,
            spacing=ROOM,
        )
        steps = [
            explained(tick, CLEANUP_STEPS[name].explanation) for name, tick in self._steps.items()
        ]
        cleanup = card(
            heading("Clean-up", "Done to the answer and the expected answers alike."), *steps
        )
        self._cleanup = cleanup
        add(left, cleanup, self._encoder_card, STRETCH)
        right = column(self._recipe_trial, self._try_reply, self.effect, STRETCH, spacing=ROOM)
        left.setContentsMargins(MARGIN, MARGIN, NEAR, MARGIN)
        right.setContentsMargins(NEAR, MARGIN, MARGIN, MARGIN)
        # Each side scrolls by itself, so that the effect of a change stays on view.
        self._left, halves = scrolling(left), row(spacing=0)
        halves.addWidget(self._left, 8)
        halves.addWidget(scrolling(right), 5)
        self.setLayout(halves)
        for source in (self.document, runs.review, runs.job, self._library, settled):
            source.changed.connect(self.redraw)

    @property
    def _recipe(self) -> Recipe:
        return self.document.scenario.recipe

    def showEvent(self, event: QShowEvent) -> None:
        self._library.refresh()  # The judge is chosen from these models.
        super().showEvent(event)

    def show_problem(self, problem: SetupProblem) -> None:
        scenario = self.document.scenario
        for editor in (self._format, self._actions):
            if editor.isVisible() and problem.about_format:
                editor.show_fault()
                return
        judge = self._rules_judge if scenario.recipe.rules else self._judge
        if not self._rules_judge.isVisible() or scenario.recipe.judge:
            self._more.set_open(True)
            self.draw()
        if judge.isVisible() and not scenario.recipe.judge:
            self._left.ensureWidgetVisible(judge)
            judge.choice.setFocus()

    def draw(self) -> None:
        scenario, recipe = self.document.scenario, self._recipe
        kind = kind_of(scenario)
        for_text, has_form = kind.scoring_editor == "recipe", kind.right_or_wrong
        only_rules = for_text and bool(recipe.rules) and recipe.rules == recipe.metrics
        foldable = has_form or for_text
        folded = foldable and not self._more.is_open
        further = filter(is_extra, recipe.metrics) if for_text else recipe.metrics
        checks = [entry for entry in further if not (kind.measures(entry) or entry.rule)]
        self._kind.display()
        self._method.setVisible(kind.scoring_editor == "method")
        self._method.display()
        self._format.display()
        self._actions.display()
        self._try_reply.display()
        self._rules.display()
        self._preset_card.setVisible(for_text and not only_rules)
        self._fit.setVisible(for_text)
        self._more.setVisible(foldable)
        self._more.note.setText(
            f"{count(len(checks), 'further check')} in use, and the pass mark"
            if checks
            else "What the score is made of, further checks and the pass mark"
            if for_text or recipe.rules
            else "Further checks, a judge and the pass mark"
        )
        self._schema.setVisible("fields" in kind.options and not folded)
        self._weights_card.setVisible((for_text or has_form) and not folded)
        self._cleanup.setVisible(not folded and (for_text or (has_form and self._has_checks())))
        self._pass_mark.setVisible(not folded)
        preset = matching_preset(recipe)
        for name, button in self._presets.items():
            button.setChecked(name == preset)
        self._preset_note.setText(PRESETS[preset].explanation if preset else _in_words(recipe))
        self._draw_mismatch()
        # The weights and the judge read every case, so they are drawn only when on view.
        if not folded:
            self._weights.display(scenario)
        self._rules_judge.display(wanted=bool(recipe.rules))
        self._judge.display(wanted=not (folded or recipe.rules))
        self._recipe_trial.display()
        self._threshold.display(recipe.threshold)
        for name, tick in self._steps.items():
            tick.setChecked(name in recipe.cleanup)
        self._encoder_card.display(recipe)
        if folded:
            self._encoder_card.hide()
        self.effect.display()

    def _has_checks(self) -> bool:
        scenario = self.document.scenario
        return not all(map(kind_of(scenario).measures, all_entries(scenario)))

    def _draw_mismatch(self) -> None:
        recipe, cases = self._recipe, self.document.scenario.cases
        rest = tuple(entry for entry in recipe.metrics if not needs_expected(entry))
        if cases and rest != recipe.metrics and not any(map(has_expected, cases)):
            text = (
                "No case has an expected answer, which some of these measures compare with. Checks "
                "and a judge work without one."
            )
            remove = partial(
                self.document.edit_recipe, "remove measures", replace(recipe, metrics=rest)
            )
            self._mismatch_notice.say(text, "warning", ("Remove those measures", remove))
        else:
            self._mismatch_notice.say(mismatch_warning(recipe, cases), "warning")

    def _use_preset(self, name: str) -> None:
        self.document.edit_recipe("choose kind of text", with_preset(self._recipe, name))
        self.draw()  # Clicking the selected button unchecks it, so check it again.

    def _set_threshold(self, threshold: float) -> None:
        self.document.edit_recipe(
            "change pass mark", replace(self._recipe, threshold=threshold), "threshold"
        )

    def _switch_step(self, name: str, on: bool) -> None:
        steps = tuple(s for s in CLEANUP_STEPS if (on if s == name else s in self._recipe.cleanup))
        self.document.edit_recipe("change clean-up", replace(self._recipe, cleanup=steps))
