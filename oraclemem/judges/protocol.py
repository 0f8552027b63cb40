"""What a coverage judge is asked, and what it answers."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from oraclemem.core.package import Statement


@dataclass(frozen=True, slots=True)
class Need:
    """A unit in words: the piece of `answer` that `source` supplies.

    A unit that belongs to no question has an empty `question`, and its fact as `answer`.
    """

    question: str
    answer: str
    source: Statement | None = None


@dataclass(frozen=True, slots=True)
class Label:
    """How much of one need a reader could recover from one memory, and why."""

    memory: int
    need: int
    coverage: float
    reason: str


class Judge(Protocol):
    name: str
    """With its version, such as `lexical-1`. It changes whenever any label could."""

    agreement: str
    """Its measured agreement with reference labels, as one sentence for reports."""

    def label(
        self, needs: Sequence[Need], memories: Sequence[Statement], turns: Sequence[Statement]
    ) -> Iterable[Label]:
        """The cells above 0, by position in `memories` and `needs`.

        `turns` is the conversation, where it is known. A memory's labels never depend on the
        other memories, so every store and candidate is judged alike.
        """
        ...


@runtime_checkable
class Shortlisting(Protocol):
    """A judge that looks at likely cells only, so that its silence on another is no verdict."""

    def also_asking(self, cells: Mapping[Statement, Collection[Need]]) -> Judge:
        """The same judge, which looks at these cells too."""
        ...
