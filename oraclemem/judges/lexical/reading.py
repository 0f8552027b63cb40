"""Read a statement into sentences, each with its terms and the people that it is about."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property, lru_cache

from oraclemem.core.package import Statement
from oraclemem.text import english
from oraclemem.text.dates import Period, split_periods
from oraclemem.text.sentences import clauses, is_question
from oraclemem.text.words import denied_terms, is_word, term, tokens

_PREFIX = re.compile(r"\s*([^\W\d][\w'.-]*(?: [A-Z][\w'.-]*){0,2}):\s+(?=\S)")
_CAPTION_FRAME = re.compile(r"\[shares a photo:(?: an? (?:photo\w*|picture|image) of)?")
_CAPTION = "Photo of"
# A capitalised word that is not itself a verb ("Painted", "Loves"), then the word after it.
_OPENING_NAME = re.compile(r"\W*([A-Z][a-z]+)(?<!ed)(?<!ing)(?<![^aeiou]s)('s| [a-z]+)")
_RELATIONS = frozenset(map(term, english.RELATIONS))
_GREETINGS = {"hey", "hi", "hello", "thanks", "wow", "oh", "yeah", "congrats", "bye", "sorry"}
_NO_NAMES = {*english.ROLES, *english.BASE_FORMS}
_SHORTEST_NICKNAME = 3


def split_speaker(text: str) -> tuple[str | None, str]:
    """The name and the words of "Ana: Hello"."""
    match = _PREFIX.match(text)
    return (match[1], text[match.end() :]) if match else (None, text)


@lru_cache(maxsize=2**10)
def person_key(speaker: str | None) -> str | None:
    """One spelling for "Ana", "ana" and "Ana Reis"."""
    words = [word.casefold() for word in tokens(speaker or "") if is_word(word)]
    words = [word for word in words if word not in ("the", "dr", "mr", "mrs", "ms")] or words
    if words[1:] and (words[1].isdigit() or len(words[1]) == 1):
        return " ".join(words[:2])  # "Speaker 1" is not "Speaker 2".
    return words[0] if words else None


class Speakers:
    """The people who speak in a conversation."""

    def __init__(self, speakers: Iterable[str | None]) -> None:
        self.people = frozenset(filter(None, map(person_key, set(speakers))))
        self._nicknames = {
            name[:length]: name
            for name in sorted(self.people - english.ROLES)
            for length in range(_SHORTEST_NICKNAME, len(name))
        }
        self._names = self.people.union(self._nicknames)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Speakers) and self.people == other.people

    def __hash__(self) -> int:
        return hash(self.people)

    def person(self, words: list[str], position: int) -> str | None:
        """Who the word at `position` names, if anyone."""
        word = words[position].casefold()
        is_capital = words[position][0].isupper()
        if word in self.people:
            # Will and May are names only with a capital.
            return word if is_capital or word not in english.FUNCTION_WORDS else None
        return self._nicknames.get(word) if is_capital and position else None

    def places(self, words: list[str]) -> dict[int, str]:
        """Who is named, by the word's position."""
        return {
            at: person
            for at, word in enumerate(words)
            if word.casefold() in self._names and (person := self.person(words, at))
        }

    def named(self, words: list[str]) -> frozenset[str]:
        return frozenset(self.places(words).values())

    def terms(self, words: list[str]) -> frozenset[str]:
        """The terms of these words. A speaker's name tells who, not what, and is left out."""
        if names := self.places(words):
            words = [word for at, word in enumerate(words) if at not in names]
        return frozenset(filter(None, map(term, words))) - {"user"}


@dataclass(frozen=True)
class Sentence:
    text: str
    day: date | None
    line: int
    terms: frozenset[str]
    denied: frozenset[str]
    about: frozenset[str]
    """The speakers that it tells of; empty if it does not say."""
    subject: str | None
    """The speaker whose name it opens with."""
    third_party: str | None
    """The term of a subject who may be someone else: a name, or "my sister"."""
    addresses: bool
    """Whether it says "you"."""
    is_disowned: bool = False
    """Whether the memory calls it untrue. Only `lexical-2` looks for that."""

    @property
    def asks(self) -> bool:
        return is_question(self.text)

    @property
    def is_caption(self) -> bool:
        return self.text.startswith(_CAPTION)

    @property
    def is_on_relation(self) -> bool:
        return self.third_party in _RELATIONS

    @cached_property
    def periods(self) -> list[Period]:
        return split_periods(self.text, self.day)[0]


