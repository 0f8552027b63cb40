import json
import re
import shlex
import tomllib
from pathlib import Path

import pytest

from benchmarks import real_systems
from scripts import make_picture, make_reference

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "REPRODUCIBILITY.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


def saved_as(name):
    """The program that the docs say to save under that name."""
    text = (ROOT / "docs/extending.md").read_text()
    return re.search(rf"Save\s+this\s+as\s+`{name}`.*?```python\n(.*?)```", text, re.S)[1]


def entry_points(*kinds):
    groups = tomllib.loads(blocks("docs/extending.md", "toml")[0])["project"]["entry-points"]
    return {f"oraclemem.{kind}": groups[f"oraclemem.{kind}"] for kind in kinds}


def test_the_reference_is_what_the_code_says():
    saved = {each.name: each.read_text("utf-8") for each in make_reference.FOLDER.iterdir()}
    assert saved == make_reference.pages(), "run `make docs`"


@pytest.mark.docs
def test_the_readmes_picture_is_what_check_prints():
    assert make_picture.PICTURE.read_text("utf-8") == make_picture.picture(), "run `make docs`"


def test_the_readme_leads_to_every_page():
    links = set(re.findall(r"\]\(([^)#]+)", (ROOT / "README.md").read_text()))
    assert {page.relative_to(ROOT).as_posix() for page in PAGES} - links == {"README.md"}


def test_the_pages_that_the_code_and_the_paper_name_exist():
    files = [*ROOT.glob("*.tex"), *ROOT.glob("paper/*.tex"), *ROOT.glob("training/*.md")]
    files += [*ROOT.glob("oraclemem/**/*.py"), *ROOT.glob("benchmarks/**/*.py")]
    named = {name for each in files for name in re.findall(r"docs/[\w/]+\.md", each.read_text())}
    assert {name for name in named if not (ROOT / name).exists()} == {"docs/plan.md"}  # an example


def test_the_first_examples_run_on_the_documented_files(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    Path("chat.json").write_text(blocks("docs/formats.md", "json")[0])
    Path("memories.jsonl").write_text(blocks("docs/formats.md", "jsonl")[0])
    lines = "".join([*blocks("README.md", "sh"), *blocks("docs/oracle.md", "sh")]).splitlines()
    commands = [line for line in lines if re.match(r"oraclemem (audit chat|verify out)", line)]
    assert [cli(*shlex.split(command)[1:]).code for command in commands] == [0, 0, 0]
    names = {}
    exec(blocks("README.md", "python")[0], names)
    assert names["rows"] == json.loads(Path("out/mine/summary.json").read_text())["rows"]


def test_the_readmes_table_is_the_cached_result():
    summary = json.loads((ROOT / "llm_memory_validation/locomo/summary.json").read_text())
    shown = [(store, "expected") for store in ("mem0", "memu", "floor_extracts")]
    rows = [row for row in summary["rows"] if (row["store"], row["pruner"]) in shown]
    expected = [
        "| {budget} | {store} | {joint_ratio:.2f} ({0:.2f} to {1:.2f}) | {blind_ratio:.2f} "
        "| {loss_extraction:.0%} | {loss_verbosity:.0%} | {loss_selection:.0%} |".format(
            *row["joint_ratio_ci"], **row
        )
        for row in rows
    ]
    assert re.findall(r"^\| \d+%.*", (ROOT / "README.md").read_text(), re.M) == expected
    assert {row["status"] for row in summary["rows"]} == {"proved"}


def cached_rows(folder, name):
    summary = json.loads((ROOT / "llm_memory_validation" / folder / "summary.json").read_text())
    return [row for row in summary["rows"] if row["eval"] == name]


def test_the_figures_on_systems_are_the_cached_results():
    rows, page = cached_rows("systems_locomo", "qa"), (ROOT / "docs/running.md").read_text()
    line = (
        "| {content_recall:.3f} ({0:.3f} to {1:.3f}) | {recall_all:.3f} | {recall_any:.3f} "
        "| {tokens_returned:.0f} | {failed} | {stages[extraction]} | {stages[retrieval]} "
        "| {stages[undiagnosed]} |"
    )
    for row in rows:
        assert line.format(*row["content_recall_ci"], **row) in page
    recalls = [row["recall_all"] for row in rows]
    readme = " ".join((ROOT / "README.md").read_text().split())
    assert f"{min(recalls):.0%} to {max(recalls):.0%} of LoCoMo" in readme
    assert {row["both_unmarked_rate"] for row in cached_rows("probes", "contradiction")} == {1}


@pytest.mark.parametrize("folder", ["real_systems", "keyless_systems"])
def test_the_tables_of_real_systems_are_the_cached_results(folder):
    summary = json.loads((ROOT / "llm_memory_validation" / folder / "summary.json").read_text())
    assert real_systems.table(summary["rows"]) in (ROOT / "docs/real-systems.md").read_text()
    assert all(bool(row["model"]) == bool(row["model_usage"]) for row in summary["rows"])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_table_of_layers_is_the_contract_that_is_checked():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    layers = settings["tool"]["importlinter"]["contracts"][0]["layers"]
    section = (ROOT / "docs/architecture.md").read_text().partition("## Layers")[2].split("##")[0]
    rows = re.findall(r"^\| (`.*?) \|", section, re.M)
    assert [set(re.findall(r"\w+", row)) for row in rows] == [
        set(re.findall(r"\w+", layer)) for layer in layers
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_source_files_that_a_page_names_exist(page):
    named = re.findall(r"`([\w/]+/\w+\.(?:py|sh))`", page.read_text())
    assert [
        name
        for name in named
        if not any((top / name).exists() for top in (ROOT, ROOT / "oraclemem"))
    ] == []
