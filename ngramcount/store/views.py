"""The SQL views of a store, as statements that any DuckDB can run."""

from collections.abc import Container
from functools import partial

from ngramcount.language.events import ALWAYS, Event, all_of
from ngramcount.language.places import LETTERS
from ngramcount.store.database import condition, read_parquet
from ngramcount.store.selection import select
from ngramcount.store.snapshot import Snapshot

# The ledger's account of a source's lines: the first is the sum of the others.
LINE_COUNTS = ("read", "kept", "tagged", "filtered", "rejected")
_SOURCE_COLUMNS = (
    "path, format, orders, bytes, unpacked_bytes, crc32,"
    f" {', '.join(LINE_COUNTS)}, rejects_file, ingested_at"
)


def ngram_query(
    snapshot: Snapshot, order: int, by_year: bool = False, years: Event = ALWAYS
) -> str:
    """Each n-gram once, or once a year."""
    selection = select(snapshot, order, years, by_year=by_year)
    keys = ", ".join([*LETTERS[:order], *(["year"] if by_year else [])])
    if selection.distinct and (by_year or years == ALWAYS):
        return f"SELECT {keys}, count{', volumes' if by_year else ''} FROM {selection.sql}"
    volumes = ", CASE WHEN count(*) = 1 THEN min(volumes) END AS volumes" if by_year else ""
    return (
        f"SELECT {keys}, sum(count)::BIGINT AS count{volumes} FROM {selection.sql} GROUP BY {keys}"
    )


def totals_query(snapshot: Snapshot, years: Event = ALWAYS) -> str:
    kept = all_of(snapshot.settings.years or ALWAYS, years)
    return (
        "SELECT year, sum(tokens)::BIGINT AS tokens, sum(volumes)::BIGINT AS volumes"
        f" FROM (SELECT unnest(totals, recursive := true) FROM {ledger_scan(snapshot)})"
        f" WHERE {condition(kept)} GROUP BY year ORDER BY year"
    )


def ledger_scan(snapshot: Snapshot) -> str:
    return read_parquet(snapshot.root / file.path for file in snapshot.manifest.ledger)


def view_statements(
    snapshot: Snapshot, only: Container[str] | None = None, years: Event = ALWAYS
) -> list[str]:
    views = {
        "totals": partial(totals_query, snapshot, years),
        "sources": partial(_sources_query, snapshot),
    }
    for order, held in sorted(snapshot.manifest.orders.items()):
        views["ngrams"] = views[f"ngrams{order}"] = partial(
            ngram_query, snapshot, order, years=years
        )
        views.pop("ngram_years", None)
        if held.has_years:
            by_year = partial(ngram_query, snapshot, order, by_year=True, years=years)
            views["ngram_years"] = views[f"ngram_years{order}"] = by_year
    return [
        f"CREATE OR REPLACE VIEW {name} AS {query()};"
        for name, query in sorted(views.items())
        if only is None or name in only
    ]


def _sources_query(snapshot: Snapshot) -> str:
    return f"SELECT {_SOURCE_COLUMNS} FROM {ledger_scan(snapshot)}"
