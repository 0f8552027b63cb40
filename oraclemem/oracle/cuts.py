"""Linear limits on how much of a unit a store holds: `held <= constant + sum(coefficient * x)`.

The plain limit is the sum of the shares. Stronger ones count some shares as already paid in, and
round what remains (mixed-integer rounding). docs/certificates.md has the formula.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from oraclemem.oracle.problem import Problem

_WHOLE = 1e-6
_LEAST_VIOLATION = 1e-3
_TRIED = 6


class Cut(NamedTuple):
    unit: str
    paid: tuple[int, ...]
    """Items, by position."""
    divisor: int


class Cuts:
    def __init__(self, problem: Problem) -> None:
        self.needs = problem.needs
        self.shares: dict[str, dict[int, int]] = {unit: {} for unit in problem.needs}
        for index, item in enumerate(problem.items):
            for unit, share in item.cover.items():
                self.shares[unit][index] = share
        # No store holds two items of one slot, so one payment serves them all.
        self._slots: list[int] = []
        for room, items in problem.groups:
            first = len(self._slots)
            self._slots += [first] * len(items) if room == 1 else range(first, first + len(items))

    def plain(self) -> list[Cut]:
        return [Cut(unit, (), need) for unit, need in self.needs.items()]

    def terms(self, cut: Cut, shares: dict[int, int] | None = None) -> tuple[int, dict[int, int]]:
        """The cut's constant and its coefficients, for these items or for all."""
        unit, paid, divisor = cut
        need, slots = self.needs[unit], self._slots
        shares = self.shares[unit] if shares is None else shares
        if divisor == need:
            return 0, shares
        credit = {slots[index]: shares[index] for index in paid}
        rest = need - sum(credit.values())
        remainder = (rest - 1) % divisor + 1
        coefficients = {}
        for index, share in shares.items():
            if (excess := share - credit.get(slots[index], 0)) > 0:
                whole, part = divmod(excess if excess < rest else rest, divisor)
                coefficients[index] = whole * remainder + (part if part < remainder else remainder)
        return need - ((rest - 1) // divisor + 1) * remainder, coefficients

    def violated(
        self, unit: str, support: Sequence[int], x: list[float], held: float
    ) -> Cut | None:
        """The cut that is furthest from allowing this fraction of the unit, if one forbids it."""
        need = self.needs[unit]
        shares = {index: self.shares[unit][index] for index in support}
        best, lowest = None, (held - _LEAST_VIOLATION) * need
        for cut in self._worth_trying(unit, shares, x):
            allowed: float
            allowed, coefficients = self.terms(cut, shares)
            for index, coefficient in coefficients.items():
                allowed += coefficient * x[index]
            if allowed < lowest:
                best, lowest = cut, allowed
        return best

    def _worth_trying(self, unit: str, shares: dict[int, int], x: list[float]) -> Iterator[Cut]:
        need = self.needs[unit]
        partial = sorted((i for i in shares if shares[i] < need), key=lambda i: -x[i])
        payments = [(), *((index,) for index in partial[:_TRIED])]
        paid: dict[int, int] = {}
        rest = need
        for index in partial:
            if shares[index] < rest and self._slots[index] not in paid:
                paid[self._slots[index]] = index
                rest -= shares[index]
                if 1 < len(paid) <= _TRIED:
                    payments.append(tuple(paid.values()))
        if len(paid) > _TRIED:
            payments.append(tuple(paid.values()))
        sizes = list({shares[index]: None for index in partial if x[index] < 1 - _WHOLE})[:_TRIED]
        for payment in payments:
            rest = need - sum(shares[index] for index in payment)
            if payment:
                yield Cut(unit, payment, rest)
            for size in sizes:
                if size < rest and rest % size:
                    yield Cut(unit, payment, size)
