"""Asking a model about a sheet's rows, or about its first rows as a preview."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from statistics import fmean
from typing import NamedTuple

from wakepy import keep

from studio.backends.registry import server_for
from studio.backends.servers import Servers
from studio.core.control import JobControl
from studio.core.errors import InputError
from studio.core.setup.project import Case
from studio.operations.fill.readings import Reading, RowReader
from studio.operations.fill.replies import replies_to
from studio.operations.fill.result import FilledSheet
from studio.operations.fill.task import FillTask, check_task, with_files
from studio.operations.fill.tested_cases import known_answers, split_tested_cases
from studio.operations.run.record import UNATTENDED_PATIENCE
from studio.running.measurer import Measurer
from studio.running.progress import Progress, ProgressCallback
from studio.running.worker import WorkerChannels
from studio.store.project_file import ProjectFile

PREVIEW_ROWS = 5


def fill(
    file: ProjectFile,
    task: FillTask,
    servers: Servers,
    control: JobControl,
    report: ProgressCallback,
    *,
    patience: float = UNATTENDED_PATIENCE,
) -> FilledSheet:
    """The tested cases are asked too, to measure the marks. No run is added to History.

    Raises `Cancelled` when stopped; every answer that had arrived is stored by then.
    """
    report(Progress("reading the rows"))
    check_task(task)
    task = with_files(task, task.questions, control, report)
    choosing, judging, lacking = split_tested_cases(task)
    tested = [*choosing, *judging]
    with _asking(file, control, patience) as channels:
        replies, counts = replies_to(
            file, task, [*tested, *task.questions], servers, channels, report
        )
    reader, readings = RowReader(task), {}
    for done, (case, answers) in enumerate(
        zip(task.questions, replies[len(tested) :], strict=True)
    ):
        control.checkpoint()
        report(Progress("reading the answers", done, len(task.questions)))
        readings[case.id] = reader.read(case, answers)
    report(Progress("scoring the tested cases"))
    with closing(Measurer(file.measurements, servers, control)) as measurer:
        scored = known_answers(task, tested, replies[: len(tested)], reader, measurer)
    sides = ([scored[c.id] for c in side if c.id in scored] for side in (choosing, judging))
    corrections = file.corrections.of(task.scenario.id)
    return FilledSheet(
        task, readings, next(sides), next(sides), counts, corrections, lacking_cases=lacking
    )


class Preview(NamedTuple):
    rows: list[tuple[int, Case, Reading]]  # each with its position in the sheet
    seconds: float | None  # for the whole sheet
    tested: int  # how many solved cases are asked along with the rows


def preview(
    file: ProjectFile,
    task: FillTask,
    servers: Servers,
    control: JobControl,
    report: ProgressCallback,
) -> Preview:
    check_task(task)
    first = _first_readable(task, control, report)
    cases = [case for _, case in first]
    with _asking(file, control, UNATTENDED_PATIENCE) as channels:
        replies, _ = replies_to(file, task, cases, servers, channels, report)
    reader, seconds = RowReader(task), None
    tested = len(split_tested_cases(task).asked)
    # The first request also has to read the prompt's instructions, which the others find cached.
    times = [answers[0].timing.total_seconds for answers in replies[1:] or replies]
    if task.model and (known := [each for each in times if each is not None]):
        server = server_for(task.model, servers)
        at_a_time = sum(each.parallel for each in (server, *servers.helpers_of(server)))
        seconds = fmean(known) * (len(task.questions) + tested) / at_a_time
    rows = [
        (at, c, reader.read(c, answers)) for (at, c), answers in zip(first, replies, strict=True)
    ]
    return Preview(rows, seconds, tested)


def _first_readable(
    task: FillTask, control: JobControl, report: ProgressCallback
) -> list[tuple[int, Case]]:
    """The first rows' positions and cases. Reading a row's files makes another case of it."""
    first = task.questions[:PREVIEW_ROWS]
    read, ids = with_files(task, first, control, report), {case.id for case in first}
    found: dict[str, tuple[int, Case]] = {}
    for at, (was, now) in enumerate(zip(task.row_cases, read.row_cases, strict=True)):
        if now and was and was.id in ids:
            found.setdefault(now.id, (at, now))
    if found:
        return list(found.values())
    raise InputError(next(filter(None, read.faults)))


@contextmanager
def _asking(file: ProjectFile, control: JobControl, patience: float) -> Iterator[WorkerChannels]:
    with file.changing_runs(), keep.running(on_fail="pass"):
        yield WorkerChannels(control, patience)
