"""A conversation as passages that the network can read, and a search over them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from oraclemem.core.package import Experience, Statement
from oraclemem.judges.local.models import Array, Models, similarities
from oraclemem.judges.local.people import FOCUS, USER, Cast
from oraclemem.judges.local.retrieval import Terms, TermTable, content, mass
from oraclemem.judges.local.windows import clip, pieces, size, windows
from oraclemem.text.sentences import is_question

_SHORT_REPLY, _CONTEXT = 14, 32
"""Tokens. So short a reply is read after the end of the turn before it."""
_SENTENCES_EMBEDDED = 6
"""Of a turn that is not a user's. The others are found by their words alone."""


@dataclass(frozen=True)
class Passage:
    turn: int
    text: str
    context: str
    """The end of the turn before, if this one answers it."""


class Logs:
    def __init__(self, models: Models, cast: Cast, turns: Sequence[Experience]) -> None:
        self._models, self.cast, self.turns = models, cast, turns
        self.passages = [
            Passage(at, text, "" if part else self._context(at))
            for at, turn in enumerate(turns)
            if turn.statement.text.strip()
            for part, text in enumerate(windows(models, turn.statement.text))
        ]
        self.turn_of = np.array([passage.turn for passage in self.passages], int)
        self.by_user = np.array([turns[at].role == USER for at in self.turn_of], bool)

    def _context(self, at: int) -> str:
        if not at or self.turns[at].role != USER or self._speaker(at) == self._speaker(at - 1):
            return ""
        ending = list(pieces(self._models, self.turns[at - 1].statement.text[-400:]))[-2:]
        is_short = size(self._models, self.turns[at].statement.text) <= _SHORT_REPLY
        if not (ending and (is_short or is_question(ending[-1]))):
            return ""
        both = " ".join(ending)
        is_enough = len(content(ending[-1])) > 2 or size(self._models, both) > _CONTEXT
        return clip(self._models, ending[-1] if is_enough else both, _CONTEXT)

    def _speaker(self, at: int) -> str | None:
        turn = self.turns[at]
        return turn.statement.speaker if turn.role == USER else turn.role

    def role(self, place: int) -> str:
        return self.turns[self.passages[place].turn].role

    def is_anothers(self, place: int, memory: Statement) -> bool:
        """Whether a person says it who is not the one that the memory is about."""
        speaker = self.cast.who(self._speaker(self.passages[place].turn))
        return speaker in self.cast.speakers.people and speaker != self.focus(memory, place)

    def focus(self, memory: Statement, place: int | None = None) -> str:
        """Whom a memory is about: the first person it tells of, its owner, or the speaker."""
        speaker = None if place is None else self._speaker(self.passages[place].turn)
        people = [*self.cast.told_of(memory), *map(self.cast.who, (memory.speaker, speaker))]
        return next((each for each in people if each in self.cast.speakers.people), USER)

    def quote(self, place: int, focus: str) -> str:
        """A passage with its context, each led by its speaker."""
        passage = self.passages[place]
        lines = []
        for at, text in ((passage.turn - 1, passage.context), (passage.turn, passage.text)):
            if text:
                quoted = self.cast.quote(text, focus, self._speaker(at))
                is_led = quoted != self.cast.rename(text, focus, self._speaker(at))
                lines.append(quoted if is_led else f"{FOCUS}: {quoted}")
        return " ".join(lines)

    @cached_property
    def terms(self) -> list[Terms]:
        texts = (f"{passage.context} {passage.text}" for passage in self.passages)
        return [content(self.cast.rename(text, None)) for text in texts]

    @cached_property
    def _index(self) -> tuple[Array, Array, TermTable]:
        texts: list[str] = []
        starts = []
        turn, room = -1, 0
        for passage, by_user in zip(self.passages, self.by_user, strict=True):
            turn, room = passage.turn, room if passage.turn == turn else _SENTENCES_EMBEDDED
            told = [each for each in pieces(self._models, passage.text) if len(content(each)) > 1]
            if passage.context and size(self._models, passage.text) <= _SHORT_REPLY:
                told.append(f"{passage.context} {passage.text}")
            told = told or [passage.text]
            starts.append(len(texts))
            texts += (told if by_user else told[: max(room, 0)]) or [""]
            room -= len(told)
        vectors = self._models.embed([self.cast.rename(text, None) for text in texts])
        return vectors, np.array(starts), TermTable(self.terms)

    def likeness(self, texts: Sequence[str]) -> tuple[Array, Array]:
        """By text and passage: the cosine of its nearest sentence, and the share of terms held."""
        vectors, starts, table = self._index
        renamed = [self.cast.rename(text, None) for text in texts]
        held = list(map(content, renamed))
        cosines = np.maximum.reduceat(similarities(self._models.embed(renamed), vectors), starts, 1)
        return cosines, table.shared(held) / mass(held)[:, None]
