"""Audit outside stores against the exact optimum, one conversation at a time."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from oraclemem.core.errors import InputError
from oraclemem.evals.audit.conversation import audit_conversation
from oraclemem.evals.audit.inputs import read_inputs
from oraclemem.evals.audit.settings import Settings
from oraclemem.evals.audit.summary import summarise
from oraclemem.judges import get_judge
from oraclemem.oracle import solve
from oraclemem.runs.execute import Task
from oraclemem.runs.run import Plan

__all__ = ["Settings", "plan_audit"]


def plan_audit(
    source: Path, stores: Mapping[str, str], settings: Settings, errata: Path | None = None
) -> Plan:
    """Read and check every input, so that bad input is refused before a folder is claimed."""
    if not stores:
        raise InputError("no store to audit; name one, as in --store mine=memories.jsonl")
    judge = get_judge(settings.judge)
    inputs = read_inputs(source, stores, settings, errata)
    settings = replace(settings, cost=inputs.cost)
    # The oracle refuses a bad setting even on an empty package.
    solve(replace(inputs.cases[0].package, candidates=()), 0, **settings.for_oracle())
    about = {
        "source": source.resolve().name,
        "conversations": list(inputs.cases.ids),
        "stores": list(stores),
        "judge": {"name": judge.name, "agreement": judge.agreement},
        "notes": inputs.notes,
    }
    return Plan(
        kind="audit",
        settings={**asdict(settings), "judge": judge.name, "stores": list(stores)},
        inputs=inputs.hashes,
        tasks=[
            Task(
                key, partial(audit_conversation, settings=settings), partial(inputs.cases.read, at)
            )
            for at, key in enumerate(inputs.cases.ids)
        ],
        summarise=partial(summarise, about=about),
    )
