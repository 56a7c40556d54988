"""`ngramcount merge`"""

from pathlib import Path
from typing import Any

import click

import ngramcount
from ngramcount.cli import options
from ngramcount.cli.messages import plural, say
from ngramcount.sizes import write_size


@options.new_command
@click.argument("out", type=click.Path(path_type=Path))
@click.argument("stores", nargs=-1, required=True, type=click.Path(), metavar="STORE...")
@options.word_filters
@click.option("--order", type=options.ORDER, metavar="N", help="The order that --where is about.")
@options.years
@click.option("--no-years", is_flag=True, help="Keep totals only.")
@click.option(
    "--min-count", type=options.POSITIVE, metavar="N", help="Only n-grams seen N times in all."
)
@options.resources
def command(out: Path, stores: tuple[str, ...], **given: Any) -> None:
    """Join stores into a new one, or make a slimmer copy.

    \b
      ngramcount merge all first second
      ngramcount merge slim books --min-count 100 --no-years
    """
    ngramcount.merge(out, stores, **given)
    size = write_size(ngramcount.open(out).info()["bytes"])
    say(f"{out}: {size} from {plural(len(stores), 'store')}")
