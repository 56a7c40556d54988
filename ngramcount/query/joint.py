"""Places a probability query in a store, and counts its rows."""

from collections.abc import Iterable
from typing import NamedTuple

from ngramcount.errors import NgramError
from ngramcount.language.events import (
    ALWAYS,
    Event,
    all_of,
    negate,
    possible,
    shift,
    variables,
    word_in,
)
from ngramcount.language.notation import Query, Side
from ngramcount.language.places import YEAR, column, label
from ngramcount.language.tokens import LOST
from ngramcount.query.alignment import outside_filter
from ngramcount.query.inquiry import Inquiry
from ngramcount.store.database import condition

_USUAL_ORDER = 5


class Joint(NamedTuple):
    """A query with its places moved to where they lie in the n-grams of `order`."""

    order: int
    target: Side
    given: Side
    names: dict[int, str]  # the query's own column name for each free variable
    known: Event  # no named place is lost

    @property
    def variables(self) -> set[int]:
        events = variables(self.target.event) | variables(self.given.event)
        return events | {*self.target.free, *self.given.free}


def place_query(inquiry: Inquiry, query: Query) -> Joint:
    unplaced = Joint(0, query.target, query.given, {}, ALWAYS)
    places = sorted(unplaced.variables - {YEAR}) or [0]
    width = places[-1] - places[0] + 1
    highest = inquiry.highest_order
    order = inquiry.order_for(width)
    # A query slides into a lower order, as P(C | B) does into 2-grams, but not off the end.
    slides = order == width and places[-1] < _USUAL_ORDER and inquiry.settings.where == ALWAYS
    if order is None or (places[-1] >= highest and not slides):
        raise NgramError(
            f"the query names {label(places[0])} to {label(places[-1])}, and this store's"
            f" {inquiry.order or highest}-grams have A to {label((inquiry.order or highest) - 1)}"
        )
    by = min(order - 1 - places[-1], 0)

    def moved(variable: int) -> int:
        return variable if variable == YEAR else variable + by

    target, given = (Side(tuple(map(moved, side.free)), shift(side.event, by)) for side in query)
    wanted, kept = all_of(target.event, given.event), inquiry.settings.filter(order)
    if YEAR in unplaced.variables:
        inquiry.check_years(order, wanted)
    if kept != ALWAYS and not possible(all_of(wanted, kept)) and possible(wanted):
        raise outside_filter(inquiry, "the query")
    names = {moved(free): column(free) for free in sorted({*query.target.free, *query.given.free})}
    named = unplaced.variables - {YEAR} if not inquiry.settings.from_text else ()
    known = all_of(*(negate(word_in(moved(place), [LOST])) for place in named))
    return Joint(order, target, given, names, known)


def rows_in_stretches(inquiry: Inquiry, joint: Joint) -> list[str]:
    """The rows that meet the condition, in pieces that hold whole distributions, in order."""
    first = next(iter(joint.given.free), YEAR)
    return inquiry.stretches(None if first == YEAR else first, *_selected(joint))


def _selected(joint: Joint) -> tuple[int, Event, bool]:
    return joint.order, all_of(joint.given.event, joint.known), YEAR in joint.variables


def counts_sql(
    inquiry: Inquiry, joint: Joint, rows: str | None = None, listed: str | None = None
) -> str:
    """The free variables, `count` and `total`, of all rows or these. It holds until the next call.

    `listed` is a query for outcomes that get a row even where they were never seen.
    """
    rows = rows or inquiry.rows(*_selected(joint)).sql
    target, given = joint.target, joint.given
    contexts, free = _columns(given.free), _columns([*given.free, *target.free])
    hits = (
        "count"
        if target.event == ALWAYS
        else f"CASE WHEN {condition(target.event)} THEN count ELSE 0 END"
    )
    cells = f"SELECT {free}{hits} AS hits, count FROM {rows}"
    if listed:
        each_context = f", (SELECT DISTINCT {contexts} FROM {rows})" if contexts else ""
        cells = f"SELECT *, false AS listed FROM ({cells}) UNION ALL"
        cells += f" SELECT {free}0, 0, true FROM ({listed}){each_context}"
    sums = "coalesce(sum(hits), 0)::BIGINT AS count, coalesce(sum(count), 0)::BIGINT AS total"
    if listed:
        sums += ", bool_or(listed) AS listed"
    grouped = f"SELECT {free}{sums} FROM ({cells}) GROUP BY ALL"
    if not target.free:
        return grouped
    shown = "count > 0 OR listed" if listed else "count > 0"
    totalled = f"SELECT * REPLACE ((sum(total) OVER ())::BIGINT AS total) FROM ({grouped})"
    if contexts:
        # In steps: nested in one query they could not spill, and a window would sort once more.
        keep = "CREATE OR REPLACE TEMP TABLE"
        totals = f"SELECT {contexts}sum(total)::BIGINT AS total FROM cells GROUP BY ALL"
        inquiry.fetch(f"{keep} cells AS {grouped}")
        inquiry.fetch(f"{keep} context_totals AS {totals}")
        totalled = "FROM (SELECT * EXCLUDE (total) FROM cells) NATURAL JOIN context_totals"
    return f"SELECT {free}count, total FROM ({totalled}) WHERE {shown}"


def _columns(variables: Iterable[int]) -> str:
    return "".join(f"{column(variable)}, " for variable in variables)
