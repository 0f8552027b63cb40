"""One hundred small fictional packages, model-written and model-labelled.

README.md, beside this file, gives the source format and the rules for labels and weights.
"""

from importlib.resources import files

from oraclemem.core.costs import DEFAULT_COST_RULE
from oraclemem.core.package import Package
from oraclemem.packages.examples.source import read_examples

THEMES = ("fact", "update", "chain", "deletion", "scope", "interval", "abstention")


def load_examples(cost: str = DEFAULT_COST_RULE) -> list[Package]:
    """Every example, in order of name, priced by the named cost rule."""
    packages: list[Package] = []
    for theme in THEMES:
        text = (files(__name__) / f"{theme}.txt").read_text(encoding="utf-8")
        packages += read_examples(text, theme, cost)
    return sorted(packages, key=lambda package: package.name)
