"""The one scoring path: F(X) = sum over units of weight * min(1, total coverage)."""

from collections import Counter
from collections.abc import Iterable, Sequence

from oraclemem.core.package import ONE, Candidate, Package

VALUE_SCALE = ONE * ONE
"""Exact values are whole multiples of 1 / VALUE_SCALE."""


def covered(store: Iterable[Candidate]) -> dict[str, int]:
    """How much of each unit the store holds, in millionths."""
    totals: dict[str, int] = {}
    for candidate in store:
        for unit, share in candidate.coverage.items():
            totals[unit] = totals.get(unit, 0) + share
    return {unit: total if total < ONE else ONE for unit, total in totals.items()}


def exact_value(package: Package, store: Iterable[Candidate]) -> int:
    """F(store), times VALUE_SCALE."""
    weights = package.weights
    return sum(weights[unit] * share for unit, share in covered(store).items())


def is_feasible(store: Sequence[Candidate], budget: int, per_experience: int = 1) -> bool:
    """Whether the store fits, repeats nothing, and takes few enough of each experience."""
    taken = Counter([candidate.experience for candidate in store])
    return (
        sum(candidate.cost for candidate in store) <= budget
        and len({candidate.id for candidate in store}) == len(store)
        and max(taken.values(), default=0) <= per_experience
    )


def ratio(value: int, optimum: int) -> float | None:
    """`value / optimum`. Over a zero optimum there is no ratio."""
    return value / optimum if optimum else None