@dataclass(frozen=True)
class Reading:
    text: str
    speaker: str | None
    time: datetime | None
    sentences: tuple[Sentence, ...]
    terms: frozenset[str]

    @property
    def denied(self) -> frozenset[str]:
        return frozenset[str]().union(*(sentence.denied for sentence in self.sentences))

    @property
    def about(self) -> frozenset[str]:
        return frozenset[str]().union(*(sentence.about for sentence in self.sentences))

    @property
    def periods(self) -> list[Period]:
        return [period for sentence in self.sentences for period in sentence.periods]


def read(statement: Statement, speakers: Speakers) -> Reading:
    speaker, text = person_key(statement.speaker), statement.text
    name, rest = split_speaker(text)
    if name and _is_speaker(name, rest, speaker, speakers):
        speaker, text = person_key(name), rest
    day = statement.time.date() if statement.time else None
    sentences = _sentences(text, speaker, day, speakers)
    held = frozenset[str]().union(*(sentence.terms for sentence in sentences))
    return Reading(text.strip(), speaker, statement.time, sentences, held)


# A turn is read as a memory, and again as the source of each need that rests on it.
@lru_cache(maxsize=2**10)
def _sentences(
    text: str, speaker: str | None, day: date | None, speakers: Speakers
) -> tuple[Sentence, ...]:
    own = frozenset([speaker] if speaker else [])
    about, third_party, sentences = own, None, []
    for line, paragraph in enumerate(text.replace("\u2019", "'").splitlines()):
        for part in clauses(_CAPTION_FRAME.sub(f". {_CAPTION}", paragraph)):
            words = tokens(part)
            if not any(map(is_word, words)):
                continue
            lowered = set(map(str.casefold, words))
            about = _about(words, lowered, speakers, own, about)
            # "Tomas came. He sang." goes on about Tomas.
            goes_on = not about and lowered & english.THIRD_PERSON
            third_party = _third_party(part, words, speakers) or (third_party if goes_on else None)
            sentences.append(
                Sentence(
                    text=part.strip(),
                    day=day,
                    line=line,
                    terms=speakers.terms(words),
                    denied=denied_terms(words),
                    about=about,
                    subject=None if own and is_called(words, 0) else speakers.person(words, 0),
                    third_party=third_party,
                    addresses=bool(speaker and lowered & english.SECOND_PERSON),
                )
            )
    return tuple(sentences)


def _is_speaker(name: str, rest: str, speaker: str | None, speakers: Speakers) -> bool:
    """Tell "Ana: I swim" from "Hobbies: swimming"."""
    if person_key(name) in speakers.people | {speaker}:
        return True
    return not speaker and name.istitle() and "I" in tokens(rest)


def _about(
    words: list[str],
    lowered: set[str],
    speakers: Speakers,
    own: frozenset[str],
    before: frozenset[str],
) -> frozenset[str]:
    named = {
        at: person
        for at, person in speakers.places(words).items()
        if not (own and is_called(words, at))
    }
    people = frozenset(named.values())
    if lowered & english.FIRST_PERSON:
        return people | (own or before)
    if any(not any(map(term, words[:at])) for at in list(named)[:1]):
        return people
    # Without a subject of its own, it goes on about its speaker or the last person named.
    return people | own | (before if not own or lowered & english.THIRD_PERSON else frozenset())


def is_called(words: list[str], at: int) -> bool:
    """Whether a name only addresses its bearer: "Thanks, Ana!"."""
    previous = words[at - 1].casefold() if at else ","
    ends = at + 1 == len(words) or not is_word(words[at + 1])
    return previous in _GREETINGS or (ends and not is_word(previous))


def _third_party(text: str, words: list[str], speakers: Speakers) -> str | None:
    lowered = [word.casefold() for word in words[:6]]
    if {"i", "me", "we", "us", "him", "and"} & set(lowered):
        return None
    owned = lowered[0] in ("my", "his", "her", "user", "the") or speakers.person(words, 0)
    for at, word in enumerate(words[1:3], 1):
        possessed = lowered[at - 1] in ("my", "his", "her") or f"'s {word}" in text
        if owned and possessed and term(word) in _RELATIONS:
            return term(word)
    opening = _OPENING_NAME.match(text)
    if not opening or speakers.named(words) or lowered[0] in _NO_NAMES:
        return None
    following = opening[2].strip()
    is_verb = following.endswith(("ed", "s")) or following in english.BASE_FORMS
    return term(opening[1]) if is_verb else None
