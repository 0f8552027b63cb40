"""The Model Context Protocol's reference memory server: a graph in one file, served over stdio.

- It has no model: an agent decides what to file. The adapter files each turn as an entity with one
  observation, so a run measures the store and its search, and no agent's choices.
- Its search looks for the whole query as one substring and ranks nothing, so a question would find
  nothing. The adapter searches for each word, and ranks by how rare the words found are.
- A run starts a server of its own on a new file, and never uses your `MEMORY_FILE_PATH`.
- `MCP_MEMORY_COMMAND` starts it, such as `npx -y @modelcontextprotocol/server-memory`.

Tested against the real server 2026.8.31 in CI, and on LoCoMo.

`mcp-memory:USER` reads observations and relations. Set `MCP_MEMORY_COMMAND` and `MEMORY_FILE_PATH`.
That reading was tested against the real server.
"""

import os
import re
import shlex
import shutil
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, TextIO, cast

from oraclemem.backends.adapters._remote import existing, setting
from oraclemem.backends.protocol import (
    BackendError,
    Capabilities,
    Exchange,
    Profile,
    Setup,
    StoredMemory,
)

_COMMAND, _FILE = "MCP_MEMORY_COMMAND", "MEMORY_FILE_PATH"
_WORD = re.compile(r"\w{3,}")


class MCPMemory:
    """The server has no model, so each turn is filed as an entity with one observation."""

    profile = Profile(
        summary="the MCP memory server, with an entity for each turn, searched word by word",
        modes={"default": Capabilities(dates="native", sources=True, verbatim=True)},
        packages=("mcp",),
        extra="mcp-memory",
        variables=(_COMMAND,),
        user_id="an entity, or nothing for the whole graph",
    )

    def __init__(self, setup: Setup) -> None:
        self._file, self._held = setup.folder / "memory.jsonl", ExitStack()
        self._call = self._held.enter_context(_server(self._file))

    def ingest(self, exchange: Exchange) -> None:
        time = exchange.time.isoformat() if exchange.time else ""
        entities = [
            {
                "name": f"{turn.id}@{time}",
                "entityType": turn.speaker or "",
                "observations": [turn.text],
            }
            for turn in exchange.turns
        ]
        self._call("create_entities", entities=entities)

    resume = ingest
    """The server skips a name that it has."""

    def wait_until_ready(self) -> None:
        pass

    def search(self, query: str, top_k: int, time: datetime | None) -> Sequence[StoredMemory]:
        """The server looks for a query as one substring and ranks nothing, so a question would
        find nothing. Each word is looked for instead, and counts more the fewer hits it has.
        """
        scores: Counter[StoredMemory] = Counter()
        for word in dict.fromkeys(_WORD.findall(query.lower())):
            hits = self._call("search_nodes", query=word)["entities"]
            scores.update({_read(hit): 10**9 // len(hits) for hit in hits})
        return [memory for memory, _ in scores.most_common(top_k)]

    def export(self) -> Sequence[StoredMemory]:
        return [*map(_read, self._call("read_graph")["entities"])]

    def clean_up(self) -> None:
        self._file.unlink(missing_ok=True)

    def close(self) -> None:
        self._held.close()

    @classmethod
    def read_user(cls, user: str, folder: Path) -> list[Any]:
        with _server(existing(_FILE)) as call:
            graph = call("open_nodes", names=[user]) if user else call("read_graph")
        return [*graph["entities"], *graph["relations"]]


@contextmanager
def _server(file: Path) -> Iterator[Callable[..., Any]]:
    """A way to call the tools of a server on that file. It ends when its stdin closes."""
    from anyio.from_thread import start_blocking_portal
    from mcp import Client, StdioServerParameters, stdio_client

    program, *arguments = shlex.split(setting(_COMMAND), posix=os.name == "posix")
    if not shutil.which(program):
        raise BackendError(f"{_COMMAND} names {program}, which is no program here")
    # It would take a relative path as one in its own folder.
    variables = {_FILE: str(file.absolute())}
    server = StdioServerParameters(command=program, args=arguments, env=variables)
    # A notebook's `sys.stderr` is no file that a child could write to.
    transport = stdio_client(server, errlog=cast(TextIO, sys.__stderr__))
    client = Client(transport, mode="legacy", validate_tool_results=False)

    def call(tool: str, **given: Any) -> Any:
        result = portal.call(partial(client.call_tool, tool, given))
        if result.is_error or result.structured_content is None:
            said = " ".join(getattr(part, "text", "") for part in result.content)
            raise BackendError(f"the server's {tool} gave no graph: {said}")
        return result.structured_content

    with start_blocking_portal() as portal, ExitStack() as held:
        try:
            held.enter_context(portal.wrap_async_context_manager(client))
        except Exception:
            raise BackendError(f"{_COMMAND} does not start an MCP server on stdio") from None
        try:
            yield call
        finally:
            held.close()  # Without the error, which the client would wrap in groups.


def _read(entity: Any) -> StoredMemory:
    turn, _, time = entity["name"].rpartition("@")
    said = datetime.fromisoformat(time) if time else None
    text, speaker = entity["observations"][0], entity["entityType"] or None
    return StoredMemory(turn, text, speaker, said, sources=(turn,))
