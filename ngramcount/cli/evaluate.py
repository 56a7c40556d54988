"""`ngramcount evaluate`"""

from pathlib import Path
from typing import Any

import click

from ngramcount.cli import options
lazy from ngramcount.cli.scores import flat_scores, score_report
lazy from ngramcount.cli.session import Session


@options.new_command
@options.store
@click.argument("tests", nargs=-1, required=True, type=click.Path(), metavar="TEST...")
@options.sets
@click.option(
    "--method", multiple=True, metavar="NAME", help=options.METHOD_HELP + " Repeatable; or all."
)
@options.chain
@click.option("--format", type=click.Choice(["text", "tokens", "cases"]), help="Of the test files.")
@options.encoding
@click.option("--mistakes", type=options.FILE, help="Write the wrong cases to this file.")
@click.option("--perplexity", is_flag=True, help="Give the text's Kneser-Ney perplexity instead.")
@options.selection
@options.output
def command(store: Path, tests: tuple[str, ...], **given: Any) -> int:
    """Score prediction methods on test text.

    Each occurrence of a choice is hidden in turn, and predicted from the words around it.

    \b
      ngramcount evaluate books reuters/ --choices affect,effect --method chain
    """
    session = Session(store, given)
    if not given["perplexity"]:
        session.output.display = score_report
        session.output.flatten = flat_scores
    return session.evaluate(tests, **given)
