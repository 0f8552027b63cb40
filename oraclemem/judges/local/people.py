"""Rename people, so that the network sees one name for the person whom a claim is about."""

import re
from collections.abc import Iterable, Sequence

from oraclemem.core.package import ROLES, Statement, role_of
from oraclemem.judges.lexical.reading import Speakers, is_called, person_key, split_speaker
from oraclemem.text.words import tokens

FOCUS, OTHER = "User", "Casey"
USER = "user"

_WORD = re.compile(r"\b[Tt]he [Uu]ser\b|[^\W\d_]+")
_INTRODUCTION = re.compile(r"\b(?i:my name is|my name's|call me|I'm called) ([A-Z][^\W\d_]+)")
_GREETING = re.compile(r"\b(?:Hi|Hello|Hey|Thanks|meet you|Welcome back),? ([A-Z][^\W\d_]+)[!,.]")
_NAME = re.compile(r"[^\W\d_]+(?:[ .'-]+[^\W\d_]+)*")


class Cast:
    """The people of a conversation: those who speak under a name, or else the one user."""

    def __init__(self, turns: Sequence[Statement], aliases: Iterable[str] = ()) -> None:
        """`aliases` are other names of the one user."""
        named = {t.speaker for t in turns if t.speaker and t.speaker.lower() not in ROLES}
        self.speakers = Speakers(named)
        self._full_names = sorted((name for name in named if not name.isalpha()), reverse=True)
        introduced = (
            name
            for turn in turns
            for name in (_INTRODUCTION if role_of(turn.speaker) == USER else _GREETING).findall(
                turn.text[:300]
            )
        )
        self._aliases = frozenset() if named else frozenset([*aliases, *introduced])

    @property
    def identity(self) -> list[list[str]]:
        return [sorted(self.speakers.people), self._full_names, sorted(self._aliases)]

    def who(self, speaker: str | None) -> str | None:
        """The person, or the role, that a speaker's name stands for. An opaque id is nobody."""
        if not speaker or role_of(speaker) != USER:
            return speaker and role_of(speaker)
        if not self.speakers.people:
            return USER
        key = person_key(speaker) or ""
        if known := {key, key.split(" ")[0]} & self.speakers.people:
            return max(known)
        is_name = speaker[0].isupper() and _NAME.fullmatch(speaker)
        return key if is_name and speaker.lower() not in ROLES else None

    def attributed(self, memory: Statement) -> Statement:
        """With the name of "Ana: I swim" as its speaker, and that speaker named as in the logs."""
        name, rest = split_speaker(memory.text)
        if name and (name.lower() in ROLES or person_key(name) in self.speakers.people):
            return Statement(rest, name, memory.time)
        own, people = self.who(memory.speaker), self.speakers.people
        is_unknown = own and len(people) == 2 and own not in {*people, *ROLES}
        others = people.difference(self.named_in(memory.text)) if is_unknown else people
        if memory.speaker and is_unknown and len(others) == 1:
            # A store may have its own name for someone. Who tells of one of two is the other.
            true = min(others).title()
            return Statement(memory.text.replace(memory.speaker, true), true, memory.time)
        return memory

    def named_in(self, text: str) -> list[str]:
        found = (self._person(match) for match in _WORD.finditer(text))
        return [*filter(None, found), *(self.who(n) or n for n in self._full_names if n in text)]

    def told_of(self, memory: Statement) -> list[str]:
        """Those that it names, but for anyone whom its speaker only addresses: "Thanks, Ana!"."""
        named = self.named_in(memory.text)
        if self.who(memory.speaker) not in self.speakers.people:
            return named
        words = tokens(memory.text)
        told = {who for at, who in self.speakers.places(words).items() if not is_called(words, at)}
        addressed = self.speakers.named(words) - told
        return [each for each in named if each not in addressed]

    def _person(self, word: re.Match[str]) -> str | None:
        return self.speakers.person([word[0]] * 2, min(word.start(), 1))

    def rename(self, text: str, focus: str | None, speaker: str | None = None) -> str:
        """Without a focus, everyone gets its name."""
        own = self.who(speaker)
        own = own if own == USER or own not in ROLES else None

        def called(person: str | None) -> str:
            return FOCUS if None in (focus, person) or person == focus else OTHER

        def replace(word: re.Match[str]) -> str:
            is_own_name = own and speaker and word[0] == speaker.title()
            if is_own_name or word[0] in self._aliases or word[0] == FOCUS or " " in word[0]:
                return called(own)
            return called(person) if (person := self._person(word)) else word[0]

        for name in self._full_names:
            text = text.replace(name, "\0" if called(self.who(name)) == FOCUS else OTHER)
        return _WORD.sub(replace, " ".join(text.split())).replace("\0", FOCUS)

    def quote(self, text: str, focus: str | None, speaker: str | None) -> str:
        """Renamed, and led by its speaker unless that is the focus."""
        own, renamed = self.who(speaker), self.rename(text, focus, speaker)
        if own in (None, focus) or (own == USER and focus not in self.speakers.people):
            return renamed
        return f"{own.title() if own and own in ROLES else OTHER}: {renamed}"
