"""`ngramcount trend`"""

from pathlib import Path
from typing import Any

import click

from ngramcount.cli import options
lazy from ngramcount.cli.chart import trend_chart
lazy from ngramcount.cli.session import Session


@options.new_command
@options.store
@click.argument("patterns", nargs=-1, required=True, metavar="PATTERN...")
@click.option(
    "--by", type=click.Choice(["year", "decade"]), default="year", help="The period of a row."
)
@click.option(
    "--smooth",
    type=click.IntRange(0),
    default=0,
    metavar="N",
    help="Average over N periods each side.",
)
@options.plot
@options.query
def command(store: Path, patterns: tuple[str, ...], **given: Any) -> int:
    """Show how often patterns occur, year by year.

    \b
      ngramcount trend books 'United States is' 'United States are' --by decade
    """
    session = Session(store, given)
    session.output.display = trend_chart
    return session.trend(patterns, **given)
