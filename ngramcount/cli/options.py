"""The arguments and options that commands share."""

import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ngramcount.errors import UsageError
from ngramcount.language.places import MAX_ORDER

Decorator = Callable[[Any], Any]

# Marks an argument as text while click looks for options.
_TEXT = "\0"
_WRITTEN = {"output", "mistakes", "plot"}


class Command(click.Command):
    """Takes `- effect of the` for a query, since no option has a space in its name."""

    def make_parser(self, ctx: click.Context) -> Any:
        parser: Any = super().make_parser(ctx)
        parse = parser.parse_args

        def parse_marked(args: list[str]) -> Any:
            marked = [_TEXT + arg if re.match(r"-[^=\s]*\s", arg) else arg for arg in args]
            values, rest, order = parse(marked)
            return {name: _unmarked(each) for name, each in values.items()}, _unmarked(rest), order

        parser.parse_args = parse_marked
        return parser

    def invoke(self, ctx: click.Context) -> Any:
        """Refuses to write a result over one of the command's own inputs."""
        seen: dict[Path, str] = {}
        for option in (each for each in self.params if isinstance(each.type, click.Path)):
            name, given = option.name or "", ctx.params.get(option.name or "") or ()
            paths = given if isinstance(given, tuple) else (given,)
            for path in paths if any(map(ctx.params.get, _WRITTEN)) else ():
                other = seen.setdefault(Path(path).resolve(), name)
                if other != name and {name, other} & _WRITTEN:
                    raise UsageError(f"{path} would be overwritten; name another file for results")
        return super().invoke(ctx)


def _unmarked(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return type(value)(map(_unmarked, value))
    return value.removeprefix(_TEXT) if isinstance(value, str) else value


def together(*decorators: Decorator) -> Decorator:
    def decorate(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def output_file(described: str) -> Decorator:
    def unless_standard(_context: click.Context, _option: Any, path: Path | None) -> Path | None:
        return None if path == Path("-") else path

    return click.option("-o", "--output", type=FILE, callback=unless_standard, help=described)


METHOD_HELP = (
    "combined, kneser-ney, sumlm, stupid-backoff, naive-bayes or chain."
    "  [default: the best that the store supports]"
)
FILE = click.Path(dir_okay=False, path_type=Path)
POSITIVE = click.IntRange(1)
ORDER = click.IntRange(1, MAX_ORDER)

new_command = click.command(cls=Command)
store = click.argument("store", type=click.Path(path_type=Path))
years = click.option(
    "--years", metavar="FROM:TO", help="Only these years; either end may be left out."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Write JSON Lines.")
encoding = click.option("--encoding", default="utf-8", show_default=True, help="Of the text files.")
top = click.option("--top", type=POSITIVE, metavar="N", help="Only the first N rows.")
plot = click.option("--plot", type=FILE, help="Draw the result as PNG, SVG or PDF.")
query_memory = click.option(
    "--memory", metavar="SIZE", help="Spill to disk beyond this, such as 2GB."
)
word_filters = together(
    click.option(
        "--where", metavar="EVENT", help="Only n-grams that match, as in 'C in {affect,effect}'."
    ),
    click.option(
        "--containing", metavar="WORDS", help="Only n-grams that hold one of these words."
    ),
)
output = together(
    as_json,
    click.option("--csv", "as_csv", is_flag=True, help="Write CSV."),
    output_file("Write a .tsv, .csv, .jsonl or .parquet file."),
)
selection = together(
    years,
    click.option("--ignore-case", "-i", is_flag=True, help="Add up all spellings of each word."),
    click.option("--order", type=ORDER, metavar="N", help="Answer from N-grams."),
    query_memory,
)
query = together(
    selection,
    click.option("--tokens", is_flag=True, help="The query is tokenised already."),
    click.option("--explain", is_flag=True, help="Show the tokens, tables, SQL and evidence."),
    output,
)
resources = together(
    click.option("--memory", metavar="SIZE", help="For the whole command.  [default: a quarter]"),
    click.option(
        "--jobs", "-j", type=POSITIVE, metavar="N", help="Threads.  [default: one a core]"
    ),
    click.option(
        "--temp-dir",
        type=click.Path(file_okay=False),
        help="For scratch files.  [default: the store]",
    ),
    click.option(
        "--progress/--no-progress",
        default=lambda: sys.stderr.isatty(),
        help="Show progress bars.  [default: on a terminal]",
    ),
)
chain = click.option(
    "--chain", metavar="LEVELS", help="The chain's levels, as in 'P(C|B,D) P(C|B) P(C)'."
)
sets = together(
    click.option(
        "--choices",
        multiple=True,
        metavar="WORDS",
        help="A set, such as affect,effect. Repeatable.",
    ),
    click.option("--sets", type=FILE, help="A file of sets, one a line."),
)
