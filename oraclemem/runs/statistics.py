"""Means with intervals, and paired comparisons. Each call is seeded, so summaries repeat."""

from collections.abc import Sequence
from math import fsum

import numpy as np

RESAMPLES = 10_000
_CELLS_AT_ONCE = 2**20


def mean(values: Sequence[float]) -> float | None:
    return fsum(values) / len(values) if len(values) else None


def bootstrap_interval(values: Sequence[float], resamples: int = RESAMPLES) -> list[float] | None:
    """The 95% percentile interval of the mean, resampling `values`. One value gives none."""
    data = np.asarray(values, dtype=float)
    if data.size < 2:
        return None
    if data.min() == data.max():
        return [float(data[0])] * 2
    rng = np.random.default_rng(0)
    means = [
        data[rng.integers(data.size, size=shape)].mean(axis=1)
        for shape in _batches(resamples, data.size)
    ]
    low, high = np.quantile(np.concatenate(means), [0.025, 0.975])
    return [float(low), float(high)]


def sign_flip_p_value(differences: Sequence[float]) -> float | None:
    """Two-sided paired permutation test of a zero mean: exact up to 13 pairs, else sampled."""
    data = np.asarray(differences, dtype=float)
    if data.size < 2:
        return None
    observed = abs(data.sum()) - 1e-12  # So that rounding does not break a tie.
    if 2**data.size <= RESAMPLES:
        flips = np.arange(2**data.size)[:, None] >> np.arange(data.size) & 1
        return float(np.mean(np.abs((1 - 2 * flips) @ data) >= observed))
    rng = np.random.default_rng(0)
    as_extreme = sum(
        int(np.sum(np.abs(rng.choice([-1, 1], size=shape) @ data) >= observed))
        for shape in _batches(RESAMPLES, data.size)
    )
    return (as_extreme + 1) / (RESAMPLES + 1)


def _batches(rows: int, columns: int) -> list[tuple[int, int]]:
    step = max(1, _CELLS_AT_ONCE // columns)
    return [(min(step, rows - start), columns) for start in range(0, rows, step)]
