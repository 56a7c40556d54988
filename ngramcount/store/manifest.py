"""The one small file that says which other files are the store. See docs/store-format.md."""

import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ngramcount.errors import NgramError
from ngramcount.language.places import LETTERS, centre_out
from ngramcount.store.settings import Settings

MANIFEST = "manifest.json"
SIGNATURE = "ngramcount-store"
VERSION = 1


class File(NamedTuple):
    path: str  # below the store, with forward slashes
    bytes: int
    crc32: int


class Part(NamedTuple):
    """One key range of a run."""

    file: File
    rows: int
    total: int
    first: tuple[str, ...]  # tokens, in the table's sort order
    last: tuple[str, ...]
    years: tuple[int, ...]  # the first and the last, or empty


# Parts in key order, with each key once. A key may recur in another run of the same table.
Run = tuple[Part, ...]


class Table(NamedTuple):
    order: int
    windows: bool  # padded windows of text, from which every order up to `order` follows
    sort: tuple[int, ...]

    @property
    def is_index(self) -> bool:
        """Whether this is a copy in a further sort order, which holds no years."""
        return self.sort != centre_out(self.order)

    @property
    def sort_name(self) -> str:
        return "".join(LETTERS[place] for place in self.sort)

    @property
    def folder(self) -> str:
        name = f"{self.order}{'windows' if self.windows else 'grams'}"
        return f"index/{name}-{self.sort_name}" if self.is_index else name

    def holds(self, order: int) -> bool:
        return order <= self.order if self.windows else order == self.order


def primary_table(order: int, windows: bool = False) -> Table:
    return Table(order, windows, centre_out(order))


class Coverage(NamedTuple):
    """What the sources of one order amount to."""

    files: int
    files_in_set: int | None  # where the names of Google's files say
    files_missing: bool
    has_years: bool


class Failure(NamedTuple):
    """A source that an ingest asked for and could not read."""

    path: str
    reason: str
    job: int  # a checksum of the sources that were read with it; 0 if there were none


class Manifest(NamedTuple):
    settings: Settings
    orders: dict[int, Coverage]
    tables: dict[Table, tuple[Run, ...]]
    ledger: tuple[File, ...] = ()
    failed: tuple[Failure, ...] = ()

    def parts(self, table: Table) -> list[Part]:
        return [part for run in self.tables.get(table, ()) for part in run]

    def files(self) -> Iterator[File]:
        yield from self.ledger
        for table in self.tables:
            yield from (part.file for part in self.parts(table))

    @property
    def total(self) -> int:
        """The sum of all counts, which must fit in 64 bits so that no query overflows."""
        primary = (table for table in self.tables if not table.is_index)
        return sum(part.total for table in primary for part in self.parts(table))

    def to_text(self) -> str:
        tables = [
            {
                "order": table.order,
                "windows": table.windows,
                "sort": table.sort_name,
                "runs": [
                    [part._asdict() | {"file": part.file._asdict()} for part in run] for run in runs
                ],
            }
            for table, runs in sorted(self.tables.items())
        ]
        document = {
            "format": SIGNATURE,
            "version": VERSION,
            "settings": self.settings.to_json(),
            "orders": {order: held._asdict() for order, held in sorted(self.orders.items())},
            "failed": [failure._asdict() for failure in self.failed],
            "ledger": [file._asdict() for file in self.ledger],
            "tables": tables,
        }
        return json.dumps(document | {"crc32": _checksum(document)}, separators=(",", ":")) + "\n"


def _checksum(document: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(document, separators=(",", ":")).encode())


def manifest_bytes(root: Path) -> bytes:
    try:
        return (root / MANIFEST).read_bytes()
    except FileNotFoundError, NotADirectoryError:
        raise NgramError(f"{root} is not a store; `ngramcount ingest` makes one") from None


def read_manifest(root: Path) -> Manifest:
    return parse_manifest(root, manifest_bytes(root))


def parse_manifest(root: Path, saved: bytes) -> Manifest:
    try:
        document = json.loads(saved)
        if document["format"] != SIGNATURE:
            raise ValueError("it belongs to another program")
        if document["version"] > VERSION:
            raise NgramError(
                f"{root} has store format {document['version']}, which is newer than this"
                f" ngramcount's format {VERSION}; upgrade ngramcount"
            )
        if document.pop("crc32") != _checksum(document):
            raise ValueError("its checksum differs")
        return Manifest(
            Settings.from_json(document["settings"]),
            {int(order): Coverage(**held) for order, held in document["orders"].items()},
            {
                _table(table): tuple(tuple(map(_part, run)) for run in table["runs"])
                for table in document["tables"]
            },
            tuple(File(**file) for file in document["ledger"]),
            tuple(Failure(**failure) for failure in document["failed"]),
        )
    except (ValueError, KeyError, TypeError, AttributeError) as problem:
        raise NgramError(
            f"{root} is not a store, or its {MANIFEST} is damaged: {problem}"
        ) from None


def _table(saved: dict[str, Any]) -> Table:
    return Table(saved["order"], saved["windows"], tuple(map(LETTERS.index, saved["sort"])))


def _part(saved: dict[str, Any]) -> Part:
    first, last, years = (tuple(saved[name]) for name in ("first", "last", "years"))
    return Part(File(**saved["file"]), saved["rows"], saved["total"], first, last, years)
