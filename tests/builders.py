"""Small packages and files that a reader can work out on paper."""

import json

from oraclemem.core.package import ONE, Candidate, Package, Unit


def make_package(weights, candidates, name="tiny"):
    """From `{unit: weight}` and rows of `(id, experience, cost, {unit: coverage})`."""
    return Package(
        name=name,
        units=tuple(Unit(unit, round(weight * ONE)) for unit, weight in weights.items()),
        candidates=tuple(
            Candidate(key, group, cost, {unit: round(a * ONE) for unit, a in coverage.items()})
            for key, group, cost, coverage in candidates
        ),
    )


def write_lines(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path
