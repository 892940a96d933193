"""Putting one case to the models, to see their answers. Nothing is stored."""

from collections.abc import Sequence
from dataclasses import dataclass

from studio.core.answer import Answer, Status
from studio.core.control import Control
from studio.core.errors import StudioError
from studio.core.model import Model
from studio.core.project import Case, Prompt
from studio.core.run import Slot
from studio.core.template import render
from studio.models.registry import OpenBackends
from studio.running.plan import Question
from studio.running.progress import Progress, Report


@dataclass(slots=True)
class Attempt:
    """Filled in by the thread that asks, and read by whoever watches."""

    model: Model
    label: str
    text: str = ""
    answer: Answer | None = None

    def add(self, piece: str) -> None:
        self.text += piece


def try_case(
    prompt: Prompt,
    case: Case,
    attempts: Sequence[Attempt],
    backends: OpenBackends,
    control: Control,
    report: Report,
) -> None:
    messages = render(prompt, case.values)
    for done, attempt in enumerate(attempts):
        report(Progress(f"asking {attempt.label}", done, len(attempts)))
        # As a run's first repeat would ask it.
        request = Question(Slot(0, 0, 0, 0, 1), attempt.model, messages).request(1)
        try:
            attempt.answer = backends.of(attempt.model).answer(request, control, attempt.add)
        except StudioError as error:
            attempt.answer = Answer(Status.ERROR, problem=str(error))
