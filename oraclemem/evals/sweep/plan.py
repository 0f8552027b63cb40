"""Turn a sweep's settings into tasks."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

from oraclemem.core.errors import InputError
from oraclemem.core.files import sha256
from oraclemem.core.package import Package
from oraclemem.core.package_files import load_package, package_folders
from oraclemem.evals.sweep.choices import Source
from oraclemem.evals.sweep.instances import Drawn, Given, Instance
from oraclemem.evals.sweep.settings import BudgetList, Scoring, seeds_text
from oraclemem.evals.sweep.summary import summarise
from oraclemem.evals.sweep.trial import Trial
from oraclemem.runs.execute import Task
from oraclemem.runs.run import Plan
from oraclemem.writers.estimator import PRIOR, Estimator, train
from oraclemem.writers.methods import METHODS

_TRAINING_SEEDS = 100
_TRAINING_CANDIDATES = 10_000
_STAND_IN = "event_graph"
"""Given packages have no other seeds, so their estimator learns from this distribution."""


def plan_sweep(source: Source, budgets: BudgetList, scoring: Scoring, trains: bool) -> Plan:
    if trains and not _estimates(scoring):
        users = " or ".join(name for name, method in METHODS.items() if method.estimates)
        raise InputError(f"no chosen method would use a trained estimator; add {users}")
    groups, inputs = _given(source, source.folder, scoring) if source.folder else _drawn(source)
    tasks: list[Task] = []
    trials: list[Trial] = []
    trained_on: dict[str, set[str]] = {}
    for name, instances in groups.items():
        estimator = PRIOR
        if trains:
            estimator, trained_on[name] = _trained(_STAND_IN if source.folder else name, source)
        costs = (sum(c.cost for c in each.package().candidates) for each in instances)
        trials.append(Trial(name, budgets.resolve(costs), estimator, scoring))
        tasks += (Task(each.key, partial(trials[-1].run, each)) for each in instances)
    settings = {
        "distributions": list(groups),
        "from_packages": bool(source.folder),
        "seeds": seeds_text(source.seeds),
        "order": source.order,
        **asdict(source.shape),
        "budgets": {t.distribution: [budget.label for budget in t.budgets] for t in trials},
        "budget_shares": [float(share) for share in budgets.shares],
        **asdict(scoring),
        "train_dev_estimator": trains,
        "estimators": {
            t.distribution: t.estimator.coefficients for t in trials if _estimates(scoring)
        },
    }
    return Plan("sweep", settings, tasks, partial(summarise, trained_on=trained_on), inputs)


Groups = Mapping[str, Sequence[Instance]]


def _drawn(source: Source) -> tuple[Groups, dict[str, str]]:
    return {
        name: [Drawn(name, seed, source.shape, source.order) for seed in source.seeds]
        for name in source.distributions
    }, {}


def _given(source: Source, path: Path, scoring: Scoring) -> tuple[Groups, dict[str, str]]:
    instances: list[Instance] = []
    inputs: dict[str, str] = {}
    for folder in package_folders(path):
        name = path.resolve().name if folder == path else folder.name
        package = load_package(folder)
        if scoring.retrieval and not any(query.units for query in package.queries):
            raise InputError("retrieval needs queries that name their required units", folder)
        inputs |= {f"{name}/{file.name}": sha256(file) for file in sorted(folder.glob("*.jsonl"))}
        instances += (Given(name, package, seed, source.order) for seed in source.seeds)
    return {path.resolve().name: instances}, inputs


def _trained(distribution: str, source: Source) -> tuple[Estimator, set[str]]:
    """An estimator and the problems that it saw. No sweep can be given its seeds, all negative."""
    packages: list[Package] = []
    problems = set()
    for seed in range(-1, -1 - _TRAINING_SEEDS, -1):
        instance = Drawn(distribution, seed, source.shape, source.order)
        packages.append(instance.package())
        problems.add(instance.problem(packages[-1]))
        if sum(len(package.candidates) for package in packages) >= _TRAINING_CANDIDATES:
            break
    return train(packages), problems


def _estimates(scoring: Scoring) -> bool:
    return any(METHODS[method].estimates for method in scoring.methods)
