"""Estimates an ingest's time and disk space, by running it on a sample of its sources."""

import contextlib
import shutil
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ngramcount.errors import NgramError, SourceError, UsageError
from ngramcount.ingestion.admission import is_same_file
from ngramcount.ingestion.budget import plan_budget
from ngramcount.ingestion.build import build_run
from ngramcount.ingestion.job import Job
from ngramcount.ingestion.options import Options
from ngramcount.ingestion.plan import list_sources
from ngramcount.ingestion.progress import Progress
from ngramcount.ingestion.scan import scan_source
from ngramcount.ingestion.settings import check_same_settings, hints_for, settle
from ngramcount.ingestion.spool import Spool, files_of
from ngramcount.ingestion.workers import Workers
from ngramcount.sizes import write_size
from ngramcount.sources.source import Names, Source
from ngramcount.sources.streams import Unreadable
from ngramcount.sources.urls import hang_up, looked_up
from ngramcount.store.ledger import binds_settings, read_entries
from ngramcount.store.manifest import MANIFEST, read_manifest
from ngramcount.store.settings import Settings

_SAMPLED_SOURCES = 48
_SAMPLED_BYTES_EACH = 4_000_000
# Small files are sampled whole, so it takes more of them.
_SAMPLED_SMALL_FILES = 2000
_SAMPLED_BYTES_OF_SMALL_FILES = 12_000_000
# Some sources can only be fetched whole, such as a zip file on a server.
_MOST_SAMPLED_BYTES = 1_000_000_000
# The store and its scratch runs together are never more than this many times their sources.
_WORST_GROWTH = 25


class Estimate(NamedTuple):
    sources: int
    source_bytes: int  # as they lie, packed or not
    sampled_bytes: int
    seconds: float
    store_bytes: int
    scratch_bytes: int


class _Sample(NamedTuple):
    picked: list[Source]
    sources: int
    source_bytes: int  # of all the sources; for URLs, judged from those picked


def dry_run(root: Path, names: Names, options: Options) -> Estimate:
    """For the sources that the store does not have yet. Nothing is written to it."""
    sources = list_sources(names, options, root)
    manifest = read_manifest(root) if (root / MANIFEST).exists() else None
    entries = read_entries(root, manifest.ledger) if manifest else []
    counted = {entry.path: entry for entry in entries}
    sources = [
        source
        for source in sources
        if not (entry := counted.get(source.path))
        or not (source.patience or is_same_file(entry, source))
    ]
    if any(source.pipe for source in sources):
        raise UsageError("a pipe can be read only once, so --dry-run cannot sample it")
    if manifest and binds_settings(entries):
        settings = manifest.settings
        check_same_settings(options, settings)
    else:
        opened = list(sources)
        settings = settle(options, opened)[0] or Settings()
        hang_up(opened)
    if options.temp_dir:
        Path(options.temp_dir).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=options.temp_dir) as scratch:
        budget = plan_budget(options.memory, options.jobs)
        job = Job(root, Path(scratch), settings, budget, hints_for(options, settings))
        return _estimate(job, _sample(sources))


def _estimate(job: Job, sample: _Sample) -> Estimate:
    with tempfile.TemporaryDirectory(dir=job.scratch) as folder:
        trial = replace(job, root=Path(folder), scratch=Path(folder), skip_bad_lines=True)
        trial.budget = job.budget._replace(jobs=1)
        # An unmeasured first pass, so that loading the kernels does not count as work.
        _try_out(trial, sample.picked[:1], 1)
        started = time.perf_counter()
        sampled_bytes, store_bytes, scratch_bytes = _try_out(
            trial, sample.picked, _SAMPLED_BYTES_EACH
        )
        seconds = time.perf_counter() - started
    scale = sample.source_bytes / max(sampled_bytes, 1)
    return Estimate(
        sample.sources, sample.source_bytes, sampled_bytes, seconds * scale / job.budget.jobs,
        round(store_bytes * scale), round(scratch_bytes * scale),
    )  # fmt: skip


def check_space(job: Job, sources: Sequence[Source], seconds_between_commits: float) -> None:
    """Stop a large ingest before it starts, if it would fill a disk."""
    store_free, scratch_free = (shutil.disk_usage(path).free for path in (job.root, job.scratch))
    sample = _sample(
        [each._replace(pipe=None) for each in sources if each.patience or not each.pipe]
    )
    if _WORST_GROWTH * sample.source_bytes < min(store_free, scratch_free):
        return
    try:
        needs = _estimate(job, sample)
    except SourceError:
        return  # the ingest itself will report it
    # A run that commits on the way also compacts, and then holds the old rows beside the new.
    copies = 2 if needs.seconds > seconds_between_commits else 1
    one_disk = job.root.stat().st_dev == job.scratch.stat().st_dev
    for folder, needed, free in (
        (job.root, copies * needs.store_bytes + one_disk * needs.scratch_bytes, store_free),
        (job.scratch.parent, needs.scratch_bytes, scratch_free),
    ):
        if needed > free:
            raise NgramError(
                f"this ingest needs about {write_size(needed)} in {folder}, which has"
                f" {write_size(free)} free; shrink it with --no-years or --containing, move the"
                " scratch files with --temp-dir, or go ahead anyway with --no-space-check"
            )


def _sample(sources: Sequence[Source]) -> _Sample:
    """Evenly spaced sources."""
    urls = sum(bool(source.patience) for source in sources)
    size = sum(source.size for source in sources if not source.patience)
    small_files = 0 if urls else _SAMPLED_BYTES_OF_SMALL_FILES * len(sources) // max(size, 1)
    count = min(max(_SAMPLED_SOURCES, min(small_files, _SAMPLED_SMALL_FILES)), len(sources))
    picked = looked_up([sources[(2 * i + 1) * len(sources) // (2 * count)] for i in range(count)])
    if url_sizes := [source.size for source in picked if source.patience and source.size]:
        size += sum(url_sizes) * urls // len(url_sizes)
    return _Sample(picked, len(sources), size)


def _try_out(job: Job, sample: Sequence[Source], bytes_each: int) -> tuple[int, int, int]:
    """Ingest the start of each source. Returns the bytes read, stored and spilled."""
    spool = Spool(job)
    largest = max((source.size for source in sample), default=0)
    sampled = 0
    problem = None
    for source in sample:
        # Larger sources weigh more in the whole, so more of them is sampled.
        enough = max(bytes_each * 2 * source.size // max(largest, 1), bytes_each // 2)
        try:
            sampled += _scan_start(job, source, spool, enough)
        except Unreadable as failure:
            problem = SourceError(source.name, failure.reason, failure.line)
        if sampled > _MOST_SAMPLED_BYTES:
            break
    if problem and not sampled:
        raise problem
    runs = spool.finish()
    with contextlib.closing(Workers(job, Progress())) as workers:
        parts = [part for table in runs for part in build_run(workers, table, runs[table])]
    spilled = sum(path.stat().st_size for path in files_of(runs))
    return sampled, sum(part.file.bytes for part in parts), spilled


def _scan_start(job: Job, source: Source, spool: Spool, enough: int) -> int:
    """Returns how many of the source's bytes the rows stand for."""
    read = 0

    def on_read(size: int) -> None:
        nonlocal read
        read += size

    job.crew.on_read = on_read
    # What was fetched whole is scanned whole, or its bytes would stand for too few rows.
    counted = scan_source(job, source, spool, lambda: read > enough and read != source.size)
    return read if counted.entry.unpacked_bytes else min(source.size, enough)
