"""`ngramcount search`"""

from pathlib import Path
from typing import Any

import click

from ngramcount.cli import options
lazy from ngramcount.cli.session import Session


@options.new_command
@options.store
@click.argument("pattern")
@click.option(
    "--rank",
    type=click.Choice(["count", "pmi", "loglik", "logdice"]),
    default="count",
    show_default=True,
    help="By count, or by a collocation score.",
)
@click.option("--min-count", type=int, default=1, metavar="N", help="Only n-grams seen N times.")
@options.top
@options.query
def command(store: Path, pattern: str, top: int | None, **given: Any) -> int:
    """List the n-grams that match a pattern, ranked.

    \b
      ngramcount search books 'the _ effect of _' --top 10
    """
    session = Session(store, given)
    return session.search(pattern, top=session.output.rows_shown(top), **given)
