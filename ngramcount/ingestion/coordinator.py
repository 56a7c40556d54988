"""Runs an ingest: works out what is left to do, hands out batches, and commits."""

import contextlib
import time
from collections import deque
from pathlib import Path

from ngramcount.errors import SourceError
from ngramcount.ingestion.admission import is_same_file
from ngramcount.ingestion.budget import plan_budget
from ngramcount.ingestion.cluster import Cluster, connect_cluster
from ngramcount.ingestion.estimate import check_space
from ngramcount.ingestion.intake import Intake
from ngramcount.ingestion.job import Job
from ngramcount.ingestion.journal import Journal
from ngramcount.ingestion.one_corpus import OneCorpus
from ngramcount.ingestion.options import Options
from ngramcount.ingestion.plan import batches, list_sources
from ngramcount.ingestion.progress import Progress
from ngramcount.ingestion.rebuild import compacted
from ngramcount.ingestion.report import IncompleteIngest, Report
from ngramcount.ingestion.scan import Scanned, scan_batch
from ngramcount.ingestion.scratch import clear_passing_scratch
from ngramcount.ingestion.settings import check_same_settings, hints_for, settle
from ngramcount.ingestion.workers import Workers
from ngramcount.sources.source import Names, Source
from ngramcount.sources.urls import hang_up, looked_up
from ngramcount.store.ledger import SKIPPED, Entry, binds_settings
from ngramcount.store.settings import Settings
from ngramcount.store.writer import Writer, open_writer

# Between commits, the journal keeps finished work. A commit also lets queries see it.
SECONDS_BETWEEN_COMMITS = 900.0


def ingest(root: Path, names: Names, options: Options) -> Report:
    sources = list_sources(names, options, root)
    with connect_cluster(options.scheduler) as cluster, open_writer(root) as writer:
        clear_passing_scratch(writer.root)
        report = _Ingest(writer, options, sources).run(cluster)
    if report.errors:
        report.errors.sort(key=lambda error: error.source)
        raise IncompleteIngest(report)
    return report


