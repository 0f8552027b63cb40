"""Pseudocosts: how much taking or dropping an item has lowered the bound so far."""

from typing import NamedTuple

# So that a side which loses nothing does not erase what the other side loses.
_LEAST_LOSS = 1e-4


class Move(NamedTuple):
    candidate: str
    is_taken: bool
    distance: float
    """From the item's fraction to 0 or 1."""


class Pseudocosts:
    def __init__(self) -> None:
        # The total and the count of the losses; under None, those of all candidates.
        self._losses: dict[tuple[str | None, bool], tuple[float, int]] = {}

    def knows(self, candidate: str, is_taken: bool) -> bool:
        return (candidate, is_taken) in self._losses

    def learn(self, move: Move, loss: float) -> None:
        for key in ((move.candidate, move.is_taken), (None, move.is_taken)):
            total, count = self._losses.get(key, (0.0, 0))
            self._losses[key] = total + loss / move.distance, count + 1

    def score(self, candidate: str, fraction: float, value_unit: int) -> float:
        """The product of the losses expected on the two sides."""
        product = 1.0
        for side in (False, True):
            known = self._losses.get((candidate, side)) or self._losses.get((None, side))
            rate = known[0] / known[1] / value_unit if known else 1.0
            product *= max(rate * abs(side - fraction), _LEAST_LOSS)
        return product
