"""Aligned tables for the terminal."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from ngramcount.terminal import printable, width
lazy from ngramcount.query.answer import Answer
lazy from ngramcount.query.output import is_plain_type
lazy from ngramcount.query.relation import Relation
lazy from ngramcount.store.database import identifier


def table_lines(answer: Answer) -> Iterator[str]:
    shown = 0
    for chunk in answer.chunks:
        names, rows = list(chunk.columns), _with_plain_types(chunk).fetchall()
        if names[-1] == chunk.optional and not any(row[-1] for row in rows):
            names, rows = names[:-1], [row[:-1] for row in rows]
        # A batch typed a line at a time gets its heading once.
        if rows:
            yield from list(aligned(names, rows))[2 if shown else 0 :]
        shown += len(rows)
    if not shown:
        yield "No rows."


def _with_plain_types(chunk: Relation) -> Relation:
    """DuckDB spells lists, times and the like, some of which Python cannot even receive."""
    cells = (
        identifier(name) + ("" if is_plain_type(kind) else "::VARCHAR")
        for name, kind in chunk.columns.items()
    )
    return chunk.select(chunk.columns, f"SELECT {', '.join(cells)} FROM answer")


def aligned(names: Sequence[str], rows: Sequence[Sequence[Any]]) -> Iterator[str]:
    cells = [[cell(value, name) for value, name in zip(row, names, strict=True)] for row in rows]
    headings = list(map(printable, names))
    widths = [max(map(width, column)) for column in zip(headings, *cells, strict=True)]
    is_number = [any(_is_number(row[i]) for row in rows) for i in range(len(names))]
    for line in [headings, ["─" * each for each in widths], *cells]:
        gaps = (" " * (each - width(text)) for text, each in zip(line, widths, strict=True))
        padded = (
            gap + text if right else text + gap
            for text, gap, right in zip(line, gaps, is_number, strict=True)
        )
        yield "  ".join(padded).rstrip()


class Percent(float):
    """A share that is shown as a percentage."""


def cell(value: Any, name: str = "") -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Percent):
        return f"{value:.2%}"
    if isinstance(value, float):
        return f"{value:.6g}"
    if _is_number(value) and not name.lower().endswith(("year", "decade")):
        return f"{value:,}"
    return printable(str(value))


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)
