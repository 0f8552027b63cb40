"""The commands `package build` and `package check`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from oraclemem.cli.options import Cost, Errata, Judge, Slices
from oraclemem.core.costs import DEFAULT_COST_RULE

if TYPE_CHECKING:
    from oraclemem.core.package import Package

app = typer.Typer(help="Build and check packages.", no_args_is_help=True)


@app.command()
def build(
    dataset: Annotated[
        Path, typer.Argument(metavar="DATASET", help="A file, or a data set's name.")
    ],
    out_dir: Annotated[Path, typer.Option(metavar="DIR", help="Gets a folder per conversation.")],
    cost: Cost = None,
    judge: Judge = "lexical",
    errata: Errata = None,
    slices: Slices = False,
) -> None:
    """Make one package of each conversation, and list what had to be repaired."""
    from oraclemem.packages.build import build_packages

    packages = build_packages(dataset, out_dir, cost or DEFAULT_COST_RULE, judge, errata, slices)
    for folder, package in packages:
        print(_size(folder, package))
        for repair in package.manifest["repairs"]:
            print(f"  {repair}")


@app.command()
def check(
    path: Annotated[Path, typer.Argument(metavar="DIR", help="A package, or a folder of them.")],
) -> None:
    """Find dangling ids (exit 2), changed hashes (exit 1) and units that nothing covers."""
    from oraclemem.core.package_files import package_folders, read_package
    from oraclemem.packages.check import findings

    failed = False
    for folder in package_folders(path):
        package = read_package(folder)
        found = list(findings(folder, package))
        print(_size(folder, package) + ("" if found else "; no findings"))
        for finding in found:
            print(f"  {'FAILED' if finding.fails else 'note'}: {finding.message}")
            failed |= finding.fails
    raise typer.Exit(int(failed))


def _size(folder: Path, package: "Package") -> str:
    return (
        f"{folder}: {len(package.groups)} experiences, {len(package.candidates)} candidates, "
        f"{len(package.units)} units, raw cost {package.raw_cost}"
    )
