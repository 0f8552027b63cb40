"""Run real memory systems on LoCoMo, then audit, question and `check` what each one wrote.

    make real-systems ARGS="--model openai/gpt-6-luna --max-cost 20"
    make real-systems ARGS="--backends mempalace@chroma,mempalace@aaak"

Each backend gets its own run folder in --out-dir, with the check's in `check/`. The same command
resumes them. `summary.json` has a row for each, with its models, and holds no memory's text.

A-Mem and Letta get environments of their own, and scripts/build_servers.sh says what that needs.
`mcp-memory` needs `make mcp-memory` first.

Unless LETTA_BASE_URL names a server, Letta's is started here, on the same models and under the same
cap as the others. Its database goes when it stops, so an unfinished run of Letta starts again.
"""

import argparse
import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import oraclemem
from oraclemem.backends.catalogue import find_system
from oraclemem.backends.endpoints import Endpoints
from oraclemem.core.budgets import DEFAULT_BUDGETS
from oraclemem.core.defaults import DEFAULT_EMBEDDER, EVERYDAY_JUDGE, EXCHANGE_TURNS
from oraclemem.core.errors import InputError
from oraclemem.core.files import file_name, json_text, read_records, write_text
from oraclemem.core.lists import items
from oraclemem.core.records import plain
from oraclemem.formats.downloads import locate
from oraclemem.llm import Client
from oraclemem.llm.costs import read_price
from oraclemem.runs.folder import RunFolder
from scripts.servers import launch

MCP_MEMORY = launch.ROOT / ".venv/node/node_modules/.bin/mcp-server-memory"
NO_MODEL = "llamacpp/none"
"""Letta makes no agent without a model's name, though its archive never calls one."""
FIGURES = {
    "audit": ("memories", "words", "package_ratio", "package_ratio_ci"),
    "qa": ("content_recall", "content_recall_ci", "content_recall_n", "tokens_returned", "stages"),
}
Row = dict[str, Any]


def slice_of(samples: list[Row], names: list[str], turns: int | None) -> list[Row]:
    if unknown := set(names) - {each["sample_id"] for each in samples}:
        raise InputError(f"LoCoMo has no conversation {min(unknown)}")
    if turns is not None and turns < 1:
        raise InputError(f"--turns must be 1 or more, not {turns}")
    chosen = [each for each in samples if not names or each["sample_id"] in names]
    return [opening(each, turns) for each in chosen] if turns else chosen


def opening(sample: Row, turns: int) -> Row:
    """Its first turns, and the questions that have all of their evidence there."""
    whole = sample["conversation"]
    talk, kept = {key: whole[key] for key in ("speaker_a", "speaker_b")}, set[str]()
    for number in sorted(int(m[1]) for key in whole if (m := re.fullmatch(r"session_(\d+)", key))):
        session, date = f"session_{number}", f"session_{number}_date_time"
        if said := whole[session][: turns - len(kept)]:
            talk |= {date: whole[date], session: said}
            kept.update(turn["dia_id"] for turn in said)
    asked = [qa for qa in sample["qa"] if qa["evidence"] and kept.issuperset(qa["evidence"])]
    return {"sample_id": sample["sample_id"], "conversation": talk, "qa": asked}


def build(system: str) -> None:
    if subprocess.call([launch.ROOT / "scripts/build_servers.sh", system], stdout=sys.stderr):
        raise OSError(f"the environment of {system} was not built; leave it out of --backends")


@contextmanager
def letta_server(client: Client, model: str | None, embedder: str) -> Iterator[None]:
    build("letta")
    with closing(Endpoints(client, model or NO_MODEL, embedder)) as endpoints:
        chat, vectors = endpoints.chat(), endpoints.embedder()
        with launch.postgres() as database, launch.letta(vectors, database) as url:
            handles = {
                "LETTA_MODEL": f"openai-proxy/{chat.model}",
                "LETTA_EMBEDDING": f"openai/{vectors.model}",
            }
            with patch.dict(os.environ, handles, LETTA_BASE_URL=url):
                yield


def is_finished(folder: Path) -> bool:
    return (folder / "summary.json").exists() and not RunFolder(folder).summary["errors"]


