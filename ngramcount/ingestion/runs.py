"""Sorted runs in scratch files, and the key ranges in which they are read back."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ngramcount.ingestion.blocks import read_block, write_block
from ngramcount.ingestion.job import Job
from ngramcount.sources.rows import Rows
from ngramcount.store.files import unique_name


class Block(NamedTuple):
    """A stretch of a run that can be read alone."""

    path: str
    offset: int
    first: bytes
    last: bytes
    weight: int


# Blocks in key order, with each key once.
ScratchRun = Sequence[Block]


class KeyRange(NamedTuple):
    start: bytes
    end: bytes | None
    blocks: Sequence[Block]


def write_run(rows: Rows, job: Job) -> ScratchRun:
    path = str(job.scratch / f"{unique_name()}.run")
    weights = rows.running_weights()
    cuts = np.searchsorted(weights, np.arange(0, weights[-1], job.budget.block_bytes)).tolist()
    compress = not job.crew.has_room_for(rows.size)
    blocks: list[Block] = []
    with Path(path).open("wb") as file:
        for start, end in pairwise(sorted({*cuts, rows.length})):
            weight = int(weights[end] - weights[start])
            blocks.append(
                Block(path, file.tell(), rows.keys.at(start), rows.keys.at(end - 1), weight)
            )
            write_block(file, rows.slice(start, end), compress)
    return blocks


def run_files(runs: Sequence[ScratchRun]) -> set[Path]:
    return set(map(Path, {block.path for run in runs for block in run}))


def run_weight(run: ScratchRun) -> int:
    return sum(block.weight for block in run)


def plan_ranges(runs: Sequence[ScratchRun], range_bytes: int) -> list[KeyRange]:
    """Ranges of about this weight, each of which holds at least one row."""
    blocks = [block for run in runs for block in run]
    starts: list[bytes] = []
    weight = range_bytes
    for block in sorted(blocks, key=lambda block: block.first):
        if weight >= range_bytes and starts[-1:] != [block.first]:
            starts.append(block.first)
            weight = 0
        weight += block.weight
    overlapping: list[list[Block]] = [[] for _ in starts]
    for block in blocks:
        for index in range(bisect_right(starts, block.first) - 1, bisect_right(starts, block.last)):
            overlapping[index].append(block)
    return list(map(KeyRange, starts, [*starts[1:], None], overlapping, strict=False))


def read_range(key_range: KeyRange) -> Iterator[Rows]:
    for path, blocks in groupby(key_range.blocks, key=lambda block: block.path):
        with Path(path).open("rb") as file:
            for block in blocks:
                file.seek(block.offset)
                rows = read_block(file)
                start, end = 0, rows.length
                if block.first < key_range.start:
                    start = bisect_left(range(end), key_range.start, key=rows.keys.at)
                if key_range.end is not None and block.last >= key_range.end:
                    end = bisect_left(range(end), key_range.end, start, key=rows.keys.at)
                if start < end:
                    yield rows.slice(start, end)
