"""Carrying out a run: reuse what is stored, ask for the rest, score as it goes."""

from collections import deque
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby, islice
from time import monotonic

from studio.core.answer import Answer, Status
from studio.core.control import Control
from studio.core.errors import StudioError, Unresponsive
from studio.core.model import Servers, short_labels
from studio.core.project import Project
from studio.core.run import Slot
from studio.models.backend import Backend
from studio.models.registry import BACKENDS
from studio.running.grader import Grader
from studio.running.plan import Question, interrupted_run, project_digest, questions
from studio.running.progress import Pace, Progress, Report
from studio.running.scorer import measure
from studio.scoring.entries import is_judged
from studio.store.project_file import ProjectFile

# Scoring takes turns with the model, so that results fill in and timings stay the model's own.
SECONDS_BETWEEN_SCORING = 4.0
# A model that runs out of memory, or hangs, would cost its loading or its time-out at every answer.
SLOW_FAILURES_IN_A_ROW = 3
# The engine weighs neighbouring questions together, and reports each as soon as it is done.
QUESTIONS_AT_A_TIME = 32


@dataclass(slots=True)
class Outcome:
    run_id: int
    generated: int = 0
    reused: int = 0
    failed: int = 0
    scoring_error: StudioError | None = None  # the answers are stored; the run is left unfinished

    @property
    def done(self) -> int:
        return self.generated + self.reused + self.failed


def run(
    file: ProjectFile,
    project: Project,
    setup: Project,
    servers: Servers,
    control: Control,
    report: Report,
    probe: tuple[str, int] | None = None,
) -> Outcome:
    """Run `setup`, which was drawn from `project`, or finish its interrupted run. With `probe`,
    it is that probe of the run with that id.

    Raises `Cancelled` when stopped; every answer that had arrived is stored by then.
    """
    report(Progress("looking for the models"))
    identities = [""] * len(setup.models)
    sizes: list[int | None] = [None] * len(setup.models)
    absent: dict[int, StudioError] = {}
    for position, model in enumerate(setup.models):
        with closing(BACKENDS[model.backend](servers)) as backend:
            try:
                identities[position] = backend.identity(model.name, control)
                sizes[position] = backend.size(model.name, control)
            except StudioError as error:
                absent[position] = error

    earlier = None if probe else interrupted_run(file, project)
    if earlier and _same_work(earlier.setup, setup) and earlier.identities == identities:
        run_id = earlier.run.id
        file.runs.forget_failures(run_id)
    else:
        kind, parent = probe or ("", None)
        run_id = file.runs.create(
            setup, identities, project_digest(project), sizes=sizes, parent=parent, probe=kind
        )

    with closing(Grader(file.measurements, servers, control)) as grader:
        runner = _Runner(file, setup, Outcome(run_id), grader, control, report)
        runner.reuse(identities)
        for position, model in enumerate(setup.models):
            if position in absent:
                runner.fail_all(position, absent[position])
                continue
            with closing(BACKENDS[model.backend](servers)) as backend:
                runner.ask_all(position, backend, identities[position])
        runner.judge()
    if runner.outcome.scoring_error is None:
        file.runs.finish(run_id)
    return runner.outcome


def _same_work(one: Project, other: Project) -> bool:
    """Ids aside: a model named on the command line gets a new one each time."""
    first, second = (
        (setup.scenarios, setup.repeats, [(m.spec, m.label, m.settings) for m in setup.models])
        for setup in (one, other)
    )
    return first == second


