"""Choose the method for each budget, and share what can be shared between budgets."""

import math
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from oraclemem.oracle.dominance import dominated
from oraclemem.oracle.effort import Deadline, Effort, Exhausted
from oraclemem.oracle.fronts import fronts
from oraclemem.oracle.knapsack import Knapsack
from oraclemem.oracle.problem import Problem, Store
from oraclemem.oracle.proof import Dominate, Dual, Merge, Step

if TYPE_CHECKING:
    from oraclemem.oracle.relaxation import Relaxation

_MERGE_WORK = 5_000_000
_SEARCH_WORK = 20_000_000
_DOMINANCE_PASSES = 2


class Outcome(NamedTuple):
    store: Store
    bound: int
    proof: list[Step]
    closed: bool = False
    """Whether an outside solver says that no store is better."""


class _Stage:
    """A problem, the steps that led to it, and what has been built for it."""

    def __init__(
        self, problem: Problem, steps: list[Step], budget: int, deadline: Deadline
    ) -> None:
        self.problem = problem
        self.steps = steps
        self.relaxation: Relaxation | None = None
        self.knapsack: Knapsack | None = None
        effort = Effort(20_000 + 100 * len(problem.items), deadline)
        with suppress(Exhausted):
            self.knapsack = Knapsack(
                problem, fronts(problem, problem.spendable(budget), effort, 512)
            )

    def merge(self, budget: int, best: Store, deadline: Deadline) -> Outcome | None:
        if self.knapsack is None:
            return None
        try:
            store = self.knapsack.improve(best, budget, Effort(_MERGE_WORK, deadline))
        except Exhausted:
            return None
        return Outcome(store, store.value, [*self.steps, Merge(self.knapsack.order)])


class Oracle:
    def __init__(self, problem: Problem, max_budget: int) -> None:
        self.problem = problem
        self._max_budget = max_budget
        self._whole: _Stage | None = None
        self._reduced: dict[tuple[int, int], _Stage] = {}

    def knapsack(self, deadline: Deadline) -> Knapsack | None:
        """The fronts for every budget, if the problem falls apart."""
        return self._first(deadline).knapsack or self._second(self._max_budget, deadline).knapsack

    def solve(
        self, budget: int, best: Store, deadline: Deadline, prove: bool, closed: bool = False
    ) -> Outcome:
        """Improve on `best`. With `closed`, an outside solver has called it optimal."""
        if outcome := self._first(deadline).merge(budget, best, deadline):
            return outcome
        stage = self._second(budget, deadline)
        if self._first(deadline).knapsack is None and (
            outcome := stage.merge(budget, best, deadline)
        ):
            return outcome
        return _search(stage, budget, best, deadline, prove, closed)

    def _first(self, deadline: Deadline) -> _Stage:
        if self._whole is None:
            self._whole = _Stage(self.problem, [], self._max_budget, deadline)
        return self._whole

    def _second(self, budget: int, deadline: Deadline) -> _Stage:
        """The problem without dominated items. Budgets that admit the same items share it."""
        key = sum(item.cost <= budget for item in self.problem.items), 0
        if key not in self._reduced:
            problem = self.problem.restricted(budget)
            steps: list[Step] = []
            while len(steps) < _DOMINANCE_PASSES and (replacements := dominated(problem)):
                steps.append(Dominate(replacements))
                problem = problem.restricted(budget, drop=replacements)
            self._reduced[key] = _Stage(problem, steps, self._max_budget, deadline)
        return self._reduced[key]


def _search(
    stage: _Stage, budget: int, best: Store, deadline: Deadline, prove: bool, closed: bool
) -> Outcome:
    from oraclemem.oracle.outside import ask, highs, suits_floats
    from oraclemem.oracle.relaxation import Relaxation
    from oraclemem.oracle.search import Search

    if stage.relaxation is None:
        stage.relaxation = Relaxation(stage.problem)
    search = Search(budget, best, deadline)
    root, bound = search.start(stage.relaxation)
    root_proof = [*stage.steps, *search.steps, Dual(root.linear, bound.multipliers)]
    while search.probe(root, bound):
        pass
    search.expand(root, bound)
    if search.finish(math.inf if prove or not suits_floats(stage.problem) else _SEARCH_WORK):
        return Outcome(search.best, search.best.value, [*stage.steps, *search.steps])
    closed = closed and search.best.value == best.value
    if not closed and not deadline.passed:
        store, closed = ask(highs, stage.problem, budget, search.best, deadline)
        closed = closed and store.value >= search.best.value
        search.best = max(search.best, store, key=lambda store: store.value)
        if not closed and search.finish():
            return Outcome(search.best, search.best.value, [*stage.steps, *search.steps])
    return Outcome(search.best, stage.relaxation.exact(bound), root_proof, closed)
