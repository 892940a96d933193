"""Many token sequences as one, in which what they have in common stands once."""

from collections.abc import Sequence
from typing import Any

import torch


def common_start(sequences: Sequence[Sequence[int]]) -> int:
    first, last = min(map(list, sequences)), max(map(list, sequences))
    return next(
        (n for n, (a, b) in enumerate(zip(first, last, strict=False)) if a != b), len(first)
    )


class Tree:
    """A token sees only the tokens on its way from the root, as if its sequence stood alone."""

    def __init__(self) -> None:
        self.tokens: list[int] = []
        self.depths: list[int] = []
        self._parents: list[int] = []
        self._nodes: dict[tuple[int, int], int] = {}

    def add(self, sequence: Sequence[int]) -> list[int]:
        """Returns each token's place."""
        places, parent = [], -1
        for depth, token in enumerate(sequence):
            place = self._nodes.setdefault((parent, token), len(self.tokens))
            if place == len(self.tokens):
                self.tokens.append(token)
                self.depths.append(depth)
                self._parents.append(parent)
            places.append(parent := place)
        return places

    def mask(self, cached: int, dtype: Any) -> Any:
        """To add to the attention scores, with `cached` tokens before the tree that all may see."""
        seen = torch.eye(len(self.tokens), dtype=torch.bool).numpy()
        for place, parent in enumerate(self._parents):
            if parent >= 0:
                seen[place] |= seen[parent]
        mask = torch.zeros(len(seen), cached + len(seen), dtype=dtype)
        mask[:, cached:].masked_fill_(torch.from_numpy(~seen), torch.finfo(dtype).min)
        return mask[None, None]
