"""Starting from a spreadsheet: what goes in, what should come out, and what the model is to do."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from studio.core.errors import InputError
from studio.core.formatting import count, quoted, shortened
from studio.core.setup.answer_format import DateOrder, DecimalMark, FieldType
from studio.core.setup.project import Scenario
from studio.core.setup.tools import TOOL_CALL
from studio.exchange.cases.column_roles import ColumnRole, recogniser
from studio.exchange.cases.json_cells import CALLS, header_in_words
from studio.exchange.cases.named_files import unfound_files
from studio.exchange.cases.task_columns import TaskColumns, guessed_task_columns
from studio.exchange.tables import read_sheet
from studio.exchange.tables.sheet import Table
from studio.kinds.registry import kind_of
from studio.kinds.typed.field_types import FIELD_TYPES
from studio.operations.start_from_table import (
    TableScenario,
    TableTask,
    reply_scenario_from_table,
    scenario_from_table,
    with_files_attached,
    with_instructions,
)
from studio.ui.importing.sheet_dialog import ParsedSheet, SheetDialog, SheetParser
from studio.ui.scoring.rules import RulesDialog
from studio.ui.tasks import Failure, Tasks
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialogs import confirm
from studio.ui.widgets.fields import Dropdown, LineField, ignore
from studio.ui.widgets.labels import label, show_text, tip
from studio.ui.widgets.layout import STRETCH, Part, column, framed, row
from studio.ui.widgets.progress_dialog import ProgressDialog

_IN, _OUT, _UNUSED = ColumnRole("value"), ColumnRole("expected"), ColumnRole("skip")
_ROLES = {_IN: "Goes in", _OUT: "Should come out", _UNUSED: "Not sent"}

# How a column is read: a kind of answer and, for fields, a type.
ReadAs = tuple[str, FieldType | None]
_AS_A_FIELD: dict[ReadAs, str] = {
    ("fields", name): f"as {t.title.lower()}" for name, t in FIELD_TYPES.items()
}
_BY_ITSELF: dict[ReadAs, str] = {
    ("label", None): "as a label",
    ("number", None): "as a number",
    ("fields", "date"): "as a date",
    ("fields", "text"): "as a short text",
    ("fields", "list"): "as a list of texts",
    ("text", None): "as sentences",
    (TOOL_CALL, None): "as actions",
}
_DATE_ORDERS = {"": "Choose…", "day-first": "The day", "month-first": "The month"}
_DECIMAL_MARKS = {".": "A point: 1,250.50", ",": "A comma: 1.250,50"}


def table_parser(path: Path) -> SheetParser:
    def roles(table: Table) -> list[ColumnRole]:
        guess = guessed_task_columns(table)
        given = dict.fromkeys(guess.ask, _IN) | dict.fromkeys(guess.expect, _OUT)
        return [given.get(at, _UNUSED) for at in range(len(table.headers))]

    return SheetParser(path.name, partial(read_sheet, path, recogniser()), recogniser(), roles)


@dataclass(frozen=True, slots=True)
class _Outcome:
    """What the user's choices lead to."""

    made: TableScenario
    open_points: dict[str, str]  # as they were before the user settled them
    fault: str
    summary: str


def _about_files(made: TableScenario) -> str:
    if made.finder is None:
        return ""
    unfound = unfound_files(made.scenario.cases, made.finder)
    return "The files that the sheet names are attached, and sent to the model" + (
        f", except for {quoted(unfound)}, which cannot be found." if unfound else "."
    )


def _outcome(table: Table, task: TableTask) -> _Outcome:
    if not task.columns.expect:
        made = reply_scenario_from_table(table, task.columns.ask)
        by_rules = (
            f"{count(len(made.scenario.cases), 'case')}. No column holds right answers, so each "
            "model writes a reply, and you list the rules that it must keep."
        )
        said = [by_rules, _about_files(made), *made.notes]
        return _Outcome(made, {}, "", " ".join(filter(None, said)))
    made = scenario_from_table(table, task)
    scenario, kind = made.scenario, kind_of(made.scenario)
    unsettled = replace(scenario, answer=replace(scenario.answer, dates="", decimal=""))
    summary = [
        f"{count(len(scenario.cases), 'case')}.",
        _about_files(made),
        kind.description(scenario),
    ]
    return _Outcome(
        made,
        kind.open_points(unsettled),
        kind.format_fault(scenario),
        " ".join(filter(None, [*summary, *made.notes])),
    )


