import json
import random

import pytest

from oraclemem import InputError, load_package
from oraclemem.core.errors import InputWarning
from oraclemem.core.package_files import CANDIDATES, COVERAGE, MANIFEST, UNITS, save_package
from tests.builders import make_package

FILES = {
    UNITS: '{"unit_id": "a", "unit_weight": 1.5}\n{"unit_id": "b", "unit_weight": 2}\n',
    CANDIDATES: (
        '{"candidate_id": "x", "experience_id": "e", "cost": 3}\n'
        '{"candidate_id": "y", "experience_id": "e", "cost": 1}\n'
    ),
    COVERAGE: (
        '{"candidate_id": "x", "unit_id": "a", "coverage": 1}\n'
        '{"candidate_id": "y", "unit_id": "b", "coverage": 0.25}\n'
    ),
}
EXPECTED = make_package({"a": 1.5, "b": 2}, [("x", "e", 3, {"a": 1}), ("y", "e", 1, {"b": 0.25})])


def write(folder, files):
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
    return folder


@pytest.mark.parametrize(
    "respell",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\n  \n").rstrip(),
        lambda text: text.replace("unit_id", "Unit ID").replace("candidate_id", "candidateId"),
        lambda text: (
            text.replace(": 3}", ": 3.0}").replace("0.25", '"0,25"').replace("1.5", "15e-1")
        ),
        lambda text: json.dumps([json.loads(line) for line in text.splitlines()], indent=2),
    ],
)
def test_ordinary_spellings_read_alike(tmp_path, respell):
    package = load_package(write(tmp_path, {name: respell(text) for name, text in FILES.items()}))
    assert (package.units, package.candidates) == (EXPECTED.units, EXPECTED.candidates)


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        (UNITS, '"b"', '"a"', "duplicate unit_id 'a', first on line 1"),
        (UNITS, ": 2}", ": NaN}", "finite"),
        (UNITS, ": 2}", ": -2}", "negative"),
        (UNITS, ": 2}", ": 1e999999999}", "limit"),
        (UNITS, ": 2}", ": " + "9" * 5000 + "}", "too many digits"),
        (UNITS, ": 2}", ': "1,234"}', "plain number"),
        (UNITS, ": 2}", ": true}", "plain number"),
        (UNITS, ": 2}", ': 2, "unit_weight": 3}', "given 2 times"),
        (UNITS, ": 2}", ': 2, "x": ' + "[" * 100_000, "nested deeper"),
        (UNITS, ": 2}\n", ": ", "truncated"),
        (CANDIDATES, '"y"', '"x"', "duplicate candidate_id"),
        (CANDIDATES, ": 1}", ": -1}", "1 or more"),
        (CANDIDATES, ": 1}", ": 0}", "1 or more"),
        (CANDIDATES, ": 1}", ": 1.5}", "whole number"),
        (CANDIDATES, ', "cost": 1}', "}", "cost is missing"),
        (COVERAGE, '"y"', '"z"', "dangling reference: candidate_id 'z'"),
        (COVERAGE, '"b"', '"c"', "dangling reference: unit_id 'c'"),
        (COVERAGE, '"y", "unit_id": "b"', '"x", "unit_id": "a"', "duplicate coverage"),
        (COVERAGE, "0.25", "1.01", "[0, 1]"),
        (COVERAGE, "0.25", "-0.1", "[0, 1]"),
        (COVERAGE, "0.25", "Infinity", "finite"),
    ],
    ids=lambda value: value[:24],
)
def test_bad_input_names_file_line_and_cause(tmp_path, cli, name, old, new, cause):
    write(tmp_path, {**FILES, name: FILES[name].replace(old, new)})
    outcome = cli("package", "check", tmp_path)
    assert outcome.code == 2
    assert outcome.err.startswith(f"error: {tmp_path / name}, line 2: ")
    assert cause in outcome.err
    assert outcome.err.count("\n") == 1


def test_a_line_cut_short_is_the_one_blamed(tmp_path):
    write(tmp_path, {**FILES, UNITS: FILES[UNITS].replace("1.5}", "1.5")})
    with pytest.raises(InputError, match=r"line 1: .*truncated"):
        load_package(tmp_path)


