"""Documents and their years from JSON Lines, CSV and Parquet."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ngramcount.sources.content import Content
from ngramcount.sources.shape import Container, Hints
from ngramcount.sources.streams import Unreadable, chunks_of, decoded, lines_of
from ngramcount.sources.tables import (
    LONGEST_RECORD,
    csv_rows,
    find_column,
    head_rows,
    open_parquet,
    parquet_batches,
    separators,
    split_head,
    trimmed,
)

_NAMES_KEPT = 1000  # of JSON fields, to offer when one is not found


class Record(NamedTuple):
    line: int  # or row, in Parquet
    text: object
    year: object
    original: object  # to set aside if the record is bad
    fault: str | None = None


class _Header(NamedTuple):
    line: int
    separator: str
    names: list[str]


def read_records(content: Content, container: Container, hints: Hints) -> Iterator[Record]:
    if container == "parquet":
        return _parquet_records(content, hints)
    lines = lines_of(decoded(chunks_of(content.read), hints.encoding), LONGEST_RECORD)
    return _json_records(lines, hints) if container == "jsonl" else _csv_records(lines, hints)


def _wanted(hints: Hints) -> dict[str, str]:
    named = {"--text-column": hints.text_column, "--year-column": hints.year_column}
    return {option: name for option, name in named.items() if name}


def _columns(names: Sequence[str], hints: Hints, line: int | None) -> list[str]:
    found = []
    for option, wanted in _wanted(hints).items():
        name = find_column(names, wanted)
        if name is None:
            known = ", ".join(names)[:200]
            raise Unreadable(f"there is no column {wanted!r} for {option}, only: {known}", line)
        found.append(name)
    return found


def _json_records(lines: Iterable[str], hints: Hints) -> Iterator[Record]:
    wanted = list(_wanted(hints).values())
    names: dict[str, None] = {}  # some record must have each column
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            fields = json.loads(line)
        except ValueError, RecursionError:
            fields = None
        if not isinstance(fields, dict):
            yield Record(number, None, None, line, "expected one JSON object a line")
            continue
        found = [name if name in fields else find_column(list(fields), name) for name in wanted]
        names.update(dict.fromkeys(fields if len(names) < _NAMES_KEPT else filter(None, found)))
        text, year, *_ = (*map(fields.get, found), None)
        yield Record(number, text, year, line)
    if names:
        _columns(list(names), hints, None)


def _csv_records(lines: Iterable[str], hints: Hints) -> Iterator[Record]:
    head, every_line = split_head(lines)
    headers = [
        _Header(line, mark, row)
        for mark in separators(head)
        for line, row in enumerate(head_rows(head, mark), 1)
        if row
    ]
    if not headers:
        return

    def fit(header: _Header) -> tuple[int, int, int]:
        named = sum(bool(find_column(header.names, name)) for name in _wanted(hints).values())
        return named, -header.line, len(header.names)

    header_line, separator, names = max(headers, key=fit)
    places = [names.index(name) for name in _columns(names, hints, header_line)]
    for line, row in csv_rows(every_line, separator, header_line):
        cells = trimmed(row)
        if len(cells) > len(names):
            fault = f"expected {len(names)} columns; quote a cell that holds {separator!r}"
            yield Record(line, None, None, row, fault)
        elif cells:
            text, year, *_ = (*(cells[i] if i < len(cells) else None for i in places), None)
            yield Record(line, text, year, row)


def _parquet_records(content: Content, hints: Hints) -> Iterator[Record]:
    with open_parquet(content) as file:
        names = _columns(file.schema_arrow.names, hints, None)
        rows = (
            row
            for batch in parquet_batches(file, list(dict.fromkeys(names)))
            for row in zip(*(batch[name].to_pylist() for name in names), strict=True)
        )
        for number, row in enumerate(rows, 1):
            yield Record(number, row[0], row[1] if len(row) > 1 else None, row)
