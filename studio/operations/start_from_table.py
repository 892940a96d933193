"""Making a scenario from a user's own sheet: its cases, kind of answer, prompt and scoring."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from studio.core.cases.copies import compared_values, question_context
from studio.core.cases.problems import has_expected
from studio.core.control import JobControl
from studio.core.errors import InputError
from studio.core.formatting import count, quoted, unused_name, when
from studio.core.setup.answer_format import AnswerFormat, DateOrder, DecimalMark, FieldType
from studio.core.setup.model import Settings
from studio.core.setup.project import Case, Message, Project, Scenario
from studio.core.setup.tools import TOOL_CALL
from studio.exchange.attachments.finder import FileFinder
from studio.exchange.cases.column_roles import ColumnRole, stated_role
from studio.exchange.cases.json_cells import (
    CALLS,
    HISTORY,
    INSTRUCTIONS,
    INSTRUCTIONS_VARIABLE,
    TOOLS,
)
from studio.exchange.cases.named_files import (
    file_variables,
    notes_on_file_names,
    with_file_roles,
    with_named_files,
)
from studio.exchange.cases.reader import cases_of
from studio.exchange.cases.task_columns import TaskColumns, other_columns
from studio.exchange.tables.header_row import Cell
from studio.exchange.tables.json_rows import as_text
from studio.exchange.tables.sheet import Table, is_filled
from studio.kinds.registry import kind_of
from studio.kinds.task_templates import TASK_TEMPLATES
from studio.kinds.tool_call.expected_calls import looks_like_calls
from studio.kinds.tool_call.inference import with_common_tools_shared
from studio.kinds.typed.field_types import joined_items
from studio.kinds.typed.inference import infer_format
from studio.operations.first_prompt import as_chat, first_prompt, question_for
from studio.running.progress import ProgressCallback
from studio.scoring.recipes import PRESETS

# Where one answer is right, random sampling only adds noise. Without it, repeats add nothing.
SETTINGS = Settings(temperature=0)
REPEATS = 1
FIRST_SAMPLE = 50
_ROLE_PREFIX = re.compile(r"^(file|tag)\s*:", re.IGNORECASE)
_NOTHING_GOES_IN = "Choose at least one column that goes to the model."


@dataclass(frozen=True, slots=True)
class TableTask:
    """What the user says about their sheet. Whatever is left empty is worked out."""

    columns: TaskColumns
    instructions: str = ""
    kind: str = ""
    types: tuple[tuple[int, FieldType], ...] = ()  # by column, where the guess was wrong
    dates: DateOrder = ""
    decimal: DecimalMark = ""


@dataclass(frozen=True, slots=True)
class TableScenario:
    scenario: Scenario
    notes: list[str]  # on what was left out, or cannot be scored
    read_as: dict[int, tuple[str, FieldType | None]]  # by expected column: a kind, a field's type
    finder: FileFinder | None = None  # if its cases name files that are still to be attached


def scenario_from_table(table: Table, task: TableTask) -> TableScenario:
    ask, expect = task.columns.ask, task.columns.expect
    _check_columns(table, task.columns)
    names = _names(table, (*ask, *expect))
    rows = [row for row in table.rows if any(is_filled(row[at]) for at in ask)]
    if not any(is_filled(row[at]) for row in rows for at in expect):
        headings = quoted([table.headers[at] for at in expect], "or")
        raise InputError(
            f"No row of {table.name} has both a question and something under {headings}. Fill in "
            "the right answers for some rows, so that there is something to compare with."
        )
    answer = _answer_format(table, rows, task, names)
    roles = _roles(table, task.columns, names, as_fields=bool(answer.fields))
    variables = _variables(roles, ask)
    asked, left_out = _cases_that_ask(table, roles, variables)
    cases = tuple(filter(has_expected, asked))
    if answer.several:
        cases = tuple(replace(c, expected=("; ".join(c.expected),)) for c in cases)
    scenario = Scenario(_title(table), (), cases, PRESETS["sentence"].recipe, answer=answer)
    kind = kind_of(scenario)
    finder, about_files = _named_files(table, cases)
    scenario = replace(
        scenario,
        prompts=(first_prompt(scenario, variables),),
        recipe=kind.default_recipe or scenario.recipe,
    )
    scenario = with_common_tools_shared(as_chat(scenario, table, variables))
    if kind.offers_tools:
        scenario = kind.fitted_to_cases(scenario)
    unreadable = kind.unreadable_cases(scenario) if not kind.format_fault(scenario) else []
    unfilled = [names[at] for at in expect if not any(is_filled(row[at]) for row in rows)]
    notes = [
        when(unfilled, f"Nothing is filled in under {quoted(unfilled)}, so that is not scored."),
        _of_unanswered(len(asked) - len(cases)),
        left_out,
        _of_copies(cases),
        *about_files,
        when(
            unreadable,
            f"In {count(len(unreadable), 'row')}, an expected value cannot be read as its type "
            f"and is not scored: {quoted([case.name for case in unreadable])}.",
        ),
    ]
    types = {field.name: field.type for field in answer.fields}
    return TableScenario(
        with_instructions(scenario, task.instructions),
        list(filter(None, notes)),
        {at: (answer.kind, types.get(names[at])) for at in expect},
        finder,
    )


def reply_scenario_from_table(table: Table, ask: tuple[int, ...]) -> TableScenario:
    """Make a scenario of a sheet without right answers. It still needs the user's rules."""
    if not ask:
        raise InputError(_NOTHING_GOES_IN)
    names = _names(table, ask)
    roles = _roles(table, TaskColumns(ask, ()), names, as_fields=False)
    variables = _variables(roles, ask)
    cases, left_out = _cases_that_ask(table, roles, variables)
    if not cases:
        raise InputError(f"No row of {table.name} has anything in the columns that go in.")
    template = replace(TASK_TEMPLATES["reply"], question=question_for(variables))
    scenario = as_chat(replace(template.scenario(_title(table)), cases=cases), table, variables)
    finder, about_files = _named_files(table, cases)
    notes = (left_out, _of_copies(cases), *about_files)
    return TableScenario(scenario, list(filter(None, notes)), {}, finder)


