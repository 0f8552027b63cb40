"""Turn a fractional store into a real one. It gives the search a value to beat, and no proof."""

from heapq import heapify, heappop, heappush

import numpy as np

from oraclemem.oracle.problem import Item
from oraclemem.oracle.program import Floats, Program


def rounded(program: Program, x: Floats, budget: int) -> list[Item]:
    """Take items in order of their fractions, then fill up by marginal value per cost."""
    problem = program.problem
    items, weights, needs = problem.items, problem.weights, problem.needs.copy()
    homes, rooms = problem.homes, [room for room, _ in problem.groups]
    left = problem.spendable(budget)
    chosen: dict[int, Item] = {}

    def density(index: int) -> float:
        _, cost, gain, cover = items[index]
        if cost > left or not rooms[homes[index]] or index in chosen:
            return 0.0
        for unit, share in cover.items():
            need = needs[unit]
            gain += weights[unit] * (share if share < need else need)
        return gain / cost

    def take(index: int) -> None:
        nonlocal left
        chosen[index] = item = items[index]
        left -= item.cost
        rooms[homes[index]] -= 1
        for unit, share in item.cover.items():
            needs[unit] = max(0, needs[unit] - share)

    x = x[: program.size]
    for index in np.argsort(-x, kind="stable")[: np.count_nonzero(x > 0.5)].tolist():
        if density(index):
            take(index)
    fitting = (program.costs <= left / program.cost_unit).nonzero()[0].tolist()
    # Densities only fall, so an item that stays on top after an update is the best.
    queue = [(-rate, index) for index in fitting if (rate := density(index))]
    heapify(queue)
    while queue:
        earlier, index = heappop(queue)
        if (rate := density(index)) == -earlier:
            take(index)
        elif rate:
            heappush(queue, (-rate, index))
    return list(chosen.values())
