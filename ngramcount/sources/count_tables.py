"""Rewrites counts in CSV or Parquet as the lines that the count scanner reads.

A table has the n-gram in one column or a word in each of several, a count, and perhaps a year.
Each row keeps its line number.
"""

import contextlib
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import pyarrow as pa
lazy import pyarrow.compute as pc

from ngramcount.language.spreadsheet import unguard
from ngramcount.sources.content import Content
from ngramcount.sources.dates import read_year
from ngramcount.sources.rows import Strings
from ngramcount.sources.streams import Unreadable, line_chunks
from ngramcount.sources.tables import (
    csv_rows,
    head_rows,
    open_parquet,
    parquet_batches,
    separators,
    split_head,
    trimmed,
)

_COUNT_NAME = re.compile(
    r"(match|n-?gram|word)?[ _]?(counts?|freq(uency)?|matches|occurrences)|n|total", re.I
)
_NGRAM_NAME = re.compile(r"(\d|n|uni|bi|tri)[-_ ]?grams?|phrase|pattern")
_WORD_NAME = re.compile(r"[a-i]|(word|token|term|w)s?[ _]?\d?|text")
_DATE_NAME = re.compile(r"years|yr|date(time)?|timestamp")
# R and pandas leave the column of row numbers unnamed.
_ROW_NUMBER_NAME = re.compile(r"|#|id|index|rank|row|no\.?|unnamed: 0|__index_level_0__")
# What stands in place of a count in a damaged first row, which must not pass for a header.
_NOT_A_HEADING = re.compile(
    r"[\W\d].*|.* [0-9.,]+|[ilo][0-9]+|nan|null|none|inf(inity)?|n/?a"
    r"|zero|one|two|three|four|five|six|seven|eight|nine|ten",
    re.I,
)
# Of several columns of words, only these may hold more than one.
_PHRASE_NAME = re.compile(r".*(context|history|prefix|suffix)")
_LABELLED_COUNT = re.compile(r"[^:=]*\w(:| ?=) *[0-9]+\s*")
_TWO_WORDS = "each column is one place of the n-gram, so join its words, as in on_time"
_SUM_LABELS = ("Total", "TOTAL", "Grand Total", "Sum", "SUM")
_NO_COUNTS = "found no counts in this table; if it holds text, name that column with --text-column"
_ROWS_A_CHUNK = 4096
# Rows with years are written in the 2012 layout, where 0 volumes means unknown.
_NO_VOLUMES = "\t0"


class CountLines(NamedTuple):
    chunks: Iterator[bytes]
    has_years: bool = False
    has_header: bool = False


class _Columns(NamedTuple):
    words: Sequence[int]
    number: int  # the count
    year: int | None
    width: int
    phrases: Sequence[int] = ()

    @property
    def single_words(self) -> Sequence[int]:
        return [i for i in self.words if i not in self.phrases] if len(self.words) > 1 else ()


def is_count_name(heading: str) -> bool:
    return bool(_COUNT_NAME.fullmatch(heading.strip(' "')))


def may_be_heading(cell: str) -> bool:
    return not _NOT_A_HEADING.fullmatch(cell.strip(' "'))


def refuse_sum_row(label: str, count: int, total: int, line: int) -> None:
    """A spreadsheet's last row may be the sum of the others. `total` includes that row."""
    if label.strip('" :') in _SUM_LABELS and 2 * count == total:
        raise Unreadable(
            f"{label} is the sum of the rows above; delete it, or move it up if it is an n-gram",
            line,
        )