class _Runner:
    def __init__(
        self,
        file: ProjectFile,
        setup: Project,
        outcome: Outcome,
        grader: Grader,
        control: Control,
        report: Report,
    ) -> None:
        self._file = file
        self._runs = file.runs
        self._setup = setup
        self.outcome = outcome
        self._grader = grader
        self._control = control
        self._report = report
        self._total = setup.answer_count
        self._labels = short_labels(setup.models)
        self._filled: set[Slot] = set()
        self._unscored: list[tuple[Slot, Answer]] = []
        self._scored_at = monotonic()
        self._asking, self._scoring = Pace(), Pace()
        self._scored_before = False
        self._slow_failures: list[str] = []
        self._last_model = True
        # A judge would take turns in memory with the model that is being timed, so it waits.
        self._judged = {at for at, scenario in enumerate(setup.scenarios) if is_judged(scenario)}

    def reuse(self, identities: list[str]) -> None:
        """Fill every slot that has a stored answer first, so that the time left counts the rest."""
        run_id = self.outcome.run_id
        for position, identity in enumerate(identities):
            links = [
                link
                for question in questions(self._setup, position)
                for link in self._stored(question, identity).items()
            ]
            self._runs.link_answers(run_id, links)
        self._filled = set(self._runs.answer_ids(run_id))
        self.outcome.reused = len(self._filled)
        self._unscored = self._runs.answers_to_score(run_id)
        self._score()

    def fail_all(self, position: int, error: StudioError) -> None:
        answer = Answer(Status.ERROR, problem=str(error))
        with self._file.transaction():
            for question in questions(self._setup, position):
                for slot in question.slots():
                    self._keep(slot, answer, None)

    def ask_all(self, position: int, backend: Backend, identity: str) -> None:
        self._last_model = position == len(self._setup.models) - 1
        by_scenario = groupby(
            questions(self._setup, position), lambda q: (q.first_slot.scenario, q.method)
        )
        for (_, method), asked in by_scenario:
            self._slow_failures = []
            if method == "ask":
                for question in asked:
                    self._ask_repeats(backend, question, identity)
                continue
            self._score()  # what waits from an earlier scenario must not run beside the engine
            waiting = (each for each in asked if each.first_slot not in self._filled)
            while batch := list(islice(waiting, QUESTIONS_AT_A_TIME)):
                self._weigh(backend, batch, identity)
        self._unscored = self._runs.answers_to_score(self.outcome.run_id)
        self._score()

    def judge(self) -> None:
        """Once the models are done."""
        waiting = self._runs.answers_to_score(self.outcome.run_id) if self._judged else []
        pace, done, began = Pace(), 0, monotonic()
        try:
            self._report(Progress("judging", 0, len(waiting)))
            for links in measure(self._file, self._grader, self._setup, waiting):
                self._runs.link_measurements(self.outcome.run_id, links)
                pace.record(len(links), monotonic() - began)
                done, began = done + len(links), monotonic()
                self._report(
                    Progress("judging", done, len(waiting), pace.seconds_for(len(waiting) - done))
                )
        except StudioError as error:
            self.outcome.scoring_error = error

    def _ask_repeats(self, backend: Backend, question: Question, identity: str) -> None:
        slots = [s for s in question.slots() if s not in self._filled]
        # An identical question earlier in this run has answered this one too.
        stored = self._stored(question, identity) if slots else {}
        for slot in slots:
            self._control.checkpoint()
            if slot in stored:
                self._link(slot, stored[slot])
            else:
                self._keep(slot, self._ask(backend, question, slot), question.key(identity))
            self._score_now_and_then()

    def _weigh(self, backend: Backend, batch: list[Question], identity: str) -> None:
        label, waiting = self._labels[batch[0].first_slot.model], dict(enumerate(batch))

        def on_answer(at: int, answer: Answer) -> None:
            question = waiting.pop(at)
            self._keep(question.first_slot, answer, question.key(identity))
            self._slow_failures = []
            self._tell(label)
            self._score_now_and_then()
            self._control.checkpoint()

        self._control.checkpoint()
        self._tell(label)
        requests = [question.request(1) for question in batch]
        failure = self._attempt(
            lambda: backend.weigh(batch[0].method, requests, self._control, on_answer)
        )
        with self._file.transaction():
            while failure and waiting:
                self._keep(waiting.popitem()[1].first_slot, failure, None)

    def _attempt(self, call: Callable[[], Answer | None]) -> Answer | None:
        """What `call` gives, or its failure as an answer."""
        if len(self._slow_failures) >= SLOW_FAILURES_IN_A_ROW:
            return Answer(Status.ERROR, problem=self._slow_failures[-1])
        try:
            answer = call()
        except StudioError as error:
            if isinstance(error, Unresponsive):
                self._slow_failures.append(str(error))
            return Answer(Status.ERROR, problem=str(error))
        self._slow_failures = []
        return answer

    def _score_now_and_then(self) -> None:
        if monotonic() - self._scored_at > SECONDS_BETWEEN_SCORING:
            self._score()

    def _stored(self, question: Question, identity: str) -> dict[Slot, int]:
        ids = self._runs.reusable_answers(question.key(identity))
        return {s: ids[s.repeat] for s in question.slots() if s.repeat in ids}

    def _link(self, slot: Slot, answer_id: int) -> None:
        self._runs.link_answers(self.outcome.run_id, [(slot, answer_id)])
        self.outcome.reused += 1

    def _ask(self, backend: Backend, question: Question, slot: Slot) -> Answer:
        label = self._labels[slot.model]
        latest: deque[str] = deque(maxlen=30)

        def on_text(piece: str) -> None:
            latest.append(piece)
            self._tell(label, "".join(latest))

        self._tell(label)
        request = question.request(slot.repeat)
        answer = self._attempt(lambda: backend.answer(request, self._control, on_text))
        assert answer
        return answer

    def _keep(self, slot: Slot, answer: Answer, request_key: str | None) -> None:
        self._runs.add_answer(self.outcome.run_id, slot, answer, request_key)
        if answer.status.failed:
            self.outcome.failed += 1
        else:
            self.outcome.generated += 1
            self._unscored.append((slot, answer))
        if answer.timing.total_seconds is not None:
            self._asking.record(1, answer.timing.total_seconds)

    def _score(self) -> None:
        texts = [each for each in self._unscored if each[0].scenario not in self._judged]
        self._unscored = []
        if texts and self.outcome.scoring_error is None:
            started = monotonic()
            self._tell("scoring" if self._scored_before else "getting ready to score")
            try:
                for links in measure(self._file, self._grader, self._setup, texts):
                    self._runs.link_measurements(self.outcome.run_id, links)
                    self._tell("scoring")
            except StudioError as error:
                # Answers are the slow part, so they go on; the next Run scores them.
                self.outcome.scoring_error = error
            # The first time includes loading the encoder, and a pause may have fallen within it.
            if self._scored_before and monotonic() - started < 10 * SECONDS_BETWEEN_SCORING:
                self._scoring.record(len(texts), monotonic() - started)
            self._scored_before = self.outcome.generated > 0
        self._scored_at = monotonic()

    def _tell(self, activity: str, text: str = "") -> None:
        total, done = self._total, self.outcome.done
        left = self._asking.seconds_for(total - done) if done < total else None
        if left is not None:
            left += self._scoring.seconds_for(total - done) or 0
        self._report(
            Progress(activity, done, total, left, text=text, at_least=not self._last_model)
        )
