"""LangGraph's store, written by LangMem's memory manager or a turn at a time.

- `langmem` gives each exchange, as dated and named lines, to LangMem's store manager with its
  default settings. It adds and rewrites memories, and deletes none. A rewritten memory keeps its id
  and gains sources, and its old text is gone.
- LangMem only logs a memory or an edit that does not fit its schema, and ignores a failed write.
  Here each is an error.
- The store is `InMemoryStore`, searched by embeddings, since the SQLite store's index needs an
  extension that many Pythons cannot load. The adapter saves each exchange's changes and puts them
  back when it reopens.
- `raw` keeps each turn, with no model.
- To read PostgreSQL, `pip install langgraph-checkpoint-postgres 'psycopg[binary]'`.

Tested against langgraph 1.3.6 and langmem 0.0.30 in CI; `raw` also on LoCoMo.

`langgraph:USER` reads the items of each namespace that has `USER` as a part. Their expiry is not
put off. Set `LANGGRAPH_STORE`: a SQLite file, a `postgresql://` address or a LangGraph server's
URL. That reading was tested against the real SQLite store and LangMem; a stand-in for the server;
the real PostgreSQL store once, outside CI.
"""

import logging
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from oraclemem.backends.adapters._remote import (
    Ledger,
    existing,
    iso_time,
    read_time,
    setting,
    whole,
)
from oraclemem.backends.protocol import (
    BackendError,
    Capabilities,
    Exchange,
    Profile,
    Setup,
    StoredMemory,
)

_STORE = "LANGGRAPH_STORE"
# A search gives 10 items unless told otherwise, in an order that has ties.
_PAGE = 10_000


class LangGraph:
    """What each exchange changed is saved in one line, and put back at reopening."""

    profile = Profile(
        summary="LangGraph's store, written by LangMem, or with each turn in mode raw",
        modes={
            "langmem": Capabilities(model="given", embedder=True, sources=True),
            "raw": Capabilities(embedder=True, dates="native", sources=True, verbatim=True),
        },
        packages=("langgraph", "langmem"),
        extra="langgraph",
        environment={
            f"{maker}_{switch}": "false"
            for maker in ("LANGSMITH", "LANGCHAIN")
            for switch in ("TRACING", "TRACING_V2")
        },
        user_id="a part of a namespace, such as alice or memories/alice",
    )

    def __init__(self, setup: Setup) -> None:
        self._setup, self._space = setup, ("memories", setup.namespace)
        self._changes = Ledger(setup.folder / "changes.jsonl")
        self._entries: dict[str, Any] = {}
        for changes in self._changes.values():
            self._apply(changes)

    def ingest(self, exchange: Exchange) -> None:
        try:
            changes = self._put(exchange) if self._setup.mode == "raw" else self._manage(exchange)
        except BaseException:
            self._forget_store()  # It may hold a part of the exchange.
            raise
        self._changes[exchange.id] = changes
        self._apply(changes)

    def resume(self, exchange: Exchange) -> None:
        if exchange.id not in self._changes:
            self.ingest(exchange)

    def wait_until_ready(self) -> None:
        pass

    def search(self, query: str, top_k: int, time: datetime | None) -> Sequence[StoredMemory]:
        if not query.strip():
            return []
        hits = self._store.search(self._space, query=query, limit=top_k)
        return [self._read(hit.key) for hit in hits]

    def export(self) -> Sequence[StoredMemory]:
        return [self._read(key) for key in self._entries]

    def clean_up(self) -> None:
        self._changes["clean-up"] = dict.fromkeys(self._entries)
        self._entries = {}
        self._forget_store()

    @classmethod
    def read_user(cls, user: str, folder: Path) -> list[Any]:
        labels = [label for label in user.split("/") if label]
        with _connect(setting(_STORE)) as (namespaces, search):
            items = [
                item
                for space in whole(_pages(namespaces), tuple, None, "namespaces")
                if labels and _has_run(list(space), labels)
                # Reading would otherwise put off each item's expiry.
                for item in whole(
                    _pages(partial(search, tuple(space), refresh_ttl=False)), _place, None, "items"
                )
                if list(item["namespace"]) == list(space)  # A search also gives those below.
            ]
        return sorted(items, key=lambda item: (item["updated_at"], _place(item)))

    @cached_property
    def _store(self) -> Any:
        from langgraph.store.memory import InMemoryStore
        from openai import OpenAI

        embedder = self._setup.embedder
        assert embedder
        client = OpenAI(base_url=embedder.base_url, api_key=embedder.api_key)

        def embed(texts: Sequence[str]) -> list[list[float]]:
            reply = client.embeddings.create(model=embedder.model, input=list(texts))
            return [row.embedding for row in reply.data]

        store = InMemoryStore(index={"dims": embedder.dimensions, "embed": embed})
        for key, entry in self._entries.items():
            store.put(self._space, key, entry["value"])
        return store

    @cached_property
    def _manager(self) -> Any:
        from langchain_openai import ChatOpenAI
        from langmem import create_memory_store_manager

        model = self._setup.model
        assert model
        logging.getLogger("extraction").addFilter(_raise_errors)
        chat = ChatOpenAI(
            model=model.model,
            base_url=model.base_url,
            api_key=model.api_key,
            use_responses_api=False,
        )
        return create_memory_store_manager(chat, namespace=self._space, store=self._store)

    def _forget_store(self) -> None:
        for name in ("_store", "_manager"):
            vars(self).pop(name, None)

    def _put(self, exchange: Exchange) -> dict[str, Any]:
        changes = {}
        for turn in exchange.turns:
            value = {"content": exchange.line(turn, dated=False)}
            self._store.put(self._space, turn.id, value)
            said = {"speaker": turn.speaker, "time": iso_time(exchange.time)}
            changes[turn.id] = {"value": value, "turns": [turn.id], **said}
        return changes

    def _manage(self, exchange: Exchange) -> dict[str, Any]:
        """By key, each entry that is new or rewritten. By default LangMem deletes none."""
        messages = [{"role": turn.side, "content": exchange.line(turn)} for turn in exchange.turns]
        written = self._manager.invoke({"messages": messages})
        changes = {}
        for put in written:
            # It writes from threads whose errors it never looks at.
            item = self._store.get(self._space, put["key"])
            if not item or item.value != put["value"]:
                raise BackendError("LangMem could not save a memory that it had extracted")
            earlier = self._entries.get(put["key"], {}).get("turns", [])
            turns = [*earlier, *(turn.id for turn in exchange.turns)]
            time = iso_time(exchange.time)
            changes[put["key"]] = {"value": put["value"], "turns": turns, "time": time}
        return changes

    def _apply(self, changes: dict[str, Any]) -> None:
        for key, entry in changes.items():
            self._entries.pop(key, None)  # What was rewritten is the newest.
            if entry:
                self._entries[key] = entry

    def _read(self, key: str) -> StoredMemory:
        entry = self._entries[key]
        content, speaker = entry["value"]["content"], entry.get("speaker")
        text = content["content"] if isinstance(content, dict) else content
        return StoredMemory(
            key,
            text.removeprefix(f"{speaker}: " if speaker else ""),
            speaker,
            read_time(entry["time"]),
            sources=tuple(entry["turns"]),
        )