def _named_files(table: Table, cases: Sequence[Case]) -> tuple[FileFinder | None, list[str]]:
    """Return a finder if there are files to attach, and notes."""
    if table.path is None:
        return None, []
    finder = FileFinder(table.path)
    return finder if file_variables(cases) else None, notes_on_file_names(cases, finder)


def with_files_attached(
    made: TableScenario, control: JobControl, report: ProgressCallback
) -> TableScenario:
    """This is a step of its own, since reading many photos takes minutes."""
    if made.finder is None:
        return made
    cases, notes = with_named_files(made.scenario.cases, made.finder, control, report)
    scenario = replace(made.scenario, cases=cases)
    return TableScenario(scenario, list(dict.fromkeys([*made.notes, *notes])), made.read_as)


def _variables(roles: Sequence[ColumnRole], ask: Sequence[int]) -> list[str]:
    return [roles[at].name for at in ask if roles[at].variable]


def _of_unanswered(rows: int) -> str:
    return when(rows, f"A model can later fill in the {count(rows, 'row')} with no answer yet.")


def _of_copies(cases: Sequence[Case]) -> str:
    copies = len(cases) - len(
        {(frozenset(compared_values(case).items()), question_context(case)) for case in cases}
    )
    verbs = (
        "asks the same as an earlier one, and is"
        if copies == 1
        else "ask the same as an earlier one, and are"
    )
    return when(copies, f"{count(copies, 'row')} {verbs} kept.")


def _title(table: Table) -> str:
    return Path(table.name).stem or "My task"


def _cases_that_ask(
    table: Table, roles: list[ColumnRole], variables: Sequence[str]
) -> tuple[tuple[Case, ...], str]:
    """Return the cases that have something to send, and a note on the other rows."""
    # Rows are numbered as the user counts them, so blank ones are dropped only afterwards.
    every = cases_of(replace(table, headers=[f"column {n}" for n in range(len(roles))]), roles)
    asked = [case for case in every if any(value.strip() for value in case.values.values())]
    blank = dict.fromkeys(variables, "")
    return (
        tuple(replace(case, values=blank | case.values) for case in asked),
        when(n := len(every) - len(asked), f"Left out {count(n, 'row')} with nothing to ask."),
    )


