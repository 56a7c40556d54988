"""Recognises what a source holds from its name and its first lines."""

import codecs
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import PurePath
from typing import Literal, NamedTuple, cast

from ngramcount.language.tokens import TEXT_FORMATS, Format, Release
from ngramcount.sources.content import Content, is_web_page
from ngramcount.sources.count_tables import (
    csv_count_lines,
    is_count_name,
    may_be_heading,
    refuse_sum_row,
)
from ngramcount.sources.google_names import read_google_name
from ngramcount.sources.streams import NOT_TEXT, Unreadable, codec_for, ends_lines_with_returns
from ngramcount.sources.tables import HEADER_WITHIN, looks_quoted
from ngramcount.sources.totals import looks_like_totals

HEAD_BYTES = 1 << 16
_LINES_JUDGED = 200

# A `tsv` table has no quoting; a `csv` table may have any separator.
Container = Literal["lines", "tsv", "csv", "jsonl", "parquet"]

_YEAR = r"[012][0-9]{3}"
_COLUMNS = {
    "2020": re.compile(r"[0-9]{4},[0-9]+,[0-9]+(\t[0-9,]+)*"),
    "2012": re.compile(rf"{_YEAR}(\t[0-9]+){{2}}"),
    "2009": re.compile(rf"{_YEAR}(\t[0-9]+){{3}}"),
    "counts": re.compile(r" *[0-9]+"),
    "wider": re.compile(r" *[0-9]+\t.*"),
}
_JSON_OBJECT = re.compile(r'\s*\{\s*"[^"\n]*"\s*:')
_NUMBER_LAST = re.compile(
    r'[ ,;|\t]"?[-+]?[0-9][0-9.,\'’\xa0\u202f]*(?<=[0-9])([eE]\+?[0-9]+)?"?[\s,;]*$'
)
_NUMBER_FIRST = re.compile(r"\s*[0-9]+[ ,;\t]")


class Hints(NamedTuple):
    """What the command and the store say about the sources."""

    format: Format | None = None  # as the command gave it
    usual_format: Format | None = None  # the store's
    order: int | None = None
    encoding: str = "utf-8"
    text_column: str | None = None
    year_column: str | None = None


class Shape(NamedTuple):
    format: Format | Literal["totals", "empty"]
    container: Container = "lines"
    layout: Release | None = None  # of a Google file
    order: int | None = None  # of most lines, or by the name
    header_lines: int = 0
    looks_quoted: bool = False  # as R or a spreadsheet would quote lines with TABs


class Ambiguous(Unreadable):
    """This source alone does not show its format."""

    is_ambiguous = True


def recognise(content: Content, hints: Hints) -> Shape:
    head = content.peek(HEAD_BYTES)
    if head[257:263] in (b"ustar\0", b"ustar "):
        raise Unreadable("this is a tar archive; unpack it, and name the folder")
    lines = _first_lines(head, hints.encoding)
    container = _container(content.file_name, head, lines, hints)
    as_text = hints.format in TEXT_FORMATS
    if hints.text_column and container != "lines":
        if hints.format and not as_text:
            raise Unreadable(f"--text-column does not go with --format {hints.format}")
        return Shape(hints.format or _usual_text(hints) or "text", container)
    if container == "jsonl" or (container != "lines" and as_text):
        raise Unreadable("name the column that holds the text with --text-column")
    if container == "parquet":
        return Shape("counts", container)
    if hints.format and as_text:
        return Shape(hints.format)
    if is_web_page(head) and not re.search(r"\t[0-9]", lines[0]):
        raise Unreadable("this is an HTML or XML page; to count it as it is, pass --format text", 1)

    text = "\n".join(lines)
    could_be_table = "\t" in text or "\0" in text or container == "csv" or not text.strip()
    if (usual := _usual_text(hints)) and not hints.format and not could_be_table:
        return Shape(usual)
    if hints.format != "counts" and looks_like_totals(content.file_name, text[:999].encode()):
        return Shape("totals")
    if shape := _tabbed_counts(content.file_name, lines, hints):
        return shape
    if not text.strip() and len(head) < HEAD_BYTES:
        return Shape("empty")
    if "\0" in text:
        raise Unreadable(NOT_TEXT, 1)
    if hints.format == "counts" or container == "csv":
        return _table_of_counts(lines, "csv")
    return Shape(_usual_text(hints) or text_format(content.file_name, lines))