def csv_count_lines(
    lines: Iterable[str], quoted: bool = True, skips_bad_lines: bool = False
) -> CountLines:
    """Without `quoted`, TABs separate the cells and a quote is an ordinary character."""
    head, every_line = split_head(lines)

    def fit(separator: str) -> tuple[int, int]:
        rows = head_rows(head, separator, quoted)
        return sum(len(row) > 1 and any(map(_is_number, row)) for row in rows), _header(rows)

    labelled = all(map(_LABELLED_COUNT.fullmatch, filter(str.strip, head)))  # as in `heads: 3`
    separator = max(separators(head) + ":=" * labelled if quoted else "\t", key=fit)
    ends_in_count = sum(bool(re.search(r"\S +[0-9]+\s*$", line)) for line in head)
    if not any(fit(separator)) or (ends_in_count > fit(separator)[0] and not fit(separator)[1]):
        return CountLines(line_chunks(_spaced_lines(every_line, skips_bad_lines), _ROWS_A_CHUNK))
    rows = head_rows(head, separator, quoted)
    header = _header(rows)
    skipped = header or int(separators(head) == separator)
    body = [row for row in rows[skipped:] if row]
    columns = _csv_columns(rows[header - 1] if header else None, body)

    def rewritten() -> Iterator[str]:
        written = total = count = 0
        text = ""
        for line, row in csv_rows(every_line, separator, skipped, quoted):
            if not (cells := trimmed(row)):
                continue
            try:
                text = _count_line(cells, columns, separator, quoted)
                count = int(cells[columns.number])
                total += count
            except ValueError as fault:
                if not skips_bad_lines:
                    raise Unreadable(str(fault), line) from None
                # With no TAB in it, the scanner sets the row aside.
                text = re.sub(r"[\t\n]", " ", separator.join(row))
            yield "\n" * (line - written - 1) + text + "\n"
            written = line
        refuse_sum_row(text.partition("\t")[0], count, total, written)

    return CountLines(
        line_chunks(rewritten(), _ROWS_A_CHUNK), columns.year is not None, bool(header)
    )


def parquet_count_lines(content: Content) -> CountLines:
    with contextlib.ExitStack() as opening:
        file = opening.enter_context(open_parquet(content))
        names = file.schema_arrow.names
        columns = _named_columns(names)
        files = opening.pop_all()
    places = [*columns.words, *([] if columns.year is None else [columns.year]), columns.number]
    wanted = [names[place] for place in places]

    def chunks() -> Iterator[bytes]:
        first_row = 1
        with files:
            for batch in parquet_batches(file, wanted):
                cells = [batch[name].cast(pa.string()) for name in wanted]
                yield _joined_cells(cells, columns, first_row)
                first_row += len(batch)

    return CountLines(chunks(), columns.year is not None)


def _joined_cells(cells: list[pa.Array], columns: _Columns, first_row: int) -> bytes:
    for cell in cells:
        is_bad = pc.match_substring_regex(cell, "^ *$|[\t\n]").fill_null(True)
        if (row := pc.index(is_bad, True).as_py()) >= 0:
            raise Unreadable("a cell is empty, or holds a TAB or a line break", first_row + row)
    for place in columns.single_words:
        has_space = pc.match_substring(cells[columns.words.index(place)], " ")
        if (row := pc.index(has_space, True).as_py()) >= 0:
            raise Unreadable(f"a cell holds more than one word; {_TWO_WORDS}", first_row + row)
    join = pc.binary_join_element_wise
    *words, numbers = cells
    if columns.year is not None:
        numbers = join(_year_column(words.pop(), first_row), "\t", numbers, _NO_VOLUMES, "")
    lines = Strings.from_arrow(join(join(*words, " "), "\t", numbers, "\n", ""))
    return lines.used.tobytes()


def _year_column(dates: pa.Array, first_row: int) -> pa.Array:
    coded, years = dates.dictionary_encode(), []
    for date in coded.dictionary.to_pylist():
        try:
            # A number in Parquet is never a year with its century left off.
            years.append(date.zfill(4) if _is_number(date) and len(date) < 4 else _year(date))
        except ValueError as fault:
            raise Unreadable(str(fault), first_row + dates.index(date).as_py()) from None
    return pa.array(years, pa.string()).take(coded.indices)


@lru_cache(maxsize=4096)
def _year(date: str) -> str:
    if (year := read_year(date)) is None:
        raise ValueError(f"{date!r} is not a year, and each row needs one")
    return f"{year:04}"


def _count_line(cells: list[str], columns: _Columns, separator: str, guarded: bool) -> str:
    words, count, year, width, _ = columns
    needed = [*words, count] if year is None else [*words, year, count]
    if not max(needed) < len(cells) <= width:
        raise ValueError(f"expected {width} filled columns; quote a cell that holds {separator!r}")
    if not all(cells[i] for i in needed):
        raise ValueError(f"expected {width} filled columns; repeat a label in each of its rows")
    if any("\t" in cells[i] or "\n" in cells[i] for i in needed):
        raise ValueError("a cell holds a TAB or a line break")
    if not _is_number(cells[count]):
        raise ValueError(f"the count {cells[count][:40]!r} is not a whole number of plain digits")
    ngram = " ".join([unguard(cells[i]) if guarded else cells[i] for i in words])
    if ngram.count(" ") >= len(words) > 1:
        for place in (i for i in columns.single_words if " " in cells[i]):
            raise ValueError(f"{cells[place][:40]!r} is more than one word; {_TWO_WORDS}")
    if year is None:
        return f"{ngram}\t{cells[count]}"
    return f"{ngram}\t{_year(cells[year])}\t{cells[count]}{_NO_VOLUMES}"


