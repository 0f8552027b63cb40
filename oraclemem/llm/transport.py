"""What goes to a service in one call, and what comes back, whichever SDK carries it."""

import json
from dataclasses import dataclass
from typing import Any, Literal, Protocol


@dataclass(frozen=True)
class Prompt:
    instructions: str
    material: str
    schema: dict[str, Any]
    max_tokens: int = 4096
    """For the reply, and any reasoning before it."""

    @property
    def size(self) -> int:
        """In bytes. No tokenizer makes more tokens of a text than it has bytes."""
        return len((self.instructions + self.material + json.dumps(self.schema)).encode())


@dataclass(frozen=True)
class Tokens:
    input: int
    output: int
    """With reasoning, which is billed as output."""
    cache_read: int = 0
    cache_write: int = 0
    """These two are the parts of `input` that a service's own cache bills at other rates."""


Ending = Literal["finished", "truncated", "refused"]


@dataclass(frozen=True)
class Completion:
    text: str
    ending: Ending
    reason: str
    """The service's own word for the ending."""
    tokens: Tokens | None


class Transport(Protocol):
    def send(self, prompt: Prompt) -> Completion:
        """Make one call, with no retry. Raises `CallFailed`."""
        ...

    def close(self) -> None: ...