class _Ingest:
    def __init__(self, writer: Writer, options: Options, sources: list[Source]) -> None:
        self._writer = writer
        self._options = options
        self._waiting = {source.key: source for source in sources}
        self._intake = Intake(writer, {source.path for source in sources}, options.drop)
        self._is_settled = binds_settings(writer.entries)
        if self._is_settled:
            check_same_settings(options, writer.manifest.settings)
        self._journal = Journal(writer.root, options)

    def run(self, cluster: Cluster | None) -> Report:
        options, journal = self._options, self._journal
        sources = list(self._waiting.values())
        has_streams = any(source.pipe or source.patience for source in sources)
        source_bytes = None if has_streams else sum(source.size for source in sources)
        memory, jobs = cluster.resources(options) if cluster else (options.memory, options.jobs)
        budget = plan_budget(memory, jobs, source_bytes)
        logged = [batch for batch in journal.recovered() if _paths(batch) <= self._waiting.keys()]
        self._leave_out_committed(logged)
        settings = self._of_one_corpus(self._settings(is_resumed=bool(logged)))
        # A merge into the store may have given it other settings since.
        if journal.settings and journal.settings._replace(corpus=settings.corpus) != settings:
            logged = []
        job = Job(
            self._writer.root, journal.scratch, settings, budget, hints_for(options, settings),
            options.skip_bad_lines, self._intake.admission.known_sizes,
        )  # fmt: skip
        with journal.keeping(settings, [batch for batch in logged if self._resume(batch)]):
            sources = list(self._waiting.values())
            progress = Progress(options.progress)
            workers = cluster.workers(job, progress) if cluster else Workers(job, progress)
            with contextlib.closing(workers):
                try:
                    if not options.no_space_check:
                        check_space(job, sources, SECONDS_BETWEEN_COMMITS)
                    self._scan(workers, sources)
                finally:
                    hang_up(sources)
                self._commit(workers, is_last=True)
        return self._intake.report

    def _leave_out_committed(self, logged: list[Scanned]) -> None:
        admission = self._intake.admission
        in_journal = {path for scanned in logged for path in _paths(scanned)}
        seen_before = [
            source
            for source in self._waiting.values()
            if source.path in in_journal
            or ((entry := admission.entry_at(source)) and entry.format != SKIPPED)
        ]
        self._waiting |= {source.key: source for source in looked_up(seen_before)}
        for source in list(filter(admission.is_unchanged, self._waiting.values())):
            self._intake.report.already_counted += 1
            del self._waiting[source.key]

    def _settings(self, is_resumed: bool) -> Settings:
        if self._is_settled:
            return self._writer.manifest.settings
        if is_resumed and self._journal.settings:
            return self._journal.settings
        sources = list(self._waiting.values())
        settings, problems = settle(self._options, sources)
        self._waiting = {source.key: source for source in sources}
        for source, problem in problems.items():
            # What was ambiguous alone may be clear now that the store has a format.
            if not settings or not problem.is_ambiguous:
                error = SourceError(source.name, problem.reason, problem.line)
                self._turn_away(source, error, is_unfit=problem.is_ambiguous)
        return settings or Settings()

    def _of_one_corpus(self, settings: Settings) -> Settings:
        sets = OneCorpus(self._writer.manifest, settings)
        for source in [] if settings.from_text else list(self._waiting.values()):
            if reason := sets.conflict(source):
                self._turn_away(source, SourceError(source.name, reason), is_unfit=True)
        return settings._replace(corpus=sets.corpus)

    def _turn_away(self, source: Source, error: SourceError, is_unfit: bool) -> None:
        hang_up([self._waiting.pop(source.key)])
        self._intake.fail(source, error, is_unfit)

    def _resume(self, scanned: Scanned) -> bool:
        """Take over a logged batch, if its sources are all still wanted and unchanged."""
        entries = [counted.entry for counted in scanned.counted]
        sources = [self._waiting[entry.path] for entry in entries if entry.path in self._waiting]
        if len(sources) != len(entries) or not all(
            map(_is_as_scanned, entries, sources, strict=True)
        ):
            return False
        again = self._intake.take(sources, scanned)
        for source in set(sources) - set(again or ()):
            del self._waiting[source.key]
        return again is None

    def _scan(self, workers: Workers, sources: list[Source]) -> None:
        queue = deque(batches(sources, workers.size))
        in_bytes = all(source.size or not (source.pipe or source.patience) for source in sources)
        total = sum(source.size for source in sources) if in_bytes else None
        by_file = not in_bytes and (len(sources) > 1 or not workers.is_local)
        bar = (len(sources), " files") if by_file else (total, "B")
        last_commit = time.monotonic()
        with workers.progress.bar("Reading", *bar) as advance:
            if workers.is_local and not by_file:
                workers.on_read = advance
            for batch, scanned in workers.run(scan_batch, queue):
                if by_file or not workers.is_local:
                    advance(len(batch) if by_file else sum(source.size for source in batch))
                again = self._intake.take(batch, scanned)
                if again is None and scanned.counted:
                    self._journal.add(scanned)
                elif again:
                    queue.append(again)
                if time.monotonic() - last_commit > SECONDS_BETWEEN_COMMITS:
                    self._commit(workers, is_last=False)
                    last_commit = time.monotonic()

    def _commit(self, workers: Workers, is_last: bool) -> None:
        self._intake.commit(workers, is_last)
        self._journal.clear(workers.job.settings)
        if (manifest := compacted(workers, self._writer.manifest)) != self._writer.manifest:
            self._writer.commit(manifest)


def _paths(scanned: Scanned) -> set[str]:
    return {counted.entry.path for counted in scanned.counted}


def _is_as_scanned(entry: Entry, source: Source) -> bool:
    """Where a server gives no stamp, the finished download is as good as a new one."""
    return is_same_file(entry, source) or bool(source.patience and not entry.stamp)
