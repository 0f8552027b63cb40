from dataclasses import fields

from oraclemem.writers.blind import BlindCandidate
from oraclemem.writers.pruners import fill, recency, salience


def test_recency_skips_what_does_not_fit():
    costs = [2, 9, 3]
    assert fill(recency([BlindCandidate("", cost) for cost in costs]), costs, 5) == [2, 0]


def test_salience_follows_the_stores_score_and_breaks_ties_by_recency():
    memories = [BlindCandidate("a", 1, salience=score) for score in (0.9, -1, None, 0.9)]
    assert salience(memories) == [3, 0, 1, 2]


def test_estimated_salience_prefers_specifics_and_current_facts():
    memories = [
        BlindCandidate("Lives in Oslo", 3, superseded=True),
        BlindCandidate("Flies to Lima on 4 May", 6),
        BlindCandidate("It is a nice day", 5),
        BlindCandidate("It is a nice day again", 6),
    ]
    order = salience(memories)
    assert (order[0], order[-1]) == (1, 0)


def test_pruners_cannot_reach_labels():
    assert not {"id", "coverage", "extra"} & {field.name for field in fields(BlindCandidate)}
