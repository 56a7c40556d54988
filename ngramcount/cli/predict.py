"""`ngramcount predict`"""

from pathlib import Path
from typing import Any

import click

from ngramcount.cli import options
lazy from ngramcount.cli.lines import arguments_or_lines
lazy from ngramcount.cli.session import Session


@options.new_command
@options.store
@click.argument("texts", nargs=-1, metavar="[TEXT]...")
@click.option("--choices", metavar="WORDS", help="Such as affect,effect.  [default: any word]")
@click.option("--method", metavar="NAME", help=options.METHOD_HELP)
@options.chain
@click.option(
    "--top", type=options.POSITIVE, default=1, metavar="N", help="The best N for each text."
)
@options.query
def command(store: Path, texts: tuple[str, ...], **given: Any) -> int:
    """Fill the blank _ in each text.

    With no text, read one a line from standard input; a line may add a TAB and its own choices.

    \b
      ngramcount predict books 'go into _ on January' --choices affect,effect
    """
    return Session(store, given).predict(arguments_or_lines(texts), **given)
