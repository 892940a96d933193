"""Having a transformers model write: the next turn of a chat, or the rest of a plain text."""

import time
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import cached_property
from typing import Any

import torch
from transformers import GenerationConfig

from studio.core.errors import StudioError
from studio.core.runs.thinking import THINKING_MARKS, switch_in_template, template_variables
from studio.core.setup.model import Settings
from studio.engine.child.constraint import Constraint, Vocabulary
from studio.engine.child.loading import LoadedModel, loaded_as
from studio.engine.child.sampling import Sampler, SamplingDefaults, SamplingLimits

Emit = Callable[[dict[str, Any]], None]
Generation = tuple[int, list[int], dict[str, float | None]]  # an answer's index, tokens and times


class ChatModel:
    def __init__(self, loaded: LoadedModel) -> None:
        self.loaded, self.tokenizer, self.model = loaded, loaded.tokenizer, loaded.model
        ends = self.model.generation_config.eos_token_id
        ends = ends if isinstance(ends, list) else [ends]
        self.ends = [end for end in (*ends, self.tokenizer.eos_token_id) if end is not None]
        own_sampling = SamplingDefaults.of(self.model.generation_config)
        # Drop the publisher's sampling defaults, so that they apply only if the user asks for them.
        self.model.generation_config = GenerationConfig(
            eos_token_id=self.ends, pad_token_id=self.ends[0]
        )
        added = self.tokenizer.added_tokens_decoder
        marks = [*THINKING_MARKS, *THINKING_MARKS.values()]
        self._hidden = set(self.ends) | {
            token_id
            for token_id, token in added.items()
            if token.special and not any(token.content in mark for mark in marks)
        }
        known = "".join([str(self.tokenizer.chat_template), *(t.content for t in added.values())])
        self._thinking_mark = next((m for m, end in THINKING_MARKS.items() if end in known), "")
        self._sampler = Sampler(self.model, self.ends, own_sampling)

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self.tokenizer, self.ends)

    def prompt(self, messages: list[dict[str, str]], *, thinking: bool) -> str:
        if not self.tokenizer.chat_template:
            raise StudioError(
                "This is not a chat model: it has no chat template. Choose its version with "
                "“Instruct” or “Chat” in the name."
            )
        switch = switch_in_template(str(self.tokenizer.chat_template))
        variables = template_variables(switch, thinking)
        return str(
            self.tokenizer.apply_chat_template(
                messages, tokenize=False, add_generation_prompt=True, **variables
            )
        )

    def answers(
        self,
        emit: Emit,
        prompt: str,
        settings: Settings,
        seeds: list[int],
        schema: dict[str, Any] | None,
        stop: list[str],
        *,
        completion: bool = False,
    ) -> Iterator[dict[str, Any]]:
        """Yields an answer for each seed, in the order in which they finish."""
        # Some templates open the thinking themselves, so the reply holds only its end.
        opening = next(filter(prompt.rstrip().endswith, THINKING_MARKS), "")
        if schema and opening and not settings.thinking:
            prompt, opening = f"{prompt}{THINKING_MARKS[opening]}\n\n", ""
        tokens = self.tokenizer(prompt, add_special_tokens=False)["input_ids"]
        if completion:  # a chat template writes the start token itself
            tokens = self.loaded.with_start(tokens)
        if (
            max_tokens := min(settings.max_tokens, self.loaded.room(settings.context) - len(tokens))
        ) < 1:
            yield from (
                {"at": at, "too_long": len(tokens), "trained_context": self.loaded.trained_context}
                for at in range(len(seeds))
            )
            return
        constraint = None
        if schema:
            mark = (opening or self._thinking_mark) if settings.thinking else ""
            constraint = Constraint(self._vocabulary, schema, mark, opened=bool(opening))
        # A token is at least a byte, so a stop string that has just ended lies within these.
        latest = max((len(each.encode()) for each in stop), default=0) + 1

        def reached_stop(written: list[int]) -> bool:
            return any(each in self._decode(written[-latest:]) for each in stop)

        limits = SamplingLimits(max_tokens, constraint, reached_stop)
        write = self._batched if self._sampler.can_batch else self._one_by_one
        for at, written, times in write(emit, tokens, seeds, settings, limits):
            yield {
                "at": at,
                "text": opening + self._decode(written),
                "cut_off": written[-1] not in self.ends and not reached_stop(written),
                "timing": times | {"prompt_tokens": len(tokens), "answer_tokens": len(written)},
            }

    def _batched(
        self,
        emit: Emit,
        prompt: list[int],
        seeds: list[int],
        settings: Settings,
        limits: SamplingLimits,
    ) -> Iterator[Generation]:
        began, shown = time.perf_counter(), 0
        logits = self._sampler.prefill(prompt).cpu()
        prefill_seconds = time.perf_counter() - began
        for at, written, done in self._sampler.sample(logits, seeds, settings, limits):
            if at == 0 and not (piece := self._decode(written[max(0, shown - 1) :])).endswith(
                "\ufffd"
            ):
                # Decode with the previous token, since a tokenizer may drop a text's first space.
                emit(
                    {"piece": piece.removeprefix(self._decode(written[max(0, shown - 1) : shown]))}
                )
                shown = len(written)
            if done:
                # Report the time that this answer would take alone, to compare fairly with servers.
                each = self._sampler.seconds_per_token
                times: dict[str, float | None] = {
                    "total_seconds": prefill_seconds + each * (len(written) - 1),
                    "first_token_seconds": prefill_seconds,
                    "tokens_per_second": 1 / each if written[1:] else None,
                }
                yield at, written, times

    def _one_by_one(
        self,
        emit: Emit,
        prompt: list[int],
        seeds: list[int],
        settings: Settings,
        limits: SamplingLimits,
    ) -> Iterator[Generation]:
        defaults = self._sampler.defaults_for(settings)
        sampling: dict[str, Any] = {"repetition_penalty": defaults.repetition_penalty}
        if settings.temperature:
            chosen = {"temperature": settings.temperature, "top_p": settings.top_p}
            sampling = asdict(defaults) | chosen
        inputs = torch.tensor([prompt], device=self.model.device)

        def reached_stop(so_far: Any, scores: Any) -> Any:
            reached = limits.reached_stop(so_far[0, len(prompt) :].tolist())
            return torch.tensor([reached], device=so_far.device)

        for at, seed in enumerate(seeds):
            held = [_logits_processor(limits.constraint, len(prompt))] if limits.constraint else []
            began = time.perf_counter()
            torch.manual_seed(seed)
            output = self.model.generate(
                input_ids=inputs,
                attention_mask=torch.ones_like(inputs),
                max_new_tokens=limits.max_tokens,
                logits_processor=held,
                stopping_criteria=[reached_stop],
                do_sample=settings.temperature > 0,
                **sampling,
            )
            yield (
                at,
                output[0, len(prompt) :].tolist(),
                {"total_seconds": time.perf_counter() - began},
            )

    def _decode(self, tokens: list[int]) -> str:
        return str(self.tokenizer.decode([token for token in tokens if token not in self._hidden]))


def _logits_processor(start: Constraint, prompt_length: int) -> Callable[[Any, Any], Any]:
    """Apply a constraint to the one answer that `generate` is writing."""
    constraint = start.copy()

    def process(so_far: Any, logits: Any) -> Any:
        if so_far.shape[1] > prompt_length:
            constraint.advance(int(so_far[0, -1]))
        return constraint.applied_to(logits[0])[None]

    return process


def answer(
    emit: Emit,
    folder: str,
    prompt: str | list[dict[str, str]],
    settings: dict[str, Any],
    seeds: list[int],
    schema: dict[str, Any] | None,
    stop: list[str],
) -> None:
    """Emits the pieces of the first answer as they are written, and each answer when it is done.

    `prompt` is a chat's messages, or a text to continue.
    """
    chat, load_seconds = loaded_as(ChatModel, folder)
    completion = isinstance(prompt, str)
    if not isinstance(prompt, str):
        prompt = chat.prompt(prompt, thinking=settings["thinking"])
    for reply in chat.answers(
        emit, prompt, Settings(**settings), seeds, schema, stop, completion=completion
    ):
        emit(reply | {"load_seconds": load_seconds})
        load_seconds = 0
