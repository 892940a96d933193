"""Intervals and tests over case scores, which lie between 0 and 1. The case is the unit."""

import numpy as np

from studio.scoring.weigh import Floats

CONFIDENCE = 0.95
FEWEST_CASES = 6  # below this, all of them favour one of two equals more than 5% of the time


def _mean_and_error(values: Floats, weights: Floats) -> tuple[float, float]:
    shares = weights / weights.sum()
    mean = float(shares @ values)
    variance = np.sum((shares * (values - mean)) ** 2) * len(values) / (len(values) - 1)
    return mean, float(np.sqrt(variance))


def interval(scores: Floats, weights: Floats) -> tuple[float, float] | None:
    """Where the score on all such cases lies; None from a single case.

    A plain t interval is far too narrow when the rare bad case happens to be absent. So the lower
    end is worked out with one more case that scores 0, and the upper with one that scores 1.
    """
    from scipy.special import stdtrit  # slow to import, and the window opens without it

    if len(scores) < 2:
        return None
    reach = stdtrit(len(scores), (1 + CONFIDENCE) / 2)
    padded_weights = np.append(weights, weights.mean())
    low, low_error = _mean_and_error(np.append(scores, 0.0), padded_weights)
    high, high_error = _mean_and_error(np.append(scores, 1.0), padded_weights)
    return max(0.0, float(low - reach * low_error)), min(1.0, float(high + reach * high_error))


def paired_test(differences: Floats, weights: Floats) -> float:
    """The two-sided chance of a mean difference as large between equals."""
    from scipy.special import stdtr

    differing = np.count_nonzero(np.round(differences, 9))
    if differing < 2:
        return 1.0
    mean, error = _mean_and_error(differences, weights)
    chance = 2 * stdtr(len(differences) - 1, -abs(mean) / error) if error else 0.0
    # However alike the gaps are, a few cases can all lean one way by luck.
    return max(float(chance), 2.0 ** (1 - int(differing)))


def all_hold(chances: list[float]) -> bool:
    """Whether every test passes after Holm's correction for their number."""
    return all(
        chance * (len(chances) - rank) <= 1 - CONFIDENCE
        for rank, chance in enumerate(sorted(chances))
    )