def _is_number(cell: str) -> bool:
    return cell.isascii() and cell.isdecimal()


def _header(rows: list[list[str]]) -> int:
    """The line of the column headings, or 0. Lines above it are a title."""
    above = 0
    for line, row in enumerate(rows, 1):
        if len(row) > 1 and any(map(_is_number, row)):
            headings = rows[above - 1] if above else []
            return above if len(headings) == len(row) and may_be_heading(headings[-1]) else 0
        if len(row) > 1 and any(map(is_count_name, row)):
            return line
        above = line if row else above
    return 0


def _csv_columns(headings: list[str] | None, body: list[list[str]]) -> _Columns:
    if headings:
        columns = _named_columns(headings)
        if _is_cross_table(headings, body, columns):
            raise Unreadable(
                "this table has counts side by side; give each a row, with its labels before it", 1
            )
        if is_count_name(headings[columns.number]):
            return columns
    else:
        width = len(body[0])
        if width == 1:
            raise Unreadable("this line has one column; remove it, or add a header below it", 1)
        columns = _Columns(range(width - 1), width - 1, None, width)
    whole_rows = [row for row in body if len(row) == columns.width]
    if columns.width > 2 and any(
        all(_is_number(row[place]) for row in whole_rows) for place in columns.words
    ):
        raise Unreadable("several columns hold numbers; add a header that names one `count`", 1)
    return columns


def _is_cross_table(headings: list[str], body: list[list[str]], columns: _Columns) -> bool:
    """One row of numbers under their labels, or rows whose `count` is the sum of the others."""
    if not is_count_name(headings[columns.number]):
        return len(body) == 1 and all(map(_is_number, body[0]))
    rows = [row for row in body if len(row) == columns.width and _is_number(row[columns.number])]
    numbers = [[int(row[i][-20:]) for i in columns.words if _is_number(row[i])] for row in rows]
    return len(rows) > 1 and all(
        len(own) > 1 and sum(own) == int(row[columns.number][-20:])
        for row, own in zip(rows, numbers, strict=True)
    )


def _named_columns(headings: Sequence[str]) -> _Columns:
    names = [heading.strip().lower() for heading in headings]

    def named(form: re.Pattern[str]) -> list[int]:
        return [place for place, name in enumerate(names) if form.fullmatch(name)]

    counts = named(_COUNT_NAME)
    # Beside a plainer name, `n` is the order and `total` a sum over rows.
    count = min(counts, key=lambda i: names[i] in ("n", "total"), default=len(names) - 1)
    not_words = {*counts, *named(_ROW_NUMBER_NAME)}
    # Among variables such as `weather`, a date is one more variable.
    variables = set(range(count)) - {*not_words, *named(_WORD_NAME), *named(_DATE_NAME)}
    has_ngrams = named(_NGRAM_NAME) or (named(_WORD_NAME) and not variables)
    dates = [names.index("year")] if "year" in names else named(_DATE_NAME) if has_ngrams else []
    year = dates[0] if dates else None
    not_words.update(dates[:1])
    before = [place for place in range(count) if place not in not_words]
    after = [place for place in range(len(names)) if place not in not_words and "count" in names]
    words = named(_NGRAM_NAME)[:1] or before or named(_WORD_NAME) or after
    if not words or count in (year, *words) or (not counts and {"text", "id"} & set(names)):
        raise Unreadable(_NO_COUNTS, 1)
    return _Columns(words, count, year, len(names), named(_PHRASE_NAME) + named(_NGRAM_NAME))


def _spaced_lines(lines: Iterator[str], skips_bad_lines: bool) -> Iterator[str]:
    """For counts typed after a space, as SRILM allows."""
    for number, line in enumerate(lines, 1):
        *words, count = re.split(r"[ \t]+", line.strip(" \t\n"))
        if words and _is_number(count):
            yield f"{' '.join(words)}\t{count}\n"
        elif not count or (skips_bad_lines and number > 1):
            yield " ".join([*words, count]) + "\n"
        else:
            raise Unreadable(_NO_COUNTS if number == 1 else "expected a count at the end", number)
