"""Facts and their sentences. Nothing here knows a weight, so no wording can reflect one."""

from dataclasses import dataclass, replace
from random import Random

from oraclemem.packages.synthetic.vocabulary import (
    ASIDES,
    ATTRIBUTES,
    FIRST_NAMES,
    LAST_NAMES,
    MONTHS,
    OPENERS,
    Attribute,
)


@dataclass(frozen=True)
class Fact:
    person: str
    attribute: Attribute
    value: str
    scope: str = ""

    @property
    def clause(self) -> str:
        return self._scoped(f"{self.person} {self.attribute.verb} {self.value}")

    @property
    def sentence(self) -> str:
        return f"{self.clause}."

    @property
    def unscoped(self) -> "Fact":
        return replace(self, scope="")

    @property
    def denial(self) -> str:
        return self._scoped(f"{self.person} no longer {self.attribute.verb} {self.value}")

    @property
    def edge(self) -> str:
        return f"{self.person}, {self.attribute.noun}: {self.value}"

    @property
    def gist(self) -> str:
        """A summary, which names the value only as something that came up."""
        return f"{self.person} mentioned {self.value}."

    @property
    def doubt(self) -> str:
        return f"It is not certain that {self.clause}"

    def question(self, ending: str = "") -> str:
        return f"{self._scoped(self.attribute.question.format(self.person))}{ending}?"

    def replacing(self, old: "Fact") -> str:
        return f"{self.clause} now, no longer {old.value}"

    def change_gist(self) -> str:
        return f"{self.person} mentioned {self.value} and some change."

    def _scoped(self, text: str) -> str:
        return f"{text} {self.scope}" if self.scope else text


@dataclass(frozen=True)
class Period:
    start: str
    end: str
    months: int

    def __str__(self) -> str:
        return f"from {self.start} to {self.end}"


class Narrator:
    """Draws people, facts about them, and the chatter around a fact."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng

    def people(self, count: int) -> list[str]:
        """Different people, until the names run out."""
        names = len(FIRST_NAMES) * len(LAST_NAMES)
        drawn = self._rng.sample(range(names), min(count, names))
        pairs = (divmod(drawn[at % names], len(LAST_NAMES)) for at in range(count))
        return [f"{FIRST_NAMES[first]} {LAST_NAMES[last]}" for first, last in pairs]

    def fact(self, person: str, attribute: Attribute | None = None, scope: str = "") -> Fact:
        attribute = attribute or self._rng.choice(ATTRIBUTES)
        return Fact(person, attribute, self._rng.choice(attribute.values), scope)

    def facts(self, count: int) -> list[Fact]:
        """One fact about each of `count` people."""
        return [self.fact(person) for person in self.people(count)]

    def facts_about(self, person: str, count: int) -> list[Fact]:
        return [self.fact(person, each) for each in self._rng.sample(ATTRIBUTES, count)]

    def successor(self, *history: Fact) -> Fact:
        """The last fact, with a value that none of these had."""
        held = {fact.value for fact in history}
        fresh = [value for value in history[-1].attribute.values if value not in held]
        return replace(history[-1], value=self._rng.choice(fresh))

    def period(self) -> Period:
        start, months = self._rng.randrange(2015 * 12, 2024 * 12), self._rng.randint(2, 20)
        first, last = (f"{MONTHS[at % 12]} {at // 12}" for at in (start, start + months))
        return Period(first, last, months)

    def spoken(self, *clauses: str) -> str:
        """The clauses as someone would say them."""
        opener = f"{self._rng.choice(OPENERS)}, " if self._rng.random() < 0.7 else ""
        asides = self._rng.sample(ASIDES, self._rng.randint(0, 2))
        return " ".join([f"{opener}{', and '.join(clauses)}.", *asides])
