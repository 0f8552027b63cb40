"""The forms of a candidate that generators offer and writers tell apart. Others are allowed."""

from oraclemem.core.package import RAW_SPAN as RAW_SPAN

ATOMIC_FACT = "atomic_fact"
SUMMARY = "summary"
GRAPH_EDGE = "graph_edge"
TOMBSTONE = "tombstone"
COMPOUND_UPDATE = "compound_update"
INTERVAL_FACT = "interval_fact"
SCOPED_FACT = "scoped_fact"
UNCERTAINTY_NOTE = "uncertainty_note"

INVALIDATION = "invalidation"
"""The kind of unit that says an old value no longer holds."""
