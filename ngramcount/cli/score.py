"""`ngramcount score`"""

from pathlib import Path
from typing import Any

import click

from ngramcount.cli import options
lazy from ngramcount.cli.lines import arguments_or_lines
lazy from ngramcount.cli.session import Session


@options.new_command
@options.store
@click.argument("texts", nargs=-1, metavar="[TEXT]...")
@options.query
def command(store: Path, texts: tuple[str, ...], **given: Any) -> int:
    """Give sentences their log10 probability.

    The model is modified Kneser-Ney, as in KenLM. With no text, read a sentence a line from
    standard input.

    \b
      ngramcount score corpus 'The law takes effect today.'
    """
    return Session(store, given).score(arguments_or_lines(texts), **given)
