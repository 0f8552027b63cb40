"""Get one accepted reply from one model, through rate limits, outages and bad replies.

- HTTP 408, 409, 429 or 5xx; a lost connection; a garbled body; silence for ten minutes, or for a
  longer `--timeout`: Up to six attempts. All calls pause as long as `Retry-After` or Gemini's
  `retryDelay` asks, else for 1, 2, 4, ... seconds.
- Six failed attempts: That request fails. If the server has answered before, the next request gets
  one attempt, in case only this one was at fault. Otherwise, or if that fails too, no more calls
  are made to that model.
- A wait above five minutes; a key that is not accepted: No more calls to that model.
- A reply cut off at its limit or by a full context. OpenAI's reasoning models report that with HTTP
  400: One more try, with four times the room. If that is cut off too, raise `--max-tokens`.
- A reply that breaks its schema: One more try, with a reminder.
- A refusal, or a reply that a content filter blocked: No retry. It is counted in `failed_calls`,
  and the other requests go on.
- Any other HTTP error: No retry.
"""

import json
import random
import re
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from time import monotonic, sleep
from typing import Any, NoReturn, TypeVar, cast

from oraclemem.core.scrub import scrubbed
from oraclemem.llm.errors import CallFailed, ModelError, Refused, Rejected
from oraclemem.llm.meter import Meter
from oraclemem.llm.request import R, Request
from oraclemem.llm.services import SERVICES, Model, read_key
from oraclemem.llm.transport import Completion, Prompt, Tokens, Transport

T = TypeVar("T")
Arrival = tuple[Tokens | None, Callable[[], T]]
"""What a call was billed, and a way to accept its reply, which may raise `Rejected`."""

ATTEMPTS = 6
LONGEST_WAIT = 300
ROOM_AFTER_TRUNCATION = 4

_SHORTEST_REAL_KEY = 12
_LONGEST_CAUSE = 300
# The same prompt would bring the same reply. The error may name a field that the model made up
# from the user's text, so it stays out of the instructions.
_REMINDER = (
    "\n\nYour last reply was rejected. Give bare JSON, with exactly the fields described, "
    "and refer only to numbers that are listed."
)
_MORE_ROOM = (
    ", with {0} tokens allowed for it and its reasoning; raise --max-tokens to {0} or more "
    "(in Python, max_tokens of the Client), or give a local server a larger context"
)


