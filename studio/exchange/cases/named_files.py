"""Attaching the pictures and documents that a table's cells name."""

import os
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from time import monotonic

from studio.core.control import JobControl
from studio.core.errors import InputError
from studio.core.formatting import count, quoted, when
from studio.core.setup.project import Case
from studio.exchange.attachments import FileValue, read_attachment
from studio.exchange.attachments.finder import FileFinder, is_file_name
from studio.running.progress import Progress, ProgressCallback

MOST_THREADS = 4  # each may hold a few hundred megabytes of pixels
FAULTS_NAMED = 3

ReadFiles = Mapping[str, FileValue | InputError]  # by the text of the cell


def file_variables(cases: Sequence[Case], finder: FileFinder) -> tuple[list[str], list[str]]:
    """Return the variables whose values name files, and a note on each that only seems to."""
    found, notes = [], []
    for name in dict.fromkeys(name for case in cases for name in case.values):
        texts = [case.values.get(name, "") for case in cases if name not in case.files]
        if finder.names_files(texts):
            found.append(name)
        elif (filled := list(filter(str.strip, texts))) and all(map(is_file_name, filled)):
            notes.append(
                f"“{name}” has names of files, but {filled[0].strip()} and the like are missing, "
                f"so only the names are sent. To send the files, put them beside "
                f"{finder.origin.name}."
            )
    return found, notes


def read_files(
    names: Collection[str], finder: FileFinder, control: JobControl, report: ProgressCallback
) -> ReadFiles:
    def read(name: str) -> FileValue | InputError:
        control.checkpoint()
        if (path := finder.find(name)) is None:
            where = f"It was looked for in {finder.folder.name}."
            return InputError(f"{name.strip()[:200]} is missing. {where}")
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
    variables, notes = file_variables(cases, finder)
    if not variables:
        return tuple(cases), notes
    texts = (case.values.get(name, "") for case in cases for name in variables)
    files = read_files(
        dict.fromkeys(filter(is_file_name, texts)), finder, control or JobControl(), report
    )
    faults = [str(each) for each in files.values() if isinstance(each, InputError)]

    def attached(case: Case) -> Case:
        for name in variables:
            if isinstance(file := files.get(case.values.get(name, "")), FileValue):
                case = file.put_in(case, name)
            elif file:
                # Without a value, its name cannot be sent by mistake, and its cell is flagged.
                values = {other: text for other, text in case.values.items() if other != name}
                case = replace(case, values=values, enabled=False)
        return case

    whole = tuple(map(attached, cases))
    if faults and not any(case.enabled for case in whole):
        raise InputError(_some(faults))
    read = [each.file for each in files.values() if isinstance(each, FileValue)]
    notes += [
        when(read, f"Attached {count(len(read), 'file')} from {quoted(variables)}."),
        when(faults, f"Switched off the cases of {count(len(faults), 'file')}. {_some(faults)}"),
        _some([f"{file.name}: {file.note}" for file in read if file.note]),
    ]
    return whole, list(filter(None, notes))


def _some(sentences: Sequence[str]) -> str:
    more = len(sentences) - FAULTS_NAMED
    return " ".join(sentences[:FAULTS_NAMED]) + when(more > 0, f" There are {more:,} more.")
