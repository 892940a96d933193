"""One case at a time: what was asked, what was expected, and each model's answers side by side."""

from functools import partial
from typing import Any

from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QGridLayout, QWidget

from studio.analysis.answers.answer_groups import case_answers
from studio.analysis.answers.answer_summary import answer_summary
from studio.analysis.answers.case_order import ORDERS, CaseOrder, ordered_cases, side_by_side
from studio.analysis.conclusions.assessment import Assessment
from studio.analysis.scores.figures import DrillDown, Figures
from studio.core.formatting import count
from studio.core.setup.project import Case
from studio.kinds.registry import kind_of
from studio.ui.answers.answered_case import (
    AGAINST_EXPECTED,
    AGAINST_NOTHING,
    AnsweredCase,
    AnswerKey,
)
from studio.ui.answers.case_list import CaseList
from studio.ui.answers.commands import AnswerCommands
from studio.ui.answers.model_column import AT_A_TIME, LEAST_WIDTH, ModelColumn
from studio.ui.answers.question_card import QuestionCard
from studio.ui.review.page import CONTENT_MARGIN, ReviewPage
from studio.ui.review.page_frame import RunPageFrame
from studio.ui.review.status import RunStatusNotice
from studio.ui.theme import theme
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.fields import Dropdown
from studio.ui.widgets.labels import label
from studio.ui.widgets.layout import (
    GAP,
    NEAR,
    STRETCH,
    column,
    framed,
    refill,
    row,
    scrolling,
)

EVERY_PROMPT = -1
WIDTH_FOR_FIELDS = 360


