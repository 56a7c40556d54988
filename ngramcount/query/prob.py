"""`prob`: any joint, marginal or conditional probability."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, starmap
from math import prod

from ngramcount.language.events import WordIn, all_of, atoms
from ngramcount.language.notation import parse_query, write_query
from ngramcount.language.places import YEAR, column
from ngramcount.query.answer import Answer
from ngramcount.query.estimators import (
    Estimator,
    Tally,
    beta_shape,
    credible_intervals,
    posterior_mean,
    posterior_mode,
)
from ngramcount.query.inquiry import Inquiry
from ngramcount.query.joint import Joint, counts_sql, place_query, rows_in_stretches
from ngramcount.query.measure import ProductMeasure, Value
from ngramcount.query.priors import Prior, marginal, stated_outcomes
from ngramcount.query.relation import Columns, Relation, Row, relation_of

PRIOR_COLUMNS = ("alpha", "beta")

_Model = Callable[[Mapping[int, Value]], float | None]


def prob(inquiry: Inquiry, text: str, estimator: Estimator, with_prior: bool = False) -> Answer:
    """`with_prior` adds the Beta prior of a single event, for plotting."""
    estimator = estimator.checked()
    query = parse_query(text, inquiry.dialect, max(inquiry.orders, default=0))
    joint = place_query(inquiry, query)
    if inquiry.is_explaining:
        inquiry.explain(f"tokens: {write_query(query)}")
    tests = atoms(all_of(query.target.event, query.given.event))
    if any(" " in word for test in tests if isinstance(test, WordIn) for word in test.words):
        inquiry.note("a value with a space never matches; give each word a place: A=of, B=the")
    prior = None if estimator.smoothing == "mle" else Prior(inquiry, joint, estimator)
    listed = prior.listed_outcomes() if prior else stated_outcomes(inquiry, joint)
    exact = inquiry.covers(joint.order, joint.given.event)

    free = "".join(f"{column(variable)} AS {name}, " for variable, name in joint.names.items())
    ratio = f'{free}count, total, count / nullif(total, 0) AS p, {joint.order} AS "order"'
    given, target = ([joint.names[v] for v in side.free] for side in (joint.given, joint.target))
    ranking = f" ORDER BY {', '.join([*given, 'count DESC', *target])}" if joint.names else ""

    def counted(rows: str) -> Relation:
        sql = counts_sql(inquiry, joint, rows, listed)
        return inquiry.relation(
            _columns(joint), f"SELECT {ratio}, {exact} AS exact FROM ({sql}){ranking}"
        )

    pieces = rows_in_stretches(inquiry, joint)
    counts = map(counted, pieces) if pieces[1:] else [counted(pieces[0])]
    added = ["low", "high"] * bool(estimator.interval) + ["naive"] * estimator.naive
    added += PRIOR_COLUMNS if with_prior and not joint.names else ()
    if not prior and not added:
        return inquiry.answer(counts)
    naive = _naive_model(inquiry, joint) if estimator.naive else None
    cursor = inquiry.snapshot.cursor()

    def chunks() -> Iterator[Relation]:
        batches = chain.from_iterable(map(Relation.batches, counts))
        for rows in chain([next(batches, [])], batches):
            found = _estimated(rows, joint, estimator, prior, naive, added)
            numbers = zip(*(found[name] for name in ("p", *added)), strict=True)
            full = [(*row[:-3], *new, *row[-2:]) for row, new in zip(rows, numbers, strict=True)]
            yield relation_of(cursor, _columns(joint, added), full)

    return inquiry.answer(chunks())


def _columns(joint: Joint, added: Sequence[str] = ()) -> Columns:
    columns = {name: "INTEGER" if v == YEAR else "VARCHAR" for v, name in joint.names.items()}
    columns |= {"count": "BIGINT", "total": "BIGINT", **dict.fromkeys(["p", *added], "DOUBLE")}
    return columns | {"order": "INTEGER", "exact": "BOOLEAN"}


def _estimated(
    rows: Sequence[Row],
    joint: Joint,
    estimator: Estimator,
    prior: Prior | None,
    naive: _Model | None,
    added: Sequence[str],
) -> dict[str, Sequence[float | None]]:
    """By column, whatever can be said of rows of counts beyond their plain ratio."""
    values = [dict(zip(joint.names, row, strict=False)) for row in rows]
    counts = [row[len(joint.names) :][:2] for row in rows]
    found: dict[str, Sequence[float | None]] = {"p": [row[-3] for row in rows]}
    if prior:
        tallies = [
            (prior.event({v: own[v] for v in joint.target.free}, count), prior.whole(total))
            for own, (count, total) in zip(values, counts, strict=True)
        ]
        found["p"] = list(
            starmap(posterior_mode if estimator.smoothing == "map" else posterior_mean, tallies)
        )
    else:
        # The maximum-likelihood estimate is the mode under a flat prior.
        tallies = [(Tally(count, 1), Tally(total, 2)) for count, total in counts]
    if "alpha" in added:
        priors = [beta_shape(*(each._replace(seen=0) for each in pair)) for pair in tallies]
        found["alpha"], found["beta"] = ([shape[i] for shape in priors] for i in (0, 1))
    if estimator.interval:
        intervals = credible_intervals(list(starmap(beta_shape, tallies)), estimator.interval)
        found["low"], found["high"] = ([ends[i] for ends in intervals] for i in (0, 1))
    if naive:
        found["naive"] = list(map(naive, values))
    return found


def _naive_model(inquiry: Inquiry, joint: Joint) -> _Model:
    """The query's answer if each variable followed its own marginal, whatever the others did."""
    shares: dict[int, dict[Value, float]] = {}
    for variable in joint.variables:
        counts = marginal(inquiry, joint, variable)
        total = sum(counts.values())
        shares[variable] = {value: count / total for value, count in counts.items()}
    both = ProductMeasure(shares, all_of(joint.target.event, joint.given.event))
    condition = ProductMeasure(shares, joint.given.event)

    def model(values: Mapping[int, Value]) -> float | None:
        evidence = condition.given({variable: values[variable] for variable in joint.given.free})
        own = prod(shares[variable].get(values[variable], 0.0) for variable in joint.target.free)
        return own * both.given(values) / evidence if evidence else None

    return model
