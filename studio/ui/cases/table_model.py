"""A scenario's cases as a Qt table, of all of them or of those that a search found."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, compress, count, islice, repeat
from operator import is_, is_not
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal

from studio.core.cases import edits as case_edits
from studio.core.cases.call_text import format_calls
from studio.core.cases.choices import LETTERS, right_positions
from studio.core.cases.columns import CaseColumn, ColumnKind, columns_for, merged
from studio.core.cases.edits import Cases
from studio.core.cases.problems import CaseValidation, CellProblem, cell_problem, survey
from studio.core.formatting import count as count_of
from studio.core.formatting import when
from studio.core.prompts.case_messages import case_variables
from studio.core.prompts.file_variables import any_pictures
from studio.core.setup.attachments import Attachment, Picture
from studio.core.setup.project import Case
from studio.exchange.cases.named_files import unattached_file
from studio.kinds.expected_cells import listed_values
from studio.kinds.registry import kind_of
from studio.scoring.recipe_entries import wants_expected
from studio.ui.state.document import CASES_AT_ONCE, Document
from studio.ui.state.settled_scenario import SettledScenario
from studio.ui.theme import theme
from studio.ui.widgets.chat import CHAT_SPEAKERS
from studio.ui.widgets.file_card import DOCUMENT_ICON
from studio.ui.widgets.labels import one_line, tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_TOP = QModelIndex()
_EDITABLE = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable
_TICKABLE = _EDITABLE | Qt.ItemFlag.ItemIsUserCheckable

_ANSWERED_ROLES = {
    Role.DisplayRole.value,
    Role.EditRole.value,
    Role.CheckStateRole.value,
    Role.ForegroundRole.value,
    Role.BackgroundRole.value,
    Role.ToolTipRole.value,
    Role.DecorationRole.value,
}
_BLANK = Case("", id="")
_NOT_ATTACHED = CellProblem(
    "No file", "This is only the file's name. Drop the file here, and see that the case is ticked."
)

_PURPOSES = {
    "name": "What the case is called in the results. Untick a case to leave it out of runs.",
    "value": "This goes into the prompt. Type a text, or drop a picture or a document.",
    "choice": "One of the answers to choose from. A case has 2 to 26.",
    "right": "The letter of the right choice, or of several, as in “B, D”.",
    "expected": "An answer that you would accept. The closest of them counts.",
    "calls": "The actions that the model should call, such as set_light(room=kitchen | the "
    "kitchen). Put ; between several, or type (nothing) if it should call none.",
    "field": "The value that this field should have. A blank is not scored; type (nothing) if the "
    "model should leave it empty.",
    "accepted": "A reading that you have accepted. It passes, whatever it would score. "
    "Clear the cell to take that back.",
    "wrong": "An answer that should not pass, kept for checking the scoring.",
    "tag": "Sorts the cases into groups.",
    "answer": "Answers produced elsewhere, scored and compared like any model's.",
}
_UNUSED = {"value": "No prompt uses this column.", "field": "The answer has no such field."}


def column_title(column: CaseColumn) -> str:
    if column.kind == "expected":
        return "Also accepted" if column.position else "Expected answer"
    fixed = {
        "name": "Name",
        "choice": f"Choice {LETTERS[column.position % len(LETTERS)]}",
        "right": "Right",
        "calls": "Expected actions",
        "accepted": "Accepted",
        "wrong": "Known wrong",
        "tag": f"Tag: {column.name}",
        "answer": f"Answer of {column.name}",
    }
    return fixed.get(column.kind, column.name)


def _file_in_brief(file: Attachment, text: str) -> str:
    pages = when(file.pictures[1:], f"{len(file.pictures)} pages")
    start = "" if file.pictures else " ".join(text[:600].split())
    return " · ".join(filter(None, (file.name, pages, file.note, start)))


class CaseTableModel(QAbstractTableModel):
    # This is used instead of dataChanged, which would reset an open editor and visit every row.
    refreshed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.document = document
        self._scenario_id = ""
        self._added: list[CaseColumn] = []  # Columns that the user added, still empty.
        self._found: set[str] | None = None
        self._needs_answer = True
        self.search = ""
        self.used: list[str] = []
        self.has_pictures = False
        self._file_variables: set[str] = set()
        self.thumbnail: Callable[[Picture], object] = lambda picture: None  # The grid provides it.
        self.cases: tuple[Case, ...] = ()
        self.positions: Sequence[int] = ()  # of each row's case
        self.columns: list[CaseColumn] = []
        self.survey = survey((), ())
        self.field_names: list[str] = []
        self._answer_columns: tuple[ColumnKind, ...] = ()
        self._settled = SettledScenario(document)
        self._settled.changed.connect(self._follow_format)
        self.scenario = document.scenario  # as of the last `sync`, with its format settled

    @property
    def answer_columns(self) -> tuple[ColumnKind, ...]:
        return kind_of(self.document.scenario).answer_columns

    def case_at(self, row: int) -> Case:
        """Below the cases is a blank row to type or paste into."""
        return self.cases[self.positions[row]] if row < len(self.positions) else _BLANK

    def sync(self) -> None:
        self.scenario = scenario = self._settled.now
        if scenario.id != self._scenario_id:
            self._added, self._found, self.search = [], None, ""
        names = kind_of(scenario).field_names(scenario)
        if (self.answer_columns, names) != (self._answer_columns, self.field_names):
            self._answer_columns, self.field_names = self.answer_columns, names
            self._added = [column for column in self._added if column.kind == "tag"]
            self._scenario_id = ""  # start afresh, without the columns of the old answer
        self._needs_answer = wants_expected(scenario.recipe.metrics)
        self.used = case_variables(scenario)
        cases, found = scenario.cases, self._found
        if cases is not self.cases:
            self.has_pictures = any_pictures(cases)
            self._file_variables = {name for case in cases for name in case.files}
        if len(cases) <= CASES_AT_ONCE or scenario.id != self._scenario_id:
            columns = columns_for(self.used, cases[:CASES_AT_ONCE], self.answer_columns, names)
        else:  # Use a sample of the changed cases until the background survey is done.
            changed = compress(cases, map(is_not, cases, chain(self.cases, repeat(None))))
            columns = columns_for(
                self.used, list(islice(changed, CASES_AT_ONCE)), self.answer_columns
            )
            columns = merged(self.columns, columns)
        positions: Sequence[int] = range(len(cases))
        if found is not None:
            positions = [at for at, case in enumerate(cases) if case.id in found]
        self._show(scenario.id, cases, columns, positions)
        self.document.when_quiet(self._survey)

    def _follow_format(self) -> None:
        if self.scenario.cases is self.document.scenario.cases:
            self.sync()

    def _show(
        self, scenario_id: str, cases: Cases, columns: list[CaseColumn], positions: Sequence[int]
    ) -> None:
        if self.columns and scenario_id == self._scenario_id:
            # A column that is still to be typed in stays.
            columns = merged(
                columns,
                (c for c in self.columns if c.kind == "choice" and c.kind in self.answer_columns),
            )
        # Variables that no prompt uses go last, out of the way.
        columns = sorted(
            merged(columns, self._added),
            key=lambda c: c.kind == "value" and c.name not in self.used,
        )
        same_columns = (scenario_id, columns) == (self._scenario_id, self.columns)
        more_rows = len(positions) - len(self.positions)
        end: Callable[[], object] = self.endResetModel
        if not same_columns or more_rows not in (0, 1):
            self.beginResetModel()
        elif more_rows:  # a reset would end the typing in the new row
            self.beginInsertRows(_TOP, self.rowCount(), self.rowCount())
            end = self.endInsertRows
        self._scenario_id, self.cases = scenario_id, cases
        self.columns, self.positions = columns, positions
        if more_rows or not same_columns:
            end()
        self.refreshed.emit()

    def find(self, text: str) -> None:
        """Show only the cases that hold `text`. They stay on view while they are edited."""
        cases, columns = self.cases, self.columns

        def show(found: set[str] | None) -> None:
            self._found, self.search = found, text
            self.sync()

        self.document.background.submit(
            lambda: case_edits.matching_ids(cases, columns, text) if text else None,
            show,
            replaces="find",
        )

    def show_all(self) -> None:
        if self._found is not None:
            self._found, self.search = None, ""
            self.sync()

    def add_column(self, column: CaseColumn) -> None:
        self._added.append(column)
        self.sync()

    def forget_column(self, column: CaseColumn) -> None:
        self._added = [each for each in self._added if each != column]
        if column.kind == "choice":
            self._scenario_id = ""  # start afresh, with only the columns that are filled
        self.sync()

    def groups(self, tag: str) -> list[str]:
        """The values that a tag has so far."""
        return sorted({case.tags.get(tag, "") for case in self.cases} - {""})[:1000]

    def completions(self, column: CaseColumn) -> list[str] | None:
        """What a cell completes from, or None if it holds free text."""
        if column.kind == "tag":
            return self.groups(column.name)
        return listed_values(self.scenario, column)

    def problem(self, case: Case, column: CaseColumn) -> CellProblem | None:
        if case is _BLANK:
            return None
        holds_files = column.kind == "value" and column.name in self._file_variables
        if holds_files and unattached_file(case, column.name):
            return _NOT_ATTACHED
        twin = self.survey.duplicate_of(case, self.used)
        return cell_problem(
            case,
            column,
            self.used,
            twin,
            needs_answer=self._needs_answer,
            field_names=self.field_names,
            value_problem=partial(kind_of(self.scenario).cell_problem, self.scenario),
        )

    def _survey(self) -> None:
        scenario, cases, kind = self.scenario, self.cases, kind_of(self.scenario)
        work = partial(
            survey,
            cases,
            self.used,
            kind.answer_columns,
            needs_answer=self._needs_answer,
            field_names=self.field_names,
            value_problem=partial(kind.cell_problem, scenario),
        )

        def show(found: CaseValidation) -> None:
            if cases is self.cases and scenario.answer == self.scenario.answer:
                self.survey = found
                self._show(self._scenario_id, cases, found.columns, self.positions)

        self.document.background.submit(work, show, replaces="survey")

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.positions) + 1

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _EDITABLE if index.column() else _TICKABLE

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Vertical:
            if role != Role.DisplayRole:
                return None
            return str(self.positions[section] + 1) if section < len(self.positions) else "+"
        if section >= len(self.columns):
            return None
        column = self.columns[section]
        in_use = {"value": [*self.used, *self.scenario.values], "field": self.field_names}.get(
            column.kind
        )
        unused = in_use is not None and column.name not in in_use
        if role == Role.DisplayRole:
            return column_title(column) + (" (unused)" if unused else "")
        if role == Role.ToolTipRole:
            return tip((_UNUSED if unused else _PURPOSES)[column.kind])
        return None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in _ANSWERED_ROLES:
            return None
        case, column = self.case_at(index.row()), self.columns[index.column()]
        text = column.text(case) or ""
        if column.kind == "calls" and case.calls:
            text = format_calls(case.calls, bare_commas=True)
        if role == Role.EditRole:
            return text
        if role == Role.CheckStateRole:
            state = Qt.CheckState.Checked if case.enabled else Qt.CheckState.Unchecked
            return state if column.kind == "name" and case is not _BLANK else None
        file = case_edits.file_in(case, column) if case.files else None
        # Earlier turns are hinted at in the first cell after the name, which is the question's.
        turns = case.history if index.column() == 1 else ()
        if role == Role.DecorationRole:
            if file:
                return (
                    self.thumbnail(file.pictures[0])
                    if file.pictures
                    else theme().icon(DOCUMENT_ICON)
                )
            return theme().icon("forum-outline", "accent_text") if turns else None
        problem = self.problem(case, column)
        if file:
            text = _file_in_brief(file, text) if role != Role.BackgroundRole else text
        if role == Role.DisplayRole:
            words = one_line(text[:200].replace("\n", " ↵ "))
            if turns:
                words = f"After {count_of(len(turns), 'turn')}: {words}"
            if column.kind == "choice" and column.position in right_positions(case):
                words = f"✓ {words}"
            return ": ".join(filter(None, (problem.title, words))) if problem else words
        if role == Role.ForegroundRole and (problem or not case.enabled):
            return theme().colour("warning" if problem else "faint")
        if role == Role.BackgroundRole and problem:
            return theme().colour("warning_soft")
        if role == Role.BackgroundRole and self.search:
            found = case_edits.finder(self.search).search(text)
            return theme().colour("good_soft") if found else None
        if role != Role.ToolTipRole:
            return None
        chat = (f"{CHAT_SPEAKERS[turn.role]}: {one_line(turn.content, 150)}" for turn in turns[-4:])
        return tip(problem.advice if problem else "\n".join([*chat, text[:1500]]))

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if role != Role.CheckStateRole:
            self.set_text(self.case_at(index.row()), self.columns[index.column()], value)
        elif index.row() < len(self.positions):
            rows, on = [self.positions[index.row()]], Qt.CheckState(value) == Qt.CheckState.Checked
            self.document.edit_cases(
                "switch case on" if on else "switch case off",
                lambda cases: case_edits.changed(
                    cases, rows, lambda case: replace(case, enabled=on)
                ),
            )
        return True

    def set_text(self, case: Case, column: CaseColumn, text: str) -> None:
        """Set a cell. The case is looked up again, since it may have moved during the typing."""
        if text != (column.text(case) or ""):
            same = compress(count(), map(is_, self.cases, repeat(case)))  # The usual, fast way.
            by_id = (at for at, each in enumerate(self.cases) if each.id == case.id)
            rows = list(islice(chain(same, by_id), 1))
            if not rows:
                self.show_all()
            self.document.edit_cases(
                "edit cell", lambda cases: case_edits.pasted(cases, rows, [column], [[text]])
            )
