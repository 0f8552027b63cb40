"""Run the sweeps in runs/sweeps.toml afresh, or the named ones, and cache their summaries."""

import shutil
import sys
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

import oraclemem
from oraclemem.cli.options import job_count
from oraclemem.core.files import sha256, write_text
from oraclemem.runs.folder import MANIFEST, MARKDOWN, RAW_RESULTS, SUMMARY

RUNS = Path(__file__).resolve().parents[1] / "runs"
EXPERIMENTS = tomllib.loads((RUNS / "sweeps.toml").read_text(encoding="utf-8"))


def rebuild(name: str) -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        arguments = EXPERIMENTS[name]
        result = oraclemem.sweep(**arguments, out_dir=folder, jobs=job_count(None), progress=True)
        if faults := [*result.errors, *result.summary["failed_checks"]]:
            sys.exit(f"{name} is left as it was: {faults[0]}")
        digest = sha256(folder / RAW_RESULTS)
        write_text(RUNS / name / "raw_results.sha256", f"{digest}  {RAW_RESULTS}\n")
        for file in (MANIFEST, SUMMARY, MARKDOWN):
            shutil.copyfile(folder / file, RUNS / name / file)
    print(f"runs/{name}: {sum(row['n'] for row in result):,} raw rows")


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(EXPERIMENTS):
        sys.exit(f"unknown sweep {min(unknown)!r}; choose from {', '.join(EXPERIMENTS)}")
    for name in sys.argv[1:] or EXPERIMENTS:
        rebuild(name)
