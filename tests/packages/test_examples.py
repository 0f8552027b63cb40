import json
from collections import Counter
from dataclasses import replace

import pytest

from oraclemem.core import representations
from oraclemem.core.costs import utf8_blocks
from oraclemem.core.errors import InputError
from oraclemem.core.package import ONE, RAW_SPAN
from oraclemem.core.package_files import load_package
from oraclemem.packages.examples import load_decisions, load_examples, save_examples
from oraclemem.packages.examples.source import read_examples

SOURCE = """\
# shed
2024-01-02 Ana: The shed was red: now it is green. [a b]
  fact Green shed. [a]
  summary The shed was repainted. [~b]
  a = fact The shed is green.
  b = past The shed was red.
? What colour is it? | Green. [a]
? How did it change? | From red to green. [a b]
"""


@pytest.fixture(scope="module")
def examples():
    return load_examples()


def test_source_gives_costs_labels_and_weights():
    (package,) = read_examples(SOURCE, "update")
    assert {c.representation: (c.cost, c.coverage) for c in package.candidates} == {
        "raw_span": (8, {"a": ONE, "b": ONE}),
        "atomic_fact": (2, {"a": ONE}),
        "summary": (4, {"b": ONE // 2}),
    }
    assert [(u.weight / ONE, u.kind, u.state, u.source) for u in package.units] == [
        (1.5, "fact", "current", "e0"),
        (0.5, "fact", "superseded", "e0"),
    ]
    assert package.experiences[0].statement.speaker == "Ana"


@pytest.mark.parametrize(
    ("good", "bad", "line"),
    [("# shed", "shed", 1), ("fact Green", "fcat Green", 3), ("[~b]", "[b/2]", 4)],
)
def test_a_malformed_line_is_named(good, bad, line):
    with pytest.raises(InputError, match=rf"update\.txt\D+{line}\b"):
        read_examples(SOURCE.replace(good, bad), "update")


def test_there_are_a_hundred_across_the_themes(examples):
    assert len({package.name for package in examples}) == 100
    assert Counter(package.manifest["theme"] for package in examples) == {
        "update": 18,
        "chain": 12,
        **dict.fromkeys(["fact", "deletion", "scope", "interval", "abstention"], 14),
    }


def test_examples_need_the_kind_of_unit_that_their_theme_names(examples):
    kinds = {"deletion": "invalidation"} | {k: k for k in ("scope", "interval", "abstention")}
    for package in examples:
        if kind := kinds.get(package.manifest["theme"]):
            assert kind in {unit.kind for unit in package.units}, package.name


def test_experiences_are_in_time_order_and_each_offers_a_choice(examples):
    for package in examples:
        times = [each.statement.time for each in package.experiences]
        assert 3 <= len(times) <= 6 and times == sorted(times), package.name
        for each in package.experiences:
            group = package.groups[each.id]
            assert len(group) >= 3, package.name
            assert [c.text for c in group if c.representation == RAW_SPAN] == [each.statement.text]


def test_labels_and_queries_refer_to_exactly_the_units(examples):
    for package in examples:
        units = sorted(unit.id for unit in package.units)
        assert units == sorted({u for query in package.queries for u in query.units}), package.name
        assert units == sorted({u for c in package.candidates for u in c.coverage}), package.name


def test_each_unit_is_fully_covered_by_the_raw_span_of_its_source(examples):
    for package in examples:
        spans = {span.experience: span for span in package.raw_spans}
        for unit in package.units:
            assert spans[unit.source].coverage.get(unit.id) == ONE, (package.name, unit.id)


def test_no_text_is_used_twice(examples):
    texts = Counter(c.text.casefold() for package in examples for c in package.candidates)
    assert [text for text, count in texts.items() if count > 1] == []


def test_every_representation_is_sometimes_useful_and_sometimes_not(examples):
    names = {value for name, value in vars(representations).items() if name.isupper()}
    useful = {True: set(), False: set()}
    for package in examples:
        for candidate in package.candidates:
            useful[bool(candidate.coverage)].add(candidate.representation)
    assert useful[True] == useful[False] == names - {representations.INVALIDATION}


@pytest.mark.parametrize(
    "pick",
    [
        lambda spans: spans[0],
        lambda spans: spans[-1],
        lambda spans: max(spans, key=lambda span: span.cost),
        lambda spans: min(spans, key=lambda span: span.cost),
    ],
    ids=["first", "last", "longest", "shortest"],
)
def test_place_and_length_do_not_give_away_the_useful_experience(examples, pick):
    assert 20 <= sum(bool(pick(package.raw_spans).coverage) for package in examples) <= 80


def test_the_cost_rule_can_be_chosen():
    package = load_examples("bytes")[0]
    assert package.manifest["cost_rule"] == "bytes"
    assert all(c.cost == utf8_blocks(c.text) for c in package.candidates)


def test_every_question_has_one_decision_on_all_its_cells(examples):
    assert [
        (row["conversation"], row["example_id"], row["unit_ids"], row["cells_reviewed"])
        for row in load_decisions()
    ] == [
        (package.name, query.id, list(query.units), len(query.units) * len(package.candidates))
        for package in examples
        for query in package.queries
    ]


def test_the_labels_are_those_that_the_decisions_settled_on(examples):
    by_name = {package.name: package for package in examples}
    for row in load_decisions():
        changes = {(c["id"], c["unit_id"]): (c["before"], c["after"]) for c in row["corrections"]}
        assert row["decision"] == ("corrected" if changes or row["reason"] else "accepted")
        for cell in row["disagreements"]:
            first, key = cell["first"], (cell["id"], cell["unit_id"])
            label = by_name[row["conversation"]].by_id[key[0]].coverage.get(key[1], 0) / ONE
            assert first != cell["second"]
            assert changes.pop(key, (first, first)) == (first, label)
        assert not changes


def test_saved_examples_load_again_and_carry_their_decisions(examples, tmp_path):
    save_examples(tmp_path)
    saved = []
    for package in examples:
        folder = tmp_path / package.name
        assert replace(load_package(folder), manifest=package.manifest) == package
        lines = (folder / "annotation_decisions.jsonl").read_text(encoding="utf-8").splitlines()
        assert len(lines) == len(package.queries)
        saved += map(json.loads, lines)
    assert saved == load_decisions()


def test_saving_overwrites_nothing(tmp_path):
    (tmp_path / "mine.txt").write_text("mine")
    for place in (tmp_path, tmp_path / "mine.txt"):
        with pytest.raises(InputError, match="never overwritten"):
            save_examples(place)
    assert [file.name for file in tmp_path.iterdir()] == ["mine.txt"]


def test_the_command_writes_them_under_the_chosen_cost_rule(cli, tmp_path):
    assert cli("package", "examples", "--out-dir", tmp_path, "--cost", "bytes").code == 0
    assert load_package(tmp_path / "gate-code").manifest["cost_rule"] == "bytes"
