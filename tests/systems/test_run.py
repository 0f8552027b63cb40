import json
import signal
import subprocess
import sys
from collections import Counter

import pytest

import oraclemem
from oraclemem.formats.sample import CONVERSATION
from oraclemem.llm import Client
from tests.backends.faulty import logged

FAULTY = "tests.backends.faulty:"
TURNS = 40


@pytest.fixture
def chats(tmp_path):
    """Five short conversations. Only the first has a speaker called Ann."""
    records = [
        {
            "id": f"chat{n}",
            "turns": [
                {
                    "id": "answer_1",
                    "speaker": who,
                    "time": "2024-05-06",
                    "text": f"I keep {n} bees.",
                }
            ],
            "questions": [
                {"question": "What do I keep?", "answer": f"{n} bees", "evidence": ["answer_1"]}
            ],
        }
        for n, who in enumerate(["Ann", "Bo", "Cy", "Di", "Ed"], 2)
    ]
    (tmp_path / "chats.json").write_text(json.dumps(records))
    return tmp_path / "chats.json"


def command(backends, out, dataset=CONVERSATION, *more):
    where = ["--dataset", dataset, "--out-dir", out]
    rest = ["--eval", "audit", "--budgets", "100%", "--jobs", 1, *where, *more]
    return ["run", "--backends", backends, *rest]


def rows(out):
    return {row["backend"]: row for row in json.loads((out / "summary.json").read_text())["rows"]}


def stored(out):
    (path,) = (out / "stores").glob("*.jsonl")
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_an_exported_store_audits_to_the_same_figures_and_intervals_by_itself(out, chats):
    backend = f"{FAULTY}KeepsOnlyAnn"
    rows = oraclemem.run([backend, "verbatim"], "audit", dataset=chats, budgets=50, out_dir=out)
    alone = oraclemem.audit(chats, {"mine": out / "stores/verbatim.jsonl"}, 50)
    nested = json.loads((out / "audit/summary.json").read_text())["rows"]
    for row, audited, store in [(rows[0], nested, backend), (rows[1], alone, "mine")]:
        (expected,) = (r for r in audited if (r["store"], r["pruner"]) == (store, "salience"))
        for name in ("value", "package_ratio", "union_ratio", "joint_ratio", "loss_extraction"):
            assert (row[name], row[f"{name}_ci"]) == (expected[name], expected[f"{name}_ci"])
    assert (out / "audit/report.html").exists()


def test_a_backend_gets_every_turn_with_its_date_and_speaker_and_no_label(cli, out, chats):
    assert cli(*command(f"{FAULTY}Spy", out, chats)).code == 0
    names, exchanges = zip(*(event[1:] for event in logged()), strict=True)
    assert len(set(names)) == 5
    assert "speaker='Ann'" in exchanges[0]
    assert "datetime(2024, 5, 6" in exchanges[0]
    assert not any(word in "".join(names + exchanges) for word in ("answer_", "chat", "What"))
    assert stored(out)[0]["sources"] == ["answer_1"]


def test_a_limit_chooses_questions_and_never_shortens_a_history(cli, out):
    assert cli(*command("verbatim", out, CONVERSATION, "--limit", 1, "--random")).code == 0
    assert len(stored(out)) == TURNS


def test_the_export_waits_for_background_writes(cli, out):
    assert cli(*command(f"{FAULTY}Lagging", out)).code == 0
    assert len(stored(out)) == TURNS


def test_a_store_that_kept_nothing_of_a_conversation_scores_zero_on_it(cli, out, chats):
    assert cli(*command(f"{FAULTY}KeepsOnlyAnn,{FAULTY}KeepsNothing", out, chats)).code == 0
    figures = [(row["n"], row["union_ratio"]) for row in rows(out).values()]
    assert figures == [(5, pytest.approx(0.2)), (5, 0)]


def test_backends_that_are_not_set_up_are_skipped_with_the_reason(cli, out):
    done = cli(*command(f"{FAULTY}NeedsKey,{FAULTY}NeedsPackage", out))
    assert done.code == 0
    assert [(row["status"], row["reason"]) for row in rows(out).values()] == [
        ("skipped", "set NEEDY_API_KEY"),
        ("skipped", "pip install '.[needy]'"),
    ]
    assert "Nothing was measured" in (out / "report.html").read_text()


def test_a_backend_may_join_a_run_later_and_its_rows_are_never_dropped(cli, out, monkeypatch):
    both = command(f"verbatim,{FAULTY}NeedsKey", out)
    assert cli(*both).code == 0
    monkeypatch.setenv("NEEDY_API_KEY", "now-set")
    assert cli(*both).code == 0
    assert [row["joint_ratio"] > 0 for row in rows(out).values()] == [True, True]
    before = (out / "raw_results.jsonl").read_bytes()
    monkeypatch.delenv("NEEDY_API_KEY")
    done = cli(*both)
    assert done.code == 2
    assert "NeedsKey, which is not ready now" in done.err
    assert (out / "raw_results.jsonl").read_bytes() == before


