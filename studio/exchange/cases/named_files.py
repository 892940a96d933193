"""Attaching the pictures and documents that a table's cells name."""

import os
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from time import monotonic

from studio.core.control import JobControl
from studio.core.errors import InputError
from studio.core.formatting import count, quoted, some_of, when
from studio.core.setup.project import Case
from studio.exchange.attachments import FileValue, cannot_attach, read_attachment
from studio.exchange.attachments.finder import (
    FileFinder,
    FileReference,
    is_file_name,
    looks_like_file,
)
from studio.exchange.cases.column_roles import ColumnRole
from studio.exchange.tables.json_rows import as_text
from studio.exchange.tables.sheet import Table
from studio.running.progress import Progress, ProgressCallback

MOST_THREADS = 4  # each may hold a few hundred megabytes of pixels
FAULTS_NAMED = 3

ReadFiles = Mapping[str, FileValue | InputError]  # by the text of the cell


def with_file_roles(table: Table, roles: Sequence[ColumnRole]) -> list[ColumnRole]:
    """Take each variable's column for one of files, if it mostly names files that are there."""
    if table.path is None or table.path.is_dir():  # a folder's cells say what they are
        return list(roles)
    finder = FileFinder(table.path)
    return [
        role._replace(kind="file")
        if role.kind == "value" and finder.names_files(as_text(row[at]) for row in table.rows)
        else role
        for at, role in enumerate(roles)
    ]


def file_variables(cases: Sequence[Case]) -> list[str]:
    """The variables in which any case names a file that is still to be attached."""
    return list(dict.fromkeys(name for case in cases for name in _references(case)))


def _references(case: Case) -> dict[str, str]:
    return {name: text for name, text in case.values.items() if isinstance(text, FileReference)}


def unattached_file(case: Case, variable: str) -> str:
    """The name of the file, if a case has only that for a variable that holds files elsewhere."""
    text = "" if variable in case.files else case.values.get(variable, "")
    return when(looks_like_file(text), text.strip())


def unfound_files(cases: Sequence[Case], finder: FileFinder) -> list[str]:
    names = dict.fromkeys(text for case in cases for text in _references(case).values())
    return [name for name in names if finder.find(name) is None]


def notes_on_file_names(cases: Sequence[Case], finder: FileFinder) -> list[str]:
    """Remark on each variable that has only names of files, which will be sent as text."""
    notes = []
    for name in dict.fromkeys(name for case in cases for name in case.values):
        texts = (case.values.get(name, "") for case in cases if name not in case.files)
        filled = list(filter(str.strip, texts))
        if not filled or not all(
            is_file_name(t) and not isinstance(t, FileReference) for t in filled
        ):
            continue
        if finder.names_files(filled):
            notes.append(
                f"“{name}” has names of files, and only the names are sent. To send the files, "
                f"head the column “file:{name}”."
            )
        else:
            notes.append(
                f"“{name}” has names of files, but {filled[0].strip()} and the like are missing, "
                f"so only the names are sent. To send the files, put them beside "
                f"{finder.origin.name}."
            )
    return notes


def _unfound(name: str, finder: FileFinder) -> InputError:
    shown = name.strip()[:200]
    if is_file_name(name) or not looks_like_file(name):
        return InputError(f"{shown} is missing. It was looked for in {finder.folder.name}.")
    if "://" in name:
        return InputError(f"{shown} is on the web. Download it, and give its file's name.")
    return cannot_attach(shown)


def read_files(
    names: Collection[str], finder: FileFinder, control: JobControl, report: ProgressCallback
) -> ReadFiles:
    def read(name: str) -> FileValue | InputError:
        control.checkpoint()
        if (path := finder.find(name)) is None:
            return _unfound(name, finder)
        try:
            return read_attachment(path)
        except InputError as error:
            return error

    found, began = {}, monotonic()
    with ThreadPoolExecutor(min(MOST_THREADS, os.cpu_count() or 1)) as pool:
        for done, (name, file) in enumerate(zip(names, pool.map(read, names), strict=True), 1):
            found[name] = file
            left = (monotonic() - began) / done * (len(names) - done)
            report(Progress("reading the files", done, len(names), left if done > 5 else None))
    return found


def with_named_files(
    cases: Sequence[Case],
    finder: FileFinder,
    control: JobControl | None = None,
    report: ProgressCallback = lambda progress: None,
) -> tuple[tuple[Case, ...], list[str]]:
    """Return the cases and notes. A case whose file cannot be read is kept, but switched off."""
    variables, notes = file_variables(cases), notes_on_file_names(cases, finder)
    if not variables:
        return tuple(cases), notes
    names = dict.fromkeys(text for case in cases for text in _references(case).values())
    files = read_files(names, finder, control or JobControl(), report)
    faults = [str(each) for each in files.values() if isinstance(each, InputError)]

    def attached(case: Case) -> Case:
        for name, reference in _references(case).items():
            if isinstance(file := files[reference], FileValue):
                case = file.put_in(case, name)
            else:
                # The name stays, as plain text, so that the user can tell which file to find.
                case = replace(case, values=case.values | {name: str(reference)}, enabled=False)
        return case

    whole = tuple(map(attached, cases))
    if faults and not any(case.enabled for case in whole):
        raise InputError(_some(faults))
    read = [each.file for each in files.values() if isinstance(each, FileValue)]
    folders = {path.resolve().parent for path in map(finder.find, names) if path}
    outside = sorted(str(each) for each in folders if not each.is_relative_to(finder.folder))
    notes += [
        when(read, f"Attached {count(len(read), 'file')} from {quoted(variables)}."),
        when(outside, f"Read files from outside {finder.folder.name}: {some_of(outside, 3)}."),
        when(faults, f"{_some(faults)} A case without its file is switched off."),
        _some([f"{file.name}: {file.note}" for file in read if file.note]),
    ]
    return whole, list(filter(None, notes))


def _some(sentences: Sequence[str]) -> str:
    more = len(sentences) - FAULTS_NAMED
    return " ".join(sentences[:FAULTS_NAMED]) + when(more > 0, f" There are {more:,} more.")