def _first_lines(head: bytes, encoding: str) -> list[str]:
    """Whole lines, unless there is only one. Bad bytes are left for the reader to report."""
    try:
        text = codecs.getincrementaldecoder(codec_for(encoding))("replace").decode(head)
    except UnicodeError:
        raise Unreadable(f"this is not {encoding} text; check --encoding", 1) from None
    lines = text.split("\r" if ends_lines_with_returns(text.encode()) else "\n")
    if len(lines) > 1 and len(head) == HEAD_BYTES:
        lines.pop()
    blanks = next((index for index, line in enumerate(lines) if line.strip()), 0)
    return [line.removesuffix("\r") for line in lines[: blanks + _LINES_JUDGED]]


def _usual_text(hints: Hints) -> Format | None:
    return hints.usual_format if hints.usual_format in TEXT_FORMATS else None


def _container(file_name: str, head: bytes, lines: list[str], hints: Hints) -> Container:
    suffix = PurePath(file_name).suffix.lower()
    if head.startswith(b"PAR1\x15") or suffix == ".parquet":
        return "parquet"
    opens_object = _JSON_OBJECT.match("\n".join(lines)) and (hints.text_column or not hints.format)
    if suffix in (".jsonl", ".ndjson", ".json") or opens_object:
        return "jsonl"
    if not hints.text_column:
        return "csv" if suffix == ".csv" else "lines"
    # Plain documents may lie among the tables, but spreadsheets save tables as .txt too.
    heading = re.compile(rf'(^|[,;|\t])[ "]*{re.escape(hints.text_column)}[ "]*($|[,;|\t])', re.I)
    is_table = suffix != ".txt" or any(map(heading.search, lines[:HEADER_WITHIN]))
    return "csv" if is_table else "lines"


def _tabbed_counts(file_name: str, lines: list[str], hints: Hints) -> Shape | None:
    """The layout that most lines have, so that a damaged line is blamed and not the file."""
    rows = [line.rstrip("\r\t ").partition("\t") for line in lines]
    header_lines = _header_lines(rows)
    headings = lines[header_lines - 1].rstrip().split("\t") if header_lines else []
    body = [row for row in rows[header_lines:] if any(row)]
    kinds = [next((k for k, form in _COLUMNS.items() if form.fullmatch(r[2])), "") for r in body]
    votes = Counter(filter(None, kinds))
    winner = votes.most_common(1)[0][0] if votes and 2 * votes.total() >= len(body) else ""
    keys = [key for (key, _, _), kind in zip(body, kinds, strict=True) if kind and key]
    whole_keys = [key for key in keys if not _may_be_cut(key)] or ([] if votes["2009"] else keys)
    order = _usual_order(whole_keys) or hints.order

    name = read_google_name(file_name)
    says_no_year = len(headings) > 1 and "year" not in headings[1].lower()
    if hints.format == "counts":
        if name or winner == "2020":
            raise Unreadable("this is one of Google's files with years; drop --format counts")
    elif name and name.order == 0:
        raise Unreadable("a 0gram file holds dependency pairs, not n-grams; leave it out")
    elif name or hints.format == "google" or (winner.isdigit() and not says_no_year):
        layouts = [kind for kind, _ in votes.most_common() if kind.isdigit()]
        if not name and not layouts:
            if not body:
                return None
            raise Unreadable("these are not Google's columns of n-gram, year and counts", 1)
        if winner == "wider":
            raise Unreadable(_NOT_YEARS, 1)
        layout = name.release if name else cast(Release, layouts[0])
        return Shape("google", "lines", layout, (name and name.order) or order, header_lines)

    quoted = looks_quoted([key for key, tab, _ in body if tab])
    names_count = len(headings) > 1 and any(map(is_count_name, headings))
    ends_in_count = [re.fullmatch(r".*\t *[0-9]+", rest) for _, _, rest in body]
    words_in_columns = not winner and 2 * sum(map(bool, ends_in_count)) > len(body)
    if words_in_columns or (
        names_count and not (len(headings) == 2 and is_count_name(headings[1]))
    ):
        return _table_of_counts(lines, "csv" if quoted else "tsv")
    expects_counts = (hints.format or hints.usual_format) == "counts"
    if winner == "wider" and not expects_counts:
        raise Ambiguous(_NOT_YEARS, 1)
    has_tabs = any(tab for _, tab, _ in body)
    if winner or names_count or (has_tabs and (expects_counts or hints.usual_format == "google")):
        if set(kinds) == {"counts"} and len(lines) < _LINES_JUDGED:
            counts = [int(rest[-20:]) for _, _, rest in body]
            last_line = max(number for number, row in enumerate(rows, 1) if any(row))
            refuse_sum_row(body[-1][0], counts[-1], sum(counts), last_line)
        return Shape("counts", order=order, header_lines=header_lines, looks_quoted=quoted)
    return None


