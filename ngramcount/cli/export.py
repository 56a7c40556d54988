"""`ngramcount export`"""

from pathlib import Path
from typing import Any

import click

from ngramcount.cli import options
from ngramcount.errors import UsageError
lazy from ngramcount.cli.session import Session
lazy from ngramcount.query.export import Layout, output_form


@options.new_command
@options.store
@options.output_file("The file; .gz compresses.  [default: standard output]")
@click.option(
    "--format",
    type=click.Choice(["srilm", "web1t", "counts", "google", "csv", "parquet"]),
    help="The layout.  [default: by the file's name, else srilm]",
)
@click.option("--csv", "as_csv", is_flag=True, help="The same as --format csv.")
@options.word_filters
@click.option("--min-count", type=int, default=1, metavar="N", help="Only n-grams seen N times.")
@click.option("--by-year", is_flag=True, help="A row a year, in CSV and Parquet.")
@options.selection
def command(store: Path, output: Path | None, as_csv: bool, **given: Any) -> int:
    """Write the counts for other tools.

    \b
      ngramcount export books --order 3 --min-count 5 -o trigrams.csv
    """
    if as_csv and given["format"] not in (None, "csv"):
        raise UsageError(f"--csv does not go with --format {given['format']}")
    if as_csv:
        given["format"] = "csv"
    layout: Layout | None = given["format"]
    if layout == "parquet" and not output:
        raise UsageError("Parquet needs a file; pass -o FILE")
    session = Session(store, given)
    session.output.form = output_form(layout or "srilm")
    return session.export(output, **given) or 0
