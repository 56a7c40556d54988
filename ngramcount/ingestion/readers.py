"""Chooses the reader for a source, if the store can take what it holds."""

import codecs

from ngramcount.ingestion.job import Job
from ngramcount.kernels.count_keys import Rules
from ngramcount.language.events import ALWAYS, variables
from ngramcount.language.places import YEAR
from ngramcount.language.tokens import TEXT_FORMATS
from ngramcount.sources.content import Content
from ngramcount.sources.count_reader import CountReader
from ngramcount.sources.count_tables import CountLines, csv_count_lines, parquet_count_lines
from ngramcount.sources.reader import Reader, SetAside
from ngramcount.sources.shape import HEAD_BYTES, Shape
from ngramcount.sources.streams import (
    ChunkStream,
    Readable,
    Unreadable,
    chunks_of,
    decoded,
    ends_lines_with_returns,
    is_utf8,
    lines_of,
)
from ngramcount.sources.text_reader import TextReader, TextRules


class Unfit(Unreadable):
    """The source is sound, but does not belong in this store."""


def open_reader(job: Job, content: Content, shape: Shape, set_aside: SetAside) -> Reader:
    settings = job.settings
    is_text = shape.format in TEXT_FORMATS
    if is_text != settings.from_text:
        holds, counted = ("text", "count files") if is_text else ("counts", "text")
        raise Unfit(
            f"this looks like {holds}, and the store is made from {counted};"
            " use another store, or pass --format if that is wrong"
        )
    reader = (_text_reader if is_text else _count_reader)(job, content, shape, set_aside)
    if not reader.has_years and YEAR in variables(settings.filter(1)):
        raise Unfit("this has no years, so the store's filter on years cannot apply to it")
    return reader


def _text_reader(job: Job, content: Content, shape: Shape, set_aside: SetAside) -> Reader:
    return TextReader(content, shape.container, job.hints, text_rules(job), set_aside)


def text_rules(job: Job) -> TextRules:
    settings = job.settings
    filters_words = settings.where != ALWAYS or settings.containing
    return TextRules(
        order=settings.order or 0,
        keep_years=settings.keep_years,
        years=settings.years or ALWAYS,
        sieve=job.sieve if filters_words else None,
        lexicon=job.lexicon if settings.format == "text" else None,
        longest_word=job.budget.limits.longest_line,
    )


def _count_reader(job: Job, content: Content, shape: Shape, set_aside: SetAside) -> Reader:
    settings = job.settings
    if shape.layout and shape.layout != settings.release:
        held = f"Google's {settings.release} release" if settings.release else "other counts"
        raise Unfit(
            f"this is from Google's {shape.layout} release, and the store holds {held};"
            " use a store for each release, or the same books would count twice"
        )
    if settings.min_count and not shape.layout:
        raise Unfit("--min-count is for Google's files only; for others use `merge --min-count`")
    release = settings.release
    if release == "2009" and shape.container != "lines":
        release = None  # a table's quotes are its own, and are gone before it is scanned
    order = _line_order(job, shape, is_fixed=bool(shape.layout or release == "2009"))
    if release == "2009" and not order and content.peek(1):
        raise Unreadable("its first rows are all cut short; state the n-grams' length with --order")

    lines = _rewritten_lines(job, content, shape)
    layout = int(shape.layout or (2012 if lines and lines.has_years else 0))
    rules = Rules(
        layout=layout,
        release=int(release or 0),
        order=order or 0,
        maps_markers=int(not layout and shape.container == "lines"),
        keep_years=int(settings.keep_years and layout > 0),
        min_count=settings.min_count,
        longest_line=job.budget.limits.longest_line,
    )
    if lines is None:
        content.skip(codecs.BOM_UTF8)
    stream: Readable = content if lines is None else ChunkStream(lines.chunks)
    reader = CountReader(stream, rules, job.sieve, shape.header_lines, set_aside)
    if lines and lines.has_header:
        reader.lines["headers"] = 1
    return reader


def _line_order(job: Job, shape: Shape, is_fixed: bool) -> int | None:
    """The order that every line must have, if any. Google's files hold one order each."""
    stated, has_where = job.hints.order, job.settings.where != ALWAYS
    if not is_fixed:
        return None if has_where else stated  # the filter drops the other orders
    order = shape.order or stated
    wanted = stated or (job.settings.order if has_where else None)
    if order and wanted and order != wanted:
        reason = "--order is" if stated else "a store made with --where holds one order, here"
        raise Unfit(f"this holds {order}-grams, and {reason} {wanted}")
    return order


def _rewritten_lines(job: Job, content: Content, shape: Shape) -> CountLines | None:
    """The source as UTF-8 lines with TABs, or None if it is that already."""
    if shape.container == "parquet":
        return parquet_count_lines(content)
    text = decoded(chunks_of(content.read), job.hints.encoding)
    if shape.container != "lines" or (shape.looks_quoted and not job.settings.release):
        lines = lines_of(text, job.budget.limits.longest_line)
        return csv_count_lines(lines, shape.container != "tsv", job.skip_bad_lines)
    if is_utf8(job.hints.encoding) and not ends_lines_with_returns(content.peek(HEAD_BYTES)):
        return None
    return CountLines(map(str.encode, text))
