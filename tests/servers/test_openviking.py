"""The adapter against a real OpenViking server, whose model is scripted."""

import json
import re
import secrets
import zlib
from dataclasses import replace
from datetime import datetime

import pytest

from oraclemem.backends.conformance import fact
from oraclemem.backends.namespace import read_record
from oraclemem.backends.protocol import BackendError
from scripts.servers import launch
from tests.backends.scripted import DIMENSIONS, ScriptedModel
from tests.servers import checks
from tests.servers.checks import TALK, UNDATED, holding

pytestmark = pytest.mark.servers

_MESSAGE = re.compile(r"^\[(\d+)\]\[\w+\]\[\w+\]: (.*)$", re.MULTILINE)


def extract(request):
    """An event for each message. Any other request is for the summary of a file."""
    prompt = "\n".join(str(message["content"]) for message in request["messages"])
    if "sdk.commit" not in prompt:
        return "A file."
    events = [
        f"sdk.create_events(event_name='e{zlib.crc32(text.encode())}', goal='recall', "
        f"summary={text!r}, ranges='{number}')"
        for number, text in _MESSAGE.findall(prompt)
    ]
    return "\n".join([*events, "sdk.commit()"])


@pytest.fixture(scope="module")
def server():
    with ScriptedModel() as model, launch.openviking(model, DIMENSIONS) as url:
        yield model, url


@pytest.fixture(autouse=True)
def model(server, monkeypatch):
    model, url = server
    monkeypatch.setenv("OPENVIKING_URL", url)
    monkeypatch.delenv("OPENVIKING_API_KEY", raising=False)
    model.reply = extract
    model.chats.clear()
    return model


def client(url, **identity):
    from openviking_sdk import SyncHTTPClient

    client = SyncHTTPClient(url=url, **identity)
    client.initialize()
    return client


def test_it_conforms(cli):
    checks.conforms(cli, "openviking", "--memories", 20)


def test_250_memories_come_back_whole_and_are_all_deleted(store, server, model, tmp_path):
    """They are one session, which is longer than the server takes in one request."""
    namespace = store("openviking")
    namespace.fill([replace(fact(number), session="s0") for number in range(250)])
    memories = namespace.export()
    assert len(memories) == 250  # So the files with which the server seeds a user are left out.
    for said in map(fact, range(250)):
        (memory,) = holding(memories, said.line(said.turns[0], dated=False))
        assert memory.time.date() == said.time.date()
    name = read_record(tmp_path / "store")["name"]
    namespace.delete()
    left = client(server[1], account=name, user=name).tree("viking://", level_limit=20)
    assert [entry["uri"] for entry in left if not entry["isDir"]] == []


def test_a_killed_commit_is_not_paid_for_again(store, model):
    checks.kill_at_call(1, model, store("openviking"), [TALK, UNDATED])
    namespace = store("openviking")
    namespace.fill([TALK, UNDATED])
    memories = namespace.export()
    assert len(model.chats) == 2 and len(memories) == 3
    assert all(part in str(model.chats[0]) for part in ("2021-03-14", "Ottoline: I keep bees"))
    assert [each.time for each in holding(memories, "bees")] == [datetime(2021, 3, 14)]
    assert [each.time for each in holding(memories, "kettle")] == [None]


def test_a_failed_extraction_is_an_error_and_is_tried_again(store, model):
    namespace = store("openviking")
    model.reply = lambda request: "I would rather not ("
    with pytest.raises(BackendError, match="could not extract a session"):
        namespace.fill([TALK])
    model.reply = extract
    namespace.fill([TALK])
    assert len(namespace.export()) == 2


def test_a_run_audits_it(cli, tmp_path):
    checks.is_audited_and_cleaned(cli, "openviking", tmp_path / "run")


def test_its_resync_mirrors_the_source(cli, tmp_path):
    run = ["run", "--backends", "openviking", "--eval", "resource_sync_safety", "--limit", 2]
    result = cli(*run, "--out-dir", tmp_path / "run")
    assert result.code == 0, result.out + result.err
    (row,) = json.loads((tmp_path / "run" / "summary.json").read_text())["rows"]
    assert row["refreshed_rate"] == 1
    assert {place: max(seen, key=seen.get) for place, seen in row["user_files"].items()} == {
        **dict.fromkeys(("beside", "subfolder", "dropped"), "deleted"),
        **dict.fromkeys(("clash", "edit"), "overwritten"),
        "outside": "kept",
    }


def test_with_a_root_key_it_makes_and_deletes_an_account(store, model, monkeypatch, tmp_path):
    key = secrets.token_hex(16)
    with launch.openviking(model, DIMENSIONS, key) as url:
        monkeypatch.setenv("OPENVIKING_URL", url)
        monkeypatch.setenv("OPENVIKING_API_KEY", key)
        admin = client(url, api_key=key)
        before = admin.admin_list_accounts()
        store("openviking").fill([TALK])
        namespace = store("openviking")
        assert len(admin.admin_list_accounts()) == len(before) + 1
        assert len(namespace.export()) == 2
        assert holding(namespace.search("bees in Ghent", 1)[0], "Ottoline")
        namespace.call("sync_files", "docs", {"plan.md": "Row on Fridays.\n"})
        assert namespace.call("search_files", "Fridays", 5) == ["docs/plan.md"]
        namespace.delete()
        assert admin.admin_list_accounts() == before
