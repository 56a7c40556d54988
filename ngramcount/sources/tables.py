"""Rows of CSV as spreadsheets and people save it, and batches of Parquet."""

import contextlib
import csv
import re
from _csv import Reader
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

import pyarrow as pa
import pyarrow.parquet as pq

from ngramcount.sources.content import Content
from ngramcount.sources.streams import Unreadable

LONGEST_RECORD = 1 << 26
# How far down a header may stand, below titles and notes.
HEADER_WITHIN = 30

_SEPARATORS = ",;\t|"
_QUOTED = re.compile(r'"(?! )([^"]|"")+"')
_PARQUET_BATCH_BYTES = 1 << 22


def split_head(lines: Iterable[str], size: int = HEADER_WITHIN) -> tuple[list[str], Iterator[str]]:
    """The first lines, and all of the lines."""
    rest = iter(lines)
    head = list(islice(rest, size))
    return head, chain(head, rest)


def separators(head: Sequence[str]) -> str:
    """The separators worth trying. Excel states one in a first line such as `sep=;`."""
    stated = re.fullmatch(r'"?sep=([^ "])"?\s*', head[0]) if head else None
    return stated[1] if stated else _SEPARATORS


def head_rows(head: Sequence[str], separator: str, quoted: bool = True) -> list[list[str]]:
    """Each line on its own, stripped, without its empty last cells."""
    return [trimmed(next(_reader([line], separator, quoted, strict=False), [])) for line in head]


def looks_quoted(cells: Sequence[str]) -> bool:
    """R quotes every text, and a spreadsheet just those with a quote or perhaps a comma."""
    quoted = [cell for cell in cells if '"' in cell]
    if not quoted or not all(map(_QUOTED.fullmatch, quoted)):
        return False
    return len(quoted) == len(cells) or all(re.search('[",]', cell[1:-1]) for cell in quoted)


def trimmed(cells: list[str]) -> list[str]:
    cells = [cell.strip(" \t\n") for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def csv_rows(
    lines: Iterator[str], separator: str, skip: int, quoted: bool = True
) -> Iterator[tuple[int, list[str]]]:
    """Each row after the first `skip` lines, with the number of the line where it starts."""
    reader = _reader(islice(lines, skip, None), separator, quoted, strict=True)
    line = skip + 1
    try:
        for row in reader:
            yield line, row
            line = skip + reader.line_num + 1
    except csv.Error as problem:
        raise Unreadable(f"this row is not CSV ({problem}); check its quotes", line) from None


def _reader(lines: Iterable[str], separator: str, quoted: bool, strict: bool) -> Reader:
    csv.field_size_limit(LONGEST_RECORD)
    quote = '"' if quoted else None
    return csv.reader(
        lines, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=strict
    )


def find_column(names: Sequence[str], wanted: str) -> str | None:
    """The column of this name, in any letter case."""
    alike = (name for name in names if name.strip().lower() == wanted.strip().lower())
    return wanted if wanted in names else next(alike, None)


@contextlib.contextmanager
def open_parquet(content: Content) -> Iterator[pq.ParquetFile]:
    with contextlib.ExitStack() as files:
        whole = content.seekable_file(files)
        try:
            yield pq.ParquetFile(
                whole, page_checksum_verification=True, buffer_size=1 << 20, pre_buffer=False
            )
        except (OSError, UnicodeError, pa.ArrowException) as problem:
            raise Unreadable(
                f"this is not a sound Parquet file: {problem}".splitlines()[0]
            ) from None


def parquet_batches(file: pq.ParquetFile, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
    for number in range(file.num_row_groups):
        group = file.metadata.row_group(number)
        rows = _PARQUET_BATCH_BYTES * group.num_rows // max(group.total_byte_size, 1)
        yield from file.iter_batches(
            min(max(rows, 1), 1 << 14), [number], columns, use_threads=False
        )
