"""A layer of the model's cache for answers that branch from one prompt.

The usual one copies the prompt, for every answer, at each token and each branching. With twenty
answers that is a third of the time.
"""

from typing import Any

from transformers.cache_utils import DynamicLayer


class BranchingLayer(DynamicLayer):  # type: ignore[misc]
    """With room for `rows` answers of `most` tokens. `prompt` is left as it is."""

    def __init__(self, prompt: DynamicLayer, rows: int, most: int) -> None:
        super().__init__()
        self.lazy_initialization(prompt.keys, prompt.values)
        self._start = self._end = prompt.get_seq_length()
        self._rooms = []
        for states in (prompt.keys, prompt.values):
            room = states.new_empty(rows, states.shape[1], self._start + most, states.shape[3])
            room[:1, :, : self._start] = states
            self._rooms.append(room)
        self._rows_with_prompt = 1
        self._show(1)

    def update(self, keys: Any, values: Any, *_: Any, **__: Any) -> tuple[Any, Any]:
        for room, states in zip(self._rooms, (keys, values), strict=True):
            room[: len(keys), :, self._end : self._end + 1] = states
        self._end += 1
        return self._show(len(keys))

    def reorder_cache(self, parents: Any) -> None:
        rows, written = len(parents), slice(self._start, self._end)
        for room in self._rooms:
            room[self._rows_with_prompt : rows, :, : self._start] = room[:1, :, : self._start]
            room[:rows, :, written] = room[parents, :, written]
        self._rows_with_prompt = max(self._rows_with_prompt, rows)
        self._show(rows)

    def _show(self, rows: int) -> tuple[Any, Any]:
        self.keys, self.values = (room[:rows, :, : self._end] for room in self._rooms)
        return self.keys, self.values
