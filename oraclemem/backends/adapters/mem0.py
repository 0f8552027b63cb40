"""Mem0's open-source library, on an embedded Qdrant.

- A plain install has no BM25 and no entity linking, so search is by vectors alone, and drops hits
  under Mem0's score of 0.1. Mem0 turns those on if `fastembed` and `spacy` are installed. That is
  not tested, and a result does not record it.
- `infer` only adds: it keeps an old and a new fact, unmarked. It makes one model call for each
  exchange.
- The library refuses a timestamp and tells its model today's date. The adapter gives it the
  exchange's date as today, and puts date and speaker before each turn.
- A fact's `sources` are all turns of the exchange that it came from, so recall by sources says that
  a fact from that exchange was returned, not that it holds the answer.
- `raw` embeds `Speaker: text`, and gives the speaker and date back as fields.
- Mem0 only logs an unreadable reply, or a fact that it could not embed or write. Here each is an
  error.
- A memory's id is made from its first source turn, since Mem0's own ids differ in every run.

Tested against mem0ai 2.2.1 in CI; `raw` also on LoCoMo, and `infer` with a tiny real model.

`mem0:USER` reads its Qdrant collection; other vector stores need an export. Set `MEM0_QDRANT`, a
folder or a URL, and if needed `QDRANT_API_KEY` and `MEM0_COLLECTION`. That reading was tested
against the real library, and a stand-in for the URL.
"""

import json
import logging
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import UTC, datetime
from functools import cache, partial
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import Any

from oraclemem.backends.adapters._remote import (
    Ledger,
    copied,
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
    Turn,
)

_MOST_MEMORIES = 1_000_000
"""A listing has no cursor, and is silently cut at the size asked for."""
_QDRANT = "MEM0_QDRANT"
_PAGE = 1000
_CONTEXT = 10
"""The messages that Mem0 keeps for its next prompt."""
_SHARED = (
    ("mem0.llms.openai", "OpenAI"),
    ("mem0.embeddings.openai", "OpenAI"),
    ("qdrant_client.qdrant_client", "Inspector"),
)


class Mem0:
    profile = Profile(
        summary="Mem0's library, without inference in mode raw; a plain install has no BM25",
        modes={
            "infer": Capabilities(model="given", embedder=True, sources=True),
            "raw": Capabilities(embedder=True, dates="native", sources=True, verbatim=True),
        },
        packages=("mem0ai", "qdrant-client"),
        extra="mem0",
        # With that key set, Mem0 would call OpenRouter in place of the model it is given.
        environment={"MEM0_TELEMETRY": "False", "OPENROUTER_API_KEY": ""},
        user_id="a user_id",
    )

    def __init__(self, setup: Setup) -> None:
        self._setup, self._infers = setup, setup.mode == "infer"
        self._user = {"user_id": setup.namespace}
        self._finished = Ledger(setup.folder / "exchanges.jsonl")
        os.environ["MEM0_DIR"] = str(setup.folder)  # It is made on import.
        from mem0 import Memory

        _prepare_process()
        self._memory = Memory.from_config(_config(setup))
        llm = self._memory.llm
        llm.generate_response = partial(_readable_reply, llm, llm.generate_response)

    def ingest(self, exchange: Exchange) -> None:
        if self._infers:
            _set_today(exchange.time)
            self._add(exchange, exchange.turns)
        else:
            for turn in exchange.turns:
                self._add(exchange, (turn,))
        self._finished[exchange.id] = True

    def resume(self, exchange: Exchange) -> None:
        """Undo a part and repeat it all: the prompt is then the same, and its reply is cached."""
        if exchange.id in self._finished:
            return
        if self._infers and self._was_last_read(exchange):
            self._finished[exchange.id] = True
            return
        for row in self._rows():
            if row["metadata"]["position"][0] == len(self._finished):
                self._memory.delete(row["id"])
        self.ingest(exchange)

    def wait_until_ready(self) -> None:
        pass

    def search(self, query: str, top_k: int, time: datetime | None) -> Sequence[StoredMemory]:
        if not query.strip():
            return []
        hits = self._memory.search(query, filters=self._user, top_k=top_k)["results"]
        return [self._read(hit) for hit in hits]

    def export(self) -> Sequence[StoredMemory]:
        rows = sorted(self._rows(), key=lambda row: (row["metadata"]["position"], row["memory"]))
        return [self._read(row) for row in rows]

    def clean_up(self) -> None:
        self._memory.vector_store.reset()  # It is this namespace's own. The rest is in the folder.

    def close(self) -> None:
        self._memory.vector_store.client.close()
        self._memory.close()

    @classmethod
    def read_user(cls, user: str, folder: Path) -> list[Any]:
        """From Qdrant itself: Mem0 writes as it starts, and its listing has no cursor or count."""
        from qdrant_client import QdrantClient, models

        where = {"url": setting(_QDRANT), "api_key": os.environ.get("QDRANT_API_KEY")}
        if "://" not in setting(_QDRANT):
            where = {"path": str(copied(existing(_QDRANT), folder))}
        name = os.environ.get("MEM0_COLLECTION", "").strip() or "mem0"
        own = models.FieldCondition(key="user_id", match=models.MatchValue(value=user))
        theirs = models.Filter(must=[own])

        def pages() -> Iterator[Any]:
            offset = None
            while True:
                page, offset = client.scroll(name, theirs, limit=_PAGE, offset=offset)
                yield from page
                if offset is None:
                    return

        with closing(QdrantClient(**where)) as client:
            if not client.collection_exists(name):
                raise BackendError(f"Qdrant has no collection {name}; set MEM0_COLLECTION")
            count = client.count(name, theirs, exact=True).count
            points = whole(pages(), attrgetter("id"), count, "memories")
        return [_as_listed(point.id, point.payload) for point in points]

    def _add(self, exchange: Exchange, turns: Sequence[Turn]) -> None:
        time = iso_time(exchange.time)
        metadata = {
            "position": [len(self._finished), exchange.turns.index(turns[0])],
            "turns": [turn.id for turn in turns],
            # Left to itself, `created_at` is the time of writing.
            **({"created_at": time, "dated": True} if time else {}),
        }
        messages = self._messages(exchange, turns)
        self._memory.add(messages, **self._user, metadata=metadata, infer=self._infers)

    def _messages(self, exchange: Exchange, turns: Sequence[Turn]) -> list[dict[str, Any]]:
        """Neither the prompt nor the embedder sees `name`, so the text has the speaker too."""
        return [
            {"role": turn.side, "name": turn.speaker, "content": exchange.line(turn, self._infers)}
            for turn in turns
        ]

    def _was_last_read(self, exchange: Exchange) -> bool:
        """The last step of an extraction saves its messages, as context for the next."""
        sent = Counter(each["content"] for each in self._messages(exchange, exchange.turns))
        saved = self._memory.db.get_last_messages(f"user_id={self._setup.namespace}", _CONTEXT)
        last = Counter(
            row["content"] for row in saved if row["created_at"] == saved[-1]["created_at"]
        )
        return last <= sent and last.total() == min(sent.total(), _CONTEXT)

    def _rows(self) -> list[dict[str, Any]]:
        listing = self._memory.get_all(filters=self._user, top_k=_MOST_MEMORIES, show_expired=True)
        if len(listing["results"]) >= _MOST_MEMORIES:
            raise BackendError(f"an export holds fewer than {_MOST_MEMORIES:,} memories")
        return list(listing["results"])

    def _read(self, row: dict[str, Any]) -> StoredMemory:
        """Mem0's ids are random, so these are made of the source and the text's hash."""
        turns, speaker = tuple(row["metadata"]["turns"]), row.get("actor_id")
        return StoredMemory(
            f"{turns[0]}-{row['hash'][:8]}" if self._infers else turns[0],
            row["memory"].removeprefix(f"{speaker}: " if speaker else ""),
            speaker,
            read_time(row["created_at"]) if row["metadata"].get("dated") else None,
            sources=turns,
        )


