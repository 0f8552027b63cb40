"""The real MemPalace, on a scripted embedder and once on the default one."""

import os
from contextlib import ExitStack, closing
from dataclasses import replace
from unittest.mock import patch

import pytest

from oraclemem.backends.adapters.mempalace import MemPalace
from oraclemem.backends.conformance import fact
from oraclemem.backends.protocol import BackendError, Exchange, Setup, StoredMemory, Turn
from oraclemem.core.defaults import DEFAULT_EMBEDDER
from tests.backends.local import MODELS, PAIR, SAID, contents, endpoints, namespace, setup_in

pytestmark = pytest.mark.sdk


@pytest.fixture
def given(scripted):
    with patch.dict(os.environ), endpoints() as given:
        yield given


@pytest.fixture
def store(given, tmp_path):
    with ExitStack() as held:
        yield lambda name="store", given=given: held.enter_context(
            closing(MemPalace(setup_in(tmp_path / name, given)))
        )


@pytest.mark.parametrize("backend", ["mempalace", "mempalace@chroma"])
def test_conformance_with_250_memories_leaves_the_users_folders_alone(
    backend, cli, scripted, tmp_path, monkeypatch
):
    (home := tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("MEMPALACE_PALACE_PATH", str(home / "palace"))
    monkeypatch.setenv("MEMPALACE_BACKEND", "no-such-store")
    outcome = cli("backends", "check", backend, *MODELS)
    assert {line.split()[0] for line in outcome.out.splitlines()} == {"passed"}, outcome.out
    assert "250 of 250 facts came back" in outcome.out
    assert (list(home.iterdir()), scripted.chats) == ([], [])


def test_a_drawer_holds_a_user_turn_and_its_reply_with_date_and_speakers(store):
    backend, long = store(), "word " * 400 + "end"
    backend.ingest(PAIR)
    backend.ingest(Exchange("e2", (Turn("t2", "Hi?", "user"), Turn("t3", "Hello.", "assistant"))))
    backend.ingest(Exchange("e4", (Turn("t4", f"{long}\n"),)))
    assert backend.export() == [
        StoredMemory("t0", "I adopted a greyhound.", "Ada", SAID, sources=("t0",)),
        StoredMemory("t1", "I fly kites.", "Bo", SAID, sources=("t1",)),
        StoredMemory("t2", "user: Hi?\nassistant: Hello.", sources=("t2", "t3")),
        StoredMemory("t4", long, sources=("t4",)),
    ]


def test_aaak_files_the_makers_summary_on_chroma_in_place_of_the_text(given, tmp_path):
    from mempalace.dialect import Dialect

    with closing(MemPalace(setup_in(tmp_path, given, "aaak"))) as backend:
        backend.ingest(PAIR)
        stored = backend.export()
        assert [each.text for each in stored] == [
            Dialect().compress(PAIR.line(turn, dated=False)) for turn in PAIR.turns
        ]
        assert [(each.time, each.sources) for each in stored] == [(SAID, ("t0",)), (SAID, ("t1",))]
        assert backend.search("kites", 1, None) == stored[1:]
    assert (tmp_path / "palace" / "chroma.sqlite3").exists()


def test_ids_and_the_order_of_tied_hits_repeat(store):
    seen = []
    for name in ("first", "second"):
        backend = store(name)
        for number in range(6):
            backend.ingest(fact(number))
        seen.append((backend.export(), backend.search("county fair", 3, None)))
    assert seen[0] == seen[1]


def test_a_failed_write_or_search_is_an_error(store, given):
    backend = store()
    backend.ingest(fact(5))
    given.close()
    with pytest.raises(Exception, match="Embedding API request"):
        backend.ingest(PAIR)
    with pytest.raises(BackendError, match="Embedding API"):
        backend.search("goat", 3, None)


def test_a_kill_within_an_exchange_leaves_no_duplicate(given, tmp_path):
    with namespace("mempalace", given, tmp_path / "killed") as killed:
        killed.ingest(replace(PAIR, turns=PAIR.turns[:1]))
    with closing(MemPalace(setup_in(tmp_path / "killed" / "data", given))) as resumed:
        resumed.resume(PAIR)
        resumed.resume(PAIR)
        assert [each.id for each in resumed.export()] == ["t0", "t1"]
        assert [each.id for each in resumed.search("greyhound", 1, None)] == ["t0"]


def test_the_default_embedder_finds_a_turn_by_its_meaning(tmp_path):
    with patch.dict(os.environ), endpoints(None, DEFAULT_EMBEDDER) as given:
        setup = Setup("oraclemem0", tmp_path, "default", None, given.embedder())
        assert setup.embedder.dimensions == 384
        with closing(MemPalace(setup)) as backend:
            backend.ingest(PAIR)
            queries = ("Who has pet dogs?", "Who enjoys windy hobbies?")
            assert [backend.search(each, 1, None)[0].speaker for each in queries] == ["Ada", "Bo"]


@pytest.mark.parametrize("kind", ["chroma", "sqlite_exact"])
def test_a_wing_of_a_running_palace_is_read_whole(kind, store, live, monkeypatch, tmp_path):
    store()  # For its embedder.
    from mempalace.palace import get_collection

    monkeypatch.setenv("MEMPALACE_BACKEND", kind)
    monkeypatch.setenv("MEMPALACE_PALACE_PATH", str(tmp_path / "own"))
    filed = [{"wing": "bo" if n % 5 else "ada", "filed_at": "2024-01-01"} for n in range(250)]
    texts = [f"Fact {n}." for n in range(250)]
    get_collection(str(tmp_path / "own")).add(ids=texts, documents=texts, metadatas=filed)
    monkeypatch.delenv("MEMPALACE_BACKEND")
    before = contents(tmp_path / "own")
    assert {each.text for each in live("mempalace:ada")} == set(texts[::5])
    assert contents(tmp_path / "own") == before
