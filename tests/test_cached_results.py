"""The repository may hold results computed from the data sets, and none of their text."""

import json
import re
import tomllib
from pathlib import Path

import pytest

RESULTS = Path(__file__).parents[1] / "llm_memory_validation"
EXPERIMENTS = tomllib.loads((RESULTS / "experiments.toml").read_text(encoding="utf-8"))
PHRASE = 7
"""Shorter runs of words meet by chance."""


def phrases(text):
    words = re.findall(r"[a-z][a-z0-9]*", re.sub(r"\\(u....|.)", " ", text).lower())
    return zip(*(words[start:] for start in range(PHRASE)), strict=False)


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_each_experiment_is_cached_whole_and_without_its_page_or_details(name):
    files = {path.name for path in (RESULTS / name).iterdir()}
    assert files == {"manifest.json", "raw_results.sha256", "summary.json", "summary.md"}
    summary = json.loads((RESULTS / name / "summary.json").read_text(encoding="utf-8"))
    assert summary["rows"] and summary["errors"] == []


def test_no_cached_file_shares_a_phrase_with_a_data_set_or_a_store(shared):
    cached = {
        phrase: path
        for path in RESULTS.rglob("*")
        if path.is_file()
        for phrase in phrases(path.read_text(encoding="utf-8"))
    }
    sources = [
        path
        for folder in ("locomo", "longmemeval", "stores")
        for path in (shared / "data" / folder).glob("*.json*")
    ]
    assert cached and sources
    for source in sources:
        copied = filter(cached.get, phrases(source.read_text(encoding="utf-8")))
        assert not {" ".join(phrase): cached[phrase] for phrase in copied}, source.name
