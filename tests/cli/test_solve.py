import json
import shutil
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "docs/example"


def test_solve_prints_json_with_the_stores(cli):
    outcome = cli("solve", EXAMPLE, "--budgets", "5,100%", "--json")
    fields = ("budget", "value", "upper_bound", "status", "selected")
    assert [[row[name] for name in fields] for row in json.loads(outcome.out)["results"]] == [
        [5, 2, 2, "proved", ["fact", "note"]],
        [9, 3, 3, "proved", ["raw"]],
    ]


def test_solve_prints_a_table(cli):
    last = cli("solve", EXAMPLE, "--budgets", "6").out.splitlines()[-1]
    assert last.split() == ["6", "3.000000", "3.000000", "proved", "1", "6"]


def test_a_written_certificate_verifies_until_it_is_changed(cli, tmp_path):
    path = tmp_path / "new/proof.json"
    cli("solve", EXAMPLE, "--budgets", "8", "--per-experience", "2", "--certificate", path)
    outcome = cli("verify", EXAMPLE, path)
    claim = "budget 8: proved, the optimum is 3, with up to 2 candidates of each experience\n"
    assert (outcome.code, outcome.out) == (0, claim)
    path.write_text(path.read_text().replace('"budget":8', '"budget":5'))
    outcome = cli("verify", EXAMPLE, path)
    assert outcome.code == 1
    assert "budget 5, witness" in outcome.err


def test_verify_reads_any_spelling_of_the_package(cli, tmp_path):
    folder = shutil.copytree(EXAMPLE, tmp_path / "copy")
    rows = [{"Unit ID": "diet", "unitWeight": "1.0"}, {"Unit ID": "home", "unitWeight": 2}]
    (folder / "evidence_units.jsonl").write_text(json.dumps(rows, indent=1))
    assert cli("verify", folder, EXAMPLE / "certificate.json").code == 0


@pytest.mark.parametrize("text", ["", '{"format": ', "[" * 100_000, "9" * 5000], ids=len)
def test_an_unreadable_certificate_is_bad_input(cli, tmp_path, text):
    (path := tmp_path / "proof.json").write_text(text)
    outcome = cli("verify", EXAMPLE, path)
    assert (outcome.code, outcome.err.count("\n")) == (2, 1)
    assert "proof.json, line 1" in outcome.err


@pytest.mark.parametrize(
    "option", [("--solver", "best"), ("--time-limit", "-1"), ("--certificate", EXAMPLE)]
)
def test_bad_options_exit_with_2(cli, option):
    assert cli("solve", EXAMPLE, "--budgets", "5", *option).code == 2
