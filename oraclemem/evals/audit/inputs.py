"""Read an audit's inputs, and give each conversation its share of every store."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from oraclemem.core.costs import COST_RULES, DEFAULT_COST_RULE, cost_rule, warn_if_unspaced
from oraclemem.core.errors import InputError, InputWarning, quoted
from oraclemem.core.files import sha256, text_sha256
from oraclemem.core.package import RAW_SPAN, Package
from oraclemem.core.package_files import load_package, package_folders, package_texts
from oraclemem.core.records import keyword
from oraclemem.core.store import Memory, Store
from oraclemem.core.store_files import load_store
from oraclemem.datasets import load_dataset
from oraclemem.evals.audit.settings import FLOORS, Settings
from oraclemem.judges import get_judge
from oraclemem.packages.conversations import draft_package
from oraclemem.packages.labelling import needs


@dataclass(frozen=True)
class Case:
    """One conversation, and what each store that covers it wrote for it, oldest first."""

    package: Package
    is_draft: bool
    stores: Mapping[str, Sequence[Memory]]


@dataclass(frozen=True)
class Inputs:
    cases: list[Case]
    cost: str
    hashes: dict[str, str]
    notes: list[str]


def read_inputs(
    source: Path, store_sources: Mapping[str, str], settings: Settings, errata: Path | None
) -> Inputs:
    named: Mapping[str, Store] = {}
    if is_draft := not source.is_dir():
        dataset = load_dataset(source, errata)
        cost, named = settings.cost or DEFAULT_COST_RULE, dataset.stores
        packages = [draft_package(conversation, cost) for conversation in dataset.conversations]
        hashes = {"dataset": sha256(source)} | ({"errata": sha256(errata)} if errata else {})
    elif errata:
        raise InputError("errata apply to a data set; give them to `package build` instead", source)
    else:
        packages = _load_packages(source)
        cost = _shared_cost_rule(packages, settings.cost, source)
        hashes = {
            f"package {package.name}": text_sha256("".join(package_texts(package).values()))
            for package in packages
        }

    notes: list[str] = []
    shares: dict[str, dict[str, list[Memory]]] = {}
    for name, where in store_sources.items():
        store = _open_store(name, where, named)
        hashes[f"store {name}"] = sha256(store.path) if store.path else text_sha256(where)
        shares[name] = _share_out(name, store, packages)
        _check_labels(store, shares[name], packages)
        priced = (memory.statement.text for memory in store.memories if memory.cost is None)
        warn_if_unspaced(cost_rule(cost), priced, f"store {name}")
        notes += (f"{name}: {note}." for note in _store_notes(store, shares[name], len(packages)))

    cases = [
        Case(package, is_draft, stores)
        for package in packages
        if (stores := {name: by[package.name] for name, by in shares.items() if package.name in by})
    ]
    notes += _package_notes(cases, get_judge(settings.judge).name)
    return Inputs(cases, cost, hashes, notes)


def _load_packages(source: Path) -> list[Package]:
    packages: dict[str, Package] = {}
    for folder in package_folders(source):
        package = load_package(folder)
        if packages.setdefault(keyword(package.name), package) is not package:
            raise InputError(f"a second package for conversation {quoted(package.name)}", folder)
    return list(packages.values())


def _shared_cost_rule(packages: Sequence[Package], chosen: str | None, source: Path) -> str:
    """Memories must pay by the rule that priced the package's candidates."""
    stated = (str(package.manifest.get("cost_rule")) for package in packages)
    rules = {rule for rule in stated if rule.partition(":")[0].lower() in COST_RULES}
    if chosen and chosen.lower() not in {rule.lower() for rule in rules}:
        rules.add(chosen)
    if len(rules) > 1:
        raise InputError(
            f"the cost rules {' and '.join(sorted(rules))} cannot be mixed; "
            "build the package again with the --cost that you want",
            source,
        )
    return rules.pop() if rules else DEFAULT_COST_RULE


