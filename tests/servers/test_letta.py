"""The adapter against a real Letta server on PostgreSQL, whose models are scripted."""

import json
import secrets
import subprocess
from types import SimpleNamespace

import pytest

from oraclemem.backends.conformance import fact
from oraclemem.backends.namespace import read_record
from oraclemem.backends.protocol import BackendError, Endpoint
from scripts.servers import launch
from tests.backends import scripted
from tests.servers import checks
from tests.servers.checks import SAID, TALK, UNDATED, holding

pytestmark = pytest.mark.servers

TABLES = ("agents", "block", "archives", "archival_passages", "messages")


def calling(tool, arguments):
    """A model that calls the tool on each user's message, and then answers."""

    def reply(request):
        last = request["messages"][-1]
        if last["role"] != "user":
            return "Noted."
        function = {"name": tool, "arguments": json.dumps(arguments(last["content"]))}
        call = {"id": f"call_{secrets.token_hex(8)}", "type": "function", "function": function}
        return {"content": None, "tool_calls": [call]}

    return reply


archive = calling("archival_memory_insert", lambda text: {"content": text})
edit_block = calling("memory_insert", lambda text: {"label": "human", "new_string": text})


@pytest.fixture(scope="module")
def server():
    with (
        scripted.ScriptedModel() as model,
        launch.postgres() as database,
        launch.letta(
            Endpoint(model.base_url, "none", "scripted-embedder", scripted.DIMENSIONS), database
        ) as url,
    ):
        yield SimpleNamespace(model=model, database=database, url=url)


@pytest.fixture(autouse=True)
def model(server, monkeypatch):
    monkeypatch.setenv("LETTA_BASE_URL", server.url)
    monkeypatch.setenv("LETTA_MODEL", "openai-proxy/scripted")
    monkeypatch.setenv("LETTA_EMBEDDING", "openai/scripted-embedder")
    monkeypatch.delenv("LETTA_API_KEY", raising=False)
    server.model.reply = archive
    server.model.chats.clear()
    return server.model


@pytest.fixture
def sdk(server):
    from letta_client import Letta

    with Letta(base_url=server.url) as client:
        yield client


def rows(server):
    query = "SELECT " + ", ".join(f"(SELECT count(*) FROM {table})" for table in TABLES)
    command = [launch.program("postgres", "psql"), server.database, "-XAtc", query]
    return dict(zip(TABLES, map(int, subprocess.check_output(command).split(b"|")), strict=True))


def test_the_archive_conforms_with_250_memories_and_no_chat(cli, model):
    assert "250 of 250 facts came back" in checks.conforms(cli, "letta@archival")
    assert not model.chats


def test_the_agent_conforms(cli):
    checks.conforms(cli, "letta", "--memories", 5)


def test_the_archive_keeps_order_dates_and_sources(store):
    """The ten facts of a day share one time."""
    namespace = store("letta@archival")
    namespace.fill([*map(fact, range(10, 20)), TALK, UNDATED])
    memories = namespace.export()
    assert [each.sources for each in memories] == [(f"t{n}",) for n in (*range(10, 20), 0, 1, 2)]
    assert [(each.text, each.time) for each in memories[-2:]] == [
        ("Barnaby: I row on Fridays.", SAID),
        ("My kettle is green.", None),
    ]
    assert namespace.search("row on Fridays", 1)[0] == [memories[-2]]


def test_blocks_and_passages_are_exported_and_deleted(store, server, model):
    before, namespace = rows(server), store("letta")
    namespace.ingest(UNDATED)
    assert [each.text for each in namespace.export()] == ["My kettle is green."]
    model.reply = edit_block
    namespace.ingest(TALK)
    block, passage = namespace.export()
    assert block.text.splitlines() == [TALK.line(turn) for turn in TALK.turns]
    assert block.id.startswith("block") and passage.time is None
    assert namespace.search("kettle", 2)[0] == [block, passage]
    assert all(count > before[table] for table, count in rows(server).items())
    namespace.delete()
    assert rows(server) == before


@pytest.mark.parametrize("call", [1, 2])
def test_a_killed_turn_is_not_paid_for_again(store, model, call):
    checks.kill_at_call(call, model, store("letta"), [TALK, UNDATED])
    namespace = store("letta")
    namespace.fill([TALK, UNDATED])
    assert len(holding(namespace.export(), "bees")) == 1
    assert len(model.chats) == 4


@pytest.mark.parametrize("backend", ["letta", "letta@archival"])
def test_half_a_store_is_not_finished_in_a_new_agent(store, sdk, tmp_path, backend):
    namespace = store(backend)
    namespace.ingest(TALK)
    namespace.kill()
    (agent,) = sdk.agents.list(name=read_record(tmp_path / "store")["name"]).items
    sdk.agents.delete(agent.id)
    namespace = store(backend)
    with pytest.raises(BackendError, match="no longer has the agent"):
        namespace.fill([TALK, UNDATED])
    namespace.delete()
    namespace.fill([TALK, UNDATED])
    assert holding(namespace.export(), "bees")


def test_a_running_agent_is_read_whole_and_left_as_it_was(
    store, server, sdk, model, live, tmp_path
):
    namespace = store("letta")
    model.reply = edit_block
    namespace.ingest(TALK)
    name, facts = read_record(tmp_path / "store")["name"], [f"Fact {n}." for n in range(105)]
    (agent,) = sdk.agents.list(name=name).items
    for text in facts:
        sdk.agents.passages.create(agent.id, text=text)
    before, texts = rows(server), [each.text for each in live(f"letta:{name}")]
    assert texts == [*map(TALK.line, TALK.turns), *facts]
    assert rows(server) == before


def test_a_failed_model_is_an_error_and_is_tried_again(store, model):
    model.reply = lambda request: {"content": None}
    with pytest.raises(BackendError):
        store("letta").fill([TALK])
    model.reply, namespace = archive, store("letta")
    namespace.fill([TALK])
    assert len(holding(namespace.export(), "bees")) == 1


def test_a_failed_embedder_is_an_error_but_a_misused_tool_is_not(store, model, monkeypatch):
    namespace = store("letta")
    model.reply = calling("archival_memory_search", lambda _: {"query": "a", "end_datetime": "?"})
    namespace.ingest(UNDATED)
    assert "Invalid end_datetime" in str(model.chats[-1]["messages"][-1])
    model.reply = archive
    monkeypatch.setattr(scripted, "embed", lambda *_: 1 / 0)
    with pytest.raises(BackendError, match="archival_memory_insert"):
        namespace.ingest(TALK)


@pytest.mark.parametrize("backend", ["letta", "letta@archival"])
def test_a_run_audits_it(cli, tmp_path, backend):
    checks.is_audited_and_cleaned(cli, backend, tmp_path / "run")
