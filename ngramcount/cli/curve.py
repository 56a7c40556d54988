"""`ngramcount curve`"""

from typing import Any, cast

import click

from ngramcount.cli import options
lazy from ngramcount.api.experiments import CurveOptions, curve_answer
lazy from ngramcount.cli.session import Output


@options.new_command
@click.argument("corpus", nargs=-1, required=True, type=click.Path(), metavar="CORPUS...")
@click.option(
    "--test",
    multiple=True,
    type=click.Path(),
    help="Test text. Repeatable.  [default: a tenth of the corpus]",
)
@options.sets
@click.option(
    "--method", multiple=True, metavar="NAME", help="Repeatable; or all.  [default: four of them]"
)
@click.option(
    "--points",
    default=5,
    show_default=True,
    metavar="N",
    help="Training sizes, two to a factor of ten.",
)
@click.option("--format", type=click.Choice(["text", "tokens"]), help="Of the corpus.")
@click.option("--order", type=options.ORDER, metavar="N", help="The longest n-gram.  [default: 5]")
@click.option("--lowercase", is_flag=True, help="Fold case.")
@options.encoding
@options.plot
@options.resources
@options.output
def command(corpus: tuple[str, ...], choices: tuple[str, ...], **given: Any) -> int:
    """Measure accuracy against the size of the training corpus.

    \b
      ngramcount curve corpus/ --choices than,then --plot curve.png
    """
    output = Output(given)
    return output.write(curve_answer(corpus, choices, cast(CurveOptions, given)))