class TableTaskDialog(SheetDialog):
    control_rows = 2  # the role, and how an expected column is read

    def __init__(
        self,
        window: QWidget,
        tasks: Tasks,
        parser: SheetParser,
        parsed: ParsedSheet,
        on_done: Callable[[TableScenario], object],
        other_way: Callable[[], object] | None = None,
    ) -> None:
        title = f"What is the task in {shortened(parsed.sheet.name, 50)}?"
        super().__init__(window, title, tasks, parser, parsed)
        self.setMinimumHeight(min(620, window.height() - 40))
        self._window, self._on_done = window, on_done
        self._last_step = "Next: choose models" if other_way else "Add the task"
        self._made: TableScenario | None = None
        self._read_as: dict[int, ReadAs] = {}  # by column, where the user has corrected the guess
        self._type_controls: dict[int, Dropdown] = {}
        self._summary, self._reading = label(wrap=True), label(look="small", wrap=True)
        self._dates = Dropdown("Which comes first in a date", lambda _: self._work_out())
        self._dates.display(_DATE_ORDERS.items(), "")
        self._decimal = Dropdown("Decimal mark", lambda _: self._work_out())
        self._decimal.display(_DECIMAL_MARKS.items(), ".")
        self._about_dates, self._about_decimal = label(look="strong"), label(look="strong")
        self._questions = {
            "dates": framed(row(self._about_dates, self._dates, STRETCH)),
            "decimal": framed(row(self._about_decimal, self._decimal, STRETCH)),
        }
        self._asked: dict[str, str] = {}
        self._instructions = LineField("What should the model do?", ignore)
        self._instructions.setMaxLength(4000)

        other = Button("Set it up by hand instead…", self.reject, look="link")
        other.setToolTip(tip("For multiple choice, or to type the right answers here later."))
        if other_way:
            other.clicked.connect(lambda: other_way())

        parts: list[Part] = [
            self._sheet_options,
            self._grid,
            column(self._summary, self._reading, spacing=4),
            *self._questions.values(),
            self._notice,
            column(label("What should the model do?", "strong"), self._instructions, spacing=4),
        ]
        self.present(
            parts,
            self._last_step,
            about="Each row becomes a case: one test for the models. They are given the columns "
            "that go in, and their answers are compared with what should come out. If the sheet "
            "has no right answers, let no column come out.",
            extra=[other] if other_way else [],
            grow=1,
        )
        self.accepted.connect(self._finish)
        self._show(parsed)
        self._instructions.setFocus()

    def _show(self, parsed: ParsedSheet) -> None:
        self._read_as, self._type_controls = {}, {}
        super()._show(parsed)
        if isValid(self):
            show_text(self._reading, " ".join(parsed.table.notes if parsed.table else ()))

    def _role_control(self, at: int, header: str, role: ColumnRole) -> Dropdown:
        choice = Dropdown(f"Use {header_in_words(header)} as", partial(self._choose_role, at))
        choice.display(_ROLES.items(), role)
        return choice

    def _choose_role(self, at: int, role: ColumnRole) -> None:
        self._parsed.roles[at] = role
        self._draw_roles()

    def _choose_type(self, at: int, read_as: ReadAs) -> None:
        self._read_as[at] = read_as
        self._work_out()

    def _having(self, role: ColumnRole) -> tuple[int, ...]:
        return tuple(at for at, its in enumerate(self._parsed.roles) if its == role)

    def _draw_roles(self) -> None:
        super()._draw_roles()
        table, expect = self._parsed.table, self._having(_OUT)
        for at in [at for at in self._type_controls if at not in expect]:
            self._grid.removeCellWidget(1, at)
            del self._type_controls[at]
        typed = [at for at in expect if table and table.headers[at] != CALLS]
        for at in (at for at in typed if at not in self._type_controls):
            assert table
            control = Dropdown(f"Read {table.headers[at]} as", partial(self._choose_type, at))
            self._type_controls[at] = control
            self._grid.setCellWidget(1, at, control)
        self._grid.setRowHidden(1, not typed)
        offered = _BY_ITSELF if len(expect) == 1 else _AS_A_FIELD
        self._read_as = {
            at: how for at, how in self._read_as.items() if at in expect and how in offered
        }
        self._work_out()

    def _work_out(self) -> None:
        self._made = None
        self.accept_button.setEnabled(False)
        if (table := self._parsed.table) is None:
            self._show_fault(InputError(self._parsed.error_text))
            return
        dates: DateOrder = self._dates.value() if "dates" in self._asked else ""
        decimal: DecimalMark = self._decimal.value() if "decimal" in self._asked else ""
        task = TableTask(
            TaskColumns(self._having(_IN), self._having(_OUT)),
            kind=next((kind for kind, _ in self._read_as.values()), ""),
            types=tuple((at, type_) for at, (_, type_) in self._read_as.items() if type_),
            dates=dates,
            decimal=decimal,
        )
        self._tasks.submit(
            partial(_outcome, table, task), self._show_outcome, self._show_fault, replaces="import"
        )

    def _show_outcome(self, outcome: _Outcome) -> None:
        if not isValid(self):
            return
        made, scenario = outcome.made, outcome.made.scenario
        offered = _BY_ITSELF if len(self._type_controls) == 1 else _AS_A_FIELD
        for at, control in self._type_controls.items():
            read_as = made.read_as[at]
            control.display(
                (_AS_A_FIELD | offered if read_as not in offered else offered).items(), read_as
            )
        self._grid.doItemsLayout()  # A list that is filled takes its own width, not its cell's.
        self._ask(outcome.open_points)
        show_text(self._summary, outcome.summary)
        self._instructions.setPlaceholderText(scenario.prompts[0].messages[0].content)
        self.accept_button.set_text(self._last_step if made.read_as else "Next: the rules")
        # The question about dates stands just above, and need not be put twice.
        unanswered = "dates" in outcome.open_points and not self._dates.value()
        self._notice.say("" if unanswered else outcome.fault, "warning")
        self._made = made
        self.accept_button.setEnabled(not outcome.fault)

    def _show_fault(self, failure: Failure) -> None:
        if isValid(self):
            self._ask({})
            show_text(self._summary, "")
            self._notice.say(str(failure), "warning")

    def _ask(self, open_points: dict[str, str]) -> None:
        self._asked = open_points
        for name, question in self._questions.items():
            question.setVisible(name in open_points)
        date, number = (shortened(open_points.get(name, ""), 30) for name in self._questions)
        self._about_dates.setText(f"Which comes first in a date such as {date}?")
        self._about_decimal.setText(f"Which is the decimal mark, given a number such as {number}?")

    def _finish(self) -> None:
        if not (made := self._made):
            return
        window, tasks, on_done = self._window, self._tasks, self._on_done

        def attached(whole: TableScenario) -> None:
            # The first new note only counts the files. Any others say what went wrong.
            if len(notes := [note for note in whole.notes if note not in made.notes]) > 1:
                title = "Not everything could be read"
                confirm(window, title, "\n\n".join(notes), "Go on", partial(on_done, whole))
            else:
                on_done(whole)

        def finish(scenario: Scenario) -> None:
            whole = replace(made, scenario=scenario)
            if made.finder:
                attach = partial(with_files_attached, whole)
                ProgressDialog(window, "Reading the files", tasks, attach, attached)
            else:
                on_done(whole)

        scenario = with_instructions(made.scenario, self._instructions.text())
        if made.read_as:
            finish(scenario)
        else:
            RulesDialog(self._window, scenario, finish, self._last_step)
