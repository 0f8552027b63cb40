"""Start the real servers on free loopback ports, from the environments under out/servers/.

Each gets a scratch home folder and none of your variables, and what it stored goes when it stops.
Their logs stay in out/servers/.
"""

import json
import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, build_opener

from oraclemem.backends.protocol import Endpoint

ROOT = Path(__file__).parents[2]
BUILT = ROOT / "out" / "servers"
START_SECONDS = 900
STOP_SECONDS = 20


def program(system, name):
    path = BUILT / system / "bin" / name
    if not path.exists():
        raise OSError(f"{path} is missing; scripts/build_servers.sh builds it")
    return str(path)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def answers(url):
    with suppress(OSError), build_opener(ProxyHandler({})).open(url, timeout=10):
        return True
    return False


@contextmanager
def running(name, command, home, is_ready, variables=(), stop=signal.SIGTERM, **options):
    log = BUILT / f"{name}.log"
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), "DO_NOT_TRACK": "1"}
    with log.open("wb") as output:
        process = subprocess.Popen(
            command,
            cwd=home,
            env={**environment, **dict(variables)},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            **options,
        )
    try:
        deadline = time.monotonic() + START_SECONDS
        while not is_ready():
            if process.poll() is not None or time.monotonic() > deadline:
                ending = log.read_text(errors="replace")[-2000:]
                raise OSError(f"{name} did not start; {log} ends with:\n{ending}")
            time.sleep(0.5)
        yield
    finally:
        process.send_signal(stop)
        with suppress(subprocess.TimeoutExpired):
            process.wait(STOP_SECONDS)
        process.kill()
        process.wait()


@contextmanager
def postgres():
    """Yields its address."""
    port = str(free_port())
    user = {"user": "nobody"} if os.geteuid() == 0 else {}  # It refuses to run as root.
    with TemporaryDirectory() as home:
        if user:
            shutil.chown(home, **user)
        create = [program("postgres", "initdb"), "-D", "data", "-U", "letta", "-A", "trust"]
        subprocess.check_output([*create, "-E", "UTF8", "--no-locale", "-N"], cwd=home, **user)
        where = ["-h", "127.0.0.1", "-p", port]
        command = [program("postgres", "postgres"), "-D", "data", "-F", "-k", "", *where]

        def is_ready():
            return not subprocess.call([program("postgres", "pg_isready"), "-q", *where])

        with running("postgres", command, home, is_ready, stop=signal.SIGINT, **user):
            yield f"postgresql://letta:none@127.0.0.1:{port}/postgres?sslmode=disable"


@contextmanager
def letta(embedder: Endpoint, database):
    """Its chat models are those that the embedder's address lists."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    script = Path(__file__).with_name("run_letta.py")
    command = [
        program("letta", "python"),
        script,
        str(port),
        embedder.model,
        str(embedder.dimensions),
    ]
    variables = {
        "LETTA_PG_URI": database,
        "LETTA_DISABLE_TRACING": "true",
        "OPENAI_BASE_URL": embedder.base_url,
        "OPENAI_API_KEY": embedder.api_key,
    }
    with (
        TemporaryDirectory() as home,
        running("letta", command, home, lambda: answers(f"{url}/v1/health/"), variables),
    ):
        yield url


@contextmanager
def openviking(model, dimensions, root_key=None):
    """Without a key it trusts every caller, which it allows on loopback alone."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    service = {"provider": "openai", "api_base": model.base_url, "api_key": "none"}
    access = {"auth_mode": "api_key", "root_api_key": root_key} if root_key else {}
    with TemporaryDirectory() as home:
        settings = {
            "storage": {"workspace": f"{home}/data"},
            "server": {"host": "127.0.0.1", "port": port, **access},
            "embedding": {
                "dense": {**service, "model": "scripted-embedder", "dimension": dimensions}
            },
            "vlm": {**service, "model": "scripted"},
        }
        Path(home, "settings.json").write_text(json.dumps(settings))
        with running(
            "openviking-keyed" if root_key else "openviking",
            [program("openviking", "openviking-server"), "--config", "settings.json"],
            home,
            lambda: answers(f"{url}/health"),
            {"LITELLM_LOCAL_MODEL_COST_MAP": "True"},
        ):
            yield url
