"""Hold one conversation's memories against its turns and against each other.

A memory gets one finding at most. The cheap checks come first, and the judge is asked only about
memories that have none yet.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import TypeVar

from tqdm import tqdm

from oraclemem.check.findings import Finding, fingerprint, quote, wording, worst_first
from oraclemem.check.nearby import Comparer, Nearby
from oraclemem.check.quotes import Quotes
from oraclemem.core.conversation import Conversation
from oraclemem.core.package import Experience, Statement
from oraclemem.core.store import Memory
from oraclemem.judges import Stance, Support, SupportJudge
from oraclemem.judges.protocol import Revision, RevisionJudge
from oraclemem.packages.facts import Fact, find_facts
from oraclemem.packages.facts.ended import withdrawn
from oraclemem.text.secrets import Secrets
from oraclemem.text.words import terms

T = TypeVar("T")

_NEAREST_TURN, _REPEATED_TURN, _RESTATING_TURN = 0.3, 0.6, 0.7
"""The share of a memory's terms that such a turn must hold."""
_LARGE_STORE = 1000
_NEAR_COPIES, _NEAR_COPIES_IN_LARGE_STORE = (2, 0.3), (1, 0.9)
"""How many other memories the judge compares one with, and how near they must be."""


@dataclass
class CheckedMemory:
    """A memory, and the verdict on it."""

    memory: Memory
    """With its secrets masked."""
    turn: str | None = None
    """The turn that bears it out."""
    finding: Finding | None = None
    secrets: frozenset[str] = field(default=frozenset(), repr=False)
    """Unmasked, only to tell a new secret from a known one."""

    @property
    def kind(self) -> str | None:
        return self.finding.kind if self.finding else None

    @property
    def is_ended(self) -> bool:
        """Whether the store itself says that it no longer holds."""
        return self.memory.superseded or self.memory.until is not None

    @property
    def identity(self) -> tuple[object, ...]:
        """The same for copies, whatever their dates."""
        speaker = (self.memory.speaker or "user").casefold()
        text = wording(self.memory.statement.text)
        return text, speaker, self.memory.user, self.is_ended, self.secrets


def find_faults(
    conversation: Conversation, memories: Sequence[Memory], judge: SupportJudge
) -> list[Finding]:
    """The findings on these memories, worst first: every kind but `missing`.

    `memories` are oldest first. The judge sees no secret.
    """
    verdicts = Review(conversation, memories, judge).verdicts
    return worst_first(each.finding for each in verdicts if each.finding)


def progress(items: Sequence[T], doing: str) -> Iterable[T]:
    """With a bar, if it takes a while and a terminal is there."""
    return tqdm(items, desc=doing, disable=None, leave=False, delay=2)


