"""How likely each of a question's continuations is, tokenised as lm-evaluation-harness does it.

llama.cpp's server reports probabilities only for the tokens that it writes, so a grammar makes it
write the continuation. The context is read once and copied to a slot for each continuation, and
the slots then advance together, in one batch.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile
from math import isfinite
from typing import Any, TypeVar

from pydantic_core import from_json

from studio.backends.base import OnAnswer, too_long
from studio.backends.http.connection import ServerRefusal
from studio.backends.llama.runner import LoadedModel
from studio.backends.openai.token_forcing import FORCE, forced_logprob
from studio.core.control import JobControl
from studio.core.runs.answer import Answer, Status, Timing
from studio.core.runs.request import Request

T = TypeVar("T")
TOP_TOKENS = 40  # the letters of a question are nearly always among these
_GREEDY = {"temperature": 0, "top_k": 1, "samplers": ["top_k"]}


@dataclass(slots=True)
class _Question:
    at: int
    context: list[int]
    options: list[list[int]]
    values: dict[int, float] = field(default_factory=dict)  # by the option's position
    seconds: float = 0


# The options of one or more questions that are scored together, each with its question.
_Wave = list[tuple[_Question, int]]


def loglikelihoods(
    model: LoadedModel, requests: Sequence[Request], control: JobControl, on_answer: OnAnswer
) -> None:
    scorer, questions = Scorer(model, control), []
    for at, request in enumerate(requests):
        context, options = scorer.tokenised(request.messages[0].text, request.continuations)
        if (length := len(context) + max(map(len, options))) < model.context:
            questions.append(_Question(at, context, options))
        else:
            on_answer(at, too_long(request.settings.context, model.trained_context, length))
    for wave in _waves(questions, model):
        began = time.perf_counter()
        scorer.score(wave)
        seconds = (time.perf_counter() - began) / len(wave)
        for question, option in wave:
            question.seconds += seconds
            if option == len(question.options) - 1:
                on_answer(question.at, _answer(question))


def _answer(question: _Question) -> Answer:
    values = tuple(value for _, value in sorted(question.values.items()))
    if not all(map(isfinite, values)):
        return Answer(Status.ERROR, problem="The model's probabilities were not numbers.")
    timing = Timing(question.seconds, prompt_tokens=len(question.context))
    return Answer(Status.OK, timing=timing, loglikelihoods=values)


def _is_letters(question: _Question) -> bool:
    return all(len(option) == 1 for option in question.options)


def _waves(questions: list[_Question], model: LoadedModel) -> Iterator[_Wave]:
    """Group the options, in order, so that each has a slot and all fit the cache together."""

    def fits(wave: _Wave) -> bool:
        contexts = list({id(question): question.context for question, _ in wave}.values())
        shared = len(_common_prefix(contexts))
        tokens = shared + sum(len(each) - shared for each in contexts)
        tokens += sum(len(question.options[option]) for question, option in wave)
        return len(wave) <= model.slots and tokens < model.context

    wave: _Wave = []
    for question in questions:
        options = [(question, option) for option in range(len(question.options))]
        if wave and (_is_letters(question) or not fits(wave + options)):
            yield wave
            wave = []
        if _is_letters(question):
            yield options
            continue
        for option in options:
            if wave and not fits([*wave, option]):
                yield wave
                wave = []
            wave.append(option)
    if wave:
        yield wave


def _common_prefix(lists: Sequence[list[int]]) -> list[int]:
    columns = takewhile(lambda column: len(set(column)) == 1, zip(*lists, strict=False))
    return [column[0] for column in columns]


class Scorer:
    """Every request carries its whole prompt, so what the slots hold affects only the speed."""

    def __init__(self, model: LoadedModel, control: JobControl) -> None:
        self._model, self._server, self._control = model, model.connection(), control
        self._partial: set[int] = set()  # the tokens that hold only a part of a character
        self._shared: list[int] = []  # what every slot begins with
        # The tokenizer may add tokens before and after a text. Only those before it are wanted.
        [self._plain_token, *_] = self._tokens("a")
        with_special = self._tokens("a", add_special=True)
        self._start = with_special[: with_special.index(self._plain_token)]

    def tokenised(self, text: str, options: Sequence[str]) -> tuple[list[int], list[list[int]]]:
        own, wholes = self._tokens(text.rstrip()), [self._tokens(text + each) for each in options]
        context = own if own[: len(self._start)] == self._start else self._start + own
        return (
            context or self._tokens(self._model.properties(self._control)["eos_token"]),
            [whole[len(own) :] or whole[-1:] for whole in wholes],
        )

    def score(self, wave: _Wave) -> None:
        if _is_letters(wave[0][0]):
            self._run(partial(self._score_letters, wave[0][0]))
        else:
            self._run(partial(self._score_continuations, wave))

    def likeliest(self, text: str) -> dict[str, float]:
        """The log-probabilities of the tokens that are likeliest to follow the text."""
        top = self._run(partial(self._top_tokens, self._start + self._tokens(text)))
        return {each["token"]: _logprob(each) for each in reversed(top)}

    def _run(self, call: Callable[[], Awaitable[T]]) -> T:
        return self._server.run(call, self._control)

    def _tokens(self, text: str, *, add_special: bool = False) -> list[int]:
        body = {"content": text, "add_special": add_special, "with_pieces": True}
        tokens = from_json(self._run(lambda: self._server.post("../tokenize", body)).content)
        self._partial.update(t["id"] for t in tokens["tokens"] if isinstance(t["piece"], list))
        return [token["id"] for token in tokens["tokens"]]

    async def _complete(self, prompt: list[int], slot: int, **options: Any) -> Any:
        fields = ["completion_probabilities", "id_slot"]
        body = {"prompt": prompt, "id_slot": slot, "n_predict": 1, "response_fields": fields}
        response = await self._server.post("../completion", body | _GREEDY | options)
        return from_json(response.content)

    async def _top_tokens(self, prompt: list[int]) -> list[dict[str, Any]]:
        # Nothing is reported if the token that is written is only a part of a character.
        bias = [[self._plain_token, FORCE]]
        reply = await self._complete(prompt, 0, n_probs=TOP_TOKENS, logit_bias=bias)
        return list(reply["completion_probabilities"][0]["top_logprobs"])

    async def _score_letters(self, question: _Question) -> None:
        top = await self._top_tokens(question.context)
        known = {each["id"]: _logprob(each) for each in top}
        for at, [token] in enumerate(question.options):
            if token not in known:
                known[token] = await self._stepwise(question.context, [token], 0)
            question.values[at] = known[token]

    async def _score_continuations(self, wave: _Wave) -> None:
        questions = list({id(question): question for question, _ in wave}.values())
        # The last token of a context is left to each option's slot, which needs its output.
        shared = _common_prefix([question.context[:-1] for question in questions])
        if (kept := _common_prefix([shared, self._shared])) != shared:
            # The last wave's tokens must leave the cache first, or both might not fit.
            await self._copy_to_slots(kept or shared[:1], 0, self._model.slots)
        await self._copy_to_slots(shared or [self._plain_token], 0, self._model.slots)
        self._shared, free, slots = shared, set(range(self._model.slots)), []
        for question in questions:
            count, context = sum(each is question for each, _ in wave), question.context[:-1]
            if len(context) > len(shared):
                holding = await self._copy_to_slots(context, min(free), count)
            else:
                holding = set()
            chosen = sorted(free, key=lambda slot: slot not in holding)[:count]
            free.difference_update(chosen)
            slots += chosen
        values = await asyncio.gather(
            *(
                self._continuation(question.context, question.options[option], slot)
                for (question, option), slot in zip(wave, slots, strict=True)
            ),
            return_exceptions=True,  # so that none is left running
        )
        for (question, option), value in zip(wave, values, strict=True):
            if isinstance(value, BaseException):
                raise value
            question.values[option] = value

    async def _copy_to_slots(self, prompt: list[int], first: int, count: int) -> set[int]:
        """The server picks the slots besides `first`, from those that it has used least lately."""
        replies = await self._complete(prompt, first, n_cmpl=count)
        return {each["id_slot"] for each in replies} if count > 1 else {first}

    async def _continuation(self, context: list[int], tokens: list[int], slot: int) -> float:
        if self._partial.isdisjoint(tokens):
            grammar = "root ::= " + " ".join(f"<[{token}]>" for token in tokens)
            with suppress(ServerRefusal):  # a grammar cannot force a token that ends the text
                reply = await self._complete(
                    context, slot, n_predict=len(tokens), n_probs=1, grammar=grammar
                )
                written = reply.get("completion_probabilities", ())
                if [each["id"] for each in written] == tokens:
                    return sum(map(_logprob, written))
        return await self._stepwise(context, tokens, slot)

    async def _stepwise(self, context: list[int], tokens: list[int], slot: int) -> float:
        async def first_written(prompt: list[int], options: dict[str, Any]) -> Any:
            reply = await self._complete(prompt, slot, **options)
            return next(iter(reply.get("completion_probabilities", ())), None)

        total = 0.0
        for at, token in enumerate(tokens):
            ask = partial(first_written, context + tokens[:at])
            total += await forced_logprob(ask, token, self._plain_token)
        return total


def _logprob(entry: dict[str, Any]) -> float:
    """JSON has no NaN, so the server sends null for one."""
    return float("nan") if entry["logprob"] is None else float(entry["logprob"])
