"""`raw_results.jsonl` as the record of finished work.

A task's rows are appended together, and each says how many there are. So the rows that a kill
or a full disk cut short are known to be incomplete, and their task is run again.
"""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from oraclemem.core.files import json_lines, replacing
from oraclemem.runs.execute import Row


class Journal:
    def __init__(self, path: Path) -> None:
        self._path = path
        path.touch()
        self._spans = dict(_finished_spans(path))
        end = max((end for _, end in self._spans.values()), default=0)
        if path.stat().st_size > end:
            with path.open("r+b") as file:
                file.truncate(end)

    def __contains__(self, key: str) -> bool:
        return key in self._spans

    def append(self, key: str, rows: Sequence[Row]) -> None:
        lines = json_lines({**row, "task": key, "task_rows": len(rows)} for row in rows)
        with self._path.open("ab") as file:
            start = file.tell()
            self._spans[key] = start, start + file.write(lines.encode())

    def arrange(self, keys: Sequence[str]) -> None:
        """Put the rows in the tasks' order, so that the file does not depend on the workers."""
        arranged: dict[str, tuple[int, int]] = {}
        position = 0
        for key in filter(self.__contains__, keys):
            start, end = self._spans[key]
            arranged[key] = position, position + end - start
            position += end - start
        if arranged != self._spans:
            with replacing(self._path) as new, self._path.open("rb") as old:
                for start, end in map(self._spans.__getitem__, arranged):
                    old.seek(start)
                    new.write(old.read(end - start))
            self._spans = arranged


def _finished_spans(path: Path) -> Iterator[tuple[str, tuple[int, int]]]:
    """Each finished task, with the bytes that its rows take up."""
    task, start, count, position = None, 0, 0, 0
    with path.open("rb") as file:
        for line in file:
            key, expected = _marks(line)
            if key != task:
                task, start, count = key, position, 0
            position += len(line)
            count += 1
            if key is not None and count == expected:
                yield key, (start, position)
                task = None


def _marks(line: bytes) -> tuple[str | None, int]:
    try:
        row = json.loads(line)
        return (row["task"], row["task_rows"]) if line.endswith(b"\n") else (None, 0)
    except (ValueError, KeyError, TypeError):
        return None, 0
