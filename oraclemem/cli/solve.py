"""The `solve` and `verify` commands."""

import json
from pathlib import Path
from typing import Annotated

import typer

PackageFolder = Annotated[Path, typer.Argument(metavar="PACKAGE", help="A package folder.")]


def solve(
    package: PackageFolder,
    budgets: Annotated[str, typer.Option(metavar="LIST", help="Such as 300,600 or 2%,5%.")],
    per_experience: Annotated[
        int, typer.Option(min=1, metavar="K", help="Candidates allowed of one experience.")
    ] = 1,
    solver: Annotated[
        str, typer.Option(metavar="NAME", help="auto, or force highs, cpsat or cbc.")
    ] = "auto",
    time_limit: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="For each budget.")
    ] = None,
    prove: Annotated[
        bool, typer.Option("--prove", help="Search until the optimum is proved.")
    ] = False,
    certificate: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the stores and their proofs here.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with the stores.")] = False,
) -> None:
    """Find the best store within each budget."""
    from oraclemem import oracle
    from oraclemem.core.errors import InputError
    from oraclemem.core.files import write_text
    from oraclemem.core.package_files import load_package

    if certificate and certificate.is_dir():
        raise InputError("is a folder; name a file for the certificate", certificate)
    loaded = load_package(package)
    solutions = oracle.solve(
        loaded,
        budgets,
        per_experience=per_experience,
        solver=solver,
        time_limit=time_limit,
        prove=prove,
    )
    if certificate:
        data = oracle.certificate(loaded, solutions)
        write_text(certificate, json.dumps(data, separators=(",", ":")) + "\n")
    if as_json:
        print(json.dumps({"results": [solution.to_dict() for solution in solutions]}))
        return
    rows = [("budget", "value", "upper bound", "status", "kept", "cost")] + [
        (s.budget, f"{s.value:.6f}", f"{s.upper_bound:.6f}", s.status, len(s.selected), s.cost)
        for s in solutions
    ]
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        print(*(str(cell).rjust(width) for cell, width in zip(row, widths, strict=True)), sep="  ")


def verify(
    package: PackageFolder,
    certificate: Annotated[
        Path, typer.Argument(metavar="CERTIFICATE", help="A file from solve --certificate.")
    ],
) -> None:
    """Check a certificate exactly. Exit 0 only if it holds for the package."""
    from oraclemem.core.errors import InputError
    from oraclemem.core.files import read_text
    from oraclemem.core.package_files import load_package
    from oraclemem.oracle import check_certificate
    from oraclemem.oracle.verify import Rejected

    loaded, text = load_package(package), read_text(certificate)
    try:
        data = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg}", certificate, error.lineno) from None
    except (ValueError, RecursionError):
        raise InputError("nested too deeply, or a number is too long", certificate, 1) from None
    try:
        print(*check_certificate(loaded, data), sep="\n")
    except Rejected as error:
        typer.echo(f"rejected: {error}", err=True)
        raise typer.Exit(1) from None
