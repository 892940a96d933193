"""The commands that read and write files: `new`, `cases` and `export`."""

import json
from argparse import Namespace
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from studio.cli.downloads import fetch
from studio.cli.terminal import DONE, StatusLine, say
from studio.core.cases.problems import has_expected
from studio.core.control import JobControl
from studio.core.errors import InputError
from studio.core.formatting import count, folded
from studio.core.limits import MAX_CASES, require_between
from studio.core.prompts.case_messages import case_variables
from studio.core.setup.project import Case, Project
from studio.exchange import benchmarks, exports
from studio.exchange.cases.reader import read_cases, read_table
from studio.exchange.cases.role_guess import likely_answer_header
from studio.exchange.cases.task_columns import TaskColumns, column_named, guessed_task_columns
from studio.exchange.imported_project import ImportedProject
from studio.exchange.project_import import READERS, read_source
from studio.exchange.project_text.writer import case_data
from studio.kinds.registry import kind_of
from studio.kinds.switching import notes_on_actions, with_imported_cases
from studio.operations.create_project import create_project
from studio.operations.start_from_table import (
    TableTask,
    project_for,
    scenario_from_table,
    with_files_attached,
)
from studio.store.project_file import ProjectFile

_TABLE_OPTIONS = ("ask", "expect", "instructions", "kind", "dates", "decimal")


def new(arguments: Namespace) -> int:
    if arguments.project.suffix.lower() in READERS:
        raise InputError(f"{arguments.project.name} names a text file. End it in .evalstudio.")
    if not arguments.benchmark and (arguments.shots, arguments.sample) != (None, None):
        raise InputError("--shots and --sample go with --benchmark.")
    given = [f"--{name}" for name in _TABLE_OPTIONS if getattr(arguments, name) is not None]
    if given and not arguments.table:
        raise InputError(f"{given[0]} goes with --table.")
    if arguments.encoding and not (arguments.table or arguments.cases):
        raise InputError("--encoding goes with --table or --cases.")
    if arguments.table:
        source = _from_table(arguments)
    elif arguments.benchmark or arguments.source:
        source = _benchmarks(arguments) if arguments.benchmark else read_source(arguments.source)
    else:
        raise InputError("Say what to make the project from, with --table, --from or --benchmark.")
    if arguments.cases:
        scenario, *others = source.project.scenarios
        if others:
            raise InputError(f"--cases needs a source with one scenario, not {len(others) + 1}.")
        used, fields = case_variables(scenario), kind_of(scenario).field_names(scenario)
        table, notes = read_cases(
            arguments.cases, used, arguments.sheet, fields, arguments.encoding
        )
        filled = with_imported_cases(scenario, table)
        source.project = source.project.with_scenario(filled)
        notes += notes_on_actions(scenario, filled, table)
        source.recorded = None
        source.notes += [*notes, *_nothing_expected(table, arguments.cases)]
    create_project(arguments.project, source).close()
    for note in source.notes:
        say(note)
    total = sum(len(scenario.cases) for scenario in source.project.scenarios)
    say(f"Made {arguments.project} with {count(total, 'case')}.")
    return DONE


def _from_table(arguments: Namespace) -> ImportedProject:
    if arguments.source or arguments.benchmark or arguments.cases:
        raise InputError("--table does not go with --from, --benchmark or --cases.")
    asked, expected = arguments.ask or [], arguments.expect or []
    # A column of chats stays one text only if it is named. Other names must not rename its parts.
    table = read_table(
        arguments.table, (), arguments.sheet, arguments.encoding, [*asked, *expected]
    )
    if table.chat_columns and not set(map(folded, asked)) <= set(map(folded, table.headers)):
        table = read_table(arguments.table, asked, arguments.sheet, arguments.encoding, expected)
    ask, expect = (
        tuple(dict.fromkeys(column_named(table, name) for name in names))
        for names in (asked, expected)
    )
    if table.chat_columns:
        chat = guessed_task_columns(table)
        ask, expect = tuple(sorted({*ask, *chat.ask} - {*expect})), expect or chat.expect
    if not (ask and expect):
        raise InputError("With --table, name the columns with --ask and --expect.")
    task = TableTask(
        TaskColumns(ask, expect),
        arguments.instructions or "",
        arguments.kind or "",
        dates=arguments.dates or "",
        decimal=arguments.decimal or "",
    )
    made = scenario_from_table(table, task)
    scenario, kind = made.scenario, kind_of(made.scenario)
    open_points = kind.open_points(scenario)
    if fault := kind.format_fault(scenario):
        how = "--dates day-first or --dates month-first" if "dates" in open_points else "--kind"
        raise InputError(f"{fault} You can use {how}.")
    with closing(StatusLine()) as line:
        made = with_files_attached(made, JobControl(), line.report)
    notes = [*table.notes, *made.notes, kind.description(scenario)]
    if example := open_points.get("decimal"):
        notes.append(f"“{example}” is read with a decimal point. If that is wrong, add --decimal ,")
    return ImportedProject(project_for(made.scenario), notes=list(filter(None, notes)))


def _benchmarks(arguments: Namespace) -> ImportedProject:
    names = list(dict.fromkeys(arguments.benchmark))
    if arguments.source and len(names) > 1:
        raise InputError("--from holds the files of one benchmark, not of several.")
    if arguments.sample is not None:
        require_between("--sample", arguments.sample, 1, MAX_CASES)

    def files(name: str) -> Path:
        if arguments.source:
            return Path(arguments.source)
        plan = benchmarks.plan_download(name, JobControl())
        fetch([plan] if plan.files else [], JobControl())
        assert plan.dataset_folder
        return plan.dataset_folder

    scenarios = tuple(
        benchmarks.read_benchmark(n, files(n), arguments.shots, arguments.sample) for n in names
    )
    several = "Public benchmarks" if "bfcl" in names else "Open LLM Leaderboard"
    return ImportedProject(Project(scenarios[0].name if len(names) == 1 else several, scenarios))


def cases(arguments: Namespace) -> int:
    table, notes = read_cases(arguments.table, sheet=arguments.sheet, encoding=arguments.encoding)
    for note in (*notes, *_nothing_expected(table, arguments.table)):
        say(note)
    for case in table:
        print(json.dumps(case_data(case)))
    return DONE


def _nothing_expected(read: Sequence[Case], path: Path) -> list[str]:
    if path.is_dir() or any(has_expected(case) or case.checks for case in read):
        return []
    likely = likely_answer_header({name: None for case in read for name in case.values})
    advice = f"If “{likely}” holds them, rename it" if likely else "Name their column"
    return [f"No row of {path.name} has an expected answer. {advice} “expected”."]


def export(arguments: Namespace) -> int:
    with closing(ProjectFile.open(arguments.project)) as file:
        exports.export(file, arguments.out)
    return DONE
