"""An outside store's memories as candidates that can join a package."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from oraclemem.core.costs import CostRule
from oraclemem.core.files import text_sha256
from oraclemem.core.package import Candidate, Package, Statement
from oraclemem.core.store import Memory
from oraclemem.judges.protocol import Judge
from oraclemem.packages.labelling import Cells, label_texts
from oraclemem.writers.blind import BlindCandidate


@dataclass(frozen=True)
class Entries:
    """One store for one conversation. `candidates` and `blind` run in step, oldest first."""

    candidates: Sequence[Candidate]
    blind: Sequence[BlindCandidate]
    judge: str

    @cached_property
    def distinct(self) -> list[Candidate]:
        return once_each(self.candidates)


def once_each(candidates: Iterable[Candidate]) -> list[Candidate]:
    """The cheapest of each group of copies. Copies are all paid for, and only one counts."""
    cheapest: dict[tuple[str, frozenset[tuple[str, int]]], Candidate] = {}
    for candidate in candidates:
        # Two stores may label one text differently; the group then lets the oracle choose.
        key = candidate.experience, frozenset(candidate.coverage.items())
        if key not in cheapest or candidate.cost < cheapest[key].cost:
            cheapest[key] = candidate
    return list(cheapest.values())


def enter_store(
    name: str, memories: Sequence[Memory], package: Package, rule: CostRule, judge: Judge
) -> Entries:
    """Price and label the memories as the package's own candidates were."""
    cells = _cells(memories, package, judge)
    mark = _unused_prefix(package)
    candidates = [
        Candidate(
            id=f"{mark}{name}/{position}",
            experience=mark + text_sha256(repr(memory.statement))[:16],
            cost=memory.cost or rule(memory.statement.text),
            coverage=cells[memory.statement].coverage,
            text=memory.statement.text,
            extra={"store": name, "memory_id": memory.id, **_metadata(memory.statement)},
            cell_notes=cells[memory.statement].notes,
        )
        for position, memory in enumerate(memories)
    ]
    blind = [
        BlindCandidate(each.text, each.cost, salience=memory.salience, superseded=memory.superseded)
        for each, memory in zip(candidates, memories, strict=True)
    ]
    judges = {judge.name if memory.coverage is None else "given" for memory in memories}
    return Entries(candidates, blind, "+".join(sorted(judges)) or judge.name)


def union(package: Package, stores: Iterable[Entries]) -> Package:
    outside = once_each(candidate for store in stores for candidate in store.distinct)
    return replace(package, candidates=(*package.candidates, *outside))


def _cells(memories: Sequence[Memory], package: Package, judge: Judge) -> dict[Statement, Cells]:
    """Copies say the same thing, so they share their coverage: the most that any of them has."""
    texts = list(dict.fromkeys(memory.statement for memory in memories if memory.coverage is None))
    cells = dict(zip(texts, label_texts(package, judge, texts), strict=True))
    for memory in memories:
        coverage = cells.setdefault(memory.statement, Cells()).coverage
        for unit, share in (memory.coverage or {}).items():
            coverage[unit] = max(share, coverage.get(unit, 0))
    return cells


def _metadata(statement: Statement) -> dict[str, str | None]:
    time = statement.time
    return {"speaker": statement.speaker, "time": time.isoformat() if time else None}


def _unused_prefix(package: Package) -> str:
    prefix = "+"
    while any(key.startswith(prefix) for key in (*package.by_id, *package.groups)):
        prefix += "+"
    return prefix
