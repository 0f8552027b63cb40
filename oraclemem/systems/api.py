"""`oraclemem.run`.

`locomo` and `longmemeval` read `--dataset` if it is in their format, and else the file that
`datasets pull` fetched (`longmemeval-s`). With neither, their rows are `skipped`. `all` without
`--dataset` asks about the demo's one conversation, and says so.

A wrong option is refused before anything runs, whichever evals are chosen. One that nothing reads,
such as `--subject` without `conflicts` or `--seed` without `--random`, gives a warning.

The same command resumes as any run does, and also runs a backend that was skipped and is now ready.
It refuses if a backend that took part has changed its version, its models or, for your own, its
source file.

Ingestion resumes at the exchange that was in flight, and adds only what is missing. A backend with
neither `resume` nor sources cannot say what arrived, so it starts that conversation again in a
fresh namespace.

A backend's process that hangs is ended, and after three hangs in a row the backend is given up. The
others go on. Probes delete their namespaces as they go.
"""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from oraclemem.backends.catalogue import Backends, find_systems
from oraclemem.core.errors import InputError, quoted
from oraclemem.core.lists import Listed, items
from oraclemem.core.results import Results
from oraclemem.judges import as_saved
from oraclemem.llm import Client
from oraclemem.llm.costs import Estimate, read_price
from oraclemem.report.results import carry_out
from oraclemem.runs.gates import GateCheck, all_pass
from oraclemem.runs.run import Plan
from oraclemem.systems.conflicts.subjects import is_backend
from oraclemem.systems.evals import choose_evals, plan_run
from oraclemem.systems.gates import Gates
from oraclemem.systems.harness import Harness
from oraclemem.systems.plan import ResultRow
from oraclemem.systems.report import REPORT
from oraclemem.systems.settings import RunSettings, read_settings

_CLIENT_OPTIONS = (
    "estimate",
    "max_cost",
    "price",
    "concurrency",
    "max_tokens",
    "model_cache",
    "offline",
)


class SystemResults(Results[ResultRow]):
    """One row per backend and eval, as a list.

    Attributes:
        summary: all of `summary.json`.
        errors: the tasks that failed, and why. No row includes them.
        gates: what each gate found.
        estimates: with `estimate=True`, what the model calls would cost. Nothing is run then.
        reused: how many tasks were not done again, since `out_dir` had their results.
    """

    def __init__(
        self,
        summary: dict[str, Any],
        gates: Sequence[GateCheck] = (),
        estimates: Sequence[Estimate] = (),
        reused: int = 0,
    ) -> None:
        super().__init__(map(ResultRow, summary["rows"]))
        self.summary, self.gates, self.estimates = summary, list(gates), list(estimates)
        self.reused = reused
        self.errors: list[dict[str, str]] = summary["errors"]

    @property
    def passed(self) -> bool:
        """Whether the command would exit with 0: no task failed, and no gate."""
        return not self.errors and all_pass(self.gates)


class _Estimated(Exception):
    """Stops a run of which only the estimate is wanted."""


def run(
    backends: Backends = (),
    evals: Listed = "qa",
    *,
    out_dir: str | PathLike[str] | None = None,
    jobs: int = 1,
    progress: bool = False,
    client: Client | None = None,
    check: Callable[[Plan], None] | None = None,
    **options: Any,
) -> SystemResults:
    """Run memory systems, and evaluate what they store and serve.

    Args:
        backends: names, classes or instances, as in `["verbatim", "mem0@raw", MyBackend]`. A dict
            gives classes and instances names of your own.
        evals: such as `["audit", "qa"]`, or `"all"`.
        out_dir: the run folder, which also holds the stores. The same call resumes it. Without
            one nothing is kept, and the stores are deleted.
        client: an `oraclemem.llm.Client`, in the place of `max_cost` and the like.
        check: is shown the plan before any work, and may raise to refuse it.
        options: every other option of `oraclemem run`, such as `min_ratio`. `dataset` also takes
            the conversations themselves, as `audit` does.

    With `jobs` above 1, call this under `if __name__ == "__main__":`.

    Returns:
        One row per backend and eval, with its `status` and that eval's metrics.

    Raises:
        InputError: for a wrong argument, before anything is run. A gate that fails raises
            nothing: see `passed`.
    """
    names = choose_evals(options.pop("eval", evals))
    progress = not options.pop("quiet", not progress)
    settings = read_settings({**options, "jobs": jobs, "progress": progress})
    if not isinstance(out_dir, str | PathLike | None):
        raise InputError(f"out_dir must be a path, not {quoted(out_dir)}")
    subjects = items(settings.subject)
    probed = list(filter(is_backend, subjects))
    settings = replace(
        settings, judge=as_saved(settings.judge, None if settings.fresh else out_dir)
    )
    settings = replace(settings, subject=",".join(n for n in subjects if n not in probed))
    with ExitStack() as held:
        path = Path(held.enter_context(TemporaryDirectory()) if out_dir is None else out_dir)
        gates = Gates(path, settings)
        if client is None:
            client = held.enter_context(closing(_client(settings)))
        elif not isinstance(client, Client):
            raise InputError(f"client must be an oraclemem.llm.Client, not {quoted(client)}")
        elif own := settings.changed(*_CLIENT_OPTIONS):
            raise InputError(f"give client or {', '.join(own)}, but not both")
        systems = find_systems(backends, probed)
        harness = Harness(systems, settings, path, client, keep_stores=out_dir is not None)
        held.callback(harness.close)
        try:
            plan = plan_run(harness, names)
        except _Estimated as stop:
            return SystemResults({"rows": [], "errors": []}, estimates=stop.args[0])
        gates.review(plan)
        if check:
            check(plan)
        done = carry_out(plan, path, harness.workers, REPORT, settings.fresh)
        return SystemResults(done.summary, gates.apply(), reused=done.reused)


def _client(settings: RunSettings) -> Client:
    def stop(estimates: list[Estimate]) -> None:
        raise _Estimated(estimates)

    return Client(
        max_cost=settings.max_cost,
        price=read_price(settings.price) if isinstance(settings.price, str) else settings.price,
        cache_dir=settings.model_cache,
        offline=settings.offline,
        concurrency=settings.concurrency,
        timeout=max(settings.timeout, Client.timeout),
        max_tokens=settings.max_tokens,
        progress=settings.progress,
        on_estimate=stop if settings.estimate else None,
    )