class Review:
    """A verdict on each memory. A conversation with no turns gets the checks that need none.

    `beside` holds more memories whose secrets are to be masked here too. `facts` are the
    conversation's, if they were found already.
    """

    def __init__(
        self,
        conversation: Conversation,
        memories: Sequence[Memory],
        judge: SupportJudge,
        beside: Iterable[Memory] = (),
        facts: list[Fact] | None = None,
    ) -> None:
        said = [turn.statement.text for turn in conversation.turns]
        secrets = Secrets(said, [*memories, *beside])
        self.judge, self._facts = judge, facts
        self.turns = secrets.mask_turns(conversation.turns)
        self.conversation = replace(conversation, turns=self.turns)
        self.comparer = Comparer(judge, self.turns)
        self.verdicts = [CheckedMemory(secrets.mask_memory(m)) for m in memories]
        self.requests_to_forget: set[str] = set()
        self._position = {turn.id: at for at, turn in enumerate(self.turns)}

        self._find_secrets(secrets, memories, said)
        unflagged = _unflagged(self.verdicts)
        originals = {each.identity: each for each in reversed(unflagged)}
        distinct = [each for each in unflagged if originals[each.identity] is each]
        self._hold_against_turns(distinct)
        self._find_ended(_unflagged(distinct))
        self._find_near_copies([each for each in _unflagged(distinct) if not each.is_ended])
        for each in unflagged:
            if (original := originals[each.identity]) is not each:
                self._flag_copy(each, original)

    @cached_property
    def facts(self) -> list[Fact]:
        return find_facts(self.conversation) if self._facts is None else self._facts

    @cached_property
    def withdrawn(self) -> dict[str, Revision]:
        """The plainly worded requests to forget, by the id of the fact that each is about."""
        return withdrawn(self.facts, self.turns)

    def finding(
        self, kind: str, text: str, reason: str, turn: str | None, confidence: float
    ) -> Finding:
        name = self.conversation.id or None
        return Finding(
            kind=kind,
            conversation=name,
            memory=None,
            turn=turn,
            related=None,
            reason=reason,
            text=text,
            quote=quote(self._turn(turn), text) if turn else None,
            confidence=round(confidence, 3),
            fingerprint=fingerprint(kind, name, text),
        )

    def endings(self, facts: Sequence[Statement], stated_in: list[str]) -> list[Revision | None]:
        """The turn that ends each fact, where the judge can tell."""
        if not (facts and isinstance(self.judge, RevisionJudge)):
            return [None] * len(facts)
        found = self.judge.revisions(facts, stated_in, self.turns)
        self.requests_to_forget.update(each.turn for each in found if each and each.forget)
        return [
            None if each and not each.forget and self._is_restated(fact, each.turn) else each
            for fact, each in zip(facts, found, strict=True)
        ]

    def _turn(self, key: str) -> Experience:
        return self.turns[self._position[key]]

    @cached_property
    def _nearby_turns(self) -> Nearby:
        return Nearby(turn.statement.text for turn in self.turns)

    def _flag(
        self,
        verdict: CheckedMemory,
        kind: str,
        reason: str,
        turn: str | None,
        confidence: float = 1.0,
        related: CheckedMemory | None = None,
    ) -> None:
        verdict.finding = replace(
            self.finding(kind, verdict.memory.text, reason, turn, confidence),
            memory=verdict.memory.id,
            related=related.memory.id if related else None,
            related_text=related.memory.text if related else None,
        )

    def _find_secrets(self, secrets: Secrets, memories: Sequence[Memory], said: list[str]) -> None:
        told_in = {
            text[secret.start : secret.end]: turn.id
            for turn, text in zip(self.turns[::-1], said[::-1], strict=True)
            for secret in secrets.find(text)
        }
        for verdict, memory in zip(self.verdicts, memories, strict=True):
            if found := secrets.find(memory.text):
                values = [memory.text[secret.start : secret.end] for secret in found]
                verdict.turn, verdict.secrets = told_in.get(values[0]), frozenset(values)
                reason = f"It holds {found[0].kind}. Delete it, and treat the value as exposed."
                self._flag(verdict, "secret", reason, verdict.turn)

    def _hold_against_turns(self, verdicts: Sequence[CheckedMemory]) -> None:
        statements = [each.memory.statement for each in verdicts]
        supports = self.judge.support(statements, self.turns) if verdicts else []
        quotes = Quotes(self.turns)
        for verdict, support in zip(verdicts, supports, strict=True):
            if quoted := quotes.source(verdict.memory.statement):
                support = replace(support, stance=Stance.SUPPORTS, turn=quoted)
            verdict.turn = support.turn if support.stance == Stance.SUPPORTS else None
            if why := self._why_junk(verdict, support):
                source = verdict.turn or self._nearest_turn(verdict.memory)
                self._flag(verdict, "junk", f"{why}. Delete it.", source, support.confidence)
            elif support.stance == Stance.CONTRADICTS:
                turn = self._turn(support.turn) if support.turn else None
                reason = f"{_difference(verdict.memory, turn)}. Correct it or delete it."
                self._flag(verdict, "contradicted", reason, support.turn, support.confidence)
            elif support.stance == Stance.NOT_MENTIONED and self.turns:
                self._flag_unsupported(verdict, support.confidence)

    def _why_junk(self, verdict: CheckedMemory, support: Support) -> str | None:
        source = verdict.turn or self._nearest_turn(verdict.memory, _REPEATED_TURN)
        role = self._turn(source).role if source else None
        if not any(map(str.isalnum, verdict.memory.text)):
            return "It has no words"
        if role == "system" and support.stance != Stance.CONTRADICTS:
            return "It repeats the system prompt"
        if not support.trivial:
            return None
        if role in ("assistant", "tool"):
            return f"It records what the {role} said, and no lasting fact"
        return "It reads as small talk, a passing matter or a fragment, and no lasting fact"

    def _nearest_turn(self, memory: Memory, least: float = _NEAREST_TURN) -> str | None:
        near = self._nearby_turns.find(memory.text, least)
        return self.turns[near[0]].id if near else None

    def _flag_unsupported(self, verdict: CheckedMemory, confidence: float) -> None:
        nearest = self._nearest_turn(verdict.memory)
        turn = self._turn(nearest) if nearest else None
        if turn is None:
            why = "No turn states it or comes near"
        elif turn.role == "user":
            why = f"No turn states it, and the nearest, turn {turn.id}, does not go that far"
        else:
            why = f"The user never states it: the nearest, turn {turn.id}, is the {turn.role}'s"
        reason = f"{why}. Delete it, unless it has another source."
        self._flag(verdict, "unsupported", reason, nearest, confidence)

    def _find_ended(self, verdicts: Sequence[CheckedMemory]) -> None:
        stated = [each for each in verdicts if each.turn]
        found = self.endings([v.memory.statement for v in stated], [v.turn or "" for v in stated])
        if isinstance(self.judge, RevisionJudge):
            found = [self._request(each) or end for each, end in zip(stated, found, strict=True)]
        current = [each for each, ending in zip(stated, found, strict=True) if not ending]
        nearby = Nearby((each.memory.text for each in current), (each.turn for each in current))
        for verdict, ending in zip(stated, found, strict=True):
            if ending and ending.forget:
                reason = f"Turn {ending.turn} asks to have it forgotten. Delete it."
                self._flag(verdict, "forget", reason, ending.turn, ending.confidence)
            elif ending and not verdict.is_ended:
                near = (current[at] for at in nearby.find(verdict.memory.text, 0.5, ending.turn))
                newer = next((each for each in near if each.turn == ending.turn), None)
                reason = (
                    f"Turn {verdict.turn} stated it, and turn {ending.turn} replaced it. "
                    "Update it, or mark it as superseded."
                )
                self._flag(verdict, "stale", reason, ending.turn, ending.confidence, newer)

    def _request(self, verdict: CheckedMemory) -> Revision | None:
        """The request to forget the fact of its turn that a memory is most like."""
        told = [fact for fact in self.facts if fact.turn == verdict.turn] if self.withdrawn else []
        held = terms(verdict.memory.text)
        fact = max(told, key=lambda each: len(terms(each.text) & held), default=None)
        return self.withdrawn.get(fact.id) if fact else None

    def _is_restated(self, fact: Statement, ended_in: str) -> bool:
        """People move back, and take things up again."""
        near = self._nearby_turns.find(fact.text, _RESTATING_TURN)
        later = [
            at for at in near if at > self._position[ended_in] and self.turns[at].role == "user"
        ]
        if not later:
            return False
        return self.comparer.gives(self.turns[max(later)].statement, fact) == 1

    def _find_near_copies(self, verdicts: Sequence[CheckedMemory]) -> None:
        """Newest first, so that of two which say the same, the older stays."""
        count, least = (
            _NEAR_COPIES if len(verdicts) <= _LARGE_STORE else _NEAR_COPIES_IN_LARGE_STORE
        )
        nearby = Nearby((each.memory.text for each in verdicts), (each.turn for each in verdicts))
        repeats: dict[int, int] = {}
        for at in progress(range(len(verdicts))[::-1], "duplicates"):
            memory = verdicts[at].memory
            near = (
                other
                for other in nearby.find(memory.text, least, verdicts[at].turn)
                if other != at
                and other not in repeats
                and _may_hold(verdicts[other].memory, memory)
            )
            for other in islice(near, count):
                if self._says_all(verdicts[other], verdicts[at]):
                    repeats[at] = other
                    break
        for at, other in repeats.items():
            kept = other
            while kept in repeats:
                kept = repeats[kept]
            reason = f"Memory {verdicts[kept].memory.id} already says all of it. Delete this one."
            self._flag(verdicts[at], "duplicate", reason, verdicts[at].turn, 0.9, verdicts[kept])

    def _says_all(self, holder: CheckedMemory, verdict: CheckedMemory) -> bool:
        one, other = holder.memory, verdict.memory
        if one.context != other.context and wording(one.text) == wording(other.text):
            # Filed twice, or said of two things: the turns tell which.
            return one.speaker == other.speaker and holder.turn == verdict.turn
        return self.comparer.gives(one.statement, other.statement) == 1

    def _flag_copy(self, copy: CheckedMemory, original: CheckedMemory) -> None:
        """A copy of a faulty memory has the same fault."""
        copy.turn = original.turn
        if original.finding:
            copy.finding = replace(original.finding, memory=copy.memory.id, text=copy.memory.text)
        else:
            reason = f"It is a copy of memory {original.memory.id}. Delete this one."
            self._flag(copy, "duplicate", reason, copy.turn, related=original)


def _unflagged(verdicts: Iterable[CheckedMemory]) -> list[CheckedMemory]:
    return [each for each in verdicts if not each.finding]


def _numbers(text: str) -> set[str]:
    return set(filter(str.isdigit, terms(text)))


def _may_hold(holder: Memory, memory: Memory) -> bool:
    return holder.user == memory.user and _numbers(memory.text) <= _numbers(holder.text)


def _difference(memory: Memory, turn: Experience | None) -> str:
    if turn is None:
        return "The logs say otherwise"
    ours, theirs = _numbers(memory.text), _numbers(turn.statement.text)
    if len(ours - theirs) == len(theirs - ours) == 1:
        return f"It has {min(ours - theirs)} where turn {turn.id} has {min(theirs - ours)}"
    return f"Turn {turn.id} says otherwise, or says it of someone else"
