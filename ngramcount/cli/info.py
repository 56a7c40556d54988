"""`ngramcount info`"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from ngramcount.cli import options
from ngramcount.cli.table import aligned
from ngramcount.sizes import write_size
from ngramcount.terminal import printable
lazy from ngramcount.api import open


@options.new_command
@options.store
@click.option("--sql", is_flag=True, help="Print statements that create the views in any DuckDB.")
@options.as_json
def command(store: Path, sql: bool, as_json: bool) -> None:
    """Show a store's settings, sources, orders, years and size."""
    opened = open(store)
    if sql or as_json:
        click.echo((opened.views_sql() if sql else json.dumps(opened.info())).encode())
    else:
        lines = _lines(opened.info(), opened.snapshot.settings.options())
        click.echo("\n".join(map(printable, lines)).encode())


def _lines(info: dict[str, Any], settings: str) -> Iterator[str]:
    fates = ", ".join(f"{number:,} {fate}" for fate, number in info["lines"].items())
    corpus = info["settings"]["corpus"]
    yield f"Store     {info['path']} ({write_size(info['bytes'])}, format {info['store_format']})"
    yield f"Settings  {settings}" + (f"; corpus {corpus}" if corpus else "")
    yield f"Sources   {info['sources']:,}; lines: {fates}"
    yield "Totals    " + (f"{info['tokens']:,} tokens with a year" if info["tokens"] else "none")
    if info["orders"]:
        yield ""
        yield from aligned(
            ("order", "files", "years"), [_order_row(held) for held in info["orders"]]
        )
    if tables := info["tables"]:
        names = [name for name in tables[0] if name != "bytes"]
        yield ""
        yield from aligned(
            [*names, "size"], [[*map(t.get, names), write_size(t["bytes"])] for t in tables]
        )
    if info["failed"]:
        yield ""
        yield "Incomplete: these sources failed. Ingest them again, or use `ingest --drop`."
        yield from (f"  {path}: {reason}" for path, reason in info["failed"].items())


def _order_row(held: dict[str, Any]) -> tuple[int, str, str]:
    files = f"{held['files']:,}"
    if held["files_missing"]:
        files += f" of {held['files_in_set']:,}" if held["files_in_set"] else " of a larger set"
    years = "none" if held["first_year"] is None else f"{held['first_year']} to {held['last_year']}"
    return held["order"], files, years
