"""Blind writers that each imitate one idea of a memory system. None runs that system's code."""

import heapq
import math
from collections import Counter, deque

from oraclemem.core.representations import (
    ATOMIC_FACT,
    COMPOUND_UPDATE,
    GRAPH_EDGE,
    RAW_SPAN,
    SUMMARY,
    TOMBSTONE,
)
from oraclemem.writers.stream import Arrival, Place, Stream, first_that_fit, preferred, whole

_TYPE_PRIOR = {COMPOUND_UPDATE: 1.0, ATOMIC_FACT: 0.8, TOMBSTONE: 0.8, SUMMARY: 0.4, RAW_SPAN: 0.3}
_OTHER_TYPE_PRIOR = 0.6
_ADMISSION_SCORE = 0.4


class _Tier:
    """Memories in order of arrival, and what they cost together."""

    def __init__(self) -> None:
        self.held: deque[Arrival] = deque()
        self.cost = 0

    def add(self, arrival: Arrival) -> None:
        self.held.append(arrival)
        self.cost += arrival.cost

    def evict_oldest(self) -> Arrival:
        self.cost -= self.held[0].cost
        return self.held.popleft()


def memgpt_tiered(stream: Stream, budget: int) -> list[Place]:
    """Raw text holds up to half the budget. Older text is summarised, and at last evicted."""
    core, archive = _Tier(), _Tier()
    for forms in stream.arrivals:
        core.add(whole(forms))
        while 2 * core.cost > budget:
            summary = preferred(stream.arrivals[core.evict_oldest().place.experience], SUMMARY)
            if summary.cost <= budget:
                archive.add(summary)
        while core.cost + archive.cost > budget:
            archive.evict_oldest()
    return [arrival.place for arrival in (*archive.held, *core.held)]


def mem0_extract(stream: Stream, budget: int) -> list[Place]:
    """One update or fact per experience, unless the store has those words. The oldest go first."""
    store = _Tier()
    known: set[frozenset[str]] = set()
    for forms in stream.arrivals:
        memory = preferred(forms, COMPOUND_UPDATE, ATOMIC_FACT, TOMBSTONE)
        # A package may come without texts, and then nothing can be called a duplicate.
        if memory.cost > budget or (memory.words and memory.words in known):
            continue
        store.add(memory)
        known.add(memory.words)
        while store.cost > budget:
            known.discard(store.evict_oldest().words)
    return [arrival.place for arrival in store.held]


def amem_graph(stream: Stream, budget: int) -> list[Place]:
    """One note per experience. Notes that share more words with others, for their cost, stay."""
    notes = [preferred(forms, GRAPH_EDGE, SUMMARY) for forms in stream.arrivals]
    notes_with = Counter(word for note in notes for word in note.words)

    def priority(note: Arrival) -> tuple[float, Place]:
        # An exact sum, since a set's order changes from one process to the next.
        links = math.fsum(math.log(notes_with[word]) for word in note.words)
        return (1 + links) / note.cost, note.place

    return first_that_fit(sorted(notes, key=priority, reverse=True), budget)


def amac_admission(stream: Stream, budget: int) -> list[Place]:
    """Admit each experience's best-scoring form if it scores enough. Evict by score per cost."""
    held: list[tuple[float, Place, int]] = []
    cost = 0
    for forms in stream.arrivals:
        best = max((form for form in forms if form.cost <= budget), key=_score, default=None)
        if best is None or _score(best) < _ADMISSION_SCORE:
            continue
        heapq.heappush(held, (_score(best) / best.cost, best.place, best.cost))
        cost += best.cost
        while cost > budget:
            cost -= heapq.heappop(held)[2]
    return [place for _, place, _ in held]


def _score(arrival: Arrival) -> float:
    """The plain mean of type, salience, confidence, novelty and recency, each from 0 to 1."""
    kind = _TYPE_PRIOR.get(arrival.representation, _OTHER_TYPE_PRIOR)
    salience = (min(1, len(arrival.words) / 6) + arrival.tells_of_change) / 2
    confidence = 0.5 if arrival.hedges else 1
    return (kind + salience + confidence + arrival.novelty + arrival.position) / 5
