"""A language model as the second judge, on a loopback server."""

import pytest

from tests.llm.server import Says, Server

JUDGE = ("--judge", "llm:custom/model")


def finds_the_answer(call):
    needs = dict(call.material)
    memory = str(needs.pop("memory"))
    grades = {name: "full" if need["answer"] in memory else "none" for name, need in needs.items()}
    return Says({name: {"reason": "read it", "grade": grade} for name, grade in grades.items()})


@pytest.fixture
def server(monkeypatch, tmp_path):
    server = Server()
    server.model = finds_the_answer
    monkeypatch.setenv("CUSTOM_BASE_URL", server.address)
    monkeypatch.chdir(tmp_path)
    yield server
    server.stop()


def test_a_model_decides_only_when_it_has_answered(first, server, cli, lines, tmp_path):
    second = tmp_path / "second"
    command = ("labels", "adjudicate", first, *JUDGE, "--out-dir", second, "--model-cache", "cache")
    assert cli(*command, "--estimate").code == 0
    assert (server.calls, second.exists()) == ([], False)

    server.model = lambda _: Says("{", "truncated")
    assert (cli(*command).code, second.exists()) == (1, False)

    server.model = finds_the_answer
    assert cli(*command).code == 0
    decisions = [row["decision"] for row in lines(second / "ida" / "annotation_decisions.jsonl")]
    assert decisions == ["corrected", "corrected", "rejected"]
    assert "custom/model" in (second / "labels.json").read_text()
