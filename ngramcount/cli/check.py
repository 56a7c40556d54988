"""`ngramcount check`"""

from pathlib import Path
from typing import Any

import click

from ngramcount.cli import options
lazy from ngramcount.cli.flags import FlagOutput
lazy from ngramcount.cli.session import Session


@options.new_command
@options.store
@click.argument("documents", nargs=-1, required=True, type=click.Path(), metavar="DOCUMENT...")
@options.sets
@click.option("--method", metavar="NAME", help=options.METHOD_HELP)
@click.option(
    "--slip-rate",
    type=float,
    metavar="P",
    help="How often the writer errs; higher flags more.  [default: 0.005]",
)
@click.option("--format", type=click.Choice(["text", "tokens"]), help="Of the documents.")
@options.encoding
@options.selection
@options.output
def command(store: Path, documents: tuple[str, ...], **given: Any) -> int:
    """Flag probably confused words in prose or Markdown.

    Without --choices or --sets, it looks for the usual English sets. The exit status is 1 if
    anything is flagged.

    \b
      ngramcount check corpus draft.md
    """
    output = FlagOutput(given, store)
    session = Session(store, given)
    session.output = output
    return session.check(documents, **given)
