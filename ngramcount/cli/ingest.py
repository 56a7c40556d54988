"""`ngramcount ingest`"""

import time
from pathlib import Path
from typing import Any

import click

import ngramcount
from ngramcount.cli import options
from ngramcount.errors import UsageError
lazy from ngramcount.cli.summary import write_estimate, write_report
lazy from ngramcount.ingestion.report import IncompleteIngest


@options.new_command
@options.store
@click.argument("sources", nargs=-1, type=click.Path(readable=False), metavar="SOURCE...")
@click.option(
    "--format",
    type=click.Choice(["google", "counts", "text", "tokens"]),
    help="What the sources hold.  [default: recognised]",
)
@click.option(
    "--release",
    type=click.Choice(["2009", "2012", "2020"]),
    help="Whose quoting and tokenisation a counts file has.",
)
@click.option(
    "--order",
    type=options.ORDER,
    metavar="N",
    help="The longest n-gram counted from text.  [default: 5]",
)
@options.years
@options.word_filters
@click.option("--lowercase", is_flag=True, help="Fold case and add up, before any filter.")
@click.option("--no-years", is_flag=True, help="Keep totals only: about a tenth of the size.")
@click.option(
    "--min-count", type=click.IntRange(0), metavar="N", help="Only Google n-grams seen N times."
)
@options.encoding
@click.option("--text-column", metavar="NAME", help="The text in JSON Lines, CSV or Parquet.")
@click.option("--year-column", metavar="NAME", help="Each record's year or date.")
@click.option(
    "--skip-bad-lines", is_flag=True, help="Set malformed lines aside instead of failing."
)
@click.option("--base-url", metavar="URL", help="A mirror of Google's files.")
@click.option("--files", metavar="RANGES", help="Part of a Google set, such as 0-99 or aa-az.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=30.0,
    metavar="SECONDS",
    show_default=True,
    help="How long a server may be silent.",
)
@click.option(
    "--retries",
    type=click.IntRange(0),
    default=5,
    metavar="N",
    show_default=True,
    help="Of a download that makes no progress.",
)
@click.option(
    "--drop",
    multiple=True,
    metavar="SOURCE",
    help="Stop waiting for a source that failed. Repeatable.",
)
@click.option("--dry-run", is_flag=True, help="Only estimate the time and the disk space.")
@click.option("--no-space-check", is_flag=True, help="Start even if the disk looks too small.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@options.resources
@options.as_json
def command(
    store: Path, sources: tuple[str, ...], dry_run: bool, as_json: bool, **given: Any
) -> None:
    """Make or extend a store.

    A SOURCE is a file, a folder, a glob, a URL, a set such as google:2020/eng/5, or - for
    standard input. A source that the store has already is not counted again.

    \b
      ngramcount ingest books 5gram/ --years :1999 --where 'C in {affect,effect}'
    """
    if not sources and not given["drop"]:
        raise UsageError("name a source: a file, a folder, a URL, or - for standard input")
    if dry_run:
        write_estimate(ngramcount.estimate(store, sources, **given), as_json)
        return
    started = time.perf_counter()
    try:
        report = ngramcount.ingest(store, sources, **given)
    except IncompleteIngest as incomplete:
        write_report(incomplete.report, time.perf_counter() - started, as_json)
        raise
    write_report(report, time.perf_counter() - started, as_json)