def test_long_decimals_are_rounded_to_six_places(tmp_path):
    units = FILES[UNITS].replace("1.5", "0.3333336").replace(": 2}", ": 123456789012345.000001}")
    coverage = FILES[COVERAGE].replace("0.25", "1.0000000000000002")
    package = load_package(write(tmp_path, {**FILES, UNITS: units, COVERAGE: coverage}))
    assert package.weights == {"a": 333_334, "b": 123456789012345_000001}
    assert package.by_id["y"].coverage == {"b": 1_000_000}
    save_package(package, tmp_path / "copy")
    assert load_package(tmp_path / "copy").weights == package.weights


def test_unknown_fields_survive_saving(tmp_path):
    files = {name: text.replace("}", ', "Mine": [0.5, {"k": 1}]}') for name, text in FILES.items()}
    save_package(load_package(write(tmp_path, files)), tmp_path / "copy")
    for name in FILES:
        first = (tmp_path / "copy" / name).read_text().splitlines()[0]
        assert json.loads(first)["Mine"] == [0.5, {"k": 1}]


def test_damaged_files_are_read_or_refused_but_never_crash(tmp_path):
    rng = random.Random(0)
    refused = 0
    for _ in range(400):
        name = rng.choice(list(FILES))
        at = rng.randrange(len(FILES[name]))
        junk = rng.choice(['"', "{", "}", "[", "]", "\\", ",", "\n", "null", "-", "e9", "\0", ""])
        text = FILES[name][:at] + junk + FILES[name][at + rng.choice([0, 1, 5, 999]) :]
        try:
            package = load_package(write(tmp_path, {**FILES, name: text}))
        except InputError as error:
            refused += 1
            assert ".jsonl" in str(error)
        else:
            assert all(candidate.cost >= 1 for candidate in package.candidates)
    assert 200 < refused < 400


def test_check_reports_bare_units_and_fails_on_changed_files(tmp_path, cli):
    save_package(make_package({"a": 1, "bare": 2}, [("x", "e", 3, {"a": 1})]), tmp_path)
    units = tmp_path / UNITS
    units.write_bytes(b"\xef\xbb\xbf" + units.read_bytes().replace(b"\n", b"\r\n"))
    outcome = cli("package", "check", tmp_path)
    assert outcome.code == 0
    assert "nothing covers 1 of 2 units, which weigh 2 together: 'bare'" in outcome.out

    (tmp_path / COVERAGE).write_text("")
    outcome = cli("package", "check", tmp_path)
    assert outcome.code == 1
    assert f"{COVERAGE} has changed" in outcome.out
    with pytest.warns(InputWarning, match="changed after"):
        load_package(tmp_path)


def test_a_newer_format_is_refused_and_a_strangers_version_is_not(tmp_path):
    write(tmp_path, {**FILES, MANIFEST: '{"schema_version": "other-7"}'})
    assert len(load_package(tmp_path).units) == 2
    write(tmp_path, {MANIFEST: '{"generator": "oraclemem", "schema_version": 99}'})
    with pytest.raises(InputError, match="newer oraclemem"):
        load_package(tmp_path)


def test_memaudits_own_layouts_are_read_and_their_hashes_checked(tmp_path, cli):
    files = {
        **FILES,
        CANDIDATES: FILES[CANDIDATES].replace(": 3}", ': 3, "serialized": "Lives in Tartu"}'),
        "experiences.jsonl": '{"experience_id": "e::s0", "time": "session 1", "speaker": [1]}',
        "queries.jsonl": '{"query_id": "q", "answer": true, "required_unit_ids": ["a"]}',
    }
    with pytest.warns(InputWarning, match="times are ignored"):
        package = load_package(write(tmp_path, files))
    assert (package.by_id["x"].text, package.queries[0].answer) == ("Lives in Tartu", "yes")
    write(tmp_path, {MANIFEST: json.dumps({"file_hashes": {UNITS: "0" * 64}})})
    outcome = cli("package", "check", tmp_path)
    assert outcome.code == 1
    assert "no candidate's experience_id" in outcome.out


def test_a_candidate_of_an_unlisted_experience_is_dangling(tmp_path):
    candidates = FILES[CANDIDATES].replace('"e", "cost": 1', '"f", "cost": 1')
    write(
        tmp_path, {**FILES, CANDIDATES: candidates, "experiences.jsonl": '{"experience_id": "e"}'}
    )
    with pytest.raises(InputError, match="line 2: dangling reference: experience_id 'f'"):
        load_package(tmp_path)
