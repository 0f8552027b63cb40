"""The one way in which candidates and outside memories get their coverage."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from oraclemem.core.package import ONE, Package, Statement
from oraclemem.core.representations import INVALIDATION
from oraclemem.judges.protocol import Judge, Need
from oraclemem.packages.updates import Update, updates


@dataclass(frozen=True)
class Cells:
    """What one text covers, in millionths, and why, by unit id."""

    coverage: dict[str, int] = field(default_factory=dict)
    notes: dict[str, dict[str, str]] = field(default_factory=dict)

    def put(self, unit: str, share: int, reason: str) -> None:
        self.coverage[unit] = share
        self.notes[unit] = {"rationale": reason}

    def take(self, unit: str) -> int:
        self.notes.pop(unit, None)
        return self.coverage.pop(unit, 0)


def needs(package: Package) -> dict[str, Need]:
    """Each unit in words. A unit with no text, and no question with an answer, is left out."""
    found = {}
    for unit in package.units:
        query, source = package.query_of.get(unit.id), package.said.get(unit.source or "")
        # A unit without a source turn but with its own text is that fact, whoever asks for it.
        if query and query.answer and (source or not unit.text):
            found[unit.id] = Need(query.question, query.answer, source)
        elif unit.text:
            found[unit.id] = Need("", unit.text, source)
    return found


def label_texts(package: Package, judge: Judge, texts: Sequence[Statement]) -> list[Cells]:
    """Judge each text against every unit of the package."""
    cells = [Cells() for _ in texts]
    by_unit = needs(package)
    if not texts or not by_unit:
        return cells
    units = list(by_unit)
    turns = [experience.statement for experience in package.experiences]
    labels = judge.label(list(by_unit.values()), texts, turns)
    for label in sorted(labels, key=lambda label: label.need):
        cells[label.memory].put(units[label.need], round(label.coverage * ONE), label.reason)
    for unit, update in updates(package):
        revise = _label_invalidation if unit.kind == INVALIDATION else _drop_if_stale
        for text, labelled in zip(texts, cells, strict=True):
            revise(labelled, unit.id, update, text)
    return cells


def _drop_if_stale(cells: Cells, unit: str, update: Update, text: Statement) -> None:
    """The old value is told in nearly the same words as the new one, which misleads a judge."""
    if unit in cells.coverage and update.is_stale(text):
        cells.take(unit)


def _label_invalidation(cells: Cells, unit: str, update: Update, text: Statement) -> None:
    """The judge was asked for the new value. That alone does not retire the old one."""
    gives_new_value = cells.take(unit) == ONE and not update.is_stale(text)
    if update.retracts(text):
        cells.put(unit, ONE, "names the old value as past")
    elif gives_new_value and update.tells_of_change(text):
        cells.put(unit, ONE // 2, "gives the new value as a change, but not the old one")


def label_package(draft: Package, judge: Judge) -> Package:
    """Fill in a draft's coverage. A candidate has the speaker and the date of its turn."""
    texts = [replace(draft.said[each.experience], text=each.text) for each in draft.candidates]
    candidates = tuple(
        replace(candidate, coverage=cells.coverage, cell_notes=cells.notes)
        for candidate, cells in zip(draft.candidates, label_texts(draft, judge, texts), strict=True)
    )
    return replace(draft, candidates=candidates, manifest={**draft.manifest, "judge": judge.name})
