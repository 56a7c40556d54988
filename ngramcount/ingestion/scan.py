"""The scanning task: a batch of sources in, sorted scratch runs and an account of each out."""

import contextlib
import io
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from typing import BinaryIO, NamedTuple

from isal.isal_zlib import crc32

from ngramcount.errors import SourceError
from ngramcount.ingestion.job import Job
from ngramcount.ingestion.readers import Unfit, open_reader, text_rules
from ngramcount.ingestion.spool import Runs, Spool, delete_runs, files_of
from ngramcount.kernels.output import MAX_TOTAL, TOTAL
from ngramcount.sources.content import (
    FINGERPRINT_HEAD,
    Content,
    Fingerprint,
    open_content,
    split_packing,
)
from ngramcount.sources.google_sets import holds_only_tags
from ngramcount.sources.reader import Reader
from ngramcount.sources.rows import Rows
from ngramcount.sources.shape import HEAD_BYTES, Hints, Shape, recognise
from ngramcount.sources.source import Source
from ngramcount.sources.streams import Unreadable, chunks_of
from ngramcount.sources.text_reader import TextReader
from ngramcount.sources.totals import LONGEST_TOTALS, YearTotals, read_totals
from ngramcount.store.files import checksum, new_rejects_file
from ngramcount.store.ledger import SKIPPED, Entry
from ngramcount.store.manifest import primary_table
from ngramcount.store.views import LINE_COUNTS

_TOO_SHORT_FOR_A_HEAD = -1
_LINE_FATES = LINE_COUNTS[1:]
# One thread inflates about as fast as this many others parse.
_MOST_HELPERS_FOR_COUNTS = 2
# How far to read past a bad line, in case damaged compression is its real cause.
_DAMAGE_SEARCH_BYTES = 1 << 26


class Counted(NamedTuple):
    entry: Entry
    total: int  # of the counts kept
    prefixes: Sequence[Fingerprint]  # at the sizes of sources that start the same way
    notes: dict[str, int]  # lines and records that the summary should explain


class Failed(NamedTuple):
    error: SourceError
    is_unfit: bool


class Scanned(NamedTuple):
    outcomes: list[Counted | Failed]
    runs: Runs
    checksums: dict[str, int]  # of the files written, which are not synced to disk

    @property
    def counted(self) -> list[Counted]:
        return [outcome for outcome in self.outcomes if isinstance(outcome, Counted)]


def kinship(is_text: bool, relative_path: str, size: int, head_crc32: int) -> int | str:
    """What a source shares with any longer one that repeats it: its name, or its first bytes."""
    if is_text:
        return split_packing(relative_path)[0]
    return head_crc32 if size >= FINGERPRINT_HEAD else _TOO_SHORT_FOR_A_HEAD


def scan_batch(job: Job, sources: Sequence[Source]) -> Scanned:
    """A source that fails adds nothing, and does not stop the others."""
    spool = Spool(job)
    outcomes: list[Counted | Failed] = []
    small = _SmallDocuments(job, spool)
    for source in sources:
        own = Spool(job)
        try:
            outcomes.append(scan_source(job, source, own, small=small))
        except Unreadable as problem:
            error = SourceError(source.name, problem.reason, problem.line)
            outcomes.append(Failed(error, isinstance(problem, Unfit)))
            delete_runs(own.runs)
        else:
            spool.absorb(own)
    small.scan()
    runs = spool.finish()
    rejects = [each.entry.rejects_file for each in outcomes if isinstance(each, Counted)]
    files = [*files_of(runs), *(job.root / name for name in rejects if name)]
    return Scanned(outcomes, runs, {str(path): checksum(path) for path in files})


def scan_source(
    job: Job,
    source: Source,
    spool: Spool,
    has_enough: Callable[[], bool] = lambda: False,
    small: _SmallDocuments | None = None,
) -> Counted:
    scan = _Scan(job, spool, has_enough)
    if holds_only_tags(source):
        return scan.account(source, Shape("google", order=int(source.file_name[0])), None)
    with open_content(source, scan.on_read, job.scratch) as content:
        head = content.peek(FINGERPRINT_HEAD)
        kin = {
            kinship(job.settings.from_text, source.relative_path, size, crc32(head))
            for size in (0, len(head))
        }
        content.mark([size for key in kin for size in job.known_sizes.get(key, ())])
        shape = recognise(content, job.hints)
        if shape.format == "totals":
            whole = content.peek(LONGEST_TOTALS + 1)
            scan.totals = read_totals(whole)
        elif shape.format != "empty":
            with _setting_aside(job, scan) as set_aside:
                reader = open_reader(job, content, shape, set_aside)
                is_small = shape.container == "lines" and len(content.peek(HEAD_BYTES)) < HEAD_BYTES
                if small and is_small and isinstance(reader, TextReader):
                    scan.defer(reader, small)
                else:
                    scan.read_all(reader, content)
        for _ in () if has_enough() else chunks_of(content.read):
            pass
        return scan.account(source, shape, content)


