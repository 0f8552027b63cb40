"""One hundred small fictional packages, model-written and model-labelled.

README.md, beside this file, gives the source format and the rules for labels and weights.
"""

import json
from importlib.resources import files
from pathlib import Path
from typing import Any

from oraclemem.core.costs import DEFAULT_COST_RULE
from oraclemem.core.errors import InputError
from oraclemem.core.files import json_lines, write_text
from oraclemem.core.package import Package
from oraclemem.core.package_files import save_package
from oraclemem.packages.examples.source import read_examples

THEMES = ("fact", "update", "chain", "deletion", "scope", "interval", "abstention")
_DECISIONS = "annotation_decisions.jsonl"


def load_examples(cost: str = DEFAULT_COST_RULE) -> list[Package]:
    """Every example, in order of name, priced by the named cost rule."""
    packages: list[Package] = []
    for theme in THEMES:
        packages += read_examples(_read(f"{theme}.txt"), theme, cost)
    return sorted(packages, key=lambda package: package.name)


def load_decisions() -> list[dict[str, Any]]:
    """What the second pass made of each question, and the cells on which the passes differed."""
    return [json.loads(line) for line in _read(_DECISIONS).splitlines()]


def save_examples(out_dir: Path, cost: str = DEFAULT_COST_RULE) -> list[Package]:
    """Write each example, with its decisions, into a folder of its own."""
    if out_dir.exists() and (not out_dir.is_dir() or any(out_dir.iterdir())):
        raise InputError("exists, and packages are never overwritten; name a new folder", out_dir)
    packages, decisions = load_examples(cost), load_decisions()
    for package in packages:
        save_package(package, out_dir / package.name)
        own = (row for row in decisions if row["conversation"] == package.name)
        write_text(out_dir / package.name / _DECISIONS, json_lines(own))
    return packages


def _read(name: str) -> str:
    return (files(__name__) / name).read_text(encoding="utf-8")
