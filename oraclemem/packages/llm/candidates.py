"""The first pass: ways to store each turn. It is handed turns, and so cannot see a question."""

from collections.abc import Sequence
from typing import Literal

from oraclemem.core.costs import CostRule
from oraclemem.core.package import RAW_SPAN, Candidate, Experience
from oraclemem.core.records import clean
from oraclemem.llm.request import Reply, Request
from oraclemem.packages.llm.context import Ask, in_context, leading_words

INSTRUCTIONS = """\
You keep an assistant's long-term memory, where every word costs space. You get one "turn" of a \
conversation, and "earlier" turns that help you to read it. Offer the different notes that could \
be saved for this turn. Only one will be kept, so each must make sense by itself.

The forms of a note:
- "atomic_fact": one fact in as few words as will do. Offer one for each fact in the turn.
- "summary": all that is worth keeping of the turn, in one short note.
- "graph_edge": one relation, written as subject | relation | object.
- "tombstone": that something said earlier no longer holds, or must be forgotten.
- "compound_update": the new value together with the end of the old one.

Offer the last two only when this turn changes or takes back something. Name people instead of \
using pronouns. Keep names, numbers, negations and limits such as "only at work". Turn words such \
as "yesterday" into dates when the turn has a date. Add nothing that was not said, and do not \
repeat what only an earlier turn says. Small talk gets no notes.

Reply with "notes", a list in which each item has a "form" and a "text"."""


class Note(Reply):
    form: Literal["atomic_fact", "summary", "graph_edge", "tombstone", "compound_update"]
    text: str


class Notes(Reply):
    notes: list[Note]


PROMPT = (INSTRUCTIONS, Notes)


def write_candidates(ask: Ask, turns: Sequence[Experience], rule: CostRule) -> list[Candidate]:
    """Each turn whole, and then each distinct note on it."""
    replies = ask(
        [
            Request(INSTRUCTIONS, material, _stand_in(turn.statement.text))
            for turn, material in zip(turns, in_context(turns), strict=True)
        ]
    )
    candidates = []
    for position, (turn, reply) in enumerate(zip(turns, replies, strict=True)):
        forms = {turn.statement.text: RAW_SPAN}
        for note in reply.notes:
            if note.text:
                forms.setdefault(clean(note.text), note.form)
        candidates += [
            Candidate(f"{turn.id}/{number}", turn.id, rule(text), {}, form, text, position)
            for number, (text, form) in enumerate(forms.items())
        ]
    return candidates


def _stand_in(text: str) -> Notes:
    return Notes(notes=[Note(form="summary", text=leading_words(text, n)) for n in (5, 9, 18)])
