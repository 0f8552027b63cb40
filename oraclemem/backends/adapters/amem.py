"""A-Mem, as the package `a-mem` has it. That is not the authors' own code.

- It needs an environment of its own, named by `ORACLEMEM_AMEM_PYTHON`.
- It always embeds with all-MiniLM-L6-v2, which it downloads at first use, and ignores `--embedder`.
- The package stores a note even when its model's reply cannot be read. Here that is an error.
- Searches use its ranking, but not its `search`, which counts a visit on each hit. The export has
  each note's text, without the model's keywords, tags and links.

Tested against the real package, by `make test-servers`, and with a tiny real model.
"""

import json
import logging
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

from oraclemem.backends.adapters._remote import Ledger
from oraclemem.backends.protocol import (
    BackendError,
    Capabilities,
    Exchange,
    Profile,
    Setup,
    StoredMemory,
)

_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
_TIME = "%Y%m%d%H%M"


class _Failure(BaseException):
    """A-Mem catches every `Exception`, and would store the note as if its model had answered."""


class _RaiseErrors(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        raise _Failure(record.getMessage())


_RAISE_ERRORS = _RaiseErrors(logging.ERROR)


class AMem:
    """A note for each turn, which the model describes and links to earlier ones."""

    profile = Profile(
        summary="a-mem, a third-party derivative of A-Mem: linked notes, on all-MiniLM-L6-v2",
        modes={"default": Capabilities(model="given", dates="native", sources=True, verbatim=True)},
        packages=("a-mem",),
        extra="amem",
    )

    def __init__(self, setup: Setup) -> None:
        from agentic_memory.memory_system import AgenticMemorySystem

        assert setup.model
        self._notes = Ledger(setup.folder / "notes.jsonl")
        self._system = AgenticMemorySystem(
            model_name=_EMBEDDER,
            llm_backend="openai",
            llm_model=setup.model.model,
            api_key=setup.model.api_key,
            storage_path=str(setup.folder / "chroma"),
        )
        self._collection = self._system.retriever.collection
        model = self._system.llm_controller.llm
        model.client.base_url = setup.model.base_url
        model.get_completion = _checked(model.get_completion)
        logging.getLogger("agentic_memory").addHandler(_RAISE_ERRORS)

    def ingest(self, exchange: Exchange) -> None:
        self._note_down(exchange)
        for turn in exchange.turns:
            self._add(turn.id)

    def resume(self, exchange: Exchange) -> None:
        """It edits a note by deleting it first, so a kill can also lose an earlier one."""
        self._note_down(exchange)
        stored = set(self._collection.get(include=[])["ids"])
        for name in self._notes:
            if name not in stored:
                self._add(name)

    def wait_until_ready(self) -> None:
        pass

    def search(self, query: str, top_k: int, time: datetime | None) -> Sequence[StoredMemory]:
        # The ranking of its `search`, which would also count a visit on each note that it finds.
        return self._read(self._system.retriever.search(query, top_k)["ids"][0])

    def export(self) -> Sequence[StoredMemory]:
        stored = set(self._collection.get(include=[])["ids"])
        return self._read([name for name in self._notes if name in stored])

    def clean_up(self) -> None:
        if stored := self._collection.get(include=[])["ids"]:  # Chroma refuses an empty list.
            self._collection.delete(ids=stored)

    def close(self) -> None:
        self._system.retriever.client.close()

    def _note_down(self, exchange: Exchange) -> None:
        time = exchange.time and exchange.time.strftime(_TIME)
        for turn in exchange.turns:
            self._notes[turn.id] = [exchange.line(turn, dated=False), time]

    def _add(self, name: str) -> None:
        text, time = self._notes[name]
        try:
            self._system.add_note(text, time, id=name)
        except _Failure as failure:
            raise BackendError(f"A-Mem could not make a note: {failure}") from None

    def _read(self, names: Sequence[str]) -> list[StoredMemory]:
        # From the collection itself: A-Mem's readers turn a text such as "42" into a number.
        found = self._collection.get(include=["metadatas"], ids=names or None)
        notes = dict(zip(found["ids"], found["metadatas"], strict=True))

        def said(name: str) -> datetime | None:
            is_dated = self._notes[name][1]  # The others carry the time of their writing.
            return datetime.strptime(notes[name]["timestamp"], _TIME) if is_dated else None

        return [
            StoredMemory(name, notes[name]["content"], time=said(name), sources=(name,))
            for name in names
        ]


def _checked(complete: Callable[..., str]) -> Callable[..., str]:
    def checked(*arguments: Any, **options: Any) -> str:
        try:
            reply = complete(*arguments, **options)
            json.loads(reply)
        except Exception as error:
            raise _Failure(f"its model gave no JSON: {type(error).__name__}: {error}") from None
        return reply

    return checked
