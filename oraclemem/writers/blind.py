"""What a writer or pruner that must not see labels is given."""

from dataclasses import dataclass

from oraclemem.core.package import Candidate


@dataclass(frozen=True, slots=True)
class BlindCandidate:
    """A candidate or a memory, without its id, its coverage or any question."""

    text: str
    cost: int
    representation: str = ""
    salience: float | None = None
    """The store's own score, where it has one."""
    superseded: bool = False
    """Whether the store itself marks it as out of date."""


def blind(candidate: Candidate) -> BlindCandidate:
    return BlindCandidate(candidate.text, candidate.cost, candidate.representation)
