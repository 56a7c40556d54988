"""`export`: a store's counts, laid out for other tools."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, get_args

from ngramcount.errors import NgramError, UsageError
from ngramcount.language.events import ALWAYS, Event, all_of, holds_word, variables
from ngramcount.language.notation import parse_event
from ngramcount.language.patterns import parse_words
from ngramcount.language.places import LETTERS, YEAR
from ngramcount.language.tokens import END, SRILM_MARKERS, START, WEB1T_MARKERS
from ngramcount.query.answer import Answer
from ngramcount.query.inquiry import Inquiry
from ngramcount.query.output import Form, form_of
from ngramcount.query.relation import Relation
from ngramcount.store.database import literal

Layout = Literal["srilm", "web1t", "counts", "google", "csv", "parquet"]
# The other layouts are lines of text, in one column.
TABLE_LAYOUTS = ("csv", "parquet")

_MARKERS = {"srilm": SRILM_MARKERS, "web1t": WEB1T_MARKERS}


def layout_for(path: Path | None) -> Layout:
    form = form_of(path) if path else None
    if form == "json":
        raise UsageError("there is no JSON layout; use `ngramcount sql STORE 'from ngrams' --json`")
    return form if form == "csv" or form == "parquet" else "srilm"


def output_form(layout: Layout) -> Form:
    return layout if layout == "csv" or layout == "parquet" else "lines"


def export(
    inquiry: Inquiry,
    layout: Layout = "srilm",
    where: str | None = None,
    containing: str | Iterable[str] | None = None,
    min_count: int = 1,
    by_year: bool = False,
) -> Answer:
    """Every order, lowest first; but only the highest for `where` or Google's layout."""
    if layout not in get_args(Layout):
        raise UsageError(f"--format is one of {', '.join(get_args(Layout))}")
    if by_year and layout not in (*TABLE_LAYOUTS, "google"):
        raise UsageError("--by-year goes with --format csv, parquet or google")
    event = ALWAYS if where is None else parse_event(where, inquiry.dialect, inquiry.highest_order)
    words = () if containing is None else parse_words(containing, inquiry.dialect)
    orders = sorted(inquiry.orders)
    if inquiry.order or where is not None or layout == "google":
        orders = [inquiry.order_for(inquiry.order or inquiry.highest_order) or 0]
    if max(variables(event) - {YEAR}, default=0) >= max(orders, default=inquiry.highest_order):
        raise NgramError(f"--where names a place that {orders[-1]}-grams lack")

    columns = {"line": "VARCHAR"}
    if layout in TABLE_LAYOUTS:
        columns = {
            "ngram": "VARCHAR",
            **({"year": "INTEGER"} if by_year else {}),
            "count": "BIGINT",
        }

    def relation(order: int) -> Relation:
        wanted = all_of(event, holds_word(words, order) if words else ALWAYS)
        return inquiry.relation(
            columns, _sql(inquiry, layout, order, wanted, int(min_count), by_year)
        )

    return inquiry.answer([relation(order) for order in orders])


def _sql(
    inquiry: Inquiry, layout: Layout, order: int, event: Event, min_count: int, by_year: bool
) -> str:
    by_year = by_year or layout == "google"
    rows = inquiry.rows(order, event, by_year).sql
    words = list(LETTERS[:order])
    if layout in _MARKERS:
        start, end = map(literal, _MARKERS[layout])
        words = [
            f"CASE {w} WHEN '{START}' THEN {start} WHEN '{END}' THEN {end} ELSE {w} END"
            for w in words
        ]
    ngram = f"concat_ws(' ', {', '.join(words)}) AS ngram"
    if not by_year:
        counts = f"SELECT {ngram}, sum(count)::BIGINT AS count FROM {rows} GROUP BY ALL"
        cells = "*" if layout in TABLE_LAYOUTS else "ngram || chr(9) || count AS line"
        return f"SELECT {cells} FROM ({counts}) WHERE count >= {min_count} ORDER BY ngram"
    # Google's layout has no way to say that the volumes are unknown, except by 0.
    volumes = "CASE WHEN count(*) = 1 THEN coalesce(min(volumes), 0) ELSE 0 END AS volumes"
    counts = (
        f"SELECT {ngram}, year, sum(count)::BIGINT AS count, {volumes} FROM {rows} GROUP BY ALL"
    )
    if layout in TABLE_LAYOUTS:
        enough = f"QUALIFY sum(count) OVER (PARTITION BY ngram) >= {min_count}"
        return f"SELECT ngram, year, count FROM ({counts}) {enough} ORDER BY ngram, year"
    years = "string_agg(printf('%04d,%d,%d', year, count, volumes), chr(9) ORDER BY year)"
    return (
        f"SELECT ngram || chr(9) || {years} AS line FROM ({counts})"
        f" GROUP BY ngram HAVING sum(count) >= {min_count} ORDER BY ngram"
    )
