"""Bounds from the linear program.

HiGHS only suggests multipliers. Any multipliers of 0 or more give a valid bound, which is
recomputed here with room for every rounding error, so a wrong answer from it costs only time.
"""

from typing import NamedTuple

import highspy
import numpy as np

from oraclemem.oracle.effort import Deadline
from oraclemem.oracle.problem import Problem
from oraclemem.oracle.program import Flags, Floats, Program
from oraclemem.oracle.proof import Linear

WHOLE = 1e-6
"""A fraction this near to 0 or 1 counts as whole."""

_EPSILON = 2.0**-52
# HiGHS cannot be interrupted, so it gets this many pivots at a time.
_PIVOTS = 1000
_PAUSED = highspy.HighsModelStatus.kIterationLimit


class Bound(NamedTuple):
    value: float
    """In the program's value unit. No store within the fixings adds more."""
    multipliers: Floats
    margins: Floats
    """By item: leaving it out lowers the bound by a positive margin, taking it by a negative."""
    x: Floats


class Relaxation(Program):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        for option, value in {
            "presolve": "off",
            "simplex_scale_strategy": 0,
            "simplex_dual_edge_weight_strategy": 1,
            "simplex_iteration_limit": _PIVOTS,
            "dual_feasibility_tolerance": 1e-9,
        }.items():
            self.highs.setOptionValue(option, value)
        self._taken = np.zeros(self.size, bool)
        self._allowed = np.ones(self.size, bool)

    def linear(self) -> Linear:
        return Linear(self.problem, self.cuts, self.first_cut, self.value_unit, self.cost_unit)

    def threshold(self, best: int) -> float:
        """A bound below this shows that no store is worth more than `best`.

        A quarter of the grain is kept back for rounding the multipliers to whole numbers.
        """
        problem = self.problem
        threshold = (4 * problem.to_beat(best) - problem.grain) / (4 * self.value_unit)
        return threshold - abs(threshold) * 4 * _EPSILON

    def exact(self, bound: Bound) -> int:
        """The bound as the exact value that a certificate can claim."""
        problem = self.problem
        above, below = bound.value.as_integer_ratio()
        quarters = 4 * above * self.value_unit + problem.grain * below
        return problem.taken.value + quarters // (4 * below * problem.grain) * problem.grain

    def solve(self, taken: Flags, allowed: Flags, deadline: Deadline) -> Bound:
        """The bound on the stores that hold every `taken` item, and only `allowed` ones."""
        highs = self.highs
        changed = ((taken != self._taken) | (allowed != self._allowed)).nonzero()[0]
        highs.changeColsBounds(len(changed), changed, taken[changed], allowed[changed])
        self._taken, self._allowed = taken, allowed
        highs.run()
        while highs.getModelStatus() == _PAUSED and not deadline.passed:
            highs.run()
        solution = highs.getSolution()
        x, duals = np.array(solution.col_value), np.array(solution.row_dual)
        if len(duals) != len(self.limits) or not np.isfinite(duals.sum() + x.sum()):
            x, duals = np.zeros(len(self.objective)), np.zeros(len(self.limits))
        return self._bound(np.maximum(-duals, 0.0), x)

    def _bound(self, multipliers: Floats, x: Floats) -> Bound:
        terms = self.entries * multipliers[self.entry_rows]
        reduced = self.objective - np.bincount(self.entry_columns, terms, len(self.objective))
        best = np.maximum(reduced, 0.0)
        best[: self.size] = np.where(
            self._taken, reduced[: self.size], best[: self.size] * self._allowed
        )
        offered = self.limits @ multipliers
        # The textbook limit on the error of a sum: its length, times its terms' total size.
        magnitude = offered + np.abs(terms).sum() + len(reduced)
        error = 2 * (len(reduced) + len(multipliers) + 8) * _EPSILON * magnitude
        return Bound(float(offered + best.sum() + error), multipliers, reduced[: self.size], x)

    def tighten(self, bound: Bound) -> bool:
        """Add the cuts that the bound's fractional store violates. Says if there were any."""
        x, items = bound.x.tolist(), self.problem.items
        supports: dict[str, list[int]] = {}
        doubtful: dict[str, None] = {}
        for index in (bound.x[: self.size] > WHOLE).nonzero()[0].tolist():
            for unit in items[index].cover:
                supports.setdefault(unit, []).append(index)
                if x[index] < 1 - WHOLE:
                    doubtful[unit] = None
        cuts = [
            cut
            for unit in doubtful
            if (cut := self.separator.violated(unit, supports[unit], x, x[self.columns[unit]]))
        ]
        self.add_cuts(cuts)
        return bool(cuts)
