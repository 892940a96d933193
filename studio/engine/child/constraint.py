"""Holding a model to a JSON schema, by ruling out the tokens that would break it."""

import copy
import json
from collections.abc import Sequence
from typing import Any, Self

import torch
from llguidance import LLMatcher
from llguidance.hf import from_tokenizer

from studio.core.errors import StudioError
from studio.core.runs.thinking import THINKING_MARKS

# With any choice of white space, a small model can write it until the length limit.
_LAYOUT = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
# It can also write digits until the limit, as in 0.3333..., so a number is ended after this many.
MOST_DIGITS = 20
_RECENT_BYTES = 64  # enough to hold that many digits, or any thinking mark


class Vocabulary:
    """What constraints need to know of a model's tokens. It takes a second to build."""

    def __init__(self, tokenizer: Any, ends: Sequence[int]) -> None:
        self.ends = list(dict.fromkeys(ends))
        try:
            self.tokens = from_tokenizer(tokenizer, eos_token=self.ends)
        except ValueError as error:
            raise _cannot_hold(str(error)) from error
        self.pieces = [self.tokens.decode_bytes([at]) for at in range(self.tokens.vocab_size)]
        self.starts_with_digit = torch.tensor([piece[:1].isdigit() for piece in self.pieces])
        self.letter_tokens = self.tokens.greedy_tokenize("z")


class Constraint:
    """How far one answer has got in the schema, and so which tokens may come next.

    `thinking` is the mark with which the model may open its thinking, or has `opened` it in the
    prompt. The schema applies from the closing mark on.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        schema: dict[str, Any],
        thinking: str = "",
        *,
        opened: bool = False,
    ) -> None:
        self._vocabulary = vocabulary
        gap = r"/\n{1,2}/?" if thinking else ""  # as models leave after their thinking
        body = json.dumps(schema | {"x-guidance": _LAYOUT})
        grammar = LLMatcher.grammar_from_lark(f"start: {gap} reply\nreply: %json {body}")
        self._matcher = LLMatcher(vocabulary.tokens, grammar, log_level=0)
        self._check()
        self._closing = THINKING_MARKS.get(thinking, "").encode()
        self._opening = (
            [] if opened else vocabulary.tokens.tokenize_str(thinking, parse_special=True)
        )
        self._is_thinking, self._recent = opened, b""

    def copy(self) -> Self:
        other = copy.copy(self)
        other._matcher = self._matcher.deep_copy()
        return other

    def applied_to(self, logits: Any) -> Any:
        """One row of logits, without the tokens that may not come next."""
        # Models often have more logits than their tokenizer has tokens.
        allowed = torch.zeros(len(logits), dtype=torch.bool)
        known = self._allowed()[: len(logits)]
        allowed[: len(known)] = known
        return logits.masked_fill(~allowed.to(logits.device), float("-inf"))

    def advance(self, token: int) -> None:
        self._recent = (self._recent + self._vocabulary.pieces[token])[-_RECENT_BYTES:]
        if self._is_thinking:
            self._is_thinking = self._closing not in self._recent
        elif self._opening[:1] == [token] and not self._matcher.validate_tokens([token]):
            self._is_thinking = True
        else:
            self._matcher.consume_token(token)
            self._check()
        self._opening = self._opening[1:] if self._is_thinking else []

    def _allowed(self) -> Any:
        vocabulary = self._vocabulary
        if self._is_thinking:
            # The opening mark is finished first, and then all but the end of the reply may follow.
            allowed = torch.full((len(vocabulary.pieces),), not self._opening)
            allowed[vocabulary.ends] = False
        else:
            bias = bytearray(self._matcher.compute_logit_bias())
            self._check()
            allowed = torch.frombuffer(bias, dtype=torch.uint8) > 0
            if self._number_runs_on() and (others := allowed & ~vocabulary.starts_with_digit).any():
                allowed = others
        allowed[self._opening[:1]] = True
        return allowed

    def _number_runs_on(self) -> bool:
        """Digits inside a text, where a letter could follow too, are left alone."""
        latest = self._recent[-MOST_DIGITS:]
        many = len(latest) == MOST_DIGITS and latest.isdigit()
        return many and not self._matcher.validate_tokens(self._vocabulary.letter_tokens)

    def _check(self) -> None:
        if self._matcher.is_error():
            raise _cannot_hold(self._matcher.get_error())


def _cannot_hold(details: str) -> StudioError:
    return StudioError(
        "PyTorch cannot limit this model to this form of answer. Untick “Allow only the right "
        "form” on the Prompts page, under “More options”.",
        details,
    )
