"""A Letta server, through its SDK.

The server calls the models, and may run on another machine than the relay behind `Setup.model`.
So it uses models of its own, which two variables name by their handles.

- One agent is one namespace. `archival` files each turn, with no chat call. Set `LETTA_API_KEY` if
  the server has a password.
- `LETTA_MODEL` and `LETTA_EMBEDDING` are handles that the server lists, such as
  `openai/gpt-6-luna`.
- `LETTA_BASE_URL` is required, because the SDK would otherwise call Letta's cloud.
- Behind a custom `OPENAI_BASE_URL`, the server's chat handles are `openai-proxy/NAME`.
- The agent gets each exchange as one message of dated, named lines, and a two-sentence persona that
  tells it to save what matters.
- The export has blocks and passages. It leaves out that persona, empty blocks and the message
  history. A block is one memory, however long.
- A search returns the written blocks first, since the agent always sees them, and then passages, up
  to `--top-k` in all.
- A turn that the model or embedder cut short is an error, and the next run sends it again. The
  agent may then repeat what it had saved before the failure.
- The server's calls are not cached, counted or capped. A run records only its handles, and the
  leaderboard admits it only with `--vouch`.

Tested against the real server 0.16.8, by `make test-servers`; never Letta's cloud. `archival` also
ran on LoCoMo, and `agent` with a tiny real model, which called no tool.

`letta:USER` reads each line of the agent's blocks but the persona, and its passages. Set
`LETTA_BASE_URL`, and `LETTA_API_KEY` if it has a password. That reading was tested against the
real server.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from operator import attrgetter
from pathlib import Path
from typing import Any

from oraclemem.backends.adapters._remote import (
    Ledger,
    iso_time,
    read_time,
    setting,
    wait_for,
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

_URL, _MODEL, _EMBEDDING = "LETTA_BASE_URL", "LETTA_MODEL", "LETTA_EMBEDDING"
_PAGE = 100
_ID = attrgetter("id")
_AGENT_ID = re.compile(r"agent-[0-9a-f-]{36}")
_PERSONA = (
    "I am shown a conversation a few lines at a time, and will be asked about it much later. "
    "I save what matters, with who said it and when, in my core and archival memory."
)
_ARCHIVAL_TOOLS = ("archival_memory_insert", "archival_memory_search")
_TURN_TAG, _DATED_TAG = "turn:", "dated"
_AT_WORK = ("created", "running")
_FINISHED = ("end_turn", "tool_rule")
# A tool that the model called wrongly. That is the agent's own doing, and no failure of a service.
_MISUSE = re.compile(r"\b(ValueError|TypeError|KeyError|ValidationError)\b")


class Letta:
    """A namespace is the agent of that name, which is made at the first write.

    In the mode `agent` it reads each exchange, and decides what to keep. In `archival` each turn
    is put straight into its archive, and only the embedder is called.
    """

    profile = Profile(
        summary="Letta's server: an agent that edits its own memory, or its archive alone",
        modes={
            "agent": Capabilities(model="own"),
            "archival": Capabilities(model="own", dates="native", sources=True, verbatim=True),
        },
        packages=("letta-client",),
        extra="letta",
        variables=(_URL, _MODEL, _EMBEDDING),
        model_variables={"model": _MODEL, "embedder": _EMBEDDING},
        user_id="an agent, by its id or its name",
    )

    def __init__(self, setup: Setup) -> None:
        from letta_client import Letta as Client

        # The SDK would send a write again after an error, and so store it twice.
        self._client = Client(base_url=os.environ[_URL], max_retries=0, timeout=None)
        self._name, self._is_archival = setup.namespace, setup.mode == "archival"
        self._earlier_runs = Ledger(setup.folder / "runs.jsonl")
        self._made = setup.folder / "agent-was-made"
        agents = self._client.agents.list(name=self._name).items
        self._agent: str | None = next((one.id for one in agents if one.name == self._name), None)

    def ingest(self, exchange: Exchange) -> None:
        self._agent = self._agent or self._create_agent()
        if self._is_archival:
            for turn in exchange.turns:
                self._archive(exchange, turn)
            return
        self._earlier_runs[exchange.id] = (run := self._last_run()) and run.id
        # One message, since the agent writes the assistant's side itself.
        text = "\n".join(map(exchange.line, exchange.turns))
        reply = self._client.agents.messages.create(self._agent, input=text)
        if fault := _fault(reply.stop_reason.stop_reason, reply.messages):
            raise BackendError(f"Letta's agent did not finish: {fault}")

    def resume(self, exchange: Exchange) -> None:
        if self._is_archival and self._agent:
            stored = {turn for memory in self.export() for turn in memory.sources}
            for turn in exchange.turns:
                if turn.id not in stored:
                    self._archive(exchange, turn)
        elif not self._was_read(exchange):
            self.ingest(exchange)

    def wait_until_ready(self) -> None:
        """The server goes on with a request whose sender was killed."""
        if self._agent and not self._is_archival:
            wait_for(lambda: not (run := self._last_run()) or run.status not in _AT_WORK)

    def search(self, query: str, top_k: int, time: datetime | None) -> Sequence[StoredMemory]:
        """The blocks come first, since the agent always has them before its eyes."""
        if not self._agent:
            return []
        hits = self._client.agents.passages.search(self._agent, query=query, top_k=top_k).results
        found = [self._passage(hit.id, hit.content, hit.timestamp, hit.tags) for hit in hits]
        return [*self._written_blocks(), *found][:top_k]

    def export(self) -> Sequence[StoredMemory]:
        if not self._agent:
            return []
        passages = _passages(self._client, self._agent)
        # The server orders those of one date by their random ids.
        passages.sort(key=lambda each: each.updated_at)
        return [
            *self._written_blocks(),
            *(self._passage(each.id, each.text, each.created_at, each.tags) for each in passages),
        ]

    def clean_up(self) -> None:
        """Blocks and archives outlive their agent, and only it leads to them. So it goes last."""
        if not self._agent:
            return
        self.wait_until_ready()
        for archive in list(self._client.archives.list(agent_id=self._agent)):
            self._client.archives.delete(archive.id)
        for block in self._blocks():
            self._client.blocks.delete(block.id)
        self._client.agents.delete(self._agent)
        self._agent = None
        self._made.unlink(missing_ok=True)

    def close(self) -> None:
        self._client.close()

    @classmethod
    def read_user(cls, user: str, folder: Path) -> list[Any]:
        from letta_client import Letta as Client

        with Client(base_url=setting(_URL), timeout=None) as client:
            found = [user]
            if not _AGENT_ID.fullmatch(user):
                found = [one.id for one in client.agents.list(name=user).items if one.name == user]
            if len(found) > 1:
                raise BackendError(f"several agents have that name; give an id, such as {found[0]}")
            if not found:
                return []
            blocks = client.agents.retrieve(found[0], include=["agent.blocks"]).blocks
            passages = _passages(client, found[0])
        return [
            *(
                each.model_dump(include={"id", "label", "value"})
                for each in sorted(blocks, key=_ID)
            ),
            *(each.model_dump(include={"id", "text", "created_at"}) for each in passages),
        ]

    def _create_agent(self) -> str:
        if self._made.exists():  # A new one would get only the rest of the conversation.
            raise BackendError(
                "the server no longer has the agent that this run began to fill; "
                "`backends clean` lets a run fill it again"
            )
        blocks = [{"label": "human", "value": ""}, {"label": "persona", "value": _PERSONA}]
        agent = self._client.agents.create(
            name=self._name,
            model=os.environ[_MODEL],
            embedding=os.environ[_EMBEDDING],
            memory_blocks=[] if self._is_archival else blocks,
            tools=_ARCHIVAL_TOOLS,
        )
        self._made.touch()
        return str(agent.id)

    def _archive(self, exchange: Exchange, turn: Turn) -> None:
        self._client.agents.passages.create(
            self._agent,
            text=exchange.line(turn, dated=False),
            created_at=iso_time(exchange.time),
            tags=[_TURN_TAG + turn.id, *([_DATED_TAG] if exchange.time else [])],
        )

    def _last_run(self) -> Any:
        runs = self._client.runs.list(agent_id=self._agent, order="desc", limit=1).items
        return runs[0] if runs else None

    def _was_read(self, exchange: Exchange) -> bool:
        """Whether a run began after the exchange was sent, and ended well."""
        if exchange.id not in self._earlier_runs:
            return False
        self.wait_until_ready()
        run = self._last_run()
        if not run or run.id == self._earlier_runs[exchange.id]:
            return False
        return not _fault(run.stop_reason, self._client.runs.messages.list(run.id).items)

    def _blocks(self) -> list[Any]:
        agent = self._client.agents.retrieve(self._agent, include=["agent.blocks"])
        return sorted(agent.blocks, key=lambda block: block.label)

    def _written_blocks(self) -> list[StoredMemory]:
        texts = {block.id: block.value.replace(_PERSONA, "").strip() for block in self._blocks()}
        return [StoredMemory(key, text) for key, text in texts.items() if text]

    def _passage(
        self, key: str, text: str, created: str | datetime, tags: Sequence[str] | None
    ) -> StoredMemory:
        # An agent chooses its own tags, and its passages carry the time of their writing.
        ours = (tags or ()) if self._is_archival else ()
        turns = tuple(tag.removeprefix(_TURN_TAG) for tag in ours if tag.startswith(_TURN_TAG))
        said = read_time(created) if _DATED_TAG in ours else None
        return StoredMemory(key, text, time=said, sources=turns)


def _passages(client: Any, agent: str) -> list[Any]:
    """The SDK gives one page, as a plain list."""

    def pages() -> Iterator[Any]:
        cursor: dict[str, str] = {}
        while page := client.agents.passages.list(agent, ascending=True, limit=_PAGE, **cursor):
            yield from page
            cursor = {"after": page[-1].id}

    return whole(pages(), _ID, None, "passages")


def _fault(stop_reason: str | None, messages: Iterable[Any]) -> str | None:
    """The server answers with success when its model fails, and when its embedder does."""
    if stop_reason not in _FINISHED:
        return f"it stopped with {stop_reason}"
    for message in messages:
        if message.message_type == "tool_return_message" and message.status == "error":
            error = " ".join(message.stderr or ())
            if any(tool in error for tool in _ARCHIVAL_TOOLS) and not _MISUSE.search(error):
                return error
    return None