def measure(backend: str, logs: Path, client: Client, asked: argparse.Namespace) -> Row:
    folder = asked.out_dir / file_name(backend)
    needs = find_system(backend).capabilities
    writes = needs.model == "given" or (needs.model == "own" and not needs.verbatim)
    if writes and not asked.model:
        return {"backend": backend, "status": "skipped", "cause": "give --model"}
    if backend == "amem" and "ORACLEMEM_AMEM_PYTHON" not in os.environ:
        build("amem")
        os.environ["ORACLEMEM_AMEM_PYTHON"] = launch.program("amem", "python")
    with ExitStack() as held:
        if backend.partition("@")[0] == "letta" and "LETTA_BASE_URL" not in os.environ:
            if folder.exists() and not is_finished(folder):
                shutil.rmtree(folder)
            held.enter_context(letta_server(client, asked.model, asked.embedder))
        results = oraclemem.run(
            backend,
            list(FIGURES),
            dataset=logs,
            out_dir=folder,
            backend_model=asked.model if needs.model == "given" else None,
            embedder=asked.embedder,
            exchange_turns=asked.exchange_turns,
            budgets=asked.budgets,
            timeout=client.timeout,
            judge=asked.judge,
            client=client,
            progress=True,
        )
    if skipped := [each["reason"] for each in results if each.status == "skipped"]:
        return {"backend": backend, "status": "skipped", "cause": skipped[0]}
    (about,) = results.summary["backends"].values()
    models = {role: model["name"] for role, model in about["models"].items()}
    usage = RunFolder(folder).manifest.get("model_usage", {}).get(asked.model)
    row = {
        "backend": backend,
        "versions": about["versions"],
        "model": models.get("model") if writes else None,
        "embedder": models.get("embedder"),
        "model_usage": usage,
    }
    if results.errors:
        return {**row, "status": "failed", "cause": results.errors[0]["cause"]}
    row |= {name: each[name] for each in results for name in FIGURES[each["eval"]]}
    if row["memories"]:
        (store,) = (folder / "stores").glob("*.jsonl")
        checked = oraclemem.check(
            logs, store, judge=asked.judge, out_dir=folder / "check", client=client, progress=True
        )
        row |= {"facts": checked.facts, "findings": checked.counts}
    return {**row, "status": "ok"}


def share(row: Row, name: str) -> str:
    if row[name] is None:
        return ""
    interval = row[f"{name}_ci"]  # One conversation may give none.
    return f"{row[name]:.2f}" + (" ({:.2f} to {:.2f})".format(*interval) if interval else "")


def table(rows: list[Row]) -> str:
    lines = [
        "| Backend | Model | Memories | Words | Package ratio | Content recall | Findings |",
        "|---|---|--:|--:|---|---|---|",
    ]
    for row in rows:
        if row["status"] == "ok":
            found = [f"{n:,} {kind}" for kind, n in row.get("findings", {}).items() if n]
            cells = [f"{row['memories']:,}", f"{row['words']:,}"]
            cells += [share(row, "package_ratio"), share(row, "content_recall")]
            cells.append(", ".join(found) or ("none" if row["memories"] else "it stored nothing"))
        else:
            cells = ["", "", "", "", f"{row['status']}: {row['cause']}"]
        model = (row.get("model") or "none").rpartition("/")[2]
        lines.append(f"| `{row['backend']}` | {model} | {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--locomo", type=Path, default="locomo", help="its file (default: the pulled one)")
    add("--backends", default="mem0,amem,letta,graphiti", help="default: %(default)s")
    add("--model", metavar="SERVICE/MODEL", help="the language model that the systems write with")
    add("--conversations", nargs="+", default=[], metavar="ID", help="default: all ten")
    add("--turns", type=int, metavar="N", help="only the first N of each conversation")
    add("--out-dir", type=Path, default=Path("out/real-systems"), help="default: %(default)s")
    add("--allow-failures", action="store_true", help="exit with 0 though a backend failed")
    same = parser.add_argument_group("as in `oraclemem run`").add_argument
    same("--embedder", default=DEFAULT_EMBEDDER)
    same("--exchange-turns", type=int, default=EXCHANGE_TURNS)
    same("--budgets", default=DEFAULT_BUDGETS)
    same("--judge", default=EVERYDAY_JUDGE)
    same("--timeout", type=float, default=3600)
    same("--max-cost", type=float)
    same("--price", type=read_price)
    return parser.parse_args()


def main() -> int:
    asked = arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the servers stop too.
    if MCP_MEMORY.exists():
        os.environ.setdefault("MCP_MEMORY_COMMAND", str(MCP_MEMORY))
    backends = items(asked.backends)
    for backend in backends:
        find_system(backend)  # A misspelt name should not wait for those before it.
    whole = [plain(each) for each in read_records(locate(asked.locomo))]
    samples = slice_of(whole, asked.conversations, asked.turns)
    logs = asked.out_dir / "locomo.json"
    write_text(logs, json_text(samples))
    client = Client(max_cost=asked.max_cost, price=asked.price, timeout=asked.timeout)
    with closing(client):
        rows = [measure(backend, logs, client, asked) for backend in backends]
    summary = {
        "conversations": [each["sample_id"] for each in samples],
        **{name: getattr(asked, name) for name in ("turns", "exchange_turns", "budgets", "judge")},
        "rows": rows,
    }
    write_text(asked.out_dir / "summary.json", json_text(summary))
    print(table(rows), end="")
    allowed = {"ok", "failed"} if asked.allow_failures else {"ok"}
    return any(row["status"] not in allowed for row in rows)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
