"""Turn the examples' source into packages. Ids, costs and weights are derived, never typed."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from random import Random

from oraclemem.core import representations as forms
from oraclemem.core.costs import DEFAULT_COST_RULE, cost_rule
from oraclemem.core.errors import InputError, quoted
from oraclemem.core.package import ONE, Candidate, Experience, Package, Query, Statement, Unit

_FORMS = {
    "fact": forms.ATOMIC_FACT,
    "summary": forms.SUMMARY,
    "edge": forms.GRAPH_EDGE,
    "tombstone": forms.TOMBSTONE,
    "update": forms.COMPOUND_UPDATE,
    "interval": forms.INTERVAL_FACT,
    "scoped": forms.SCOPED_FACT,
    "doubt": forms.UNCERTAINTY_NOTE,
}
_KINDS_AND_STATES = {
    "fact": ("fact", "current"),
    "past": ("fact", "superseded"),
    "invalidation": (forms.INVALIDATION, "current"),
    "scope": ("scope", "current"),
    "interval": ("interval", "current"),
    "abstention": ("abstention", "current"),
}

_LABELLED = r"(?P<text>[^\[\]]+?)(?: \[(?P<labels>~?[a-z](?: ~?[a-z])*)\])?"
_EXPERIENCE = re.compile(rf"(?P<date>\d{{4}}-\d\d-\d\d) (?P<speaker>[^:]+): {_LABELLED}")
_CANDIDATE = re.compile(rf"  (?P<form>{'|'.join(_FORMS)}) {_LABELLED}")
_UNIT = re.compile(rf"  (?P<id>[a-z]) = (?P<kind>{'|'.join(_KINDS_AND_STATES)}) (?P<text>.+)")
_QUERY = re.compile(r"\? (?P<question>.+) \| (?P<answer>.+) \[(?P<units>[a-z](?: [a-z])*)\]")


@dataclass
class _Example:
    name: str
    experiences: list[Experience] = field(default_factory=list)
    offers: list[list[tuple[str, re.Match[str]]]] = field(default_factory=list)
    """For each experience, the representation and the source line of each candidate."""
    units: list[Unit] = field(default_factory=list)
    queries: list[Query] = field(default_factory=list)

    def take(self, line: str, theme: str) -> bool:
        """Add what the line says, or return False if it says nothing that can stand here."""
        if row := _EXPERIENCE.fullmatch(line):
            said = Statement(row["text"], row["speaker"], datetime.fromisoformat(row["date"]))
            self.experiences.append(Experience(f"e{len(self.experiences)}", said))
            self.offers.append([(forms.RAW_SPAN, row)])
        elif not self.experiences:
            return False
        elif row := _CANDIDATE.fullmatch(line):
            self.offers[-1].append((_FORMS[row["form"]], row))
        elif row := _UNIT.fullmatch(line):
            kind, state = _KINDS_AND_STATES[row["kind"]]
            self.units.append(Unit(row["id"], 0, kind, row["text"], state, self.experiences[-1].id))
        elif row := _QUERY.fullmatch(line):
            key, units = f"q{len(self.queries)}", tuple(row["units"].split())
            self.queries.append(Query(key, row["question"], row["answer"], units, theme))
        return row is not None

    def package(self, theme: str, cost: str) -> Package:
        weights = Counter[str]()
        for query in self.queries:
            weights.update(dict.fromkeys(query.units, ONE // len(query.units)))
        return Package(
            tuple(replace(unit, weight=weights[unit.id]) for unit in self.units),
            tuple(self._candidates(cost)),
            self.name,
            tuple(self.experiences),
            tuple(self.queries),
            {"theme": theme, "cost_rule": cost, "judge": "model-labelled"},
        )

    def _candidates(self, cost: str) -> Iterator[Candidate]:
        """Shuffled and then numbered, so that place and id say nothing."""
        price = cost_rule(cost)
        for time, (experience, offers) in enumerate(
            zip(self.experiences, self.offers, strict=True)
        ):
            shuffled = Random(f"{self.name} {experience.id}").sample(offers, len(offers))
            for place, (form, row) in enumerate(shuffled):
                labels, text = (row["labels"] or "").split(), row["text"]
                coverage = {each[-1]: ONE // 2 if each[0] == "~" else ONE for each in labels}
                key = f"{experience.id}-c{place}"
                yield Candidate(key, experience.id, price(text), coverage, form, text, time)


def read_examples(text: str, theme: str, cost: str = DEFAULT_COST_RULE) -> list[Package]:
    """The packages in one theme's source.

    Raises:
        InputError: naming a line that fits none of the format's patterns.
    """
    examples: list[_Example] = []
    for number, line in enumerate(text.splitlines(), start=1):
        if line.startswith("# "):
            examples.append(_Example(line.removeprefix("# ")))
        elif line and not (examples and examples[-1].take(line, theme)):
            raise InputError(f"cannot read {quoted(line)}", Path(f"{theme}.txt"), number)
    return [example.package(theme, cost) for example in examples]