def _table_of_counts(lines: list[str], container: Container) -> Shape:
    try:
        ended = (line.replace("\r", " ") + "\n" for line in lines)
        rows = b"".join(csv_count_lines(ended, container == "csv", skips_bad_lines=True).chunks)
    except Unreadable:
        rows = b""  # the reader reports it, if the whole file bears it out
    keys = (row.partition("\t")[0] for row in rows.decode().split("\n") if "\t" in row)
    return Shape("counts", container, order=_usual_order(keys))


def _usual_order(keys: Iterable[str]) -> int | None:
    orders = Counter(len(re.findall("[^ ]+", key)) for key in keys if key.strip(" "))
    return orders.most_common(1)[0][0] if orders else None


_NOT_YEARS = (
    "the columns are not Google's n-gram, year and counts;"
    " add a header that names one `count`, or pass --format counts to take the first number"
)


def _may_be_cut(key: str) -> bool:
    return key.startswith('"') and key.count('"') % 2 == 1 and (key == '"' or key.endswith(" "))


def _header_lines(rows: list[tuple[str, str, str]]) -> int:
    """How many lines go before the data: a row count, or column headings and any title above."""
    for index, (first, tab, rest) in enumerate(rows):
        if tab:
            cells = rest.split("\t")
            has_numbers = any(re.match(r'[ "]*[0-9]', cell) for cell in cells)
            is_header = not has_numbers and (
                any(map(is_count_name, [first, *cells])) or may_be_heading(cells[-1])
            )
            return index + 1 if is_header else _row_count(rows)
        if index > 10 and first:
            break
    return 0


def _row_count(rows: list[tuple[str, str, str]]) -> int:
    index, (first, tab, _) = next((i, row) for i, row in enumerate(rows) if any(row))
    return index + 1 if not tab and first.strip().isdecimal() else 0


def text_format(file_name: str, lines: list[str]) -> Format:
    """Tokenised text sets its punctuation apart from the words; prose does not."""
    if {".tokens", ".tok", ".tokenized", ".tokenised"} & set(PurePath(file_name).suffixes):
        return "tokens"
    filled = [line for line in lines if line.strip()]
    if not filled:
        return "text"
    numbered = max(
        sum(bool(_NUMBER_LAST.search(line[-80:])) for line in filled),
        sum(bool(_NUMBER_FIRST.match(line)) for line in filled),
    )
    if 3 * numbered >= 2 * len(filled):
        raise Ambiguous(
            "most lines start or end in a number, so this may be counts;"
            " pass --format counts, text or tokens",
            1,
        )
    text = "\n".join(filled)
    attached = len(re.findall(r"[^\W\d_]{2}(?:[,.;:!?][\"')”’]*(?:\s|$)|[。，、！？।،])", text))
    apart = len(re.findall(r"(?<!\S)[,.;:!?。，、！？।،](?!\S)", text))
    if apart > 4 * attached:
        return "tokens"
    if attached > 2 * apart or (len(filled) == 1 and not apart):
        return "text"
    raise Ambiguous(
        "this could be prose, a tokenised sentence a line, or counts;"
        " pass --format text, tokens or counts",
        1,
    )
