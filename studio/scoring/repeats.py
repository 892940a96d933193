"""“Stop when it is clear”: which repeats are worth asking for, and averaging them without bias.

Stopping a case because its own answers agree would favour its commonest score, and stopping a model
because it is far ahead would favour its luck. So the repeats are dealt into four strands, and
whether one goes on is decided by the *other three*. A case's score is the mean of its strands'
means. docs/statistics.md has the figures.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from studio.scoring.weigh import Floats

STRANDS = 4
SAME = 0.02  # scores that differ by no more do not vary
ALL_OR_NOTHING = 0.9
CLEAR = 2.5  # a gap is clear from so many times what the repeats' luck could shift it by


def rounds(repeats: int) -> Iterator[int]:
    """The last repeat of each round. Few rounds, since the models load for each."""
    last = STRANDS
    while 1.5 * last < repeats or last == STRANDS < repeats:
        yield last
        last *= 2
    yield repeats


def strand_weights(
    cell: NDArray[np.integer], repeat: NDArray[np.int16], known: NDArray[np.bool_]
) -> Floats:
    """For each answer, so that the strands of its cell count equally. 0 where it is not `known`."""
    strand = cell * STRANDS + (repeat - 1) % STRANDS
    return np.asarray(known / np.maximum(1, np.bincount(strand, known)[strand]))


def open_strands(scores: Floats, case_weights: Floats, threshold: float) -> NDArray[np.bool_]:
    """By entrant, case and strand: where more repeats could still change the ranking.

    `scores` goes by entrant, case and repeat, with NaN where there is none.
    """
    first = scores[..., :STRANDS]
    varying = np.stack(
        [_span(np.delete(first, strand, axis=-1)) > SAME for strand in range(STRANDS)], axis=-1
    )
    # Three passes in a row are common by luck, but not on a case where nobody else wavers either.
    wavers = _span(first) > ALL_OR_NOTHING
    varying |= (wavers.sum(axis=0) - wavers > 0)[..., None]
    strands = np.arange(scores.shape[-1]) % STRANDS
    unclear = [
        _unclear(np.where(strands == strand, np.nan, scores), case_weights, threshold)
        for strand in range(STRANDS)
    ]
    return np.asarray(varying & np.stack(unclear, axis=-1)[:, None])


def _span(scores: Floats) -> Floats:
    return np.asarray(np.fmax.reduce(scores, axis=-1) - np.fmin.reduce(scores, axis=-1))


def _unclear(scores: Floats, case_weights: Floats, threshold: float) -> NDArray[np.bool_]:
    """The entrants that luck could swap with another or, if alone, take across the pass mark."""
    known, values = ~np.isnan(scores), np.nan_to_num(scores)
    cell, repeat = np.divmod(np.arange(scores.size), scores.shape[-1])
    weights = strand_weights(cell, (repeat + 1).astype(np.int16), known.ravel())
    weights = weights.reshape(scores.shape)
    weights /= np.maximum(1, weights.sum(axis=-1, keepdims=True))
    means = (weights * values).sum(axis=-1)
    squares = (known * (values - means[..., None]) ** 2).sum(axis=-1)
    spread = squares / np.maximum(1, known.sum(axis=-1) - 1)
    shares = known.any(axis=-1) * case_weights
    shares = shares / np.maximum(1e-12, shares.sum(axis=-1, keepdims=True))
    overall = (shares * means).sum(axis=-1)
    luck = (shares**2 * spread * (weights**2).sum(axis=-1)).sum(axis=-1)
    if len(overall) == 1:
        return np.asarray(np.abs(overall - threshold) < CLEAR * np.sqrt(luck))
    close = np.abs(overall[:, None] - overall) < CLEAR * np.sqrt(luck[:, None] + luck)
    np.fill_diagonal(close, False)
    return np.asarray(close.any(axis=1))
