"""One case at a time: what was asked, what was expected, and each model's answers side by side."""

from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout

from studio.analysis.case_answers import Folded, fold
from studio.core.project import Case
from studio.core.template import render
from studio.ui.answers.case_list import CaseList
from studio.ui.answers.model_column import LEAST_WIDTH, ModelColumn
from studio.ui.shell.review_page import ReviewPage
from studio.ui.state.review import Figures
from studio.ui.state.workbench import Workbench
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.conversation import Conversation
from studio.ui.widgets.fields import Choice
from studio.ui.widgets.labels import Elided, label
from studio.ui.widgets.layout import (
    GAP,
    MARGIN,
    NEAR,
    ROOM,
    STRETCH,
    card,
    column,
    framed,
    refill,
    row,
    scrolling,
)
from studio.ui.widgets.text import TextBlock


class AnswersPage(ReviewPage):
    def __init__(self, bench: Workbench) -> None:
        purpose = "After a run, this page shows every model's answers side by side, case by case."
        super().__init__(bench, "view-column-outline", purpose)
        self._whole_prompt = False
        self._on_view: object = None
        self.cases = CaseList(self._choose_case)
        self._prompt_choice = Choice("Prompt on view", self._choose_prompt)
        self._name = Elided(look="heading")
        self._tags = Elided(look="small")
        self._toggle = Button("", self._toggle_prompt, look="link")
        self.conversation = Conversation(most_lines=6)
        self.expected = TextBlock(name="Expected answers", most_lines=6)
        self._columns = column(spacing=GAP)

        left = framed(column(self.run_choice, self._prompt_choice, self.cases))
        left.setFixedWidth(230)
        asked = row(spacing=ROOM)
        asked.addLayout(column(self.conversation, STRETCH), 3)
        expected_title = label("Expected", "caption")
        expected_title.setContentsMargins(0, 2, 0, 0)
        asked.addLayout(
            row(
                column(expected_title, STRETCH), column(self.expected, STRETCH), spacing=GAP, grow=1
            ),
            2,
        )
        question = card(
            row(self._name, self._tags, self._toggle, spacing=GAP, grow=1), asked, spacing=NEAR
        )
        self._scroll = scrolling(column(question, self._columns, spacing=GAP, grow=1))
        self.set_content(row(left, self._scroll, spacing=GAP, margin=MARGIN, grow=1))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.cases.setFocus()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.redraw()

    def draw_figures(self, figures: Figures) -> None:
        scenario = figures.scenario
        position = next((n for n, c in enumerate(scenario.cases) if c.id == self.review.case_id), 0)
        prompt = self.review.prompt = min(self.review.prompt, len(scenario.prompts) - 1)
        case = scenario.cases[position]
        self.cases.display(scenario.cases, position)
        self._prompt_choice.display(
            ((n, f"Prompt: {p.name}") for n, p in enumerate(scenario.prompts)), prompt
        )
        self._prompt_choice.setVisible(len(scenario.prompts) > 1)
        self._name.setText(case.name)
        self._tags.setText(" · ".join(f"{tag}: {group}" for tag, group in case.tags.items()))
        messages = render(scenario.prompts[prompt], case.values)
        self.conversation.display(messages if self._whole_prompt else messages[-1:])
        self._toggle.set_text(
            "Show the question only" if self._whole_prompt else "Show the whole prompt"
        )
        self._toggle.setVisible(len(messages) > 1)
        self.expected.display("\nor  ".join(filter(None, case.expected)))

        def read() -> list[list[Folded]]:
            runs = self.document.file.runs
            results = runs.case_results(figures.frozen.run.id, figures.position, position, prompt)
            models = range(len(figures.labels))
            return [
                fold((r for r in results if r.slot.model == m), scenario.recipe) for m in models
            ]

        self.document.store.submit(
            read,
            lambda answers: self._draw_answers(figures, position, prompt, answers),
            replaces="answers",
        )

    def _draw_answers(
        self, figures: Figures, case: int, prompt: int, answers: list[list[Folded]]
    ) -> None:
        # Left alone while nothing is new, so that a run does not disturb reading or selecting.
        marks = [self.review.mark(figures, model, prompt) for model in range(len(answers))]
        # More models than fit side by side go on below, so that the question stays in view.
        across = min(len(answers), max(2, self._scroll.width() // (LEAST_WIDTH + GAP)))
        on_view = (figures.frozen.run.id, figures.position, case, marks, answers, across)
        if on_view == self._on_view:
            return
        self._on_view = on_view
        grid = QGridLayout()
        grid.setSpacing(GAP)
        refill(self._columns, grid)
        for standing in figures.standings:
            if standing.prompt == prompt:
                model, score = standing.model, float(standing.case_scores[case])
                shown = ModelColumn(
                    marks[model],
                    figures.labels[model],
                    score,
                    answers[model],
                    figures.scenario.recipe,
                )
                grid.addWidget(shown, *divmod(model, across))
                grid.setColumnStretch(model % across, 1)

    def _choose_case(self, case: Case) -> None:
        self.review.case_id = case.id
        self._scroll.verticalScrollBar().setValue(0)
        self.draw()

    def _choose_prompt(self, position: int) -> None:
        self.review.prompt = position
        self.draw()

    def _toggle_prompt(self) -> None:
        self._whole_prompt = not self._whole_prompt
        self.draw()
