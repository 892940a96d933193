"""Grouping texts so that little of a batch is padding."""

from collections.abc import Iterator, Mapping
from typing import TypeVar

T = TypeVar("T")
BATCH_TOKENS = 2048


def batches_of_similar_length(lengths: Mapping[T, int]) -> Iterator[list[T]]:
    batch: list[T] = []
    for item in sorted(lengths, key=lengths.__getitem__):
        length = lengths[item]
        if batch and (
            length * (len(batch) + 1) > BATCH_TOKENS or length > 1.25 * lengths[batch[0]] + 2
        ):
            yield batch
            batch = []
        batch.append(item)
    yield batch
