"""Putting a plain text's tokens together as lm-evaluation-harness does, whatever tokenised it."""

from collections.abc import Iterable, Sequence


def start_tokens(plain: Sequence[int], with_special: Sequence[int]) -> list[int]:
    """A tokenizer may add tokens before and after a text. These are the ones before."""
    return list(with_special[: with_special.index(plain[0])])


def with_start(start: Sequence[int], tokens: Sequence[int]) -> list[int]:
    return list(tokens) if list(tokens[: len(start)]) == list(start) else [*start, *tokens]


def continuation_tokens(context: Sequence[int], wholes: Iterable[Sequence[int]]) -> list[list[int]]:
    """Each of `wholes` is the context and one continuation, tokenised together."""
    return [list(whole[len(context) :] or whole[-1:]) for whole in wholes]
