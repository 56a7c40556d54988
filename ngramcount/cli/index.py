"""`ngramcount index`"""

from pathlib import Path
from typing import Any

import click

from ngramcount.cli import options
from ngramcount.cli.messages import say
lazy from ngramcount.api.writing import index


@options.new_command
@options.store
@click.option(
    "--sort", metavar="PLACES", help="The places to sort by first.  [default: left to right]"
)
@click.option(
    "--order",
    type=options.ORDER,
    metavar="N",
    help="Of the n-grams.  [default: the highest]",
)
@click.option(
    "--drop", is_flag=True, help="Remove this index, or without --sort all of the order's."
)
@options.resources
def command(store: Path, **given: Any) -> None:
    """Keep a copy in another sort order, which queries then use.

    A store is quick where the centre word is known. An index makes other shapes quick too.

    \b
      ngramcount index books --sort abde      # for 'go into _ on January'
    """
    say(f"indexes: {', '.join(index(store, **given)) or 'none'}")
