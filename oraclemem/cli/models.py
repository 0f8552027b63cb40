"""The options that every command which can call a language model shares."""

import sys
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from oraclemem.cli.options import with_options

if TYPE_CHECKING:
    from oraclemem.llm import Client
    from oraclemem.llm.costs import Estimate
    from oraclemem.llm.meter import Counts


def _client(
    quiet: bool,
    *,
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Print what the model calls would cost, and stop.")
    ] = False,
    max_cost: Annotated[
        float | None,
        typer.Option(metavar="USD", help="The most that this command may spend on models."),
    ] = None,
    price: Annotated[
        str | None,
        typer.Option(
            metavar="IN,OUT", help="USD per million tokens, for a model with no listed price."
        ),
    ] = None,
    concurrency: Annotated[
        int, typer.Option(min=1, metavar="N", help="Model calls in flight at once.")
    ] = 4,
    max_tokens: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="N",
            help="More room for each reply and its reasoning.  [default: 4096, or a backend's own]",
        ),
    ] = None,
    model_cache: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where results are kept.  [default: your cache folder]"),
    ] = None,
    offline: Annotated[
        bool, typer.Option("--offline", help="Use cached replies, and call no model.")
    ] = False,
) -> "Client":
    from oraclemem.llm import Client
    from oraclemem.llm.costs import read_price

    return Client(
        max_cost=max_cost,
        price=None if price is None else read_price(price),
        cache_dir=model_cache,
        offline=offline,
        concurrency=concurrency,
        max_tokens=max_tokens,
        progress=not quiet,
        on_estimate=_print_and_stop if estimate else partial(_announce, quiet),
    )


def with_model_options(command: Callable[..., None]) -> Callable[..., None]:
    """Put the options above in the place of the command's keyword `client`, and make it of them."""

    def call(arguments: dict[str, Any], chosen: dict[str, Any]) -> None:
        quiet = arguments.get("quiet", False)
        client = _client(quiet, **chosen)
        # A backend that may take this long may spend it all waiting for its model.
        client.timeout = max(client.timeout, arguments.get("timeout", 0))
        try:
            with closing(client):
                command(**arguments, client=client)
        finally:
            for model, counts in () if quiet else client.meter.usage.items():
                print(f"used: {model}: {_describe(counts)}", file=sys.stderr)

    return with_options(command, "client", _client, call)


def _announce(quiet: bool, estimates: "list[Estimate]") -> None:
    for estimate in () if quiet else estimates:
        print(f"estimate: {estimate}", file=sys.stderr)


def _print_and_stop(estimates: "list[Estimate]") -> None:
    print("\n".join(map(str, estimates)) or "No model would be called.")
    raise typer.Exit


def _describe(counts: "Counts") -> str:
    cost, ceiling = counts["cost_usd"], counts["cost_ceiling_usd"]
    if ceiling is None:
        spent = "price unknown"
    else:
        spent = f"at most ${ceiling:.4f}" if cost is None else f"${cost:.4f}"
    return (
        "{calls:,} calls ({failed_calls:,} failed, {unmetered_calls:,} with no token count) and "
        "{replayed_calls:,} from the cache; {input_tokens:,} tokens in and {output_tokens:,} out; "
    ).format_map(counts) + spent
