"""The sample space of a smoothed query, and the pseudo-counts of each of its rows."""

import json
from collections.abc import Mapping
from math import prod

from ngramcount.errors import NgramError, UsageError
from ngramcount.language.events import (
    ALWAYS,
    Event,
    all_of,
    assign,
    confined_to,
    named_words,
    negate,
    outcomes,
    variables,
    word_in,
)
from ngramcount.language.notation import Side
from ngramcount.language.places import YEAR, column
from ngramcount.query.estimators import Estimator, Tally
from ngramcount.query.inquiry import Inquiry
from ngramcount.query.joint import Joint, counts_sql
from ngramcount.query.measure import ProductMeasure, Value, Weights
from ngramcount.store.database import condition, literals

# Unseen outcomes get rows up to here: for one distribution, and for each of a table's.
_MOST_LISTED = 2_000_000
_MOST_LISTED_IN_TABLE = 1000


def marginal(inquiry: Inquiry, joint: Joint, variable: int) -> dict[Value, int]:
    alone = joint._replace(target=Side((variable,)), given=Side())
    return {value: count for value, count, _ in inquiry.fetch(counts_sql(inquiry, alone))}


def stated_outcomes(inquiry: Inquiry, joint: Joint) -> str | None:
    """A query for the outcomes of one distribution, if its condition names them all."""
    free = joint.target.free
    wanted = all_of(joint.target.event, joint.given.event)
    sets = [outcomes(wanted, place) for place in free]
    if (
        joint.given.free
        or not free
        or not all(sets)
        or prod(len(s or ()) for s in sets) > _MOST_LISTED
    ):
        return None
    tables = [
        f"unnest([{literals(s or ())}]) AS _{p}({column(p)})"
        for p, s in zip(free, sets, strict=True)
    ]
    return _outcomes_sql(
        tables, confined_to(all_of(wanted, inquiry.settings.filter(joint.order)), free)
    )


def _outcomes_sql(tables: list[str], allowed: Event) -> str:
    return f"SELECT * FROM {', '.join(tables)} WHERE {condition(allowed)}"


class Prior:
    def __init__(self, inquiry: Inquiry, joint: Joint, estimator: Estimator) -> None:
        self._inquiry, self._joint = inquiry, joint
        target = joint.target
        self._places = places = sorted({*target.free, *variables(target.event)})
        if YEAR in places or set(places) & set(joint.given.free):
            raise UsageError("smoothing needs outcomes that are words, and not also conditions")
        if not places:
            raise UsageError("nothing can satisfy this event, so there is nothing to smooth")
        self._named, self._each = estimator.pseudo_counts(inquiry.dialect)
        if self._named and len(places) > 1:
            raise UsageError(
                "--prior names the outcomes of one place; for several, give one number"
            )
        kept = all_of(joint.given.event, inquiry.settings.filter(joint.order))
        self._space = confined_to(kept, places)
        self._domains = {place: self._domain(place) for place in places}
        if strays := [w for w in self._named if assign(self._space, {places[0]: w}) != ALWAYS]:
            raise UsageError(f"--prior names {strays[0]}, which is not an outcome of this query")

        self._sizes = self._counting(target.event)
        self._size = self._counting(ALWAYS).given({})
        if estimator.m is not None:
            self._each = estimator.m / self._size if self._size else 0.0
        self._marginal: dict[tuple[Value, ...], float] | None = None
        if estimator.q == "marginal":
            unconditioned = joint._replace(given=Side((), self._space))
            rows = inquiry.fetch(counts_sql(inquiry, unconditioned))
            self._marginal = {
                row[:-2]: (estimator.m or 0) * row[-2] / row[-1] for row in rows if row[-1]
            }
        self._extra = sum(number - self._each for number in self._named.values())
        if estimator.smoothing == "map":
            self._check_mode_exists()

    def whole(self, total: int) -> Tally:
        return Tally(total, self._each * self._size + self._extra, self._size)

    def event(self, values: Mapping[int, Value], count: int) -> Tally:
        """`values` are those of the target's free variables."""
        size = self._sizes.given(values)
        if self._marginal is not None:
            return Tally(count, self._marginal.get(tuple(values.values()), 0.0), size)
        words = values.values() if values else self._named
        extra = sum(
            (self._named[word] - self._each) * self._sizes.given({self._places[0]: word})
            for word in map(str, words)
            if word in self._named
        )
        return Tally(count, self._each * size + extra, size)

    def listed_outcomes(self) -> str | None:
        """A query for every outcome, so that each distribution's rows sum to 1."""
        free = self._joint.target.free
        if not free:
            return None
        most = _MOST_LISTED_IN_TABLE if self._joint.given.free else _MOST_LISTED
        if prod(len(self._domains[place]) for place in free) > most:
            self._inquiry.note(
                f"of {self._size:,.0f} outcomes, only those that were seen are listed"
            )
            return None
        tables = []
        for place in free:
            words = json.dumps(list(self._domains[place]))
            self._inquiry.cursor.execute(f"SET VARIABLE words_{place} = ?", [words])
            listed = f"from_json(getvariable('words_{place}'), '[\"VARCHAR\"]')"
            tables.append(f"(SELECT unnest({listed}) AS {column(place)})")
        return _outcomes_sql(
            tables, confined_to(all_of(self._space, self._joint.target.event), free)
        )

    def _counting(self, event: Event) -> ProductMeasure:
        """Counts the outcomes that lie in the event."""
        ones: dict[int, Weights] = {p: dict.fromkeys(self._domains[p], 1) for p in self._places}
        return ProductMeasure(ones, all_of(self._space, event))

    def _domain(self, place: int) -> set[str]:
        if (stated := outcomes(self._space, place)) is not None:
            return set(stated)
        events = (self._joint.target.event, self._joint.given.event)
        named = {word for event in events for word in named_words(event, place)}
        return {*map(str, marginal(self._inquiry, self._joint, place)), *named, *self._named}

    def _check_mode_exists(self) -> None:
        """An outcome with a pseudo-count under 1 must have been seen, in every distribution."""
        unlike = [word for word, number in self._named.items() if (number < 1) != (self._each < 1)]
        weak = word_in(self._places[0], unlike)
        weak = negate(weak) if self._each < 1 else weak
        needed = self._counting(weak).given({})
        if not needed:
            return
        cells = counts_sql(self._inquiry, self._joint._replace(target=Side(tuple(self._places))))
        contexts = "".join(f", {column(variable)}" for variable in self._joint.given.free)
        seen = f"SELECT count(*) FILTER ({condition(weak)}) AS seen{contexts} FROM ({cells})"
        ((fewest,),) = self._inquiry.fetch(f"SELECT min(seen) FROM ({seen} GROUP BY ALL)")
        if fewest is not None and fewest < needed:
            raise NgramError(
                "the posterior has no mode, because an outcome's count and prior add up to less"
                " than 1; give every outcome a --prior of at least 1, or use dirichlet"
            )
