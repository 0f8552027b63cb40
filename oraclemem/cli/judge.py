"""`oraclemem judge`: measure a coverage judge."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from oraclemem.cli.models import with_model_options

if TYPE_CHECKING:
    from oraclemem.judges.agreement import Agreement
    from oraclemem.llm import Client

app = typer.Typer(help="Measure a coverage judge.", no_args_is_help=True)


@app.command()
@with_model_options
def score(
    cells: Annotated[Path, typer.Argument(help="Labelled cells, as JSON Lines.", metavar="CELLS")],
    judge: Annotated[
        str | None,
        typer.Option(help="lexical, or llm:SERVICE/MODEL.  [default: lexical]", metavar="NAME"),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    *,
    client: "Client",
) -> None:
    """Compare a judge's labels with reference labels: "full" against "not full"."""
    from oraclemem.core.files import json_text
    from oraclemem.judges import DEFAULT_JUDGE, get_judge
    from oraclemem.judges.agreement import score_judge
    from oraclemem.judges.cells import judge_cells, read_cells

    chosen = get_judge(DEFAULT_JUDGE if judge is None else judge, client)
    reference = read_cells(cells)
    client.estimate(partial(judge_cells, chosen), [reference])
    agreement = score_judge(chosen, reference)
    if as_json:
        print(json_text({"judge": chosen.name, **agreement.to_dict()}), end="")
    else:
        _print_agreement(chosen.name, agreement)


def _print_agreement(judge: str, agreement: "Agreement") -> None:
    interval = agreement.kappa_interval
    spread = f" (95% interval {interval[0]:.2f} to {interval[1]:.2f})" if interval else ""
    print(f"{judge} on {agreement.n} cells, full against not full")
    print(f"kappa      {_figure(agreement.kappa)}{spread}")
    print(f"precision  {_figure(agreement.precision)}")
    print(f"recall     {_figure(agreement.recall)}")
    print("\nreference" + "".join(f"{f'judged {label}':>12}" for label in agreement.confusion))
    for label, counts in agreement.confusion.items():
        print(f"{label:>9}" + "".join(f"{count:>12}" for count in counts.values()))


def _figure(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.2f}"
