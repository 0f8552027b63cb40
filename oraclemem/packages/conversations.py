"""A package from a whole conversation: its turns give candidates, its questions give units."""

from collections.abc import Iterator, Sequence

from oraclemem.core.conversation import Conversation, Question
from oraclemem.core.costs import CostRule, cost_rule, warn_if_unspaced
from oraclemem.core.package import ONE, Candidate, Experience, Package, Query, Unit
from oraclemem.packages.extractive import forms


def draft_package(conversation: Conversation, cost: str) -> Package:
    """The package before a judge has labelled it: no candidate covers anything yet."""
    rule = cost_rule(cost)
    warn_if_unspaced(rule, (turn.statement.text for turn in conversation.turns), conversation.id)
    units = {question: tuple(_units(question)) for question in conversation.questions}
    return Package(
        name=conversation.id,
        units=tuple(unit for group in units.values() for unit in group),
        candidates=tuple(_candidates(conversation.turns, rule)),
        experiences=conversation.turns,
        queries=tuple(
            Query(q.id, q.text, q.answer or "", tuple(unit.id for unit in group), q.category)
            for q, group in units.items()
        ),
        manifest={"cost_rule": cost, "repairs": list(conversation.repairs)},
    )


def _candidates(turns: Sequence[Experience], rule: CostRule) -> Iterator[Candidate]:
    for position, turn in enumerate(turns):
        for number, (text, representation) in enumerate(forms(turn.statement.text).items()):
            key = f"{turn.id}/{number}"
            yield Candidate(key, turn.id, rule(text), {}, representation, text, position)


def _units(question: Question) -> Iterator[Unit]:
    """One per evidence turn. The odd millionths go to the first, so they weigh exactly 1."""
    if question.answer is None or not question.evidence:
        return
    share, odd = divmod(ONE, len(question.evidence))
    for position, turn in enumerate(question.evidence):
        weight = share + (position < odd)
        yield Unit(f"{question.id}/{turn}", weight, "evidence", question.answer, source=turn)
