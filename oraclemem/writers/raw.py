"""Blind writers that keep experiences whole."""

from random import Random

from oraclemem.writers.stream import Place, Stream, first_that_fit, whole


def recency_raw(stream: Stream, budget: int) -> list[Place]:
    return first_that_fit([whole(forms) for forms in reversed(stream.arrivals)], budget)


def reservoir_raw(stream: Stream, budget: int) -> list[Place]:
    spans = [whole(forms) for forms in stream.arrivals]
    return first_that_fit(Random(stream.seed).sample(spans, len(spans)), budget)