def _open_store(name: str, where: str, named: Mapping[str, Store]) -> Store:
    if name in FLOORS or not name.strip():
        raise InputError(f"a store cannot be called {name!r}; choose another name")
    path = Path(where).expanduser()
    if named and not path.is_file():
        if where in named:
            return named[where]
        if not path.exists():
            raise InputError(f"no such file, nor one of the data set's {', '.join(named)}", path)
    store = load_store(path)
    if not store.memories:
        warnings.warn(f"{path}: holds no memories, so it scores 0", InputWarning, stacklevel=2)
    return store


def _share_out(name: str, store: Store, packages: Sequence[Package]) -> dict[str, list[Memory]]:
    """The store's live memories, for each conversation that it covers."""
    if not store.memories:
        return {package.name: [] for package in packages}
    owners = {keyword(package.name): package.name for package in packages}
    stated = {keyword(memory.conversation or "") for memory in store.memories} - {""}
    if len(packages) == 1:
        if len(stated) == 1 and stated.isdisjoint(owners):
            warnings.warn(
                f"store {name} was written for {quoted(*stated)}, "
                f"and is audited against {quoted(packages[0].name)}",
                InputWarning,
                stacklevel=2,
            )
            owners[stated.pop()] = packages[0].name
        if stated <= set(owners):
            owners[""] = packages[0].name
    shares: dict[str, list[Memory]] = {}
    for memory in store.memories:
        if (owner := owners.get(keyword(memory.conversation or ""))) is not None:
            shares.setdefault(owner, []).extend([] if memory.deleted else [memory])
        elif memory.conversation is None:
            raise store.error(
                memory,
                "conversation is missing, and there are several; "
                f"name it, as in {quoted(packages[0].name)}",
            )
    if not shares:
        raise store.error(
            store.memories[0],
            f"conversation {quoted(store.memories[0].conversation)} is unknown, as are all of "
            f"this store's; they should be like {quoted(packages[0].name)}",
        )
    return shares


def _check_labels(
    store: Store, shares: Mapping[str, Sequence[Memory]], packages: Sequence[Package]
) -> None:
    for package in packages:
        can_judge = bool(needs(package)) or not package.units
        for memory in shares.get(package.name, ()):
            if memory.coverage is None and not can_judge:
                raise store.error(
                    memory,
                    f"coverage is missing, and the units of {quoted(package.name)} have no text "
                    "to judge a memory against",
                )
            for unit in memory.coverage or ():
                if unit not in package.weights:
                    raise store.error(
                        memory,
                        f"dangling reference: {quoted(unit)} is no unit of {quoted(package.name)}",
                    )


def _store_notes(
    store: Store, shares: Mapping[str, Sequence[Memory]], conversations: int
) -> Iterator[str]:
    audited = [memory for memories in shares.values() for memory in memories]
    deleted = sum(memory.deleted for memory in store.memories)
    if len(shares) < conversations:
        yield (
            f"covers only {len(shares)} of the {conversations} conversations, and is scored and "
            "compared on those; its means are not comparable with means over others"
        )
    if strays := len(store.memories) - deleted - len(audited):
        yield f"{strays} of its memories belong to other conversations, and are left out"
    if deleted:
        yield f"{deleted} of its memories are marked as deleted, and are left out"
    if priced := sum(memory.cost is not None for memory in audited):
        yield f"{priced} of its memories state their own cost, which replaces the cost rule"
    if labelled := sum(memory.coverage is not None for memory in audited):
        yield f"{labelled} of its memories state their own coverage, which replaces the judge"
    yield from store.notes


def _package_notes(cases: Sequence[Case], judge: str) -> Iterator[str]:
    saved = [case.package for case in cases if not case.is_draft]
    if any(span.representation != RAW_SPAN for package in saved for span in package.raw_spans):
        yield "Where an experience has no raw span, its costliest candidate stands in for one."
    judged = [
        case.package
        for case in cases
        if not case.is_draft
        and any(memory.coverage is None for store in case.stores.values() for memory in store)
    ]
    if any(package.manifest.get("judge") != judge for package in judged):
        yield (
            f"The package was not labelled by {judge}, which labels the stores, so part of each "
            "gap may be a difference between judges."
        )
    if wordless := sum(len(package.units) - len(needs(package)) for package in judged):
        yield f"{wordless} units have no text, so the judge finds them in no memory."