class Caller:
    """Threads share one, so that a rate limit or an outage holds them all back."""

    def __init__(
        self, model: Model, meter: Meter, timeout: float, slots: threading.Semaphore, room: int
    ) -> None:
        """`room` is the least limit of tokens that a reply gets."""
        self._model, self._meter, self._timeout, self._slots = model, meter, timeout, slots
        self._key, self._room = read_key(model), room
        self._transports: dict[str, Transport] = {}
        self._not_before = 0.0
        self._answered = 0
        self._given_up: str | None = None
        self._in_doubt = False
        """A request has used up its attempts, and none has been answered since."""
        self._lock = threading.Lock()

    def close(self) -> None:
        while self._transports:
            self._transports.popitem()[1].close()

    def reply(self, request: Request[R], stop: threading.Event) -> R:
        def ask(max_tokens: int, was_unreadable: bool) -> R:
            instructions = request.prompt.instructions + _REMINDER * was_unreadable
            prompt = replace(request.prompt, instructions=instructions, max_tokens=max_tokens)
            return self._ask(request, prompt, stop)

        return self._twice(ask, request.prompt.max_tokens)

    def post(
        self,
        path: str,
        body: dict[str, Any],
        max_tokens: int,
        read: Callable[[dict[str, Any]], Arrival[T]],
    ) -> T:
        """The reply to a request that is already in OpenAI's protocol. Embeddings have no limit."""
        from oraclemem.llm.openai_transport import OpenAITransport

        transport = cast(OpenAITransport, self._transport("openai"))

        def send(limit: int) -> Arrival[T]:
            reply = transport.post(path, body, limit)
            return read(json.loads(self._keyless(json.dumps(reply))))

        def ask(limit: int, _: bool) -> T:
            size = len(json.dumps(body))
            return self._persist(partial(send, limit), size, limit, threading.Event())

        return self._twice(ask, max_tokens)

    def _twice(self, ask: Callable[[int, bool], T], max_tokens: int) -> T:
        """A truncated or unreadable reply gets a second chance; a refusal gets none."""
        limit = max_tokens and max(max_tokens, self._room)
        try:
            try:
                return ask(limit, False)
            except Rejected as first:
                if first.ending == "refused":
                    raise
                limit *= ROOM_AFTER_TRUNCATION if first.ending == "truncated" else 1
                return ask(limit, first.ending == "finished")
        except Rejected as error:
            advice = _MORE_ROOM.format(limit) if error.ending == "truncated" else ""
            kind = Refused if error.ending == "refused" else ModelError
            raise kind(self._message(f"{error}{advice}")) from None

    def _ask(self, request: Request[R], prompt: Prompt, stop: threading.Event) -> R:
        transport = self._transport(SERVICES[self._model.service].sdk)

        def send() -> Arrival[R]:
            completion = transport.send(prompt)
            completion = replace(completion, text=self._keyless(completion.text))
            return completion.tokens, partial(_accept, request, completion)

        return self._persist(send, prompt.size, prompt.max_tokens, stop)

    def _persist(
        self, send: Callable[[], Arrival[T]], size: int, max_tokens: int, stop: threading.Event
    ) -> T:
        attempt, answered = 0, self._answered
        while True:
            while (wait := self._not_before - monotonic()) > 0 and not self._given_up:
                sleep(wait)
            try:
                with self._slots:
                    if self._given_up or stop.is_set():
                        raise ModelError(self._given_up or "stopped")
                    if self._not_before <= monotonic():  # A pause may begin while it queues.
                        attempt += 1
                        return self._call(send, size, max_tokens)
            except CallFailed as failure:
                if failure.status == 429 and answered != self._answered:
                    # Other threads get through, so this is a queue and no outage.
                    attempt, answered = 1, self._answered
                self._back_off(failure, attempt)

    def _call(self, send: Callable[[], Arrival[T]], size: int, max_tokens: int) -> T:
        with self._meter.call(self._model, size, max_tokens) as bill:
            try:
                bill.tokens, accept = send()
            except CallFailed as failure:
                bill.tokens = None if failure.maybe_billed else Tokens(0, 0)
                raise
            self._answered, self._in_doubt = self._answered + 1, False
            reply = accept()
            bill.failed = False
            return reply

    def _transport(self, sdk: str) -> Transport:
        with self._lock:
            if sdk not in self._transports:
                self._transports[sdk] = _connect(sdk, self._model, self._key, self._timeout)
            return self._transports[sdk]

    def _keyless(self, reply: str) -> str:
        # Local servers take any word as a key, and a reply may well hold that word.
        return _without(self._key, reply) if len(self._key) >= _SHORTEST_REAL_KEY else reply

    def _back_off(self, failure: CallFailed, attempt: int) -> None:
        if failure.status == 401:
            # Not the server's words: they tend to hold a part of the key.
            self._give_up(f"HTTP 401: the key was not accepted; check {self._model.key_variable}")
        if not failure.transient:
            raise ModelError(self._message(str(failure))) from None
        if attempt == ATTEMPTS or self._in_doubt:
            cause = f"after {ATTEMPTS} attempts, {failure}"
            # A server that does answer may choke on this one request. The next one will tell.
            if self._in_doubt or not (self._answered or failure.status == 200):
                self._give_up(cause)
            self._in_doubt = True
            raise ModelError(self._message(cause)) from None
        wait = failure.retry_after
        if wait is None:
            wait = 2 ** (attempt - 1) * random.uniform(1, 1.5)
        if wait > LONGEST_WAIT:
            self._give_up(f"asked to wait {wait:.0f} s, after {failure}")
        with self._lock:
            self._not_before = max(self._not_before, monotonic() + wait)

    def _give_up(self, cause: str) -> NoReturn:
        """Later requests would meet the same, so they fail without a call."""
        self._given_up = self._message(cause)
        raise ModelError(self._given_up) from None

    def _message(self, cause: str) -> str:
        cause = scrubbed(cause.replace(self._key, "[key]") if self._key else cause)
        printable = "".join(each if each.isprintable() else " " for each in cause[:_LONGEST_CAUSE])
        return f"{self._model.name}: {printable}"


def _without(key: str, reply: str) -> str:
    """JSON may spell any character of the key as an escape."""
    spellings = (rf"(?:\\?{re.escape(each)}|\\u(?i:{ord(each):04x}))" for each in key)
    return re.sub("".join(spellings), "[key]", reply)


def _accept(request: Request[R], completion: Completion) -> R:
    Rejected.unless_finished(completion.ending, completion.reason)
    try:
        return request.read(completion.text)
    except ValueError as error:
        raise Rejected(f"the reply is unreadable ({error})") from None


def _connect(sdk: str, model: Model, key: str, timeout: float) -> Transport:
    if sdk == "gemini":
        from oraclemem.llm.gemini_transport import GeminiTransport

        return GeminiTransport(model, key, timeout)
    from oraclemem.llm.openai_transport import OpenAITransport

    return OpenAITransport(model, key, timeout)
