"""`ngramcount count`"""

from pathlib import Path
from typing import Any

import click

from ngramcount.cli import options
lazy from ngramcount.cli.lines import arguments_or_lines
lazy from ngramcount.cli.session import Session


@options.new_command
@options.store
@click.argument("patterns", nargs=-1, metavar="[PATTERN]...")
@options.query
def command(store: Path, patterns: tuple[str, ...], **given: Any) -> int:
    """Give one total for each pattern.

    With no pattern, read one a line from standard input.

    \b
      ngramcount count books 'go into effect on January' 'the {side,main} _ of'
    """
    return Session(store, given).count(arguments_or_lines(patterns), **given)
