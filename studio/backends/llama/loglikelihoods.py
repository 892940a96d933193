"""How likely each of a question's continuations is, tokenised as lm-evaluation-harness does it.

llama.cpp's server reports probabilities only for a token that it writes, so each token is asked for
in turn. A question stays in one slot, which reads its context once, as it does any words that its
choices begin with. Several questions advance together, and the server batches their tokens.
"""

import asyncio
import os
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from pydantic_core import from_json

from studio.backends.base import OnAnswer, likelihood_answer, too_long
from studio.backends.llama.runner import ServedModel
from studio.backends.openai.token_forcing import FORCE, forced_logprob
from studio.core.control import JobControl
from studio.core.runs.answer import Timing
from studio.core.runs.request import Request
from studio.core.runs.tokens import continuation_tokens, start_tokens, with_start

T = TypeVar("T")
Tokens = tuple[int, ...]
TOP_TOKENS = 200  # a token that is not among these costs a request of its own
_GREEDY = {"temperature": 0, "top_k": 1, "samplers": ["top_k"]}


@dataclass(slots=True)
class _Question:
    at: int
    context: Tokens
    options: list[Tokens]

    @property
    def length(self) -> int:
        return len(self.context) + max(map(len, self.options))

    @property
    def steps(self) -> dict[Tokens, set[int]]:
        """The tokens that follow each beginning of an option. Each beginning comes after its own
        beginnings and near those that are like it, so that the slot's cache serves it."""
        following: dict[Tokens, set[int]] = {}
        for option in sorted(self.options):
            for at, token in enumerate(option):
                following.setdefault(option[:at], set()).add(token)
        return following


def loglikelihoods(
    model: ServedModel, requests: Sequence[Request], control: JobControl, on_answer: OnAnswer
) -> None:
    scorer, questions = LoglikelihoodScorer(model, control), []
    for at, request in enumerate(requests):
        question = _Question(at, *scorer.tokenised(request.messages[0].text, request.continuations))
        if question.length < model.context:
            questions.append(question)
        else:
            problem = too_long(request.settings.context, model.trained_context, question.length)
            on_answer(at, problem)
    if not questions:
        return
    if (size := _questions_at_a_time(questions, model)) > 1:
        questions.sort(key=lambda each: len(each.steps))  # so that a batch's questions end together
    for start in range(0, len(questions), size):
        batch, began = questions[start : start + size], time.perf_counter()
        scores = scorer.score(batch)
        seconds = (time.perf_counter() - began) / len(batch)
        for question, values in zip(batch, scores, strict=True):
            timing = Timing(seconds, prompt_tokens=len(question.context))
            on_answer(question.at, likelihood_answer(values, timing))


def _questions_at_a_time(questions: list[_Question], model: ServedModel) -> int:
    steps = sum(len(each.steps) - 1 for each in questions)
    shared = len(os.path.commonprefix([each.context for each in questions]))  # noqa: RUF071
    fitting = (model.context - 1) // max(each.length for each in questions)
    return min(fitting, len(model.slots_worth_using(steps, shared))) if steps else 1


class LoglikelihoodScorer:
    """Every request carries its whole prompt, so what the slots hold affects only the speed."""

    def __init__(self, model: ServedModel, control: JobControl) -> None:
        self._model, self._server, self._control = model, model.connection(), control
        plain = self._tokens("a")
        self._plain_token = plain[0]
        self._start = tuple(start_tokens(plain, self._tokens("a", add_special=True)))

    def tokenised(self, text: str, options: Sequence[str]) -> tuple[Tokens, list[Tokens]]:
        own, wholes = self._tokens(text.rstrip()), [self._tokens(text + each) for each in options]
        context = tuple(with_start(self._start, own))
        return (
            context or self._tokens(self._model.properties(self._control)["eos_token"]),
            list(map(tuple, continuation_tokens(own, wholes))),
        )

    def score(self, questions: list[_Question]) -> list[tuple[float, ...]]:
        async def together() -> list[tuple[float, ...]]:
            work, scores = map(self._score, questions, self._model.slots), []
            # Failures are raised only at the end, so that no request is left running.
            for result in await asyncio.gather(*work, return_exceptions=True):
                if isinstance(result, BaseException):
                    raise result
                scores.append(result)
            return scores

        self._model.tokens_written += sum(len(each.steps) - 1 for each in questions)
        return self._run(together)

    def likeliest(self, text: str, count: int) -> dict[str, float]:
        """The log-probabilities of the tokens that are likeliest to follow the text."""
        prompt = self._start + self._tokens(text)
        top = self._run(partial(self._top_tokens, prompt, self._model.slots[0]))
        return {each["token"]: _logprob(each) for each in reversed(top[:count])}

    def _run(self, call: Callable[[], Awaitable[T]]) -> T:
        return self._server.run(call, self._control)

    def _tokens(self, text: str, *, add_special: bool = False) -> Tokens:
        body = {"content": text, "add_special": add_special}
        response = self._run(lambda: self._server.post("../tokenize", body))
        return tuple(from_json(response.content)["tokens"])

    async def _score(self, question: _Question, slot: int) -> tuple[float, ...]:
        totals: dict[Tokens, float] = {(): 0}
        for beginning, tokens in question.steps.items():
            prompt = question.context + beginning
            top = await self._top_tokens(prompt, slot) if len(tokens) > 1 else []
            known = {each["id"]: _logprob(each) for each in top}
            for token in tokens:
                if token not in known:
                    ask = partial(self._write_token, prompt, slot)
                    known[token] = await forced_logprob(ask, token, self._plain_token)
                totals[*beginning, token] = totals[beginning] + known[token]
        return tuple(totals[option] for option in question.options)

    async def _top_tokens(self, prompt: Tokens, slot: int) -> list[dict[str, Any]]:
        # Nothing is reported if the token that is written is only a part of a character.
        options = {"n_probs": TOP_TOKENS, "logit_bias": [[self._plain_token, FORCE]]}
        return list((await self._write_token(prompt, slot, options) or {}).get("top_logprobs", ()))

    async def _write_token(self, prompt: Tokens, slot: int, options: dict[str, Any]) -> Any:
        field = "completion_probabilities"
        body = {"prompt": prompt, "id_slot": slot, "n_predict": 1, "response_fields": [field]}
        response = await self._server.post("../completion", body | _GREEDY | options)
        return next(iter(from_json(response.content).get(field, ())), None)


def _logprob(entry: dict[str, Any]) -> float:
    """JSON has no NaN, so the server sends null for one."""
    return float("nan") if entry["logprob"] is None else float(entry["logprob"])