def _as_listed(key: str, fields: dict[str, Any]) -> dict[str, Any]:
    """As `get_all` gives it. The caller's metadata lies among Mem0's own fields."""
    has_expired = str(fields.get("expiration_date") or "9") < f"{datetime.now(UTC):%Y-%m-%d}"
    return {
        "id": key,
        "memory": fields.get("data"),
        "created_at": fields.get("created_at"),
        "metadata": fields,
        "status": "deleted" if has_expired else "active",
    }


def _config(setup: Setup) -> dict[str, Any]:
    assert setup.embedder
    # A client for a language model is made even where none is called.
    llm, embedder = (
        {"model": each.model, "api_key": each.api_key, "openai_base_url": each.base_url}
        for each in (setup.model or setup.embedder, setup.embedder)
    )
    store = {
        "path": str(setup.folder / "qdrant"),
        "on_disk": True,
        "embedding_model_dims": setup.embedder.dimensions,
    }
    return {
        "llm": {"provider": "openai", "config": llm},
        "embedder": {"provider": "openai", "config": embedder},
        "vector_store": {"provider": "qdrant", "config": store},
        "history_db_path": str(setup.folder / "history.sqlite"),
    }


@cache
def _prepare_process() -> None:
    logger = logging.getLogger("mem0.memory.main")
    logger.setLevel(logging.WARNING)
    logger.addFilter(_raise_what_is_logged)
    # These hold nothing of a store, and making them anew is most of the cost of opening one.
    for module, name in _SHARED:
        if maker := getattr(import_module(module), name, None):
            setattr(import_module(module), name, cache(maker))


def _raise_what_is_logged(record: logging.LogRecord) -> bool:
    """Where it cannot read a reply, embed a fact or write one, Mem0 only logs it and goes on."""
    raise BackendError(record.getMessage())


def _readable_reply(llm: Any, generate: Any, **request: Any) -> str:
    """Mem0 takes JSON of any other shape for a reply with no facts, and logs nothing."""
    if _lists_facts(reply := generate(**request)):
        return str(reply)
    client = llm.client
    llm.client = client.with_options(default_headers={"Cache-Control": "no-cache"})
    try:
        if _lists_facts(reply := generate(**request)):
            return str(reply)
    finally:
        llm.client = client
    raise BackendError("the model's reply is not the list of memories that Mem0 asked for")


def _lists_facts(reply: str) -> bool:
    match json.loads(reply, strict=False):
        case {"memory": [*facts]}:
            return all(
                isinstance(each, dict) and isinstance(each.get("text"), str) for each in facts
            )
    return False


def _set_today(time: datetime | None) -> None:
    """Have the prompt read as it would have on the day, since `add` refuses a timestamp.

    By the wall clock, "last week" would land in the wrong year, and no reply would stay cached.
    """
    from mem0.configs.prompts import generate_additive_extraction_prompt as prompt
    from mem0.memory import main

    today = f"{time:%Y-%m-%d}" if time else "unknown"
    main.generate_additive_extraction_prompt = partial(prompt, current_date=today)
