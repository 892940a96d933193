"""The case under the cursor as a form, with the prompt that it makes."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QLabel, QWidget

from studio.core.cases import edits as case_edits
from studio.core.cases.columns import CaseColumn, with_cells
from studio.core.runs.answer import Answer
from studio.core.setup.project import Case, Message, Prompt, find
from studio.core.setup.recipe import WeightedMetric
from studio.kinds.expected_cells import listed_values, with_answer_expected
from studio.kinds.registry import kind_of
from studio.ui.actions.expected_calls import ExpectedCallsEditor
from studio.ui.attaching.attacher import Attacher
from studio.ui.cases.answer_list import AnswerListEditor
from studio.ui.cases.checks_editor import CaseChecksEditor
from studio.ui.cases.history_editor import HistoryEditor
from studio.ui.cases.table_model import CaseTableModel, column_title
from studio.ui.cases.try_case_panel import TryCasePanel
from studio.ui.cases.value_editor import ValueEditor
from studio.ui.prompts.question_view import QuestionView
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.fields import Dropdown, LineField, complete_from
from studio.ui.widgets.focus import tab_after
from studio.ui.widgets.fold import Fold
from studio.ui.widgets.labels import ElidedLabel, badge, label, show_text
from studio.ui.widgets.layout import (
    GAP,
    STRETCH,
    Card,
    column,
    framed,
    refill,
    row,
    rule,
    scrolling,
)
from studio.ui.widgets.text import TextField

MOST_FIELDS = 40  # a wider table is edited in the grid


class _CompletingField(LineField):
    def __init__(
        self, name: str, on_change: Callable[[str], object], values: Callable[[], list[str] | None]
    ) -> None:
        super().__init__(name, on_change)
        self._values = values

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            complete_from(self, self._values() or [])
        super().focusInEvent(event)


class CaseForm(Card):
    def __init__(self, table: CaseTableModel, attacher: Attacher, trial: TryCasePanel) -> None:
        super().__init__()
        self._attacher = attacher
        self._document = table.document
        self._table = table
        self._position: int | None = None
        self._case_id = self._prompt_id = ""
        self._fields: dict[CaseColumn, TextField | LineField] = {}
        self._problems: dict[CaseColumn, QLabel] = {}
        self._blocks: dict[CaseColumn, QWidget] = {}
        self._values: list[ValueEditor] = []
        self._built: list[tuple[CaseColumn, bool]] = []  # each with whether it completes
        self._name = LineField("Name of the case", partial(self._set_cell, CaseColumn("name")))
        self._name.setProperty("look", "heading")
        self._history = HistoryEditor(self._set_history)
        self._above, self._below = column(), column()
        self._expected = AnswerListEditor(
            "Expected answers",
            ("An answer that you would accept", "Another one"),
            partial(self._set_list, "expected"),
        )
        self._wrong = AnswerListEditor(
            "Known-wrong answers",
            ("Optional: one that must not pass", "Another one"),
            partial(self._set_list, "wrong"),
        )
        self._calls = ExpectedCallsEditor(
            self._change, partial(self._document.show_page, "scoring")
        )
        self._checks = CaseChecksEditor(self._set_checks)
        self._fold = Fold("More for this case", "", lambda: self.display(self._position))
        self._in_use: set[QWidget] = set()  # of the parts that fold away
        self._prompt_choice = Dropdown("Prompt to show", self._choose_prompt)
        self.conversation = QuestionView(self._document, most_lines=60, picture_height=56)
        self.trial = trial
        trial.adopted.connect(self._adopt)
        body = column(
            self._name,
            self._history,
            self._above,
            self._expected,
            self._calls,
            self._below,
            self._fold,
            self._wrong,
            self._checks,
            rule(),
            row(label("What the models are sent", "caption"), STRETCH, self._prompt_choice),
            self.conversation,
            STRETCH,
            spacing=GAP,
            margin=GAP,
        )
        self.setLayout(column(scrolling(body), rule(), self.trial, spacing=0, margin=1, grow=0))

    @property
    def prompt(self) -> Prompt:
        prompts = self._document.scenario.prompts
        return find(prompts, self._prompt_id) or prompts[0]

    def drop_target(self, widget: QWidget) -> tuple[str, str]:
        """The case's id, and the variable that the widget is a part of, if any."""
        blocks = ((each, block) for each, block in self._blocks.items() if each.kind == "value")
        names = (each.name for each, block in blocks if block.isAncestorOf(widget))
        return self._case_id, next(names, "")

    def display(self, position: int | None) -> None:
        self._position = position
        self.setEnabled(position is not None)
        case = Case("", id="") if position is None else self._table.cases[position]
        afresh, self._case_id = case.id != self._case_id or not case.id, case.id
        scenario = self._table.scenario
        kind = kind_of(scenario)
        apart = ("name", "expected", "wrong") if kind.compares_texts else ("name", "calls")
        columns = [each for each in self._table.columns if each.kind not in apart][:MOST_FIELDS]
        wanted = [(c, c.kind == "tag" or listed_values(scenario, c) is not None) for c in columns]
        if wanted != self._built:
            self._build(wanted)
        for each, block in self._blocks.items():
            block.setVisible(each.kind != "accepted" or bool(each.text(case)))
        for each, field in {CaseColumn("name"): self._name, **self._fields}.items():
            if case_edits.file_in(case, each):
                field.display("")  # It is hidden, and a long document would be slow to lay out.
            # The case drops blanks and trailing spaces, so text being typed is left alone.
            elif (
                afresh
                or not field.hasFocus()
                or each.text(with_cells(case, {each: field.text()})) != each.text(case)
            ):
                field.display(each.text(case) or "")
        for value in self._values:
            value.display(case, scenario.picture_size)
        self._history.display(case.history, afresh=afresh)
        for each, words in self._problems.items():
            problem = self._table.problem(case, each) if case.id else None
            show_text(words, problem.title if problem else "")
        self._expected.setVisible(kind.compares_texts)
        self._calls.setVisible(kind.offers_tools)
        if kind.offers_tools:
            self._calls.display(scenario, case, afresh=afresh)
        self._fold_unused(case, kind.answer_columns, afresh=afresh)
        self._expected.display(tuple(filter(None, case.expected)), afresh=afresh)
        self._checks.display(case, self._document.scenario.recipe)
        self._wrong.display(tuple(filter(None, case.wrong)), afresh=afresh)

        prompts = self._document.scenario.prompts
        self._prompt_choice.display(((each.id, each.name) for each in prompts), self.prompt.id)
        self._prompt_choice.setVisible(len(prompts) > 1)
        view = self.conversation
        view.display_case(
            scenario,
            self.prompt,
            case,
            lambda error: view.display([Message("user", str(error))], scenario, case),
        )
        self.trial.display(scenario, self.prompt, case)

    def _fold_unused(self, case: Case, answer_columns: Collection[str], *, afresh: bool) -> None:
        """A part that the case uses stays on view, even once it has been emptied."""
        parts: dict[QWidget, tuple[bool, object]] = {
            self._history: (True, case.history),
            self._wrong: ("wrong" in answer_columns, any(case.wrong)),
            self._checks: ("choice" not in answer_columns or bool(case.checks), case.checks),
        }
        used = {part for part, (_, content) in parts.items() if content}
        self._in_use = used if afresh else self._in_use | used
        for part, (applies, _) in parts.items():
            part.setVisible(applies and (self._fold.is_open or part in self._in_use))

    def _build(self, columns: list[tuple[CaseColumn, bool]]) -> None:
        self._built, self._fields, self._problems, self._blocks = columns, {}, {}, {}
        self._values = []
        above: list[QWidget] = []
        below: list[QWidget] = []
        for each, completes in columns:
            title, store = column_title(each), partial(self._set_cell, each)
            values = partial(self._table.completions, each)
            self._problems[each] = problem = badge("", "warning")
            top = row(ElidedLabel(title, "caption"), problem, grow=0)
            field: QWidget
            if each.kind == "value":
                field = value = ValueEditor(each.name, self._attacher, store)
                self._values.append(value)
                self._fields[each] = value.field
                top.addWidget(value.attach_button)
            else:
                self._fields[each] = field = (
                    _CompletingField(title, store, values) if completes else TextField(title, store)
                )
            if each.kind == "accepted":
                name, remove = (
                    f"Remove accepted answer {each.position + 1}",
                    partial(self._unaccept, each),
                )
                top.addWidget(Button(name, remove, icon="close", look="icon"))
            self._blocks[each] = block = framed(column(top, field, spacing=4))
            (below if each.kind in ("accepted", "tag", "answer") else above).append(block)
        refill(self._above, *above)
        refill(self._below, *below)
        expected = (self._expected, self._wrong, self._calls, self._checks)
        tab_after(self._name, [self._history, *above, *expected, *below])

    def _change(self, text: str, change: Callable[[Case], Case], merge: str = "") -> None:
        if (position := self._position) is not None:
            self._document.edit_cases(
                text,
                lambda cases: case_edits.changed(cases, [position], change),
                merge=merge and merge + self._case_id,
            )

    def _set_cell(self, target: CaseColumn, text: str) -> None:
        self._change("typing", lambda case: with_cells(case, {target: text}), str(target))

    def _set_list(self, kind: str, answers: tuple[str, ...]) -> None:
        changes: dict[str, Any] = {kind: answers}
        self._change("edit answers", lambda case: replace(case, **changes), kind)

    def _set_history(self, history: tuple[Message, ...], merge: str) -> None:
        self._change("edit earlier turns", lambda case: replace(case, history=history), merge)

    def _set_checks(self, checks: tuple[WeightedMetric, ...]) -> None:
        self._change("change checks", lambda case: replace(case, checks=checks))

    def _unaccept(self, target: CaseColumn) -> None:
        self._change(
            "remove accepted answer", lambda case: case_edits.without_column((case,), target)[0]
        )

    def _adopt(self, answer: Answer) -> None:
        scenario = self._table.scenario
        self._change("use as expected", lambda case: with_answer_expected(scenario, case, answer))

    def _choose_prompt(self, prompt_id: str) -> None:
        self._prompt_id = prompt_id
        self.display(self._position)
