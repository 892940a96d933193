"""Structured output: a chat model fills in a JSON object of texts and choices.

The braces and the names are written for it, so the reply is always valid.
"""

import json
from collections.abc import Callable
from typing import Any

import torch

from studio.engine.child.chat import ChatModel
from studio.engine.child.loading import loaded_as


class _Writer:
    def __init__(self, chat: ChatModel) -> None:
        self._chat = chat
        self._cache: Any = None

    def tokens(self, text: str) -> list[int]:
        return list(self._chat.tokenizer(text, add_special_tokens=False)["input_ids"])

    def feed(self, tokens: list[int]) -> Any:
        """The scores of the next token."""
        model = self._chat.model
        with torch.inference_mode():
            output = model(
                torch.tensor([tokens], device=model.device),
                cache=self._cache,
                use_cache=True,
                logits_to_keep=1,
            )
        self._cache = output.cache
        return output.logits[0, -1]

    def text(self, opening: str, most: int) -> str:
        written: list[int] = []
        token = int(self.feed(self.tokens(opening)).argmax())
        while token not in self._chat.ends and len(written) < most:
            written.append(token)
            text = str(self._chat.tokenizer.decode(written))
            if '"' in text or "\n" in text or len(text) >= most:
                break
            token = int(self.feed([token]).argmax())
        return str(self._chat.tokenizer.decode(written)).partition('"')[0].strip()[:most]

    def choice(self, opening: str, choices: list[str]) -> str:
        """By their first tokens, which must differ."""
        scores = self.feed(self.tokens(opening))
        quote = len(self.tokens('"'))
        chosen = max(choices, key=lambda choice: scores[self.tokens(f'"{choice}')[quote]])
        self.feed(self.tokens(chosen))
        return chosen


def fill(
    emit: Callable[[str], None],
    folder: str,
    messages: list[dict[str, str]],
    settings: dict[str, Any],
    form: dict[str, Any],
) -> dict[str, Any]:
    chat, load_seconds = loaded_as(ChatModel, folder)
    writer, opening = _Writer(chat), chat.prompt(messages, thinking=False) + "{"
    if len(writer.tokens(opening)) + settings["max_tokens"] > chat.loaded.room(settings["context"]):
        return {"too_long": True, "trained_context": chat.loaded.trained_context}
    filled = {}
    for name, field in form["properties"].items():
        opening += f'"{name}": "'
        if "enum" in field:
            filled[name] = writer.choice(opening, field["enum"])
        else:
            filled[name] = writer.text(opening, field["maxLength"])
        opening = '", '
    text = json.dumps(filled, ensure_ascii=False)
    return {"text": text, "cut_off": False, "timing": {}, "load_seconds": load_seconds}
