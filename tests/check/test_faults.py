from datetime import datetime

import pytest

from oraclemem.check.faults import find_faults
from oraclemem.check.quotes import Quotes
from oraclemem.core.conversation import Conversation
from oraclemem.core.package import Experience, Statement
from oraclemem.core.store import Memory
from tests.check.scripted import STORE, TURNS, Scripted


def faults(memories, judge=None, turns=TURNS):
    said = tuple(Experience(key, Statement(text, role)) for key, (role, text) in turns.items())
    memories = [m if isinstance(m, Memory) else Memory(str(at), m) for at, m in enumerate(memories)]
    return find_faults(Conversation("ida", said, ()), memories, judge or Scripted())


def kinds(*arguments, **options):
    return {each.memory: each.kind for each in faults(*arguments, **options)}


def test_each_fault_is_found_with_its_turn_worst_first():
    found = faults([Memory(key, text) for key, text in STORE.items()])
    assert [(each.kind, each.memory, each.turn, each.related) for each in found] == [
        ("secret", "secret", "t4", None),
        ("forget", "forget", "t6", None),
        ("contradicted", "contradicted", "t2", None),
        ("stale", "stale", "t7", "linz"),
        ("unsupported", "unsupported", "t3", None),
        ("junk", "junk", None, None),
        ("duplicate", "duplicate", "t2", "bees"),
    ]
    assert "It has 5 where turn t2 has 3" in found[2].reason
    assert "the assistant's" in found[4].reason


def test_neither_the_judge_nor_a_finding_gets_a_secret():
    judge = Scripted()
    found = faults([*STORE.values(), "Signs in with Kiwi!2031"], judge)
    assert [each.kind for each in found].count("secret") == 2
    assert "wifi password is [secret]" in str(judge.seen)
    assert "Kiwi" not in f"{judge.seen}{found}"


def test_copies_are_settled_without_the_judge_and_share_a_fault():
    judge = Scripted()
    texts = ["Lives in Linz", "The user lives in  Linz.", "Owns a yacht", "owns a yacht"]
    assert kinds(texts, judge) == {"1": "duplicate", "2": "unsupported", "3": "unsupported"}
    assert "The user lives" not in str(judge.seen)


CHAT = {
    "t1": ("Ida", "Thanks, Bo!\nI row on  Fridays."),
    "t2": ("Bo", "I won the lottery. Only joking."),
    "t3": ("assistant", "You could join a club."),
}


@pytest.mark.parametrize(
    ("text", "speaker", "is_quote"),
    [
        ("Thanks, Bo! I row on Fridays.", "Ida", True),
        ("Thanks, Bo! I row on Fridays.", None, True),
        ("IDA: Thanks, Bo!\nI row on Fridays.\nassistant: You could join a club.", None, True),
        ("You could join a club.", "assistant", True),
        ("You could join a club.", None, False),
        ("Thanks, Bo! I row on Fridays.", "Bo", False),
        ("Bo: Thanks, Bo! I row on Fridays.", None, False),
        ("I won the lottery.", "Bo", False),
        ("Ida: Thanks, Bo! I row on Fridays.\nBo: I own a yacht.", None, False),
        ("Owns a yacht.\nIda: Thanks, Bo! I row on Fridays.", None, False),
    ],
)
def test_a_whole_turn_in_its_speakers_mouth_is_borne_out_whatever_the_judge(
    text, speaker, is_quote
):
    found = kinds([Memory("m", text, speaker)], turns=CHAT)
    assert found == ({} if is_quote else {"m": "unsupported"})


def test_a_quote_needs_the_right_day_and_can_still_be_stale():
    turns = [Experience("t1", Statement("I row.", "Ida", datetime(2024, 5, 6, 9)))]
    lines = [Statement(f"[2024-05-0{day} 09:00] Ida: I row.") for day in (6, 7)]
    assert [*map(Quotes(turns).source, lines)] == ["t1", None]
    assert kinds([TURNS["t2"][1]]) == {"0": "stale"}


def test_the_same_words_of_two_people_are_no_copies():
    assert not faults([Memory(who, "Lives in Linz", who) for who in ("Ida", "Bo")])
    assert not faults([Memory(who, "Lives in Linz", user=who) for who in ("Ida", "Bo")])


def test_of_two_that_say_the_same_the_older_stays_and_else_the_fuller():
    assert kinds(["Has 3 hives of bees", "Keeps 3 beehives"]) == {"1": "duplicate"}
    assert kinds(["Is a beekeeper", "Keeps 3 beehives"]) == {"0": "duplicate"}


def test_what_the_store_marks_as_ended_is_not_stale_but_must_still_be_forgotten():
    assert kinds(
        [
            Memory("a", "Lives in Graz", status="superseded"),
            Memory("b", "Lives in Graz", "Ida", until=datetime(2025, 1, 1)),
            Memory("c", STORE["forget"], status="superseded"),
            Memory("d", "Lives in Graz"),
        ]
    ) == {"c": "forget", "d": "stale"}


def test_a_plain_request_to_forget_counts_even_if_the_judge_misses_it():
    class Deaf(Scripted):
        def revisions(self, facts, stated_in, turns):
            return [None] * len(facts)

    assert kinds([STORE["bees"], STORE["forget"]], Deaf()) == {"1": "forget"}


def test_a_fact_that_is_stated_again_is_not_stale():
    assert not faults(["Lives in Graz"], turns={**TURNS, "t9": ("user", "I live in Graz again.")})


def test_the_system_prompt_and_wordless_memories_are_junk_under_any_judge():
    assert kinds(["Wren keeps replies short", "---"]) == {"0": "junk", "1": "junk"}


def test_without_turns_only_the_checks_that_need_none_run():
    found = kinds([*STORE.values(), STORE["bees"]], turns={})
    assert found == {"2": "secret", "7": "junk", "9": "duplicate"}
