"""`solve`, `frontier` and `certificate`."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from oraclemem.core.budgets import BudgetsLike, parse_budgets
from oraclemem.core.errors import InputError, look_up
from oraclemem.core.objective import VALUE_SCALE, exact_value, is_feasible
from oraclemem.core.package import ONE, Candidate, Package
from oraclemem.core.package_files import load_package
from oraclemem.core.results import Results

SOLVERS = {"auto": "auto", "highs": "highs", "cpsat": "cpsat", "cbc": "cbc"}
_ALIASES = {"exact_stdlib": "auto", "milp": "cbc"}


@dataclass(frozen=True)
class Solution:
    budget: int
    status: str
    selected: list[str]
    cost: int
    exact_value: int
    exact_bound: int

    @property
    def value(self) -> float:
        return self.exact_value / VALUE_SCALE

    @property
    def upper_bound(self) -> float:
        return self.exact_bound / VALUE_SCALE

    def to_dict(self) -> dict[str, Any]:
        names = ("budget", "value", "upper_bound", "status", "cost", "selected")
        return {name: getattr(self, name) for name in names}


def solve(
    package: Package | str | os.PathLike[str],
    budgets: BudgetsLike,
    *,
    per_experience: int = 1,
    solver: str = "auto",
    time_limit: float | None = None,
    prove: bool = False,
) -> Results[Solution]:
    """The best store at each budget, in the order given."""
    package = package if isinstance(package, Package) else load_package(package)
    look_up(SOLVERS, _ALIASES.get(solver, solver), "solver")
    limits = [budget.resolve(package.raw_cost) for budget in parse_budgets(budgets)]
    front = _front(package, max(limits), per_experience)
    results = Results[Solution]()
    for limit in limits:
        if front is None:
            store = _highs(package, limit, per_experience)
        else:
            store = next(list(store) for cost, _, store in reversed(front) if cost <= limit)
        if not is_feasible(store, limit, per_experience):
            raise RuntimeError("the solver returned an infeasible store")
        value = exact_value(package, store)
        bound = exact_value(package, package.candidates) if front is None else value
        status = "proved" if bound == value else "optimal"
        cost = sum(candidate.cost for candidate in store)
        results.append(Solution(limit, status, [c.id for c in store], cost, value, bound))
    return results


def frontier(
    package: Package | str | os.PathLike[str], max_budget: int, *, per_experience: int = 1
) -> list[float]:
    """The optimum at each budget from 0 to `max_budget`."""
    if not 0 <= max_budget <= 10**7:
        raise InputError("max_budget must lie between 0 and 10,000,000")
    return [s.value for s in solve(package, range(max_budget + 1), per_experience=per_experience)]


def certificate(package: Package, solutions: Iterable[Solution]) -> dict[str, Any]:
    """The solutions and their proofs as JSON data."""
    return {"results": [solution.to_dict() for solution in solutions]}


_Point = tuple[int, int, tuple[Candidate, ...]]


def _front(package: Package, limit: int, per_experience: int) -> list[_Point] | None:
    parts: list[tuple[set[str], list[list[Candidate]]]] = []
    for group in package.groups.values():
        useful = [c for c in group if c.cost <= limit and exact_value(package, [c])]
        units, groups = {unit for c in useful for unit in c.coverage}, [useful]
        for part in [part for part in parts if part[0] & units]:
            parts.remove(part)
            units, groups = units | part[0], groups + part[1]
        parts.append((units, groups))
    front: list[_Point] = [(0, 0, ())]
    for _, groups in parts:
        stores: list[tuple[Candidate, ...]] = [()]
        for group in groups:
            if len(stores) * len(group) ** per_experience > 3000:
                return None
            picks = [p for k in range(per_experience + 1) for p in combinations(group, k)]
            stores = [store + pick for store in stores for pick in picks]
        own = _pareto([(sum(c.cost for c in s), exact_value(package, s), s) for s in stores])
        front = _pareto(
            [(c + d, v + w, s + t) for c, v, s in front for d, w, t in own if c + d <= limit]
        )
    return front


def _pareto(points: list[_Point]) -> list[_Point]:
    front: list[_Point] = []
    for point in sorted(points, key=lambda point: (point[0], -point[1])):
        if not front or point[1] > front[-1][1]:
            front.append(point)
    return front


def _highs(package: Package, limit: int, per_experience: int) -> list[Candidate]:
    import highspy

    model: Any = highspy.Highs()  # type: ignore[no-untyped-call]
    model.silent()
    model.setOptionValue("mip_rel_gap", 0.0)
    useful = [c for c in package.candidates if c.cost <= limit and exact_value(package, [c])]
    if not useful:
        return []
    taken = {c.id: model.addBinary() for c in useful}
    model.addConstr(model.qsum(c.cost * taken[c.id] for c in useful) <= limit)
    for group in package.groups.values():
        if members := [taken[c.id] for c in group if c.id in taken]:
            model.addConstr(model.qsum(members) <= per_experience)
    for unit, weight in package.weights.items():
        held = model.addVariable(0, 1, -weight / ONE)
        terms = [c.coverage[unit] / ONE * taken[c.id] for c in useful if unit in c.coverage]
        model.addConstr(held - model.qsum(terms) <= 0)
    model.run()
    values = model.getSolution().col_value
    return [c for c, x in zip(useful, values, strict=False) if x > 0.5]
