"""MemPalace's library, through the call by which it files a live agent's exchanges.

- Exchanges are filed with `file_conversation_exchange`, its call for live agents, and searched with
  `search_memories`. Unlike its miner of transcript files, that call does not split long text, and
  the default embedder reads only the first 256 tokens. Closets and the knowledge graph stay empty.
- The mode `default` runs on its `sqlite_exact` store, so that a run repeats. `chroma` runs on
  Chroma, which is MemPalace's own default. That index is approximate and built at random, so some
  hits differ from run to run.
- `aaak` files each drawer's summary in AAAK, MemPalace's lossy shorthand, in place of its text, on
  Chroma. So do its makers' benchmarks under that name. A palace in everyday use keeps the text too.
- Your own palace and `MEMPALACE_*` settings are not used.
- A memory's id is made from its first source turn, since MemPalace's own ids differ in every run.

Tested against mempalace 3.11.0 in CI, and in each mode on LoCoMo with real embeddings.

`mempalace:USER` reads that wing's drawers. Set `MEMPALACE_PALACE_PATH`. That reading was tested
against the real library.
"""

import os
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from oraclemem.backends.adapters._remote import copied, existing
from oraclemem.backends.protocol import (
    BackendError,
    Capabilities,
    Exchange,
    Profile,
    Setup,
    StoredMemory,
    Turn,
)

_PAGE = 200
_SUMMARIES = Capabilities(embedder=True, dates="native", sources=True)
_WHOLE = replace(_SUMMARIES, verbatim=True)


class MemPalace:
    profile = Profile(
        summary="MemPalace: a drawer per user turn and its reply, on exact SQLite or on Chroma",
        modes={"default": _WHOLE, "chroma": _WHOLE, "aaak": _SUMMARIES},
        packages=("mempalace",),
        extra="mempalace",
        environment={"ANONYMIZED_TELEMETRY": "False"},
        user_id="a wing",
    )

    def __init__(self, setup: Setup) -> None:
        self._wing, self._palace = setup.namespace, setup.folder / "palace"
        self._summarises = setup.mode == "aaak"
        self._known: dict[str, StoredMemory] | None = None
        _configure(setup)

    def ingest(self, exchange: Exchange) -> None:
        self._file(exchange, list(_units(exchange)))

    def resume(self, exchange: Exchange) -> None:
        filed = {memory.id for memory in self.export()}
        self._file(exchange, [unit for unit in _units(exchange) if unit[0].id not in filed])

    def wait_until_ready(self) -> None:
        pass

    def search(self, query: str, top_k: int, time: datetime | None) -> Sequence[StoredMemory]:
        from mempalace.searcher import search_memories

        if not (drawers := self._drawers()):
            return []
        found = search_memories(query, str(self._palace), n_results=top_k)
        if "error" in found:
            raise BackendError(found["error"])
        if "fallback" in found:
            raise BackendError(f"it searched without its vectors ({found['fallback']})")
        return [drawers[hit["drawer_id"]] for hit in found["results"]]

    def export(self) -> Sequence[StoredMemory]:
        self._known = None
        return list(self._drawers().values())

    def clean_up(self) -> None:
        self.close()
        if self._palace.exists():
            shutil.rmtree(self._palace)

    def close(self) -> None:
        if self._palace.exists():
            from mempalace.palace import get_backend_for_palace

            get_backend_for_palace(str(self._palace)).close_palace(str(self._palace))

    @classmethod
    def read_user(cls, user: str, folder: Path) -> list[Any]:
        palace = copied(existing("MEMPALACE_PALACE_PATH"), folder)
        from mempalace.palace import get_collection

        drawers = _rows(get_collection(str(palace), create=False, _skip_identity_check=True))
        return [
            {
                "id": key,
                "text": text,
                "created_at": fields.get("authored_at", fields.get("filed_at")),
            }
            for key, text, fields in sorted(drawers, key=lambda drawer: drawer[0])
            if fields.get("wing") == user and fields.get("room") != "_registry"
        ]

    @cached_property
    def _collection(self) -> Any:
        from mempalace.palace import get_collection

        return get_collection(str(self._palace))

    def _file(self, exchange: Exchange, units: Sequence[Sequence[Turn]]) -> None:
        from mempalace.convo_miner import file_conversation_exchange
        from mempalace.dialect import Dialect

        self._known = None
        for unit in units:
            text = "\n".join(exchange.line(turn, dated=False) for turn in unit)
            file_conversation_exchange(
                self._collection,
                wing=self._wing,
                room="conversations",
                text=Dialect().compress(text) if self._summarises else text,
                source_file=f"session:{exchange.session}",
                agent="oraclemem",
                authored_at=exchange.time and exchange.time.isoformat(),
                extra_metadata={
                    "position": self._collection.count(),
                    "turns": " ".join(turn.id for turn in unit),
                    "speaker": (len(unit) == 1 and unit[0].speaker) or "",
                    # Left to itself, `authored_at` is the time of writing.
                    "dated": bool(exchange.time),
                },
            )

    def _drawers(self) -> dict[str, StoredMemory]:
        """By MemPalace's ids, which depend on the clock. A hit has too few fields to go by."""
        if self._known is None:
            rows = _rows(self._collection) if self._palace.exists() else []
            rows = sorted(rows, key=lambda row: row[2]["position"])
            self._known = {key: _read(text, fields) for key, text, fields in rows}
        return self._known


def _rows(collection: Any) -> list[tuple[str, str, dict[str, Any]]]:
    count = collection.count()
    rows: list[tuple[str, str, dict[str, Any]]] = []
    for offset in range(0, count, _PAGE):
        page = collection.get(limit=_PAGE, offset=offset, include=["documents", "metadatas"])
        rows += zip(page["ids"], page["documents"], page["metadatas"], strict=True)
    if (listed := len({key for key, _, _ in rows})) != count:
        raise BackendError(f"the palace counts {count} drawers, but listed {listed}")
    return rows


def _configure(setup: Setup) -> None:
    """The user's own settings and palace are left alone. Locks go under the home folder."""
    assert setup.embedder
    for name in [name for name in os.environ if name.startswith(("MEMPALACE_", "MEMPAL_"))]:
        del os.environ[name]
    os.environ.update(
        dict.fromkeys(("HOME", "USERPROFILE", "MEMPALACE_CONFIG_DIR"), str(setup.folder)),
        MEMPALACE_PALACE_PATH=str(setup.folder / "palace"),
        MEMPALACE_BACKEND="sqlite_exact" if setup.mode == "default" else "chroma",
        MEMPALACE_EMBEDDING_MODEL="openai-compat",
        MEMPALACE_EMBEDDING_API_URL=setup.embedder.base_url,
        MEMPALACE_EMBEDDING_API_MODEL=setup.embedder.model,
        MEMPALACE_EMBEDDING_API_KEY=setup.embedder.api_key,
    )


def _units(exchange: Exchange) -> Iterator[list[Turn]]:
    """What MemPalace calls an exchange: one user turn, with the assistant's reply if any."""
    unit: list[Turn] = []
    for turn in exchange.turns:
        if unit and turn.role == "user":
            yield unit
            unit = []
        unit.append(turn)
    if unit:
        yield unit


def _read(text: str, fields: dict[str, Any]) -> StoredMemory:
    turns, speaker = tuple(fields["turns"].split()), fields["speaker"] or None
    return StoredMemory(
        turns[0],
        text.removeprefix(f"{speaker}:").removeprefix(" ") if speaker else text,
        speaker,
        datetime.fromisoformat(fields["authored_at"]) if fields["dated"] else None,
        sources=turns,
    )
