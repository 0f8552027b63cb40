"""Conversations with their questions, whichever data set they came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from oraclemem.core.package import Experience
from oraclemem.core.store import Store


@dataclass(frozen=True, slots=True)
class Question:
    id: str
    text: str
    answer: str | None
    """None when the conversation does not answer it."""
    evidence: tuple[str, ...]
    """The ids of the turns that supply the answer."""
    category: str = ""


@dataclass(frozen=True)
class Conversation:
    id: str
    turns: tuple[Experience, ...]
    questions: tuple[Question, ...]
    repairs: tuple[str, ...] = ()
    """What the reader mended, left out or found odd, one line each."""


@dataclass(frozen=True)
class Dataset:
    conversations: tuple[Conversation, ...]
    stores: Mapping[str, Store] = field(default_factory=dict)
    """Notes that come with the data set. They can be audited, and are never candidates."""
