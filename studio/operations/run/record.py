"""Carrying out a run: getting its answers, scoring them, and recording both in History."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

from wakepy import keep

from studio.backends.base import inability_in
from studio.backends.servers import Servers
from studio.core.control import JobControl
from studio.core.errors import StudioError
from studio.core.runs.request import Request
from studio.core.runs.run import AnswerSlot
from studio.core.setup.project import Project
from studio.operations.run.prepare import interrupted_run, project_digest
from studio.operations.run.requests import planned_requests
from studio.operations.run.rounds import SlotFilter, wanted_slots
from studio.operations.run.scorer import RunScorer
from studio.running.answer_counts import answer_count
from studio.running.progress import Progress, ProgressCallback
from studio.running.stream import AnswerStream, TaggedAnswer
from studio.running.worker import WorkerChannels
from studio.store.project_file import ProjectFile

# For a server that has gone away, where nobody is watching who could start it or stop the run.
UNATTENDED_PATIENCE = 20.0


@dataclass(slots=True)
class RunOutcome:
    """How many of a run's answers were new, reused or failed."""

    run_id: int
    generated: int = 0
    reused: int = 0
    failed: int = 0
    not_asked: int = 0  # those of the failed that need an ability which the model lacks
    spared: int = 0  # not asked for, as the ranking was clear without them
    scoring_error: StudioError | None = None  # the answers are stored; the run is left unfinished

    @property
    def done(self) -> int:
        return self.generated + self.reused + self.failed


def run(
    file: ProjectFile,
    project: Project,
    setup: Project,
    servers: Servers,
    control: JobControl,
    report: ProgressCallback,
    probe: tuple[str, int] | None = None,
    *,
    patience: float = UNATTENDED_PATIENCE,
) -> RunOutcome:
    """Run `setup`, which was drawn from `project`, or finish its interrupted run.

    `probe` marks the run as a probe: it gives the probe's name and the id of the run it varies.

    Raises `Cancelled` when stopped; every answer that had arrived is stored by then.
    """
    with file.changing_runs(), keep.running(on_fail="pass"):
        report(Progress("looking for the models"))
        channels = WorkerChannels(control, patience)
        stream = AnswerStream[AnswerSlot](file, setup.models, servers, channels)
        run_id = _new_or_resumed_run(file, project, setup, stream, probe)
        with closing(RunScorer(file, run_id, setup, servers, channels)) as scorer:
            recorder = _RunRecorder(file, run_id, setup, scorer, report)
            for wanted in wanted_slots(setup, partial(file.runs.columns, run_id)):
                stream.collect(partial(recorder.requests, wanted), recorder.link, recorder.report)
                file.runs.record_memory(run_id, stream.memory_uses())
                scorer.finish(report)
                if scorer.error:
                    return replace(recorder.outcome, scoring_error=scorer.error)
        file.runs.finish(run_id)
    spared = answer_count(setup) - recorder.outcome.done if setup.stop_when_clear else 0
    return replace(recorder.outcome, spared=spared)


def _new_or_resumed_run(
    file: ProjectFile,
    project: Project,
    setup: Project,
    stream: AnswerStream[AnswerSlot],
    probe: tuple[str, int] | None,
) -> int:
    earlier = None if probe else interrupted_run(file, project)
    methods = {scenario.method for scenario in setup.scenarios} - {"ask"}
    identities = [stream.version(at, methods) for at in range(len(setup.models))]
    if earlier and _same_work(earlier.setup, setup) and earlier.identities == identities:
        file.runs.forget_failures(earlier.run.id)
        return earlier.run.id
    name, parent = probe or ("", None)
    digest = project_digest(project)
    return file.runs.create(
        setup, identities, digest, sizes=stream.sizes, parent=parent, probe=name
    )


def _same_work(one: Project, other: Project) -> bool:
    """Ids are ignored, because a model named on the command line gets a new one each time."""
    first, second = (
        replace(setup, name="", models=tuple(replace(model, id="") for model in setup.models))
        for setup in (one, other)
    )
    return first == second


class _RunRecorder:
    """Asks for the answers to a run's empty slots, and fills the slots as the answers come."""

    def __init__(
        self,
        file: ProjectFile,
        run_id: int,
        setup: Project,
        scorer: RunScorer,
        report: ProgressCallback,
    ) -> None:
        self._runs, self._setup, self._scorer, self._report = file.runs, setup, scorer, report
        self._filled_earlier = set(file.runs.answer_ids(run_id))
        self.outcome = RunOutcome(run_id, reused=len(self._filled_earlier))
        scorer.add(file.runs.answers_to_score(run_id))

    def requests(
        self, wanted: SlotFilter, model: int
    ) -> Iterator[tuple[Request, dict[int, AnswerSlot]]]:
        for request, slots in planned_requests(self._setup, model):
            empty = (slot for slot in slots if slot not in self._filled_earlier and wanted(slot))
            yield request, {slot.repeat: slot for slot in empty}

    def link(self, answers: list[TaggedAnswer[AnswerSlot]]) -> None:
        outcome = self.outcome
        self._runs.link_answers(outcome.run_id, ((each.tag, each.answer_id) for each in answers))
        usable = [each for each in answers if not each.answer.status.failed]
        outcome.failed += len(answers) - len(usable)
        outcome.not_asked += sum(bool(inability_in(each.answer.problem)) for each in answers)
        outcome.reused += sum(each.reused for each in usable)
        outcome.generated += sum(not each.reused for each in usable)
        self._scorer.add([(each.tag, each.answer) for each in usable])

    def report(self, progress: Progress) -> None:
        self._scorer.score_in_background()
        earlier, more = len(self._filled_earlier), progress.at_least or self._setup.stop_when_clear
        done, total = progress.done + earlier, progress.total + earlier
        self._report(replace(progress, done=done, total=total, at_least=more))
