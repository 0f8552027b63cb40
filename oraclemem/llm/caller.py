"""Get one accepted reply from one model, through rate limits, outages and bad replies."""

import random
import re
import threading
from dataclasses import replace
from time import monotonic, sleep
from typing import NoReturn

from oraclemem.llm.errors import CallFailed, ModelError
from oraclemem.llm.meter import Meter
from oraclemem.llm.request import R, Request
from oraclemem.llm.services import SERVICES, Model, read_key
from oraclemem.llm.transport import Completion, Prompt, Tokens, Transport

ATTEMPTS = 6
LONGEST_WAIT = 300

_ROOM_AFTER_TRUNCATION = 4
_SHORTEST_REAL_KEY = 12
_LONGEST_CAUSE = 300


class _Rejected(Exception):
    """A completion that is no answer, and the prompt that may do better."""

    def __init__(self, cause: str, better: Prompt | None) -> None:
        super().__init__(cause)
        self.better = better


class Caller:
    """Threads share one, so that a rate limit or an outage holds them all back."""

    def __init__(self, model: Model, meter: Meter, timeout: float) -> None:
        self._model, self._meter = model, meter
        self._key = read_key(model)
        self._transport = _transport(model, self._key, timeout)
        self._not_before = 0.0
        self._answered = 0
        self._given_up: str | None = None
        self._lock = threading.Lock()

    def close(self) -> None:
        self._transport.close()

    def reply(self, request: Request[R], stop: threading.Event) -> R:
        """A truncated or unreadable reply gets a second chance; a refusal gets none."""
        try:
            try:
                return self._persist(request, request.prompt, stop)
            except _Rejected as first:
                if first.better is None:
                    raise
                return self._persist(request, first.better, stop)
        except _Rejected as error:
            raise ModelError(self._message(str(error))) from None

    def _persist(self, request: Request[R], prompt: Prompt, stop: threading.Event) -> R:
        attempt, answered = 0, self._answered
        while True:
            while (wait := self._not_before - monotonic()) > 0 and not self._given_up:
                sleep(wait)
            if self._given_up or stop.is_set():
                raise ModelError(self._given_up or "stopped")
            attempt += 1
            try:
                return self._call(request, prompt)
            except CallFailed as failure:
                if failure.status == 429 and answered != self._answered:
                    # Other threads get through, so this is a queue and no outage.
                    attempt, answered = 1, self._answered
                self._back_off(failure, attempt)

    def _call(self, request: Request[R], prompt: Prompt) -> R:
        with self._meter.call(self._model, prompt) as bill:
            try:
                completion = self._transport.send(prompt)
            except CallFailed as failure:
                bill.tokens = None if failure.maybe_billed else Tokens(0, 0)
                raise
            bill.tokens = completion.tokens
            self._answered += 1
            # Local servers take any word as a key, and a reply may well hold that word.
            if len(self._key) >= _SHORTEST_REAL_KEY:
                completion = replace(completion, text=_without(self._key, completion.text))
            reply = _accept(request, prompt, completion)
            bill.failed = False
            return reply

    def _back_off(self, failure: CallFailed, attempt: int) -> None:
        if failure.status == 401:
            # Not the server's words: they tend to hold a part of the key.
            self._give_up(f"HTTP 401: the key was not accepted; check {self._model.key_variable}")
        if not failure.transient:
            raise ModelError(self._message(str(failure))) from None
        if attempt == ATTEMPTS:
            self._give_up(f"after {ATTEMPTS} attempts, {failure}")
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
        cause = cause.replace(self._key, "[key]") if self._key else cause
        printable = "".join(each if each.isprintable() else " " for each in cause[:_LONGEST_CAUSE])
        return f"{self._model.name}: {printable}"


def _without(key: str, reply: str) -> str:
    """JSON may spell any character of the key as an escape."""
    spellings = (rf"(?:\\?{re.escape(each)}|\\u(?i:{ord(each):04x}))" for each in key)
    return re.sub("".join(spellings), "[key]", reply)


def _accept(request: Request[R], prompt: Prompt, completion: Completion) -> R:
    if completion.ending == "refused":
        raise _Rejected(f"the model refused to answer ({completion.reason})", None)
    if completion.ending == "truncated":
        roomier = replace(prompt, max_tokens=prompt.max_tokens * _ROOM_AFTER_TRUNCATION)
        raise _Rejected(
            f"the reply was truncated, with {prompt.max_tokens} tokens allowed", roomier
        )
    try:
        return request.read(completion.text)
    except ValueError as error:
        # The same prompt would bring the same reply. The error may name a field that the model
        # made up from the user's text, so it stays out of the instructions.
        reminder = (
            "\n\nYour last reply was rejected. Give bare JSON, with exactly the fields described, "
            "and refer only to numbers that are listed."
        )
        reminded = replace(prompt, instructions=prompt.instructions + reminder)
        raise _Rejected(f"the reply is unreadable ({error})", reminded) from None


def _transport(model: Model, key: str, timeout: float) -> Transport:
    if SERVICES[model.service].sdk == "gemini":
        from oraclemem.llm.gemini_transport import GeminiTransport

        return GeminiTransport(model, key, timeout)
    from oraclemem.llm.openai_transport import OpenAITransport

    return OpenAITransport(model, key, timeout)
