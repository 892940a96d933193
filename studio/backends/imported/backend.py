"""Answers that were produced elsewhere and came in with the cases."""

from collections.abc import Sequence

from pydantic import FiniteFloat, TypeAdapter

from studio.backends.base import Backend, Capabilities, OnAnswer, OnText, finished_answer
from studio.core.control import JobControl
from studio.core.runs.answer import Answer, Status, Timing
from studio.core.runs.request import Request
from studio.core.runs.written_calls import extract_calls

_NUMBERS = TypeAdapter(tuple[FiniteFloat, ...])


class Imported(Backend):
    """Gives back the answers that the cases hold for a model, and asks nobody."""

    capabilities = Capabilities(
        engine="imported",
        methods=("ask", "letter", "likelihood"),
        batched_methods=("letter", "likelihood"),
        generates=False,
    )
    title = "Answered elsewhere"
    description = (
        "Answers that came in with the cases. They are scored once each, like any model's."
    )

    def identity(self, name: str, control: JobControl) -> str:
        return name

    def answer(self, request: Request, control: JobControl, on_text: OnText) -> Answer:
        text = request.given or ""
        calls = extract_calls(text, request.tools) if request.tools else []
        return finished_answer("" if calls else text, "", False, Timing(), calls=calls)

    def loglikelihoods(
        self, requests: Sequence[Request], control: JobControl, on_answer: OnAnswer
    ) -> None:
        for at, request in enumerate(requests):
            try:
                values = _NUMBERS.validate_json(request.given or "")
            except ValueError:
                values = ()
            if len(values) == len(request.continuations):
                on_answer(at, Answer(Status.OK, loglikelihoods=values))
            else:
                problem = (
                    "This imported answer has no likelihood for each choice. Choose the method "
                    "“Ask and read the answer”."
                )
                on_answer(at, Answer(Status.ERROR, problem=problem))
