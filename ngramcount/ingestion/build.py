"""Turns scratch runs into a run of Parquet parts, a key range at a time."""

import heapq
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ngramcount.ingestion.aggregate import aggregate
from ngramcount.ingestion.columns import row_groups
from ngramcount.ingestion.job import Job
from ngramcount.ingestion.runs import (
    KeyRange,
    ScratchRun,
    plan_ranges,
    read_range,
    run_files,
    run_weight,
    write_run,
)
from ngramcount.ingestion.workers import Workers
from ngramcount.sources.rows import Rows
from ngramcount.store.manifest import Part, Run, Table
from ngramcount.store.parts import write_part

# Small jobs still keep every thread busy, though not with parts smaller than this.
_RANGES_A_THREAD = 4
_SMALLEST_RANGE = 8_000_000


def build_run(
    workers: Workers, table: Table, runs: Sequence[ScratchRun], min_count: int = 0
) -> Run:
    """The given runs stay on disk, in case the command is interrupted."""
    budget = workers.job.budget
    given = run_files(runs)
    runs = _few_enough(workers, runs, given)
    share = sum(map(run_weight, runs)) // (_RANGES_A_THREAD * workers.size) + 1
    ranges = plan_ranges(runs, min(budget.run_bytes, max(share, _SMALLEST_RANGE)))
    parts = workers.map(
        "Writing", _write_range, [(table, key_range, min_count) for key_range in ranges]
    )
    run = tuple(sorted(filter(None, parts), key=lambda part: part.first))
    for path in run_files(runs) - given:
        path.unlink()
    return run


def _few_enough(workers: Workers, runs: Sequence[ScratchRun], keep: set[Path]) -> list[ScratchRun]:
    """Merge the smallest runs, until a key range can draw on all that are left."""
    budget = workers.job.budget
    heap = sorted((run_weight(run), run) for run in runs)
    while len(heap) > budget.fan_in:
        excess = min(len(heap) - budget.fan_in + 1, budget.fan_in)
        smallest = [heapq.heappop(heap)[1] for _ in range(excess)]
        pieces = workers.map("Merging", _merge_range, plan_ranges(smallest, budget.run_bytes))
        merged = [block for piece in sorted(pieces, key=_start) for block in piece]
        heapq.heappush(heap, (run_weight(merged), merged))
        for path in run_files(smallest) - keep:
            path.unlink()
    return [run for _, run in heap]


def _start(run: ScratchRun) -> bytes:
    return run[0].first


def _aggregated(job: Job, key_range: KeyRange) -> Rows:
    rows = Rows.joined(list(read_range(key_range)))
    from_one_run = len({block.path for block in key_range.blocks}) == 1
    return rows if from_one_run else aggregate(rows, job.database)


def _merge_range(job: Job, key_range: KeyRange) -> ScratchRun:
    return write_run(_aggregated(job, key_range), job)


def _write_range(job: Job, task: tuple[Table, KeyRange, int]) -> Part | None:
    table, key_range, min_count = task
    rows = _aggregated(job, key_range)
    if min_count:
        rows = rows.take(np.flatnonzero(rows.counts >= min_count).astype(np.int32))
    if not rows.length:
        return None
    return write_part(job.root, table, rows.years is not None, row_groups(rows, table))
