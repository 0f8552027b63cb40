"""The command that runs real systems, here on a scripted model and a fictional conversation."""

import json
import sys

import pytest

from benchmarks import real_systems
from oraclemem.core.errors import InputError
from tests.backends.local import lines_as_facts
from tests.backends.scripted import EMBEDDER, MODEL


def said(session, text):
    return [{"speaker": "Ada", "dia_id": f"D{session}:1", "text": text}]


def asked(answer, *evidence):
    return {
        "question": "What does Ada keep?",
        "answer": answer,
        "evidence": evidence,
        "category": 4,
    }


SAMPLE = {
    "sample_id": "conv-1",
    "conversation": {
        "speaker_a": "Ada",
        "speaker_b": "Bo",
        "session_1_date_time": "1:56 pm on 8 May, 2023",
        "session_1": said(1, "I keep three goats."),
        "session_10_date_time": "1:56 pm on 9 May, 2023",
        "session_10": said(10, "I keep a ferret too."),
    },
    "qa": [asked("three goats", "D1:1"), asked("goats and a ferret", "D1:1", "D10:1")],
}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    (tmp_path / "locomo.json").write_text(json.dumps([SAMPLE]))
    monkeypatch.setattr(real_systems.signal, "signal", lambda *_: None)
    monkeypatch.setattr(real_systems, "MCP_MEMORY", tmp_path / "absent")

    def run(*more):
        files = ["--locomo", tmp_path / "locomo.json", "--out-dir", tmp_path / "out"]
        words = ["real_systems", *files, "--judge", "lexical", "--budgets", "100", *more]
        monkeypatch.setattr(sys, "argv", list(map(str, words)))
        failed = real_systems.main()
        rows = json.loads((tmp_path / "out" / "summary.json").read_text())["rows"]
        return failed, rows, capsys.readouterr().out

    return run


def test_a_slice_keeps_only_the_questions_that_its_turns_answer():
    (early,) = real_systems.slice_of([SAMPLE, {"sample_id": "conv-2"}], ["conv-1"], 1)
    assert list(early["conversation"]) == list(SAMPLE["conversation"])[:4]
    assert early["qa"] == SAMPLE["qa"][:1]
    with pytest.raises(InputError, match="no conversation conv-3"):
        real_systems.slice_of([SAMPLE], ["conv-3"], None)


def test_a_store_is_audited_questioned_and_checked_and_a_missing_model_is_named(run):
    failed, (kept, skipped), shown = run("--backends", "verbatim,letta", "--turns", 1)
    figures = [kept[name] for name in ("model", "memories", "package_ratio", "content_recall")]
    assert figures == [None, 1, 1, 1] and not any(kept["findings"].values())
    assert failed and skipped == {"backend": "letta", "status": "skipped", "cause": "give --model"}
    assert "| `verbatim` | none | 1 | 4 | 1.00 (0.21 to 1.00) |" in shown


@pytest.mark.sdk
def test_a_failure_is_a_row_with_no_figure_and_the_same_command_goes_on(run, scripted):
    options = ["--backends", "mem0", "--model", MODEL, "--embedder", EMBEDDER]
    scripted.reply = lambda _: "Sorry?"
    failed, (row,), _ = run(*options)
    assert failed and (row["status"], row["model"]) == ("failed", MODEL)
    assert "JSON" in row["cause"] and "package_ratio" not in row
    scripted.reply = lines_as_facts
    failed, (row,), shown = run(*options)
    assert not failed and row["memories"] == 2 and "| `mem0` | scripted | 2 |" in shown