def _raise_errors(record: logging.LogRecord) -> bool:
    """Trustcall, which extracts for LangMem, only logs a memory or an edit that it must drop."""
    if record.levelno >= logging.ERROR:
        raise BackendError(f"LangMem could not read its model's reply: {record.getMessage()}")
    return True


Listing = Callable[..., Sequence[Any]]


@contextmanager
def _connect(address: str) -> Iterator[tuple[Listing, Listing]]:
    """How to list a store's namespaces, and the items under one."""
    if address.startswith(("http://", "https://")):
        from langgraph_sdk import get_sync_client

        with get_sync_client(url=address) as client:
            yield (
                lambda **page: client.store.list_namespaces(**page)["namespaces"],
                lambda space, **page: client.store.search_items(space, **page)["items"],
            )
        return
    is_postgres = address.startswith(("postgres://", "postgresql://"))
    with _postgres(address) if is_postgres else _sqlite(existing(_STORE)) as store:
        yield (
            store.list_namespaces,
            lambda space, **page: [item.dict() for item in store.search(space, **page)],
        )


@contextmanager
def _sqlite(path: Path) -> Iterator[Any]:
    from langgraph.store.sqlite import SqliteStore

    read_only = f"{path.as_uri()}?mode=ro"
    with closing(sqlite3.connect(read_only, uri=True, isolation_level=None)) as connection:
        store = SqliteStore(connection)
        store.is_setup = True  # Or it would make and migrate its tables.
        yield store


@contextmanager
def _postgres(address: str) -> Iterator[Any]:
    try:
        from langgraph.store.postgres import PostgresStore
    except ImportError:
        raise BackendError("pip install langgraph-checkpoint-postgres 'psycopg[binary]'") from None
    with PostgresStore.from_conn_string(address) as store:
        store.conn.execute("SET default_transaction_read_only = on")
        yield store


def _pages(listing: Listing) -> Iterator[Any]:
    """Up to an empty page, since a server may give fewer than were asked for."""
    offset = 0
    while page := listing(limit=_PAGE, offset=offset):
        yield from page
        offset += len(page)


def _place(item: Any) -> tuple[str, ...]:
    return (*item["namespace"], item["key"])


def _has_run(space: list[str], labels: list[str]) -> bool:
    return any(space[at : at + len(labels)] == labels for at in range(len(space)))
