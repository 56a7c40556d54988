"""Gathers rows until there are enough for a run, then aggregates them and writes it."""

import threading
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from ngramcount.ingestion.aggregate import aggregate
from ngramcount.ingestion.job import Job
from ngramcount.ingestion.runs import ScratchRun, run_files, write_run
from ngramcount.sources.rows import Rows
from ngramcount.store.manifest import Table

Runs = dict[Table, list[ScratchRun]]

# The Python objects around a batch, which outweigh the rows of a tiny file.
_BATCH_OVERHEAD = 1000


class Spool:
    """Several threads may add to one spool."""

    def __init__(self, job: Job) -> None:
        self.runs: Runs = {}
        self._job = job
        self._lock = threading.Lock()
        self._waiting: defaultdict[Table, list[Rows]] = defaultdict(list)
        self._weight = 0

    def add(self, table: Table, rows: Rows) -> None:
        with self._lock:
            self._waiting[table].append(rows)
            self._weight += rows.weight + _BATCH_OVERHEAD
            full = self._take_waiting() if self._weight >= self._job.budget.run_bytes else {}
        self._write(full)

    def absorb(self, other: Spool) -> None:
        add_runs(self.runs, other.runs)
        for table, batches in other._take_waiting().items():
            while batches:
                self.add(table, batches.pop())

    def finish(self) -> Runs:
        self._write(self._take_waiting())
        return self.runs

    def _take_waiting(self) -> dict[Table, list[Rows]]:
        waiting, self._waiting, self._weight = self._waiting, defaultdict(list), 0
        return waiting

    def _write(self, waiting: dict[Table, list[Rows]]) -> None:
        job = self._job
        while waiting:
            table = next(iter(waiting))
            rows = aggregate(Rows.joined(waiting.pop(table)), job.database)
            run = write_run(rows, job)
            with self._lock:
                add_runs(self.runs, {table: [run]})


def add_runs(runs: Runs, more: Mapping[Table, list[ScratchRun]]) -> None:
    for table, added in more.items():
        runs.setdefault(table, []).extend(added)


def files_of(runs: Runs) -> set[Path]:
    return run_files([run for of_table in runs.values() for run in of_table])


def delete_runs(runs: Runs) -> None:
    for path in files_of(runs):
        path.unlink(missing_ok=True)
