"""Compare the oracle with brute force or HiGHS on seeded packages, and verify every certificate.

python -m benchmarks.oracle_differential [COUNT]
"""

import sys
from collections import Counter
from pathlib import Path

from tqdm import trange

from oraclemem.core.files import json_text, write_text
from tests.oracle.differential import compare

SUMMARY = Path(__file__).parents[1] / "runs/oracle_benchmark/differential.json"


def main(count=10_000):
    references, steps, failures = Counter(), Counter(), []
    for seed in trange(count, disable=None):
        try:
            reference, certificate = compare(seed)
        except Exception as error:
            failures.append(seed)
            print(f"seed {seed}: {error!r}", file=sys.stderr)
            continue
        references[reference] += 1
        steps.update(step["step"] for result in certificate["results"] for step in result["proof"])
    summary = {"packages": count, "failed_seeds": failures, "agreed": references, "steps": steps}
    write_text(SUMMARY, json_text(summary))
    print(json_text(summary))
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
