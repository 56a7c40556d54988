"""A log of the scans that are finished but not committed, so that a rerun need not redo them."""

import contextlib
import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ngramcount.ingestion.blocks import LAYOUT
from ngramcount.ingestion.options import Options
from ngramcount.ingestion.runs import Block
from ngramcount.ingestion.scan import Counted, Scanned
from ngramcount.ingestion.scratch import new_scratch, noted_scratch, scratch_note
from ngramcount.ingestion.spool import Runs, files_of
from ngramcount.language.dialect import Dialect
from ngramcount.sources.content import Fingerprint
from ngramcount.store.files import checksum
from ngramcount.store.ledger import Entry
from ngramcount.store.manifest import primary_table
from ngramcount.store.settings import Settings

_LOG = "journal.jsonl"
_DRAFT = f"{_LOG}.draft"
_SHAPING_OPTIONS = (
    "format", "release", "order", "years", "where", "lowercase", "no_years",
    "min_count", "encoding", "text_column", "year_column", "skip_bad_lines",
)  # fmt: skip


class Journal:
    """Line 1 says which command this is and where its scratch folder lies; then a line a batch."""

    def __init__(self, root: Path, options: Options) -> None:
        self.settings: Settings | None = None
        self.scratch = new_scratch(root, options.temp_dir)
        self._root = root
        self._path = root / _LOG
        self._command = _shaping(options)
        self._saved: list[dict[str, Any]] = []
        self._logged: set[Path] = set()
        self._is_empty = True
        header, *records = list(self._lines()) or [{}]
        if not (earlier := noted_scratch(root, header)):
            return
        same_place = header["root"] == str(root) and earlier.parent == self.scratch.parent
        if same_place and header["command"] == self._command and earlier.is_dir():
            self.scratch, self._saved = earlier, records
            self.settings = Settings.from_json(header["settings"])
        else:
            shutil.rmtree(earlier, ignore_errors=True)

    def recovered(self) -> Iterator[Scanned]:
        """The batches of an interrupted run of this command whose files are intact."""
        saved, self._saved = self._saved, []
        for record in saved:
            files = record["checksums"].items()
            if all(Path(path).exists() and checksum(Path(path)) == crc for path, crc in files):
                yield _scanned(record)

    @contextlib.contextmanager
    def keeping(self, settings: Settings, kept: list[Scanned]) -> Iterator[None]:
        """Log on from these batches. After a failure, finished scans stay for the next run."""
        self._write(settings, kept)
        self.scratch.mkdir(parents=True, exist_ok=True)
        self._delete_unlogged()
        try:
            yield
        except BaseException:
            if self._is_empty:
                self._finish()
            else:
                self._delete_unlogged()
            raise
        self._finish()

    def add(self, scanned: Scanned) -> None:
        self._logged |= files_of(scanned.runs)
        self._is_empty = False
        with self._path.open("a") as log:
            log.write(json.dumps(_record(scanned)) + "\n")

    def clear(self, settings: Settings) -> None:
        """All that is logged has been committed."""
        self._write(settings, [])

    def _write(self, settings: Settings, kept: list[Scanned]) -> None:
        header = scratch_note(self._root, self.scratch)
        header |= {"command": self._command, "settings": settings.to_json()}
        draft = self._root / _DRAFT
        with draft.open("w") as log:
            log.writelines(json.dumps(line) + "\n" for line in [header, *map(_record, kept)])
        draft.replace(self._path)
        self._logged = {path for scanned in kept for path in files_of(scanned.runs)}
        self._is_empty = not kept

    def _delete_unlogged(self) -> None:
        for path in set(self.scratch.iterdir()) - self._logged:
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink(missing_ok=True)

    def _finish(self) -> None:
        shutil.rmtree(self.scratch, ignore_errors=True)
        (self._root / _DRAFT).unlink(missing_ok=True)
        self._path.unlink(missing_ok=True)

    def _lines(self) -> Iterator[dict[str, Any]]:
        try:
            with self._path.open() as log:
                yield from map(json.loads, log)
        except FileNotFoundError, ValueError:
            return  # there is none, or its last line was cut off


def _shaping(options: Options) -> str:
    """The options that a scan's result depends on."""
    containing = sorted(options.filters(Dialect())[1])
    return repr([LAYOUT, containing, *(getattr(options, name) for name in _SHAPING_OPTIONS)])


def _record(scanned: Scanned) -> dict[str, Any]:
    return {
        "counted": scanned.counted,
        "checksums": scanned.checksums,
        "runs": [
            [
                table.order,
                table.windows,
                [[b.path, b.offset, b.first.hex(), b.last.hex(), b.weight] for b in run],
            ]
            for table, runs in scanned.runs.items()
            for run in runs
        ],
    }


def _scanned(record: dict[str, Any]) -> Scanned:
    runs: Runs = {}
    for order, windows, blocks in record["runs"]:
        run = [
            Block(path, offset, bytes.fromhex(first), bytes.fromhex(last), weight)
            for path, offset, first, last, weight in blocks
        ]
        runs.setdefault(primary_table(order, windows), []).append(run)
    counted = [
        Counted(Entry(*entry), total, [Fingerprint(*each) for each in prefixes], notes)
        for entry, total, prefixes, notes in record["counted"]
    ]
    return Scanned([*counted], runs, record["checksums"])
