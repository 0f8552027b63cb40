"""A synthetic package while it is being drawn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random

from oraclemem.core.costs import words
from oraclemem.core.package import ONE, Candidate, Experience, Package, Query, Statement, Unit
from oraclemem.core.representations import INVALIDATION
from oraclemem.packages.synthetic.wording import Fact, Narrator


@dataclass(frozen=True, slots=True)
class Form:
    representation: str
    text: str
    coverage: Mapping[str, float]
    cost: int | None = None
    """Without one, the text's words are counted."""


Event = Sequence[Form]
"""The forms of one experience. The first is its raw span."""


class Draft:
    def __init__(self, name: str, seed: int) -> None:
        self.name = f"{name}-{seed}"
        # A text seed is hashed by SHA-512, so draws do not depend on PYTHONHASHSEED.
        self.rng = Random(self.name)
        self.narrator = Narrator(Random(f"{self.name} wording"))
        self._units: dict[str, Unit] = {}
        self._queries: list[Query] = []

    def unit(self, kind: str, text: str, weight: float = 0, state: str = "current") -> str:
        """Add a unit and return its id. One that never gets a weight is left out."""
        key = f"u{len(self._units)}"
        self._units[key] = Unit(key, round(weight * ONE), kind, text, state)
        return key

    def weigh(self, unit: str, weight: float, state: str = "current") -> None:
        self._units[unit] = replace(self._units[unit], weight=round(weight * ONE), state=state)

    def ask(self, question: str, answer: str, *units: str) -> None:
        self._queries.append(Query(f"q{len(self._queries)}", question, answer, units))

    def asked_fact(self, fact: Fact, weight: float) -> str:
        unit = self.unit("fact", fact.sentence, weight)
        self.ask(fact.question(), fact.value, unit)
        return unit

    def past_fact(self, fact: Fact, successor: Fact, weight: float) -> str:
        unit = self.unit("fact", fact.sentence, weight, "superseded")
        self.ask(fact.question(f", going back to before {successor.value}"), fact.value, unit)
        return unit

    def invalidation(self, fact: Fact, weight: float = 0) -> str:
        return self.unit(INVALIDATION, f"{fact.denial}.", weight)

    def interleave(self, threads: Sequence[Sequence[Event]]) -> list[Event]:
        """The events in a random order that keeps each thread's own."""
        turns = [at for at, thread in enumerate(threads) for _ in thread]
        self.rng.shuffle(turns)
        remaining = [iter(thread) for thread in threads]
        return [next(remaining[at]) for at in turns]

    def finish(self, events: Sequence[Event]) -> Package:
        """Shuffle each event's forms and then number them, so that place and id say nothing."""
        units = {key: unit for key, unit in self._units.items() if unit.weight}
        rng = Random(f"{self.name} listing")
        candidates = [
            Candidate(
                f"e{time}-c{place}",
                f"e{time}",
                form.cost or words(form.text),
                {unit: round(a * ONE) for unit, a in form.coverage.items() if unit in units},
                form.representation,
                form.text,
                time,
            )
            for time, event in enumerate(events)
            for place, form in enumerate(rng.sample(event, len(event)))
        ]
        return Package(
            tuple(units.values()),
            tuple(candidates),
            self.name,
            tuple(Experience(f"e{at}", Statement(each[0].text)) for at, each in enumerate(events)),
            tuple(self._queries),
        )
