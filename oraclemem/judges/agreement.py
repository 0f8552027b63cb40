"""How well two sets of labels agree."""

from collections.abc import Hashable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oraclemem.judges.cells import LEVELS, Cell, judge_cells
from oraclemem.judges.protocol import Judge

_RESAMPLES = 2000


@dataclass(frozen=True)
class Agreement:
    """Figures for "full" against "not full". One that is undefined is None."""

    n: int
    kappa: float | None
    kappa_interval: tuple[float, float] | None
    """95%, by resampling groups of cells."""
    precision: float | None
    recall: float | None
    confusion: dict[str, dict[str, int]]
    """Counts by reference label, then by the judge's."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def score_judge(judge: Judge, cells: Sequence[Cell]) -> Agreement:
    """Compare a judge with reference cells. The cells of one need are resampled together."""
    reference, needs = [cell.label for cell in cells], [cell.need for cell in cells]
    return measure_agreement(reference, judge_cells(judge, cells), needs)


def measure_agreement(
    reference: Sequence[float],
    judged: Sequence[float],
    groups: Sequence[Hashable],
    counts: Sequence[int] | None = None,
) -> Agreement:
    """With `counts`, each entry stands for that many cells."""
    counts = [1] * len(reference) if counts is None else counts
    rows = {group: row for row, group in enumerate(dict.fromkeys(groups))}
    tables = np.zeros((len(rows), 2, 2))
    confusion = {f"{truth:g}": {f"{label:g}": 0 for label in LEVELS} for truth in LEVELS}
    for truth, label, group, count in zip(reference, judged, groups, counts, strict=True):
        tables[rows[group], int(truth == 1), int(label == 1)] += count
        confusion[f"{truth:g}"][f"{label:g}"] += count
    table = tables.sum(axis=0)
    return Agreement(
        n=sum(counts),
        kappa=_kappa(table),
        kappa_interval=_kappa_interval(tables),
        precision=_ratio(table[1, 1], table[:, 1].sum()),
        recall=_ratio(table[1, 1], table[1].sum()),
        confusion=confusion,
    )


def _ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def _kappa(table: NDArray[np.float64]) -> float | None:
    n, by_chance = table.sum(), table.sum(axis=0) @ table.sum(axis=1)
    return _ratio(n * table.trace() - by_chance, n * n - by_chance)


def _kappa_interval(tables: NDArray[np.float64]) -> tuple[float, float] | None:
    if len(tables) < 2:
        return None
    random = np.random.default_rng(0)
    draws = (random.choice(tables, len(tables)).sum(axis=0) for _ in range(_RESAMPLES))
    kappas = [kappa for kappa in map(_kappa, draws) if kappa is not None]
    if not kappas:
        return None
    low, high = np.quantile(kappas, [0.025, 0.975])
    return float(low), float(high)
