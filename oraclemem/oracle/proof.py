"""The steps of a proof, as the search records them and as a certificate spells them."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from oraclemem.core.package import ONE
from oraclemem.oracle.cuts import Cut
from oraclemem.oracle.problem import Problem

if TYPE_CHECKING:
    from oraclemem.oracle.program import Floats


class Linear(NamedTuple):
    """What gives a linear program's multipliers their meaning."""

    problem: Problem
    cuts: list[Cut]
    first_cut: int
    value_unit: int
    cost_unit: int

    @property
    def scale(self) -> int:
        """A denominator with which rounding the multipliers costs under a quarter of the grain."""
        items = self.problem.items
        holders = dict.fromkeys(self.problem.needs, 2)
        for item in items:
            for unit in item.cover:
                holders[unit] += 1
        reach = 2 * sum(item.cost for item in items) + ONE * sum(holders[c.unit] for c in self.cuts)
        return int(10 ** len(str(4 * reach // self.problem.grain)))


class Relax(NamedTuple):
    linear: Linear


class Dual(NamedTuple):
    """A `fix` step, or a `bound` step if it fixes nothing."""

    linear: Linear
    multipliers: "Floats"
    take: Sequence[int] = ()
    drop: Sequence[int] = ()


class Branch(NamedTuple):
    candidate: str
    take_first: bool


class Dominate(NamedTuple):
    replacements: dict[str, list[str]]


class Merge(NamedTuple):
    order: list[str]


class Infeasible(NamedTuple):
    pass


Step = Relax | Dual | Branch | Dominate | Merge | Infeasible


def spelled(steps: Sequence[Step]) -> Iterator[dict[str, Any]]:
    """The steps as JSON data."""
    scales: dict[int, int] = {}
    for step in steps:
        match step:
            case Relax(linear):
                items = linear.problem.items
                scales[id(linear)] = linear.scale
                cuts = [[u, [items[i].id for i in paid], by] for u, paid, by in linear.cuts]
                yield {"step": "relax", "scale": scales[id(linear)], "cuts": cuts}
            case Dual():
                yield _dual(step, scales[id(step.linear)])
            case Branch(candidate, take_first):
                first = "take" if take_first else "drop"
                yield {"step": "branch", "candidate": candidate, "first": first}
            case Dominate(replacements):
                pairs = [[key, list(others)] for key, others in replacements.items()]
                yield {"step": "dominate", "replacements": pairs}
            case Merge(order):
                yield {"step": "merge", "order": list(order)}
            case Infeasible():
                yield {"step": "infeasible"}


def _dual(step: Dual, scale: int) -> dict[str, Any]:
    problem, cuts, first_cut, value_unit, cost_unit = step.linear

    def whole(multiplier: float, per: int) -> int:
        above, below = multiplier.as_integer_ratio()
        return (2 * above * value_unit * scale + below * per) // (2 * below * per)

    multipliers = step.multipliers.tolist()
    numbers = {
        "price": whole(multipliers[0], cost_unit),
        "multipliers": [
            whole(multiplier, problem.needs[cut.unit]) if multiplier else 0
            for cut, multiplier in zip(cuts, multipliers[first_cut:], strict=True)
        ],
    }
    if not step.take and not step.drop:
        return {"step": "bound", **numbers}
    take, drop = ([problem.items[i].id for i in chosen] for chosen in (step.take, step.drop))
    return {"step": "fix", "take": take, "drop": drop, **numbers}
