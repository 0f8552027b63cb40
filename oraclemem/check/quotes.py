"""Memories that repeat whole turns word for word, as stores of raw messages do.

No judge is needed to see that the logs bear these out. A part of a turn is left to the judge, since
the rest may take it back.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

from oraclemem.core.package import Experience, Statement


class Quotes:
    def __init__(self, turns: Sequence[Experience]) -> None:
        self._turns: dict[str, list[Experience]] = defaultdict(list)
        for turn in turns:
            self._turns[_plain(turn.statement.text)].append(turn)
        speakers = "|".join(map(re.escape, {turn.statement.speaker or "user" for turn in turns}))
        self._lead = re.compile(rf"^(?:\[(\d+-\d+-\d+)[ \d:]*\] )?({speakers}): ", re.I | re.M)

    def source(self, memory: Statement) -> str | None:
        """The turn that it repeats. Of several, each led by `[DATE] NAME:`, the first user's."""
        if whole := self._find(memory.text, memory.speaker, None):
            return whole.id
        before, *led = self._lead.split(memory.text)
        lines = zip(led[2::3], led[1::3], led[::3], strict=True)
        found = [self._find(*line) for line in lines]
        turns = list(filter(None, found))
        if before.strip() or len(turns) < len(found):
            return None
        return next((turn.id for turn in turns if turn.role == "user"), None)

    def _find(self, text: str, speaker: str | None, day: str | None) -> Experience | None:
        """The latest, since what was said again holds again."""
        for turn in reversed(self._turns.get(_plain(text), ())):
            said = turn.statement
            is_theirs = (
                speaker.casefold() == (said.speaker or "user").casefold()
                if speaker
                else turn.role == "user"
            )
            if is_theirs and day in (None, said.time and said.time.date().isoformat()):
                return turn
        return None


def _plain(text: str) -> str:
    return " ".join(text.split())
