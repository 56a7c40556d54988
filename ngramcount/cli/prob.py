"""`ngramcount prob`"""

from pathlib import Path
from typing import Any

import click

from ngramcount.cli import options
lazy from ngramcount.cli.session import Session


@options.new_command
@options.store
@click.argument("query")
@click.option(
    "--smoothing",
    type=click.Choice(["mle", "laplace", "m-estimate", "dirichlet", "map"]),
    help="The estimator.  [default: mle]",
)
@click.option("--m", type=float, help="The weight of the m-estimate's prior.")
@click.option("--q", type=click.Choice(["uniform", "marginal"]), help="The m-estimate's prior.")
@click.option("--prior", metavar="COUNTS", help="Pseudo-counts: one for all, or affect=2,effect=2.")
@click.option(
    "--interval", type=float, metavar="MASS", help="Add a credible interval, such as 0.95."
)
@click.option(
    "--naive", is_flag=True, help="Add the estimate that takes the places as independent."
)
@options.plot
@options.top
@options.query
def command(store: Path, query: str, top: int | None, **given: Any) -> int:
    """Give any joint, marginal or conditional probability.

    \b
      ngramcount prob books 'P(C | A=will, C in {affect,effect})'
      ngramcount prob books 'P(C | B, D)' -o table.parquet
    """
    session = Session(store, given)
    return session.prob(query, top=session.output.rows_shown(top), **given)
