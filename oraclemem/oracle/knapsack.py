"""Choose one point from each front: a multiple-choice knapsack, solved in whole numbers.

The fronts' upper hulls give the best fractional choice. The search starts there and widens a
core of fronts around the slope at which the budget ran out, as in Pisinger's minimal algorithm.
Most fronts are never looked at.
"""

from bisect import bisect_right
from collections import Counter
from functools import cached_property
from itertools import accumulate

from oraclemem.oracle.effort import Effort, Exhausted
from oraclemem.oracle.fronts import Front, Point
from oraclemem.oracle.problem import Problem, Store

_MAX_STATES = 300_000

_Slope = tuple[int, int]
"""A rise in cost, and the rise in value that it buys."""


class Knapsack:
    def __init__(self, problem: Problem, fronts: list[Front]) -> None:
        self.problem = problem
        self.fronts = fronts
        self._span = max((front.points[-1][0] for front in fronts), default=0)
        # With this many binary places, unequal slopes get unequal keys.
        places = 2 * self._span.bit_length()
        edges = sorted(
            (-((value << places) // cost), index, end, cost, value)
            for index, front in enumerate(fronts)
            for end, cost, value in _hull(front.points)
        )
        self._ends = [edge[1:3] for edge in edges]
        self._slopes = [edge[3:] for edge in edges]
        self._costs = [0, *accumulate(edge[3] for edge in edges)]
        self._values = [0, *accumulate(edge[4] for edge in edges)]

    @cached_property
    def order(self) -> list[str]:
        """The items in the order that the fronts decided them."""
        return [item.id for front in self.fronts for item in front.items]

    def improve(self, best: Store, budget: int, effort: Effort) -> Store:
        """The best store within the budget, or `best` if none is worth more."""
        spendable = self.problem.spendable(budget)
        split = bisect_right(self._costs, spendable) - 1
        points = dict(self._ends[:split])
        goal = self.problem.to_beat(best.value) - self._values[split]
        found = self._search_core(points, split, spendable - self._costs[split], goal, effort)
        if found is None:
            return best
        gain, changes = found
        points.update(changes)
        ids = [item.id for index, at in points.items() for item in self.fronts[index].chosen(at)]
        value, taken = self.problem.taken
        return Store(value + self._values[split] + gain, (*taken, *ids))

    def every_budget(self, max_budget: int) -> list[int]:
        """The best value at each budget from 0, by max-plus convolution of all the fronts."""
        import numpy as np

        grain, cost_grain = self.problem.grain, self.problem.cost_grain
        size = min(max_budget, self._costs[-1]) // cost_grain + 1
        best = np.zeros(size, np.int64 if self._values[-1] // grain < 2**63 else object)
        for front in self.fronts:
            before = best.copy()
            for cost, value, _ in front.points[1:]:
                if (at := cost // cost_grain) < size:
                    np.maximum(best[at:], before[: size - at] + value // grain, out=best[at:])
        values = [value * grain for value in best.tolist()]
        return [values[min(budget // cost_grain, size - 1)] for budget in range(max_budget + 1)]

    def _search_core(
        self, points: dict[int, int], split: int, slack: int, goal: int, effort: Effort
    ) -> tuple[int, dict[int, int]] | None:
        """The moves away from `points` that gain most, if they gain `goal` or more."""
        ends, slopes, grain = self._ends, self._slopes, self.problem.grain
        run, rise = slopes[split] if split < len(slopes) else (1, 0)
        states = [(0, 0, 0)]  # Extra cost, minus the gain, and a bit for each move made.
        history: list[tuple[int, int]] = []
        winner = None
        if goal <= 0:
            winner, goal = states[0], grain
        up, down, seen = split, split - 1, set[int]()
        copies = Counter[tuple[_Slope, ...]]()
        while states and (up < len(ends) or down >= 0):
            upward = down < 0 or (up < len(ends) and len(seen) % 2 == 0)
            index = ends[up if upward else down][0]
            seen.add(index)
            while up < len(ends) and ends[up][0] in seen:
                up += 1
            while down >= 0 and ends[down][0] in seen:
                down -= 1

            front = self.fronts[index].points
            cost, value, _ = front[points.get(index, 0)]
            moves = {
                (c - cost, v - value): at
                for at, (c, v, _) in enumerate(front)
                if c != cost and (v - value - goal) * run + (slack - c + cost) * rise >= 0
            }
            if not moves:
                continue
            # Some best store moves only so many fronts, so further equal ones add nothing.
            copies[tuple(moves)] += 1
            if copies[tuple(moves)] > slack + 2 * self._span:
                continue
            size = len(states) * (len(moves) + 1)
            effort.spend(size * (1 + len(history) // 4096))
            if size > 4 * _MAX_STATES or len(states) > _MAX_STATES:
                raise Exhausted
            grown = states.copy()
            for (extra, gain), at in moves.items():
                bit = 1 << len(history)
                history.append((index, at))
                grown += [(c + extra, lack - gain, bits | bit) for c, lack, bits in states]
            grown.sort()

            # Fronts outside the core buy value no cheaper, and sell it no dearer, than these.
            buy_cost, buy_value = slopes[up] if up < len(ends) else (1, 0)
            sell_cost, sell_value = slopes[down] if down >= 0 else (0, 1)
            states, least = [], grown[0][1] + 1
            for state in grown:
                extra, lack, _ = state
                if lack < least:
                    least = lack
                    if extra <= slack:
                        if -lack >= goal:
                            winner, goal = state, grain - lack
                        if (slack - extra) * buy_value >= (goal + lack) * buy_cost:
                            states.append(state)
                    elif (slack - extra) * sell_value >= (goal + lack) * sell_cost:
                        states.append(state)
        if winner is None:
            return None
        return -winner[1], dict(move for bit, move in enumerate(history) if winner[2] >> bit & 1)


def _hull(points: list[Point]) -> list[tuple[int, int, int]]:
    """The edges of the upper hull: the point at which each ends, its cost and its value."""
    if len(points) == 2:
        return [(1, points[1][0], points[1][1])]
    edges: list[tuple[int, int, int]] = []
    for end in range(1, len(points)):
        cost, value = points[end][0] - points[end - 1][0], points[end][1] - points[end - 1][1]
        while edges and value * edges[-1][1] > edges[-1][2] * cost:
            _, earlier_cost, earlier_value = edges.pop()
            cost, value = cost + earlier_cost, value + earlier_value
        edges.append((end, cost, value))
    return edges
