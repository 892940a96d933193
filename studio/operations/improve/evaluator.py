"""Scoring prompts on cases, within a budget of answers. Nothing is added to History."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from time import monotonic
from typing import NamedTuple

from studio.backends.servers import Servers
from studio.core.errors import StudioError
from studio.core.runs.answer import Answer, Status
from studio.core.runs.request import Request
from studio.core.setup.model import Model
from studio.core.setup.model_names import plain_name
from studio.core.setup.project import Case, Prompt, Scenario
from studio.kinds.registry import kind_of
from studio.running.measurer import Measurer
from studio.running.progress import Progress, ProgressCallback, TimeLeftEstimator
from studio.running.stream import AnswerStream, TaggedAnswer
from studio.running.worker import WorkerChannels
from studio.scoring.scores import Score, score_of
from studio.store.project_file import ProjectFile


class ScoredAnswer(NamedTuple):
    case: Case
    answer: Answer
    score: Score

    @property
    def points(self) -> float:
        """An answer that failed or has no score must not help its prompt to win."""
        return self.score.total or 0.0


@dataclass(slots=True)
class Budget:
    """Reused answers count too, so that a search which is started again takes the same course."""

    total: int
    spent: int = 0
    generated: int = 0
    reused: int = 0


class Evaluator:
    def __init__(
        self,
        file: ProjectFile,
        scenario: Scenario,
        model: Model,
        servers: Servers,
        channels: WorkerChannels,
        budget: Budget,
        report: ProgressCallback,
    ) -> None:
        self._file, self._servers, self._channels, self._report = file, servers, channels, report
        self.scenario, self.model, self.budget = scenario, model, budget
        self.activity = ""
        self._streams: dict[Model, AnswerStream[int]] = {}
        self._measurer = Measurer(file.measurements, servers, channels.control)
        self._tags = count()
        self._time_left = TimeLeftEstimator()

    def close(self) -> None:
        self._measurer.close()

    def request(self, prompt: Prompt, case: Case) -> Request:
        return kind_of(self.scenario).request(self.scenario, prompt, case, self.model)

    def score(self, prompt: Prompt, cases: Sequence[Case]) -> list[ScoredAnswer]:
        answers = self.ask(self.model, [self.request(prompt, case) for case in cases])
        pairs = list(zip(cases, answers, strict=True))
        usable = [pair for pair in pairs if not pair[1].status.failed]
        batches = self._measurer.measure(self.scenario, usable, {})
        measured = iter([each.measurement for batch in batches for each in batch])
        recipe = self.scenario.recipe
        return [
            ScoredAnswer(c, a, score_of(None if a.status.failed else next(measured), recipe, c))
            for c, a in pairs
        ]

    def ask(self, model: Model, requests: Sequence[Request]) -> list[Answer]:
        """Raise `StudioError` if the server goes away, as that says nothing about a prompt."""
        tagged = [(request, next(self._tags)) for request in requests]
        # Requests that start alike follow each other, so the server finds that start in its cache.
        ordered = sorted(tagged, key=lambda each: [message.text for message in each[0].messages])
        answers: dict[int, Answer] = {}
        since = monotonic()

        def source(_: int) -> Iterator[tuple[Request, dict[int, int]]]:
            return ((request, {1: tag}) for request, tag in ordered)

        def receive(arrived: list[TaggedAnswer[int]]) -> None:
            nonlocal since
            answers.update((each.tag, each.answer) for each in arrived)
            usable = [each for each in arrived if not each.answer.status.failed]
            generated = sum(not each.reused for each in usable)
            self.budget.spent += len(arrived)
            self.budget.generated += generated
            self.budget.reused += len(usable) - generated
            if generated and not self._channels.control.paused:
                self._time_left.record(generated, monotonic() - since)
            since = monotonic()

        if model not in self._streams:
            self._streams[model] = AnswerStream(self._file, [model], self._servers, self._channels)
        self._streams[model].collect(source, receive, self._show)
        errors = [each.problem for each in answers.values() if each.status == Status.ERROR]
        if errors and (self._channels.abandoned or not self._streams[model].identities[0]):
            raise no_answers_error(model, errors[-1])
        return [answers[tag] for _, tag in tagged]

    def _show(self, progress: Progress) -> None:
        spent, total = self.budget.spent, self.budget.total
        left = self._time_left.seconds_for(total - spent)
        activity = self.activity or progress.activity
        self._report(
            replace(
                progress,
                activity=activity,
                done=spent,
                total=total,
                seconds_left=left,
                at_least=False,
            )
        )


def no_answers_error(model: Model, problem: str) -> StudioError:
    return StudioError(
        f"{plain_name(model.name)} gave no answers. {problem} The answers so far are saved, and "
        "are reused when you start again."
    )