class AnswersPage(ReviewPage):
    def __init__(self, frame: RunPageFrame) -> None:
        purpose = "After a run, this page shows every model's answers side by side, case by case."
        super().__init__(frame, purpose)
        self._choices: dict[str, Any] = {
            "order": "listed",
            "prompt": EVERY_PROMPT,
            "against": AGAINST_EXPECTED,
        }
        self._listing: CaseOrder | None = None
        self._listed_for: object = None
        self._chosen_among: object = None
        self._on_view: object = None
        self._opened: dict[AnswerKey, set[str]] = {}
        self._commands = AnswerCommands(self, self._runs)
        self.cases = CaseList(self._choose_row)
        self._order = Dropdown("Order of the cases", partial(self._choose, "order"))
        self._order.display(ORDERS.items(), "listed")
        self._prompts = Dropdown("Prompt on view", partial(self._choose, "prompt"), max_width=240)
        self._against = Dropdown(
            "Mark words against", partial(self._choose, "against"), max_width=300
        )
        self._drill_down_label = label(look="small", wrap=True)
        leave = Button("Show all cases", self._clear_drill_down, icon="close", look="icon")
        self._drill_down_chip = framed(
            row(self._drill_down_label, leave, margin=NEAR, spacing=0, grow=0), "chip"
        )
        self.question = QuestionCard()
        self._columns = column(spacing=GAP)
        self._nothing = label("No case fits this filter.", "muted")

        left = framed(column(self._drill_down_chip, self._order, self.cases))
        left.setFixedWidth(230)
        self._marking = framed(row(label("Mark the words that are not in", "small"), self._against))
        options = row(self._marking, STRETCH, self._prompts)
        self._status = RunStatusNotice(self._runs)
        self._scroll = scrolling(
            column(self._status, self.question, options, self._columns, STRETCH, spacing=NEAR)
        )
        content = row(left, self._scroll, self._nothing, spacing=GAP, margin=CONTENT_MARGIN)
        content.setStretch(1, 1)
        content.setStretch(2, 1)
        frame.set_content(content)
        for keys, rows in (("Alt+Up", -1), ("Alt+Down", 1)):
            QShortcut(QKeySequence(keys), self, partial(self.cases.step, rows))
        theme().changed.connect(self.redraw)

    def initial_focus(self) -> QWidget:
        return self.cases

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.redraw()

    def draw_run(self, assessment: Assessment) -> None:
        figures, drill_down = assessment.figures, self.review.drill_down_on_view
        if (scope := [entrant.id for entrant in figures.entrants]) != self._chosen_among:
            self._chosen_among = scope
            self._choices |= {"prompt": EVERY_PROMPT, "against": AGAINST_EXPECTED}
        self._status.display()
        listing = self._list(figures, drill_down)
        at = listing.row_of(self.review.case_id)
        self.cases.display(listing, at)
        self._order.setVisible(drill_down is None)
        self._drill_down_chip.setVisible(drill_down is not None)
        if drill_down:
            self._drill_down_label.setText(
                f"{drill_down.title[:120]}\n{count(len(listing.cases), 'case')}"
            )
        self._scroll.setVisible(len(listing.cases) > 0)
        self._nothing.setVisible(len(listing.cases) == 0)
        for button in self.findChildren(Button):
            if button.property("needs_idle"):
                if button.hasFocus() and self._job.busy:
                    self.cases.setFocus()
                button.setEnabled(not self._job.busy)
        if len(listing.cases):
            focused = figures.data.find(drill_down.entrant_id if drill_down else None)
            self._draw_case(figures, int(listing.cases[at]), focused)

    def _list(self, figures: Figures, drill_down: DrillDown | None) -> CaseOrder:
        wanted = (figures, self._choices["order"], drill_down)
        if self._listing is None or wanted != self._listed_for:
            self._listing, self._listed_for = ordered_cases(*wanted), wanted
        return self._listing

    def _draw_case(self, figures: Figures, position: int, focused: int | None) -> None:
        data, scenario = figures.data, figures.scenario
        prompts, case = scenario.prompts, scenario.cases[position]
        prompt, against = self._choices["prompt"], self._choices["against"]
        names = enumerate(each.name for each in prompts)
        self._prompts.display([(EVERY_PROMPT, "Every prompt"), *names], prompt)
        self._prompts.setVisible(len(prompts) > 1)
        self._draw_marking(figures, case)
        shown = side_by_side(figures, focused)
        shown = [n for n in shown if prompt in (EVERY_PROMPT, figures.entrants[n].prompt)]
        first_prompt = prompts[figures.entrants[shown[0]].prompt]
        self.question.display(scenario, case, first_prompt, named=len(prompts) > 1)

        def read() -> AnsweredCase:
            notes = data.run.file.notes.of(data.scenario.id)
            own = {text: note for (case_id, text), note in notes.items() if case_id == case.id}
            answers, unit = case_answers(data, position), figures.format
            summaries = [
                [answer_summary(scenario, prompts[who.prompt], case, each, unit) for each in groups]
                for who, groups in zip(data.entrants, answers, strict=True)
            ]
            return AnsweredCase(
                data, data.run.id, case, answers, summaries, unit, own, against, self._opened
            )

        scores = figures.scores.of_cases[:, position].tolist()
        self.review.tasks.submit(
            read, partial(self._draw_answers, shown, scores), replaces="answers"
        )

    def _draw_marking(self, figures: Figures, case: Case) -> None:
        texts = {AGAINST_EXPECTED: "the closest expected answer"} if any(case.expected) else {}
        if len(figures.entrants) > 1:
            texts |= {n: f"the answer of {each.name}" for n, each in enumerate(figures.entrants)}
        self._marking.setVisible(bool(texts) and kind_of(figures.scenario).compares_texts)
        against = self._choices["against"]
        options = [*texts.items(), (AGAINST_NOTHING, "(mark nothing)")]
        self._against.display(options, against if against in texts else AGAINST_NOTHING)

    def _draw_answers(self, shown: list[int], scores: list[float], answered: AnsweredCase) -> None:
        # Models that do not fit side by side wrap to a new row, so the question stays in view.
        least = WIDTH_FOR_FIELDS if answered.case.fields else LEAST_WIDTH
        across = min(len(shown), max(2, self._scroll.width() // (least + NEAR)))
        # Unchanged answers are not redrawn, so that a run does not disturb reading or selecting.
        on_view = (answered, [answered.data.entrants[n] for n in shown], across, theme().colours)
        if on_view == self._on_view:
            return
        self._on_view = on_view
        grid = QGridLayout()
        grid.setSpacing(NEAR)
        refill(self._columns, grid)
        at_first = AT_A_TIME if len(shown) <= across else 2
        for place, entrant in enumerate(shown):
            answers = ModelColumn(self._commands, answered, entrant, scores[entrant], at_first)
            grid.addWidget(answers, *divmod(place, across))
            grid.setColumnStretch(place % across, 1)

    def _choose_row(self, at: int) -> None:
        if listing := self._listing:
            self.review.case_id = listing.figures.scenario.cases[listing.cases[at]].id
            self._scroll.verticalScrollBar().setValue(0)
            self.draw()

    def _choose(self, what: str, value: str | int) -> None:
        self._choices[what] = value
        if what == "order":
            self.review.case_id = ""
        self.draw()

    def _clear_drill_down(self) -> None:
        self.review.drill_down = None
        self.draw()
