"""How well the two passes over the bundled examples agreed, before anything was settled."""

from oraclemem.core.files import json_text
from oraclemem.core.package import ONE
from oraclemem.judges.agreement import measure_agreement
from oraclemem.packages.examples import load_decisions, load_examples


def main() -> None:
    decisions = load_decisions()
    disputed = {
        (row["conversation"], cell["id"], cell["unit_id"]): (cell["first"], cell["second"])
        for row in decisions
        for cell in row["disagreements"]
    }
    cells = []
    for package in load_examples():
        for candidate in package.candidates:
            for unit in package.weights:
                agreed = (candidate.coverage.get(unit, 0) / ONE,) * 2
                labels = disputed.get((package.name, candidate.id, unit), agreed)
                cells.append((*labels, package.name))
    first, second, examples = zip(*cells, strict=True)
    any_first, any_second = ([float(label > 0) for label in each] for each in (first, second))
    corrected = {row["conversation"] for row in decisions if row["decision"] == "corrected"}
    figures = {
        "full": measure_agreement(first, second, examples).to_dict(),
        "any": measure_agreement(any_first, any_second, examples).to_dict(),
        "disagreements": len(disputed),
        "cells_corrected": sum(len(row["corrections"]) for row in decisions),
        "examples_corrected": len(corrected),
    }
    print(json_text(figures), end="")


if __name__ == "__main__":
    main()
