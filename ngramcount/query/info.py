"""`info`: what a store holds and how it was made."""

from typing import Any

from ngramcount.store.manifest import VERSION, Table
from ngramcount.store.snapshot import Snapshot
from ngramcount.store.views import LINE_COUNTS, ledger_scan, totals_query


def describe(snapshot: Snapshot) -> dict[str, Any]:
    manifest = snapshot.manifest
    cursor = snapshot.cursor()
    sums = ", ".join(f"coalesce(sum({fate}), 0)" for fate in LINE_COUNTS)
    ((sources, *lines),) = cursor.execute(
        f"SELECT count(*), {sums} FROM {ledger_scan(snapshot)}"
    ).fetchall()
    ((tokens,),) = cursor.execute(f"SELECT sum(tokens) FROM ({totals_query(snapshot)})").fetchall()
    return {
        "path": str(snapshot.root),
        "store_format": VERSION,
        "settings": snapshot.settings.to_json(),
        "sources": sources,
        "lines": dict(zip(LINE_COUNTS, lines, strict=True)),
        "orders": [_describe_order(snapshot, order) for order in sorted(manifest.orders)],
        "tables": [_describe_table(snapshot, table) for table in sorted(manifest.tables)],
        "tokens": tokens,
        "bytes": sum(file.bytes for file in manifest.files()),
        "complete": not manifest.failed,
        "failed": {failure.path: failure.reason for failure in manifest.failed},
    }


def _describe_order(snapshot: Snapshot, order: int) -> dict[str, Any]:
    """`rows` and `total` are null for an order that is derived from windows when asked for."""
    manifest, held = snapshot.manifest, snapshot.manifest.orders[order]
    tables = [table for table in manifest.tables if table.holds(order) and not table.is_index]
    parts = [part for table in tables for part in manifest.parts(table)]
    years = [year for part in parts for year in part.years] if held.has_years else []
    is_stored = not any(table.windows for table in tables)
    return {
        "order": order,
        "rows": sum(part.rows for part in parts) if is_stored else None,
        "total": sum(part.total for part in parts) if is_stored else None,
        "files": held.files,
        "files_in_set": held.files_in_set,
        "files_missing": held.files_missing,
        "first_year": min(years, default=None),
        "last_year": max(years, default=None),
    }


def _describe_table(snapshot: Snapshot, table: Table) -> dict[str, Any]:
    parts = snapshot.manifest.parts(table)
    return {
        "folder": table.folder,
        "sort": table.sort_name,
        "runs": len(snapshot.manifest.tables[table]),
        "parts": len(parts),
        "rows": sum(part.rows for part in parts),
        "total": sum(part.total for part in parts),
        "bytes": sum(part.file.bytes for part in parts),
    }
