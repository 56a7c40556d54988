"""Draws trends, probabilities and learning curves as PNG, SVG or PDF."""

import contextlib
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
lazy import matplotlib
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure
lazy from scipy.special import xlog1py, xlogy

from ngramcount.errors import NgramError, UsageError, missing_extra
from ngramcount.query.answer import Answer, records
from ngramcount.query.estimators import credible_intervals
from ngramcount.query.output import replacing
from ngramcount.terminal import printable, shortened

_SUFFIXES = (".png", ".svg", ".pdf")
_MOST_BARS = 25
_MOST_MARKERS = 40
_NOT_WORDS = ("count", "total", "p", "low", "high", "naive", "alpha", "beta", "order", "exact")


def check_plot(path: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise UsageError(f"--plot writes {', '.join(_SUFFIXES)} files, not {path.name}")
    try:
        import matplotlib  # noqa: F401
    except ImportError:
        raise missing_extra("--plot", "plot") from None


def plot_trend(path: Path, answer: Answer) -> None:
    rows = list(records(answer))
    has_shares = any(row["share"] is not None for row in rows)
    with _axes(path) as axes:
        for pattern, own in _grouped(rows, "pattern").items():
            counts = [row.get("smoothed_count", row["count"]) for row in own]
            shares = [np.nan if row["share"] is None else 1e6 * row["share"] for row in own]
            years = [row["year"] for row in own]
            style = "o-" if len(own) < _MOST_MARKERS else "-"
            heights = shares if has_shares else counts
            # Unclipped and above the axis, so that a run of zeros shows.
            axes.plot(years, heights, style, markersize=3, label=pattern, clip_on=False, zorder=3)
        axes.set(xlabel="Year", ylabel="Per million tokens" if has_shares else "Count")
        axes.set_ylim(bottom=0)
        axes.locator_params("x", integer=True)
        axes.ticklabel_format(axis="x", useOffset=False)
        _legend(axes)


def plot_probability(path: Path, query: str, answer: Answer) -> None:
    """For a single event, `answer` has its Beta prior."""
    rows = list(islice(records(answer), _MOST_BARS + 1))
    if not rows:
        raise NgramError("no n-gram matches the query, so there is nothing to plot")
    names = [name for name in rows[0] if name not in _NOT_WORDS]
    with _axes(path) as axes:
        cut = f" (the first {_MOST_BARS} rows)" if len(rows) > _MOST_BARS else ""
        axes.set_title(shortened(printable(query), 70) + cut)
        if names:
            _draw_bars(axes, rows[:_MOST_BARS], names)
        else:
            _draw_belief(axes, rows[0])


def plot_curve(path: Path, answer: Answer) -> None:
    with _axes(path) as axes:
        for method, own in _grouped(records(answer), "method").items():
            sizes = [row["tokens"] for row in own]
            axes.plot(sizes, [100 * row["accuracy"] for row in own], marker="o", label=method)
        axes.set(xscale="log", xlabel="Training tokens", ylabel="Accuracy (%)")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.set_xticks(sizes)
        axes.minorticks_off()
        _legend(axes)


def _draw_bars(axes: Axes, rows: list[dict[str, Any]], names: list[str]) -> None:
    places = np.arange(len(rows))
    p = np.array([row["p"] or 0.0 for row in rows])
    axes.barh(places, p, label="joint")
    if "low" in rows[0]:
        low, high = ([row[end] for row in rows] for end in ("low", "high"))
        axes.hlines(places, low, high, color="black", label="credible interval")
    if "naive" in rows[0]:
        axes.plot([row["naive"] for row in rows], places, "D", color="C1", label="naive")
    labels = (" ".join(str(row[name]) for name in names) for row in rows)
    axes.set_yticks(places, [shortened(printable(label), 50) for label in labels])
    axes.invert_yaxis()
    axes.set(xlabel="Probability")
    axes.grid(False, axis="y")
    if "low" in rows[0] or "naive" in rows[0]:
        _legend(axes)


def _draw_belief(axes: Axes, row: dict[str, Any]) -> None:
    hits, misses = row["count"], row["total"] - row["count"]
    shapes = {
        "prior": (row["alpha"], row["beta"]),
        "likelihood": (hits + 1, misses + 1),
        "posterior": (row["alpha"] + hits, row["beta"] + misses),
    }
    # Many counts make the curves needles, so the view closes in on them.
    bulk = credible_intervals([shapes["likelihood"], shapes["posterior"]], 0.99999)
    ends = [end or 0.0 for pair in bulk for end in pair]
    whole = np.linspace(0, 1, 1002)[1:-1]
    span = max(max(ends) - min(ends), 1e-9)
    x = whole if span > 0.1 else min(min(ends), 1 - span) + span * whole
    for (name, (alpha, beta)), style in zip(shapes.items(), (":", "--", "-"), strict=True):
        # A curve's peak may lie outside the view.
        log_density, overall = (xlogy(alpha - 1, at) + xlog1py(beta - 1, -at) for at in (x, whole))
        peak = max(log_density.max(), overall.max())
        shape = (
            f"{hits:,} of {row['total']:,}"
            if name == "likelihood"
            else f"Beta({alpha:.10g}, {beta:.10g})"
        )
        # Under a flat prior the posterior would hide the likelihood.
        layer = 3 if name == "likelihood" else 2
        axes.plot(x, np.exp(log_density - peak), style, label=f"{name}: {shape}", zorder=layer)
    if row.get("low") is not None:
        axes.axvspan(row["low"], row["high"], color="C2", alpha=0.12, label="credible interval")
    axes.set(
        xlabel="Probability of the event", ylabel="Density, scaled to its peak", ylim=(0, 1.05)
    )
    axes.ticklabel_format(axis="x", useOffset=False)
    _legend(axes, columns=2)


def _grouped(rows: Iterable[dict[str, Any]], key: str) -> dict[str, list[dict[str, Any]]]:
    groups = defaultdict(list)
    for row in rows:
        groups[printable(row[key])].append(row)
    return groups


def _legend(axes: Axes, columns: int = 3) -> None:
    """Listed by hand, because matplotlib would leave out a pattern that starts with a blank."""
    drawn: list[Any] = [
        *axes.lines,
        *axes.collections,
        *axes.containers,
        *(axes.patches if not axes.containers else ()),
    ]
    if drawn:
        labels = [shortened(str(each.get_label()), 120 // columns) for each in drawn]
        axes.figure.legend(drawn, labels, loc="outside lower center", frameon=False, ncols=columns)


@contextlib.contextmanager
def _axes(path: Path) -> Iterator[Axes]:
    check_plot(path)
    # Words are never mathematics, and stay text in an SVG.
    style: dict[Any, Any] = {"text.parse_math": False, "text.usetex": False, "svg.fonttype": "none"}
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = Figure(figsize=(8, 4.5), dpi=150, layout="constrained")
        axes = figure.subplots()
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        axes.set_axisbelow(True)
        yield axes
        with replacing(path) as draft:
            figure.savefig(draft, format=path.suffix.lower()[1:])