def test_a_run_does_not_resume_on_another_model_of_the_server(cli, out, monkeypatch):
    codes = []
    for model in ("small", "large"):
        monkeypatch.setenv("SERVERS_MODEL", model)
        codes.append(cli(*command(f"{FAULTY}NamesItsModel", out)).code)
    assert codes == [0, 2]
    assert "model: small" in (out / "summary.md").read_text()


def test_a_hung_backend_times_out_and_is_given_up_while_the_others_finish(cli, out, chats):
    done = cli(*command(f"{FAULTY}Hangs,verbatim", out, chats, "--timeout", 0.7))
    hung, sound = rows(out).values()
    assert done.code == 1
    assert (hung["status"], hung["errors"], hung["union_ratio"]) == ("errors", 5, None)
    assert (sound["status"], sound["union_ratio"]) == ("ok", 1)
    assert logged() == ["hang"] * 3
    assert "ingest timed out after 0.7 s" in done.out


def test_a_run_in_which_everything_timed_out_shows_no_figure(cli, out):
    both = ["--eval", "audit,qa"]
    done = cli(*command(f"{FAULTY}NeverReady", out, CONVERSATION, *both, "--ready-timeout", 1))
    assert done.code == 1
    for text in (done.out, (out / "summary.md").read_text(), (out / "report.html").read_text()):
        assert "INCOMPLETE" in text
        assert "Nothing was measured" in text
        assert not any(word in text.lower() for word in ("ratio", "recall"))


def test_an_export_that_cannot_be_audited_stops_no_other_backend(cli, out):
    assert cli(*command(f"{FAULTY}PaddedIds,verbatim", out)).code == 1
    padded, sound = rows(out).values()
    assert (padded["status"], padded["union_ratio"], sound["union_ratio"]) == ("errors", None, 1)
    assert "its export cannot be audited" in padded["reason"]


def test_a_reason_names_only_the_evals_in_which_a_backend_had_it(cli, out):
    cli(*command(f"{FAULTY}NeedsKey", out, CONVERSATION, "--eval", "audit,qa"))
    summary = json.loads((out / "summary.json").read_text())
    summary["rows"][1]["backend"] = "other"
    (out / "summary.json").write_text(json.dumps(summary))
    assert "Skipped: other in qa: set NEEDY_API_KEY." in cli("report", out).out


def test_a_failed_export_is_an_error_until_it_works_and_shows_no_key(
    cli, out, tmp_path, monkeypatch
):
    monkeypatch.setenv("FLAKY_API_KEY", "sk-very-secret")
    (tmp_path / "down").touch()
    done = cli(*command(f"{FAULTY}Flaky", out))
    assert done.code == 1
    assert "HTTP 504 for [FLAKY_API_KEY]" in " ".join(done.out.split())
    assert rows(out)[f"{FAULTY}Flaky"]["loss_extraction"] is None
    assert not any(b"very-secret" in path.read_bytes() for path in out.rglob("*") if path.is_file())
    (tmp_path / "down").unlink()
    assert cli(*command(f"{FAULTY}Flaky", out)).code == 0
    assert len(stored(out)) == TURNS


def test_a_model_failure_that_a_backend_hides_is_an_error_and_nothing_is_paid_twice(
    cli, out, scripted, monkeypatch
):
    monkeypatch.setenv("CUSTOM_API_KEY", "the-users-key")
    arguments = command(
        f"{FAULTY}Swallows", out, CONVERSATION, "--backend-model", "custom/scripted"
    )
    scripted.reply = lambda request: "{}" if len(scripted.chats) < 4 else "not JSON"
    done = cli(*arguments)
    assert done.code == 1
    assert "went on after a model failed" in " ".join(done.out.split())
    paid = scripted.chats[:3]
    scripted.chats, scripted.reply = [], lambda request: "{}"
    assert cli(*arguments).code == 0
    assert len(stored(out)) == TURNS
    notes = (out / "summary.md").read_text()
    assert "leaves out 3 calls served by the cache" in notes
    assert "custom/scripted was not called at a service's own address" in notes
    assert not any(request in paid for request in scripted.chats)
    assert set(logged()) == {None}


@pytest.mark.parametrize(
    ("backend", "ending", "written_twice"),
    [
        ("Killed", signal.SIGKILL, 0),
        ("Killed", signal.SIGINT, 0),
        # With no sources and no `resume`, only a fresh namespace rules out duplicates.
        ("KilledWithoutSources", signal.SIGKILL, 9),
        ("KilledInMemory", signal.SIGKILL, 9),
    ],
)
def test_a_run_killed_in_mid_exchange_resumes_without_duplicates(
    cli, out, tmp_path, backend, ending, written_twice
):
    (tmp_path / "signal").write_text(str(int(ending)))
    arguments = command(FAULTY + backend, out)
    # A shell ignores Ctrl-C in its background jobs, and Python then keeps it so.
    start = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "from oraclemem.cli import main; main()"
    )
    first = subprocess.run([sys.executable, "-c", start, *map(str, arguments)], capture_output=True)
    assert first.returncode in (-signal.SIGKILL, 130)
    assert b"Traceback" not in first.stderr
    assert len(logged()) == 9
    assert cli(*arguments).code == 0
    assert len({row["text"] for row in stored(out)}) == len(stored(out)) == TURNS
    assert len(logged()) == TURNS + written_twice


