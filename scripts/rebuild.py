"""Run the listed experiments afresh, and cache what is free of data-set text."""

import argparse
import os
import shutil
import sys
import tomllib
from collections.abc import Callable
from fnmatch import fnmatch
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import oraclemem
from oraclemem._api import carry_out
from oraclemem.cli.options import job_count
from oraclemem.core.budgets import budget_labels
from oraclemem.core.costs import DEFAULT_COST_RULE
from oraclemem.core.files import sha256, write_text
from oraclemem.evals.audit import Settings
from oraclemem.evals.sensitivity.plan import Choices, plan_sensitivity
from oraclemem.evals.transfer import plan_transfer
from oraclemem.judges import DEFAULT_JUDGE
from oraclemem.packages.build import build_packages
from oraclemem.runs.execute import Workers
from oraclemem.runs.folder import MANIFEST, MARKDOWN, RAW_RESULTS, SUMMARY

ROOT = Path(__file__).resolve().parents[1]
LISTS = (ROOT / "runs/sweeps.toml", ROOT / "llm_memory_validation/experiments.toml")
CACHED = (MANIFEST, SUMMARY, MARKDOWN)
"""An audit's page and its details/ quote the data set, so they are never copied."""

Locate = Callable[[str], Path]


def sweep(folder: Path, data: Locate, datasets: tuple[str, ...] = (), **arguments: Any) -> Any:
    slices = arguments.pop("slices", False)
    for file in datasets:
        packages = arguments["package"] = folder.with_name("packages") / folder.name
        for _ in build_packages(
            data(file), packages, DEFAULT_COST_RULE, DEFAULT_JUDGE, slices=slices
        ):
            pass
    return oraclemem.sweep(**arguments, out_dir=folder)


def audit(folder: Path, data: Locate, source: str, stores: dict[str, str], **arguments: Any) -> Any:
    # A store without a suffix is one of the data set's own.
    files = {name: data(file) if Path(file).suffix else file for name, file in stores.items()}
    if "errata" in arguments:
        arguments["errata"] = data(arguments["errata"])
    return oraclemem.audit(data(source), files, **arguments, out_dir=folder)


def sensitivity(
    folder: Path,
    data: Locate,
    source: str,
    stores: dict[str, str],
    budgets: str,
    draws: int,
    **workers: Any,
) -> Any:
    files = {name: str(data(file)) for name, file in stores.items()}
    settings = Settings(budget_labels(budgets), DEFAULT_JUDGE)
    plan = plan_sensitivity(data(source), files, settings, None, Choices(draws))
    return carry_out(plan, folder, Workers(**workers))


def transfer(
    folder: Path,
    data: Locate,
    package: str,
    datasets: dict[str, str],
    trainings: dict[str, list[str]],
    budgets: list[int],
    shuffles: int,
    **workers: Any,
) -> Any:
    built = {name: folder.with_name("packages") / name for name in datasets}
    for name, file in datasets.items():
        for _ in build_packages(data(file), built[name], DEFAULT_COST_RULE, DEFAULT_JUDGE):
            pass
    paths = {key: [built.get(name, Path(name)) for name in each] for key, each in trainings.items()}
    plan = plan_transfer(Path(package), paths, budgets, shuffles)
    return carry_out(plan, folder, Workers(**workers))


KINDS: dict[str, Callable[..., Any]] = {
    "sweep": sweep,
    "audit": audit,
    "sensitivity": sensitivity,
    "transfer": transfer,
}


def rebuild(cache: Path, data: Locate, kind: str = "sweep", **arguments: Any) -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, cache.name)
        result = KINDS[kind](folder, data, **arguments, jobs=job_count(None), progress=True)
        if faults := [*result.errors, *result.summary.get("failed_checks", ())]:
            sys.exit(f"{cache} is left as it was: {faults[0]}")
        digest = sha256(folder / RAW_RESULTS)
        write_text(cache / "raw_results.sha256", f"{digest}  {RAW_RESULTS}\n")
        for file in CACHED:
            shutil.copyfile(folder / file, cache / file)
    print(f"{cache}: {len(result):,} rows", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", default=["*"], help="experiments, such as exact_500 or 'lo*'; or runs"
    )
    shared = os.environ.get("ORACLEMEM_TEST_DATA")
    parser.add_argument(
        "--data",
        type=Path,
        default=shared and Path(shared, "data"),
        help="holds locomo/, longmemeval/ and stores/ (default: $ORACLEMEM_TEST_DATA/data)",
    )
    options = parser.parse_args()

    def data(file: str) -> Path:
        if not options.data or not (options.data / file).is_file():
            parser.error(f"{file} is needed; give the folder that holds it as --data")
        return Path(options.data, file)

    listed = {
        path.parent / name: arguments
        for path in LISTS
        for name, arguments in tomllib.loads(path.read_text(encoding="utf-8")).items()
    }
    chosen: list[Path] = []
    for name in options.names:
        matches = [at for at in listed if fnmatch(at.name, name) or at.parent.name == name]
        if not matches:
            known = ", ".join(at.name for at in listed)
            parser.error(f"unknown experiment {name!r}; choose from {known}")
        chosen += matches
    for cache in dict.fromkeys(chosen):
        rebuild(cache, data, **listed[cache])


if __name__ == "__main__":
    main()
