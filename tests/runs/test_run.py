import os
import random
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

from oraclemem import InputError
from oraclemem.runs.execute import Workers
from oraclemem.runs.run import run
from tests.runs.plans import die_once, finish, plan, square

ROOT = Path(__file__).parents[2]


@pytest.fixture
def expected(tmp_path):
    return finish(plan(), tmp_path / "clean")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_workers_do_not_change_the_rows(tmp_path, expected):
    assert expected[0]["rows"] == [{"total": 3 * 506}]
    assert finish(plan(partial(square, pause=0.01)), tmp_path / "run", jobs=2) == expected


def test_a_journal_cut_anywhere_resumes_and_repeats_no_finished_work(tmp_path, expected):
    raw = expected[1]
    for cut in [0, len(raw) - 1, len(raw), *random.Random(0).sample(range(len(raw)), 25)]:
        (tmp_path / "clean" / "raw_results.jsonl").write_bytes(raw[:cut])
        done = []

        def work(number, done=done):
            done.append(number)
            return square(number)

        assert finish(plan(work), tmp_path / "clean") == expected
        assert done == list(range(raw[:cut].count(b"\n") // 3, 12))


def test_a_damaged_line_in_the_middle_is_done_again(tmp_path, expected):
    damaged = expected[1].replace(b'{"number": 4, "part": 1', b"\0\0")
    (tmp_path / "clean" / "raw_results.jsonl").write_bytes(damaged)
    assert finish(plan(), tmp_path / "clean") == expected


def test_an_error_is_counted_apart_and_tried_again(tmp_path, expected):
    summary, _ = finish(plan(lambda n: square(n) if n != 3 else 1 / 0), tmp_path / "run")
    assert summary["rows"] == [{"total": 3 * (506 - 9)}]
    assert summary["errors"] == [{"task": "3", "cause": "ZeroDivisionError: division by zero"}]
    assert finish(plan(), tmp_path / "run") == expected


def test_other_settings_a_busy_folder_and_a_strangers_files_are_refused(tmp_path, expected):
    folder = tmp_path / "clean"
    before = contents(folder)
    with pytest.raises(InputError, match=r"other settings \(count\)"):
        finish(plan(count=5), folder)
    with run(plan(), folder, Workers()), pytest.raises(InputError, match="in use"):
        finish(plan(), folder)
    assert contents(folder) == before

    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match="no run made"):
        finish(plan(), tmp_path)
    assert (tmp_path / "report.html").read_text() == "mine"


def start(folder, pause, **options):
    command = [sys.executable, "-m", "tests.runs.plans", folder, str(pause)]
    return subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True, **options)


@pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals")
def test_a_killed_run_leaves_no_worker_and_resumes(tmp_path):
    raw = tmp_path / "run" / "raw_results.jsonl"
    for stop, size in ((signal.SIGKILL, 500), (signal.SIGINT, 3000)):
        process = start(raw.parent, 0.1)
        while process.poll() is None and not (raw.exists() and raw.stat().st_size > size):
            time.sleep(0.01)
        process.send_signal(stop)
        process.communicate(timeout=60)  # The pipe closes only when the workers have gone too.
        assert not (raw.parent / "summary.json").exists()
    assert finish(plan(count=60), raw.parent) == finish(plan(count=60), tmp_path / "clean")


def test_a_full_disk_says_so_and_resumes(tmp_path):
    resource = pytest.importorskip("resource")
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (5000, 5000))
    process = start(tmp_path / "run", 0, preexec_fn=limit)
    assert "the same command resumes" in process.communicate(timeout=60)[1]
    assert finish(plan(count=60), tmp_path / "run") == finish(plan(count=60), tmp_path / "clean")


def test_a_dead_worker_process_is_reported_and_the_run_resumes(tmp_path, expected):
    fragile = plan(partial(die_once, marker=tmp_path / "died"))
    with pytest.raises(OSError, match="worker process died"):
        finish(fragile, tmp_path / "run", jobs=2)
    assert finish(fragile, tmp_path / "run") == expected


def test_a_dask_cluster_that_loses_a_worker_gives_the_same_rows(tmp_path, expected):
    from distributed import LocalCluster

    fragile = plan(partial(die_once, marker=tmp_path / "died"))
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        assert finish(fragile, tmp_path / "run", scheduler=cluster.scheduler_address) == expected
    assert (tmp_path / "died").exists()