class _SmallDocuments:
    """Tiny text files are checked one by one, but scanned together: each scan has a fixed cost."""

    def __init__(self, job: Job, spool: Spool) -> None:
        self._job, self._spool = job, spool
        self._text = bytearray()

    def add(self, text: bytes) -> None:
        self._text += b"\n\n" + text
        if len(self._text) >= self._job.budget.limits.block_bytes:
            self.scan()

    def scan(self) -> None:
        if self._text:
            content, self._text = Content(io.BytesIO(self._text), "", "", None), bytearray()
            reader = TextReader(content, "lines", Hints(), text_rules(self._job), None)
            _Scan(self._job, self._spool, lambda: False).read_all(reader, content)


class _Scan:
    def __init__(self, job: Job, spool: Spool, has_enough: Callable[[], bool]) -> None:
        self.totals: YearTotals = {}
        self.rejects_file: str | None = None
        self._job = job
        self._spool = spool
        self._has_enough = has_enough
        self._reading = threading.Lock()
        self._stopped = False
        self._packed_bytes = 0
        self._lines: Counter[str] = Counter()
        self._has_years = True
        self._orders: set[int] = set()
        self._thread_totals: list[int] = []

    def on_read(self, size: int) -> None:
        self._job.stop_if_cancelled()
        self._job.crew.on_read(size)
        self._packed_bytes += size

    def read_all(self, reader: Reader, content: Content) -> None:
        job = self._job
        most_helpers = job.budget.jobs if job.settings.from_text else _MOST_HELPERS_FOR_COUNTS
        helpers: list[Callable[[], None]] = []

        def recruit() -> None:
            wanted = not reader.is_done and len(helpers) < most_helpers
            if wanted and (helper := job.crew.ask_for_help(lambda: self._work(reader))):
                helpers.append(helper)

        try:
            self._work(reader, recruit)
        finally:
            for wait_for in helpers:
                wait_for()
        try:
            reader.finish()
        except Unreadable as fault:
            raise _underlying_damage(content, fault) from None
        if sum(self._thread_totals) > MAX_TOTAL:
            raise Unreadable("the counts add up to more than 64 bits can hold")
        self._lines, self.totals, self._has_years = reader.lines, reader.totals, reader.has_years

    def defer(self, reader: TextReader, small: _SmallDocuments) -> None:
        text = b"".join(reader.text)
        small.add(text)
        self._lines, self._has_years = reader.lines, False
        self._orders.add(self._job.settings.order or 0)
        self._thread_totals.append(len(text))  # which is at least its number of tokens

    def _work(self, reader: Reader, recruit: Callable[[], None] = lambda: None) -> None:
        space = self._job.workspace
        space.out.tally[:] = 0
        try:
            while True:
                self._job.stop_if_cancelled()
                with self._reading:
                    block = None if self._stopped or self._has_enough() else reader.read(space)
                if block is None:
                    break
                recruit()
                for rows in reader.scan(block, space):
                    self._keep(rows, reader.windows)
            self._keep(space.drain(), reader.windows)
            self._thread_totals.append(int(space.out.tally[TOTAL]))
        finally:
            self._stopped = True

    def _keep(self, rows_by_order: dict[int, Rows], windows: bool) -> None:
        for order, rows in rows_by_order.items():
            self._orders.add(order)
            self._spool.add(primary_table(order, windows), rows)

    def account(self, source: Source, shape: Shape, content: Content | None) -> Counted:
        lines = self._lines
        stated = {shape.order} if shape.order and shape.format == "google" else set()
        entry = Entry(
            path=source.path,
            relative_path=source.relative_path,
            format=shape.format if content else SKIPPED,
            orders=sorted(self._orders | stated),
            has_years=self._has_years,
            bytes=self._packed_bytes if source.pipe or source.patience else source.size,
            stamp=content.stamp if content else "",
            unpacked_bytes=content.size if content else 0,
            crc32=content.crc32 if content else 0,
            head_crc32=crc32(content.peek(FINGERPRINT_HEAD)) if content else 0,
            read=sum(lines[fate] for fate in _LINE_FATES),
            kept=lines["kept"],
            tagged=lines["tagged"],
            filtered=lines["filtered"],
            rejected=lines["rejected"],
            rejects_file=self.rejects_file,
            totals=[
                {"year": year, "tokens": tokens, "volumes": volumes}
                for year, (tokens, volumes) in sorted(self.totals.items())
            ],
            ingested_at=datetime.now(UTC).isoformat(timespec="seconds"),
        )
        notes = {name: number for name, number in lines.items() if name not in _LINE_FATES}
        if shape.header_lines:
            notes["headers"] = 1
        return Counted(entry, sum(self._thread_totals), content.prefixes if content else [], notes)


@contextlib.contextmanager
def _setting_aside(job: Job, scan: _Scan) -> Iterator[Callable[[bytes], None] | None]:
    """With --skip-bad-lines, a function that writes lines to a file made for the first one."""
    with contextlib.ExitStack() as files:
        opened: list[BinaryIO] = []

        def set_aside(line: bytes) -> None:
            if not opened:
                scan.rejects_file = new_rejects_file(job.root)
                opened.append(files.enter_context((job.root / scan.rejects_file).open("wb")))
            opened[0].write(line)

        yield set_aside if job.skip_bad_lines else None


def _underlying_damage(content: Content, fault: Unreadable) -> Unreadable:
    limit = content.size + _DAMAGE_SEARCH_BYTES
    try:
        while content.size < limit and content.read(1 << 20):
            pass
    except Unreadable as damage:
        return Unreadable(damage.reason, fault.line)
    return fault
