"""Graphiti on an embedded Kuzu database. An exchange is one episode, and a memory one edge.

Its search serves edges alone, so episodes and the summaries of entities are not in the export.

- A memory cites every turn of its episodes.
- An edge with an `invalid_at` or `expired_at` is `superseded`. That includes a fact that states its
  own end. The default search still serves such edges, and so does this backend.
- Graphiti keeps no link between edges. `supersedes` is given only where an episode ended an edge,
  and exactly one of the edges that it states begins at that time.
- The model must take JSON schemas and `max_tokens` of 16,384. Graphiti's temperature of 1 is kept.
  A failed call that Graphiti would only log is an error.
- Each episode is saved in one transaction. After a kill, at most that one episode is ingested
  again, and the full-text index is rebuilt, since Kuzu's recovery leaves rows out of it.
- Graphiti has deprecated its Kuzu driver, and recommends Neo4j or FalkorDB. Their full-text search
  may rank differently.

Tested against graphiti-core 0.31.2 in CI, and with a tiny real model.

`graphiti:USER` reads the user's edges, also the ended ones; Neo4j and FalkorDB need an export. Set
`GRAPHITI_DATABASE`, a Kuzu file. That reading was tested against the real library.
"""

import asyncio
import json
import logging
import warnings
from collections import defaultdict
from collections.abc import Coroutine, Sequence
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from oraclemem.backends.adapters._remote import (
    LastExport,
    attributed,
    copied,
    existing,
    in_utc,
    read_time,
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

# Graphiti's other full-text indexes are never searched here, and each takes a while to build.
_INDEX = "edge_name_and_fact"
_WRITING = "writing"
"""A file that is there until the database has saved all of an episode."""


class _RaiseSwallowed(logging.Handler):
    """Graphiti logs some failed calls, and would go on without their result."""

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info:
            raise BackendError(f"{record.getMessage()}: {record.exc_info[1]}")


_RAISE_SWALLOWED = _RaiseSwallowed(logging.WARNING)


class Graphiti:
    profile = Profile(
        summary="Graphiti's temporal graph, on embedded Kuzu",
        modes={
            "default": Capabilities(
                model="given", embedder=True, dates="native", sources=True, status=True, links=True
            )
        },
        packages=("graphiti-core", "kuzu", "httpx"),
        extra="graphiti",
        # It would read settings that no run records from a .env file.
        environment={"GRAPHITI_TELEMETRY_ENABLED": "false", "PYTHON_DOTENV_DISABLED": "1"},
        user_id="a group_id",
    )

    def __init__(self, setup: Setup) -> None:
        from graphiti_core import Graphiti as Graph
        from graphiti_core.cross_encoder import OpenAIRerankerClient
        from graphiti_core.embedder import OpenAIEmbedder, OpenAIEmbedderConfig
        from graphiti_core.llm_client import LLMConfig
        from graphiti_core.llm_client.openai_generic_client import OpenAIGenericClient
        from openai import AsyncOpenAI

        model, embedder = setup.model, setup.embedder
        assert model and embedder
        logging.getLogger("graphiti_core").addHandler(_RAISE_SWALLOWED)
        self._group, self._writing = setup.namespace, setup.folder / _WRITING
        self._runner = asyncio.Runner()
        self._last_export = LastExport(lambda: self._run(self._read()))
        self._driver = self._run(_open_database(setup))
        self._clients = chat, embed = [
            AsyncOpenAI(base_url=each.base_url, api_key=each.api_key) for each in (model, embedder)
        ]
        chosen = LLMConfig(model=model.model, small_model=model.model)
        vectors = OpenAIEmbedderConfig(
            embedding_model=embedder.model, embedding_dim=embedder.dimensions
        )
        self._graph = Graph(
            graph_driver=self._driver,
            llm_client=OpenAIGenericClient(config=chosen, client=chat),
            embedder=OpenAIEmbedder(config=vectors, client=embed),
            cross_encoder=OpenAIRerankerClient(config=chosen, client=chat),
        )

    def ingest(self, exchange: Exchange) -> None:
        self._last_export.forget()
        self._run(self._add(exchange))

    def resume(self, exchange: Exchange) -> None:
        named = "MATCH (episode:Episodic {name: $name}) RETURN episode.uuid"
        if not self._run(_query(self._driver, named, name=_name(exchange))):
            self.ingest(exchange)

    def wait_until_ready(self) -> None:
        pass

    def search(self, query: str, top_k: int, time: datetime | None) -> Sequence[StoredMemory]:
        edges = self._run(self._graph.search(query, group_ids=[self._group], num_results=top_k))
        return self._last_export.find([edge.uuid for edge in edges])

    def export(self) -> Sequence[StoredMemory]:
        return self._last_export.renew()

    def clean_up(self) -> None:
        from graphiti_core.utils.maintenance.graph_data_operations import clear_data

        self._run(clear_data(self._driver, [self._group]))

    def close(self) -> None:
        for client in self._clients:
            self._run(client.close())
        self._runner.close()
        # The driver's own `close` does nothing, and the file would stay locked.
        self._driver.client.close()
        self._driver.db.close()

    @classmethod
    def read_user(cls, user: str, folder: Path) -> list[Any]:
        import kuzu

        fields = ("uuid", "fact", "created_at", "valid_at", "invalid_at", "expired_at")
        columns = ", ".join(f"e.{name} AS {name}" for name in fields)
        query = f"MATCH (e:RelatesToNode_ {{group_id: $id}}) RETURN {columns} ORDER BY uuid"
        with closing(kuzu.Database(copied(existing("GRAPHITI_DATABASE"), folder))) as database:
            return list(kuzu.Connection(database).execute(query, {"id": user}).rows_as_dict())

    async def _add(self, exchange: Exchange) -> None:
        # On Kuzu, Graphiti saves row by row, and a kill would leave an episode without its edges.
        self._writing.touch()
        await _query(self._driver, "BEGIN TRANSACTION")
        try:
            await self._graph.add_episode(
                name=_name(exchange),
                episode_body="\n".join(map(attributed, exchange.turns)),
                source_description="conversation",
                reference_time=in_utc(exchange.time or datetime.now(UTC)),
                group_id=self._group,
            )
        except Exception:
            others = asyncio.all_tasks() - {asyncio.current_task()}
            for task in others:
                task.cancel()
            await asyncio.gather(*others, return_exceptions=True)
            with suppress(RuntimeError):  # Kuzu has rolled back if one of its own queries failed.
                await _query(self._driver, "ROLLBACK")
            raise
        await _query(self._driver, "COMMIT")
        await _query(self._driver, "CHECKPOINT")
        self._writing.unlink()

    async def _read(self) -> list[StoredMemory]:
        from graphiti_core.edges import EntityEdge
        from graphiti_core.errors import GroupsEdgesNotFoundError
        from graphiti_core.nodes import EpisodicNode

        edges = []
        with suppress(GroupsEdgesNotFoundError):
            edges = await EntityEdge.get_by_group_ids(self._driver, [self._group])
        (stored,) = await _query(self._driver, "MATCH (e:RelatesToNode_) RETURN count(e) AS edges")
        whole(edges, lambda edge: edge.uuid, stored["edges"], "edges")
        edges.sort(key=lambda edge: (edge.created_at, edge.uuid))
        episodes = await EpisodicNode.get_by_group_ids(self._driver, [self._group])
        origins = {episode.uuid: json.loads(episode.name) for episode in episodes}
        replaced = _replaced(edges, episodes)
        memories = []
        for edge in edges:
            cited = [origins[episode] for episode in edge.episodes]
            is_dated = cited and cited[0]["dated"]  # Or the model took the clock for the date.
            memories.append(
                StoredMemory(
                    edge.uuid,
                    edge.fact,
                    time=read_time(edge.valid_at or edge.reference_time) if is_dated else None,
                    status="superseded" if edge.invalid_at or edge.expired_at else "active",
                    supersedes=tuple(sorted(replaced[edge.uuid])),
                    sources=tuple(dict.fromkeys(turn for each in cited for turn in each["turns"])),
                )
            )
        return memories

    def _run(self, work: Coroutine[Any, Any, Any]) -> Any:
        return self._runner.run(work)


def _name(exchange: Exchange) -> str:
    """An episode's name is saved with it, and is in no prompt."""
    return json.dumps({"turns": [turn.id for turn in exchange.turns], "dated": bool(exchange.time)})


def _replaced(edges: Sequence[Any], episodes: Sequence[Any]) -> defaultdict[str, set[str]]:
    """By an edge's id, the edges that it ended, where no other edge can have ended them.

    Graphiti keeps no link. But an episode lists the edges that it ended beside those that it
    states, and an edge ends at the time at which its successor begins.
    """
    by_id = {edge.uuid: edge for edge in edges}
    replaced = defaultdict(set)
    for episode in episodes:
        touched = [by_id[each] for each in set(episode.entity_edges)]
        stated = [edge for edge in touched if episode.uuid in edge.episodes]
        for old in touched:
            if old.invalid_at and episode.uuid not in old.episodes:
                successors = [new for new in stated if new.valid_at == old.invalid_at]
                if len(successors) == 1:
                    replaced[successors[0].uuid].add(old.uuid)
    return replaced


async def _open_database(setup: Setup) -> Any:
    from graphiti_core.driver.kuzu_driver import KuzuDriver
    from graphiti_core.graph_queries import get_fulltext_indices

    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        driver = KuzuDriver(str(setup.folder / "graph.kuzu"))
    # Graphiti reads this attribute and this index, and its Kuzu driver makes neither.
    driver._database = setup.namespace
    indexes = await _query(driver, "CALL SHOW_INDEXES() RETURN *")
    if indexes and (setup.folder / _WRITING).exists():
        # Rows that Kuzu recovers from its log after a kill are missing from the index.
        await _query(driver, f"CALL DROP_FTS_INDEX('RelatesToNode_', '{_INDEX}')")
        indexes = []
    if not indexes:
        (create,) = (each for each in get_fulltext_indices(driver.provider) if _INDEX in each)
        await _query(driver, create)
        await _query(driver, "CHECKPOINT")
    (setup.folder / _WRITING).unlink(missing_ok=True)
    return driver


async def _query(driver: Any, statement: str, **values: Any) -> Any:
    return (await driver.execute_query(statement, **values))[0]