def with_instructions(scenario: Scenario, text: str) -> Scenario:
    """Put the user's own sentence, if there is one, in place of the usual instructions."""
    [prompt] = scenario.prompts
    messages = (Message("system", text.strip()), *prompt.messages[1:])
    return (
        replace(scenario, prompts=(replace(prompt, messages=messages),))
        if text.strip()
        else scenario
    )


def project_for(scenario: Scenario, *, sample_first: bool = False) -> Project:
    # A sample that left out only a few cases would save nothing.
    sample = FIRST_SAMPLE if sample_first and len(scenario.cases) > 1.5 * FIRST_SAMPLE else 0
    return Project(scenario.name, (scenario,), repeats=REPEATS, settings=SETTINGS, sample=sample)


def _check_columns(table: Table, columns: TaskColumns) -> None:
    if not columns.ask:
        raise InputError(_NOTHING_GOES_IN)
    if not columns.expect:
        raise InputError("Choose at least one column that holds the right answers.")
    if both := [table.headers[at] for at in columns.ask if at in columns.expect]:
        raise InputError(
            f"{quoted(both)} cannot both go in and come out: it would give the answer away."
        )


def _names(table: Table, positions: Sequence[int]) -> dict[int, str]:
    """Turn headings into distinct names that a variable or a field can have."""
    names: dict[int, str] = {}
    for at in positions:
        if table.headers[at] == INSTRUCTIONS:
            names[at] = unused_name(INSTRUCTIONS_VARIABLE, names.values())
            continue
        heading = _ROLE_PREFIX.sub("", table.headers[at])
        tidy = " ".join(re.sub(r'[{}"]', " ", heading).split())[:80].strip()
        names[at] = unused_name(tidy or f"Column {at + 1}", names.values())
    return names


def _answer_format(
    table: Table, rows: list[list[Cell]], task: TableTask, names: dict[int, str]
) -> AnswerFormat:
    def text(cell: Cell) -> str:
        return joined_items(cell) if isinstance(cell, list) else as_text(cell)

    if CALLS in (table.headers[at] for at in task.columns.expect):
        if task.columns.expect[1:]:
            raise InputError("Where actions are expected, nothing else can be. Choose one column.")
        return AnswerFormat(TOOL_CALL)
    expected = {names[at]: [text(row[at]) for row in rows] for at in task.columns.expect}
    inputs = ["\n".join(text(row[at]) for at in task.columns.ask) for row in rows]
    are_calls = len(expected) == 1 and all(map(looks_like_calls, expected.values()))
    answer = infer_format(expected, inputs, task.kind or when(are_calls, TOOL_CALL))
    if task.columns.expect[0] in table.chat_columns and len(answer.fields) == 1 and not task.kind:
        return infer_format(expected, inputs, "text")  # a short reply is still no field's value
    types = {names[at]: type_ for at, type_ in task.types if at in names}
    fields = tuple(replace(each, type=types.get(each.name, each.type)) for each in answer.fields)
    return replace(answer, fields=fields, dates=task.dates, decimal=task.decimal)


def _roles(
    table: Table, columns: TaskColumns, names: dict[int, str], *, as_fields: bool
) -> list[ColumnRole]:
    name_at, groupings = other_columns(table, columns)
    roles = {at: ColumnRole("tag", name) for at, name in _names(table, groupings).items()}
    roles |= {} if name_at is None else {name_at: ColumnRole("name")}
    roles |= {at: ColumnRole("value", names[at]) for at in columns.ask}
    roles |= {
        at: ColumnRole("field", names[at]) if as_fields else ColumnRole("expected")
        for at in columns.expect
    }
    for at in (*columns.ask, *columns.expect):
        if table.headers[at] in (HISTORY, TOOLS, CALLS):
            roles[at] = stated_role(table.headers[at]) or roles[at]
    return with_file_roles(
        table, [roles.get(at, ColumnRole("skip")) for at in range(len(table.headers))]
    )
