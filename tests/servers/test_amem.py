"""The adapter against the real package and its embedder, in an environment of their own."""

import json
import sqlite3
from contextlib import closing

import pytest

from oraclemem.backends.endpoints import Endpoints
from oraclemem.backends.protocol import BackendError
from oraclemem.llm import Client
from scripts.servers import launch
from tests.backends.scripted import EMBEDDER, MODEL
from tests.servers import checks
from tests.servers.checks import SAID, TALK, UNDATED

pytestmark = pytest.mark.servers

ANALYSIS = {"keywords": ["note"], "context": "A talk", "tags": ["talk"]}
EVOLUTION = {
    "should_evolve": True,
    "actions": ["update_neighbor"],
    "suggested_connections": [],
    "tags_to_update": [],
    "new_context_neighborhood": ["An earlier talk"],
    "new_tags_neighborhood": [["earlier"]],
}


def answering(analysis=ANALYSIS, evolution=EVOLUTION):
    def reply(request):
        asked = request["response_format"]["json_schema"]["schema"]["properties"]
        answer = evolution if "should_evolve" in asked else analysis
        return answer if isinstance(answer, str) else json.dumps(answer)

    return reply


@pytest.fixture(autouse=True)
def model(scripted, monkeypatch):
    monkeypatch.setenv("ORACLEMEM_AMEM_PYTHON", launch.program("amem", "python"))
    monkeypatch.setenv("HF_HOME", str(launch.BUILT / "huggingface"))
    # Each process would otherwise compile torch and transformers again.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    scripted.reply = answering()
    return scripted


@pytest.fixture
def endpoints(model):
    with closing(Endpoints(Client(), MODEL, EMBEDDER)) as endpoints:
        yield endpoints


def test_it_conforms_with_250_memories(cli):
    assert "250 of 250 facts came back" in checks.conforms(cli, "amem", "--backend-model", MODEL)


def test_it_resumes_after_a_kill_and_searches_without_a_trace(store, model, endpoints, tmp_path):
    checks.kill_at_call(3, model, store("amem", endpoints=endpoints), [TALK, UNDATED])
    namespace = store("amem", endpoints=endpoints)
    namespace.fill([TALK])
    memories = namespace.export()
    assert [(each.text, each.time) for each in memories] == [
        ("Ottoline: I keep bees in Ghent.", SAID),
        ("Barnaby: I row on Fridays.", SAID),
    ]
    assert "202103142330" in str(model.chats[-1])
    assert namespace.search("Who has a hive?", 1)[0] == memories[:1]

    def visits():
        """A count of visits is saved when a later note edits its neighbour."""
        with closing(sqlite3.connect(tmp_path / "store/data/chroma/chroma.sqlite3")) as database:
            query = "SELECT string_value FROM embedding_metadata WHERE key = 'retrieval_count'"
            return sum(int(count) for (count,) in database.execute(query))

    before = visits()
    for _ in range(10):
        namespace.search("Who has a hive?", 2)
    namespace.ingest(UNDATED)
    assert before < visits() < before + 10
    assert namespace.export()[-1].time is None


def test_failures_that_it_would_swallow_are_errors(store, model, endpoints):
    namespace = store("amem", endpoints=endpoints)
    model.reply = answering(analysis="I would rather not.")
    with pytest.raises(BackendError, match="its model gave no JSON"):
        namespace.ingest(UNDATED)
    assert namespace.export() == []
    model.reply = answering(evolution={})
    with pytest.raises(BackendError, match="should_evolve"):
        namespace.ingest(TALK)
    assert [each.id for each in namespace.export()] == ["t0"]


def test_a_run_audits_it(cli, tmp_path):
    checks.is_audited_and_cleaned(cli, "amem", tmp_path / "run", "--backend-model", MODEL)
