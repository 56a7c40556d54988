"""`curve`, which makes and queries stores of its own."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Unpack

lazy import pyarrow as pa

from ngramcount.api.base import Choices
from ngramcount.api.paths import PathLike, Paths, path_list
from ngramcount.api.writing import ResourceOptions
from ngramcount.query.answer import Answer
lazy from ngramcount import plots
lazy from ngramcount.ingestion.options import make_options
lazy from ngramcount.predict.curve import DEFAULT_POINTS, learning_curve
lazy from ngramcount.predict.passages import TextFormat


class CurveOptions(ResourceOptions, total=False):
    test: Paths
    sets: PathLike | None
    method: str | Sequence[str] | None
    points: int
    plot: PathLike | None
    format: "TextFormat | None"  # noqa: UP037 (unquoted, a TypedDict would import it at once)
    order: int | None
    lowercase: bool
    encoding: str


def curve(
    corpus: Paths, choices: str | Iterable[Choices] = (), **options: Unpack[CurveOptions]
) -> pa.Table:
    """Each method's accuracy after training on larger and larger samples of a corpus."""
    return curve_answer(corpus, choices, options).to_arrow()


def curve_answer(corpus: Paths, choices: str | Iterable[Choices], options: CurveOptions) -> Answer:
    own = options.copy()
    tests, sets, plot = path_list(own.pop("test", ())), own.pop("sets", None), own.pop("plot", None)
    methods, points = own.pop("method", None), own.pop("points", DEFAULT_POINTS)
    if plot is not None:
        plots.check_plot(Path(plot))
    checked = make_options(own, CurveOptions.__annotations__)
    answer = learning_curve(path_list(corpus), tests, choices, sets, methods, points, checked)
    if plot is not None:
        plots.plot_curve(Path(plot), answer)
    return answer
