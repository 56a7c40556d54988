import contextlib
import json
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import pytest
from loopback import server_fixture
from store_helpers import (
    failing,
    google_lines,
    litter,
    stored,
    without_years,
    write,
    write_google,
    year_counts,
)

import ngramcount

distributed = pytest.importorskip("distributed")
server = pytest.fixture(server_fixture, name="server")
PATIENCE = 180


class Cluster(NamedTuple):
    address: str
    scheduler: subprocess.Popen
    workers: dict[str, subprocess.Popen]


@pytest.fixture
def cluster(tmp_path, server):
    with contextlib.ExitStack() as processes:

        def start(*arguments):
            loopback = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0"]
            command = [sys.executable, "-m", "dask", *arguments, *loopback, "--no-dashboard"]
            process = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL)
            processes.enter_context(process)
            processes.callback(process.kill)
            return process

        contact = ["--scheduler-file", str(tmp_path / "scheduler.json")]
        scheduler = start("scheduler", "--port", "0", *contact)
        options = ["--nthreads", "1", "--no-nanny", "--local-directory", str(tmp_path), *contact]
        workers = {name: start("worker", "--name", name, *options) for name in ("one", "two")}
        deadline, address = time.monotonic() + PATIENCE, None
        while not address:
            assert time.monotonic() < deadline
            time.sleep(0.05)
            with contextlib.suppress(FileNotFoundError, ValueError):
                address = json.loads((tmp_path / "scheduler.json").read_text())["address"]
        with distributed.Client(address, set_as_default=False, timeout=PATIENCE) as client:
            client.wait_for_workers(2, timeout=PATIENCE)
        yield Cluster(address, scheduler, workers)


def stalled_worker(cluster):
    """The one whose task is waiting for a download."""
    with distributed.Client(cluster.address, set_as_default=False) as client:
        deadline = time.monotonic() + PATIENCE
        while True:
            assert time.monotonic() < deadline
            busy = client.run(
                lambda dask_worker: (
                    dask_worker.name
                    if any(
                        "remote.py" in str(stack) for stack in dask_worker.get_call_stack().values()
                    )
                    else None
                )
            )
            if names := list(filter(None, busy.values())):
                return cluster.workers[names[0]]
            time.sleep(0.05)


def test_the_manuals_slurm_example(tmp_path, cluster, monkeypatch):
    """Workers on loopback stand in for SLURM's, and a small file for Google's set."""
    page = (Path(__file__).parents[2] / "docs/large-runs.md").read_text("utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", page, re.S)
    slurm = SimpleNamespace(scheduler_address=cluster.address, scale=lambda jobs: None)
    module = SimpleNamespace(SLURMCluster=lambda **_: contextlib.nullcontext(slurm))
    monkeypatch.setitem(sys.modules, "dask_jobqueue", module)
    counts = write_google(tmp_path / "part", 1)
    ingest = partial(ngramcount.ingest, tmp_path / "store", tmp_path / "part")
    monkeypatch.setattr(ngramcount, "ingest", lambda *_, **options: ingest(**options))
    exec(example, {})
    assert stored(tmp_path / "store", "ngrams") == without_years(counts)


def test_a_run_outlives_a_worker_and_a_rerun_outlives_the_scheduler(tmp_path, cluster, server):
    for seed in range(6):
        write_google(tmp_path / f"in/{seed}.gz", seed, rows=2000, words=30)
    write(tmp_path / "in/bad", b"a b c\t1999\t1\t1\n" * 5 + b"a b c\t1999\tx\t1\n")
    server.files = {f"/{seed}": google_lines(year_counts(seed)) for seed in (7, 8)}
    sources = [tmp_path / "in", f"{server.url}/7"]
    local, store = tmp_path / "local", tmp_path / "store"
    failing(local, sources)
    options = {"scheduler": cluster.address, "memory": "8MB", "timeout": PATIENCE}

    with ThreadPoolExecutor(1) as thread:
        server.faults["/7"] = ["stall"]
        run = thread.submit(failing, store, sources, **options)
        assert server.stalling.wait(PATIENCE)
        stalled_worker(cluster).kill()
        assert "bad, line 6" in str(run.result(PATIENCE))
        assert stored(store) == stored(local)
        assert not litter(store)

        server.stalling.clear()
        server.faults["/8"] = ["stall"]
        run = thread.submit(ngramcount.ingest, store, f"{server.url}/8", **options)
        assert server.stalling.wait(PATIENCE)
        cluster.scheduler.kill()
        with pytest.raises(ngramcount.NgramError, match="lost the Dask scheduler"):
            run.result(PATIENCE)
    ngramcount.ingest(store, f"{server.url}/8")
    assert stored(store) == stored(local) + year_counts(8)
