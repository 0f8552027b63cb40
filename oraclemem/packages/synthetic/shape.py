"""The sizes of synthetic packages."""

from dataclasses import dataclass

from oraclemem.core.errors import InputError

SMALLEST, LARGEST = 5, 10_000


@dataclass(frozen=True)
class Shape:
    """The sizes that a user can set. Each distribution reads those that it names."""

    size: int = 40
    normal_count: int = 3
    update_count: int = 2

    def __post_init__(self) -> None:
        if not SMALLEST <= self.size <= LARGEST:
            raise InputError(f"size must be from {SMALLEST} to {LARGEST}, not {self.size}")
        counts = self.normal_count, self.update_count
        if min(counts) < 0 or not 1 <= self.normal_count + 2 * self.update_count <= LARGEST:
            raise InputError(
                "the normal count and the update count must be 0 or more, and give from 1 to "
                f"{LARGEST} experiences, not {counts[0]} and {counts[1]}"
            )
