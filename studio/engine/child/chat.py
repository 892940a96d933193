"""Answering with a transformers chat model."""

import time
from collections.abc import Callable
from typing import Any

import torch
from transformers import GenerationConfig, TextStreamer

from studio.core.errors import StudioError
from studio.core.model import TOP_K, Settings
from studio.engine.child.loading import Loaded, loaded_as

THINKING_MARKS = ("<think>", "</think>")


class _Stream(TextStreamer):  # type: ignore[misc]
    def __init__(self, tokenizer: Any, emit: Callable[[str], None]) -> None:
        super().__init__(tokenizer, skip_prompt=True, skip_special_tokens=True)
        self._emit = emit
        self.first_token_at: float | None = None

    def put(self, value: Any) -> None:
        if not self.next_tokens_are_prompt and self.first_token_at is None:
            self.first_token_at = time.perf_counter()
        super().put(value)

    def on_finalized_text(self, text: str, stream_end: bool = False) -> None:
        self._emit(text)


class ChatModel:
    def __init__(self, loaded: Loaded) -> None:
        self.loaded, self.tokenizer, self.model = loaded, loaded.tokenizer, loaded.model
        if not self.tokenizer.chat_template:
            raise StudioError(
                "This is not a chat model: it has no chat template. Choose its version with "
                "“Instruct” or “Chat” in the name."
            )
        ends = self.model.generation_config.eos_token_id
        ends = ends if isinstance(ends, list) else [ends]
        self.ends = [end for end in (*ends, self.tokenizer.eos_token_id) if end is not None]
        # The publisher's own sampling defaults must not apply unseen.
        self.model.generation_config = GenerationConfig(
            eos_token_id=self.ends, pad_token_id=self.ends[0]
        )

    def prompt(self, messages: list[dict[str, str]], *, thinking: bool) -> str:
        return str(
            self.tokenizer.apply_chat_template(
                messages, tokenize=False, add_generation_prompt=True, enable_thinking=thinking
            )
        )

    def answer(
        self,
        emit: Callable[[str], None],
        messages: list[dict[str, str]],
        settings: Settings,
        seed: int,
    ) -> dict[str, Any]:
        started = time.perf_counter()
        prompt = self.prompt(messages, thinking=settings.thinking)
        inputs = self.tokenizer(prompt, add_special_tokens=False, return_tensors="pt")
        prompt_tokens = inputs["input_ids"].shape[1]
        room = self.loaded.room(settings.context) - prompt_tokens
        if room < 1:
            return {"too_long": True, "trained_context": self.loaded.trained_context}

        sampling = {"temperature": settings.temperature, "top_p": settings.top_p, "top_k": TOP_K}
        stream = _Stream(self.tokenizer, emit)
        torch.manual_seed(seed)
        output = self.model.generate(
            input_ids=inputs["input_ids"].to(self.model.device),
            attention_mask=inputs["attention_mask"].to(self.model.device),
            max_new_tokens=min(settings.max_tokens, room),
            streamer=stream,
            **({"do_sample": True, **sampling} if settings.temperature else {"do_sample": False}),
        )
        ended = time.perf_counter()
        tokens = output[0, prompt_tokens:].tolist()
        first = stream.first_token_at or ended
        # Some templates open the thinking themselves, so the reply holds only its end.
        opening = THINKING_MARKS[0] if prompt.rstrip().endswith(THINKING_MARKS[0]) else ""
        return {
            "text": opening + self._decode(tokens),
            "cut_off": tokens[-1] not in self.ends,
            "timing": {
                "total_seconds": ended - started,
                "first_token_seconds": first - started,
                "tokens_per_second": (len(tokens) - 1) / (ended - first) if tokens[1:] else None,
                "prompt_tokens": prompt_tokens,
                "answer_tokens": len(tokens),
            },
        }

    def _decode(self, tokens: list[int]) -> str:
        hidden = set(self.ends) | {
            token_id
            for token_id, token in self.tokenizer.added_tokens_decoder.items()
            if token.special and token.content not in THINKING_MARKS
        }
        return str(self.tokenizer.decode([token for token in tokens if token not in hidden]))


def answer(
    emit: Callable[[str], None],
    folder: str,
    messages: list[dict[str, str]],
    settings: dict[str, Any],
    seed: int,
) -> dict[str, Any]:
    chat, load_seconds = loaded_as(ChatModel, folder)
    reply = chat.answer(emit, messages, Settings(**settings), seed)
    return reply | {"load_seconds": load_seconds}
