"""A store: the memories that some system wrote."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from oraclemem.core.errors import InputError
from oraclemem.core.package import Statement


@dataclass(frozen=True, slots=True)
class Memory:
    id: str
    statement: Statement
    conversation: str | None = None
    user: str | None = None
    """Whose store it is in, where one export holds several."""
    deleted: bool = False
    superseded: bool = False
    salience: float | None = None
    cost: int | None = None
    """Where given, it replaces the cost rule."""
    coverage: Mapping[str, int] | None = None
    """Millionths by unit id. Where given, it replaces the judge."""
    line: int | None = None


@dataclass(frozen=True)
class Store:
    memories: tuple[Memory, ...]
    """Oldest first."""
    path: Path | None = None
    notes: tuple[str, ...] = ()
    """Choices made in reading it that a report should mention."""

    def error(self, memory: Memory, cause: str) -> InputError:
        return InputError(cause, self.path, memory.line)
