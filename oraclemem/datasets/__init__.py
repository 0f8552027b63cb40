"""Read conversations and their questions."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from oraclemem.core.conversation import Dataset
from oraclemem.core.errors import InputError, quoted
from oraclemem.core.files import read_records
from oraclemem.core.records import Record, keyword
from oraclemem.datasets import chats, locomo
from oraclemem.datasets.errata import apply_errata


@dataclass(frozen=True)
class _Format:
    fields: tuple[str, ...]
    """A record with any of these is in this format."""
    read: Callable[[list[Record]], Dataset]


_FORMATS = {
    "chats": _Format(chats.TURN_LISTS, chats.read),
    "LoCoMo": _Format(("qa", "sample_id"), locomo.read),
}


def load_dataset(path: Path, errata: Path | None = None) -> Dataset:
    """Read a file of conversations. Its fields tell which format it is in."""
    records = read_records(path)
    if len(records) == 1 and records[0].has("conversations"):
        records = records[0].records("conversations")
    if not records:
        raise InputError("holds no conversation", path, 1)
    dataset = _format_of(records[0]).read(records)
    seen: dict[str, Record] = {}
    for conversation, record in zip(dataset.conversations, records, strict=True):
        first = seen.setdefault(keyword(conversation.id), record)
        if first is not record:
            raise record.error(
                f"duplicate conversation {quoted(conversation.id)}, first on line {first.line}"
            )
    return apply_errata(dataset, errata) if errata else dataset


def _format_of(record: Record) -> _Format:
    for known in _FORMATS.values():
        if any(map(record.has, known.fields)):
            return known
    expected = " or ".join(f"{known.fields[0]} ({name})" for name, known in _FORMATS.items())
    raise record.error(f"not a conversation: it should have the field {expected}")
