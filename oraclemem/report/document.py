"""A report's text and tables, apart from how they are shown."""

from collections.abc import Sequence
from dataclasses import dataclass

MISSING = "n/a"


@dataclass(frozen=True)
class Table:
    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    label_columns: int = 1
    """How many of the first columns hold words. The others are aligned as numbers."""
    in_terminal: bool = True


@dataclass(frozen=True)
class Document:
    """All of it is plain text: each renderer escapes it."""

    title: str
    lead: Sequence[str]
    """Paragraphs above the tables."""
    tables: Sequence[Table]
    notes: Sequence[str] = ()
    """What limits the figures."""


def number(value: float | None, places: int = 3) -> str:
    return MISSING if value is None else f"{value:.{places}f}"


def percent(share: float | None) -> str:
    return MISSING if share is None else f"{share:.0%}"


def interval(bounds: Sequence[float] | None, places: int = 3) -> str:
    if bounds is None:
        return MISSING
    return f"[{number(bounds[0], places)}, {number(bounds[1], places)}]"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