def test_a_store_that_is_not_empty_at_the_start_is_neither_scored_nor_deleted(cli, out, tmp_path):
    assert cli(*command(f"{FAULTY}OneStoreForAll", tmp_path / "earlier")).code == 0
    done = cli(*command(f"{FAULTY}OneStoreForAll", out))
    assert done.code == 1
    assert "a fresh namespace already holds 40 memories" in " ".join(done.out.split())
    assert cli("backends", "clean", out).out == "Deleted 0 namespace(s).\n"
    assert "clean_up" not in {event[0] for event in logged()}


def test_cleaning_deletes_the_runs_own_namespaces_alone(cli, out, tmp_path, chats):
    for folder in (out, tmp_path / "other"):
        cli(*command(f"{FAULTY}Spy", folder, chats))
    made = [name for _, name, _ in logged()]
    assert len(set(made)) == 10
    assert cli("backends", "clean", out).out == "Deleted 5 namespace(s).\n"
    assert {event[1] for event in logged() if event[0] == "clean_up"} == set(made[:5])
    assert cli("report", out).code == 0

    record = next((tmp_path / "other").rglob("namespace.json"))
    record.write_text(json.dumps({**json.loads(record.read_text()), "name": "production"}))
    done = cli("backends", "clean", tmp_path / "other")
    assert "a namespace that oraclemem did not make" in done.err
    assert ["clean_up", "production"] not in logged()
    assert (done.code, done.out) == (1, "Deleted 4 namespace(s).\n")


def test_skip_ingest_reuses_another_runs_store_or_says_why_it_cannot(cli, out, tmp_path, chats):
    spy, again = f"{FAULTY}Spy", tmp_path / "again"
    cli(*command(spy, out))
    writes = len(logged())
    reuse = ["--skip-ingest", "--stores-from", out]
    for arguments, message in [
        (command(spy, again, CONVERSATION, "--skip-ingest"), "--stores-from"),
        (command(spy, again, chats, *reuse), "holds no finished store"),
        (
            command(spy, again, CONVERSATION, *reuse, "--exchange-turns", 4),
            "differs in its exchange_turns",
        ),
    ]:
        done = cli(*arguments)
        assert (done.code, again.exists()) == (2, False)
        assert message in done.err
    assert cli(*command(spy, again, CONVERSATION, *reuse)).code == 0
    assert stored(again) == stored(out)
    assert cli("backends", "clean", again).out == "Deleted 0 namespace(s).\n"
    assert Counter(event[0] for event in logged()) == {"ingest": writes}


def test_results_do_not_depend_on_the_number_of_jobs(cli, out, tmp_path, chats):
    tables = []
    for jobs in (1, 2):
        cli(*command("verbatim,extractive", out / str(jobs), chats, "--jobs", jobs))
        tables.append([{**row, "ingest_seconds": 0} for row in rows(out / str(jobs)).values()])
    assert tables[0] == tables[1]


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--eval", "recall"], "unknown eval 'recall'; choose from audit, qa"),
        (["--backends", ""], "no backend is named"),
        (["--limit", 0], "limit must be 1 or more"),
        (["--timeout", "nan"], "a timeout must be"),
        (["--budgets", "lots"], "lots"),
        (["--cost", "grams"], "grams"),
        (["--stores-from", "x"], "--stores-from goes with --skip-ingest"),
    ],
)
def test_bad_options_are_refused_before_anything_is_made(cli, out, more, message):
    done = cli(*command("verbatim", out, CONVERSATION, *more))
    assert (done.code, out.exists()) == (2, False)
    assert message in done.err


@pytest.mark.parametrize(("timeout", "patience"), [(5, 600), (4000, 4000)])
def test_a_model_gets_as_long_as_its_backend(cli, out, monkeypatch, timeout, patience):
    seen = []
    monkeypatch.setattr(Client, "close", lambda client: seen.append(client.timeout))
    cli(*command("verbatim", out, CONVERSATION, "--timeout", timeout))
    oraclemem.run("verbatim", dataset=CONVERSATION, timeout=timeout)
    assert seen == [patience, patience]


def test_a_folder_that_holds_someones_audit_is_left_alone(cli, out):
    (out / "audit").mkdir(parents=True)
    done = cli(*command("verbatim", out))
    assert done.code == 2
    assert [path.name for path in out.iterdir()] == ["audit"]
