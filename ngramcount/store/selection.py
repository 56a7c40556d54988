"""Turns "the n-grams of this order where..." into SQL over as few parts as possible."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import pairwise, product
from typing import NamedTuple

from ngramcount.language.events import ALWAYS, Event, all_of, outcomes, variables
from ngramcount.language.places import LETTERS, YEAR, centre
from ngramcount.store.database import condition, folded, literal, read_parquet
from ngramcount.store.manifest import Part, Table
from ngramcount.store.snapshot import Snapshot

_MOST_PREFIXES = 1000


class Stretch(NamedTuple):
    """The n-grams whose word in this place is from `low` up to, but not including, `high`."""

    place: int
    low: str = ""
    high: str | None = None

    def of(self, rows: str) -> str:
        word = LETTERS[self.place]
        tests = [
            f"{word} {sign} {literal(edge)}"
            for sign, edge in ((">=", self.low), ("<", self.high))
            if edge
        ]
        return f"(FROM {rows} WHERE {' AND '.join(tests)})" if tests else rows

    def may_overlap(self, part: Part) -> bool:
        """For a part that is sorted by this place."""
        return self.low <= part.last[0] and not (self.high and self.high <= part.first[0])


def stretches(parts: Iterable[Part], place: int, most_rows: int) -> list[Stretch]:
    """Cuts parts that are sorted by this place into stretches of about that many rows."""
    edges, size = [""], 0
    for part in sorted(parts, key=lambda part: part.first):
        if size + part.rows > most_rows and size and part.first[0] > edges[-1]:
            edges, size = [*edges, part.first[0]], 0
        size += part.rows
    return [Stretch(place, low or "", high) for low, high in pairwise([*edges, None])]


class Selection(NamedTuple):
    sql: str  # a subquery with the columns a, b..., count and, if asked, year and volumes
    table: Table | None
    parts: list[Part]
    is_narrowed: bool  # whether the sort order helped
    distinct: bool  # whether each n-gram comes at most once
    leader: int | None = None  # the place that the parts are sorted by


class _Route(NamedTuple):
    table: Table
    offset: int  # where the n-gram starts in the table's rows
    prefix: list[frozenset[str]]  # the words allowed in the leading sort columns

    @property
    def leader(self) -> int:
        return self.table.sort[0] - self.offset

    def merit(self, stretch: Stretch | None) -> tuple[int, ...]:
        # Longer words are rarer, so their key ranges are shorter.
        rarity = [min(map(len, words), default=0) for words in self.prefix]
        leads = stretch is not None and stretch.place == self.leader
        return len(self.prefix), leads, -self.table.order, *rarity


def select(
    snapshot: Snapshot,
    order: int,
    event: Event = ALWAYS,
    *,
    by_year: bool = False,
    ignore_case: bool = False,
    only_within: Event = ALWAYS,
    padded: bool = False,
    stretch: Stretch | None = None,
) -> Selection:
    """The matching rows, not yet added up.

    `only_within` guides the pruning but is not tested. `padded` keeps windows that hold padding.
    """
    by_year = by_year or YEAR in variables(event)
    guide = ALWAYS if ignore_case else all_of(event, only_within)
    routes = _routes(snapshot, order, guide, by_year)
    route = max(routes, key=lambda route: route.merit(stretch), default=None)
    parts = _prune(snapshot.manifest.parts(route.table), route.prefix) if route else []
    if by_year:
        parts = [part for part in parts if part.years]
    leader = route.leader if route and not ignore_case else None
    if stretch and stretch.place == leader:
        parts = list(filter(stretch.may_overlap, parts))
    if not route or not parts:
        return Selection(_no_rows(order), None, [], True, True)

    stored = LETTERS[route.offset : route.offset + order]
    columns = [
        f"{folded(column) if ignore_case else column} AS {name}"
        for column, name in zip(stored, LETTERS, strict=False)
    ]
    columns.append("unnest(years, recursive := true)" if by_year else "count")
    rows = f"SELECT {', '.join(columns)} FROM "
    rows += read_parquet(snapshot.root / part.file.path for part in parts)
    # Padding lies only at a window's ends, and a named word is never padding.
    ends = {0, order - 1} if route.table.windows and not padded else set()
    open_ends = [stored[end] for end in ends if "" in (outcomes(event, end) or [""])]
    if open_ends:
        rows += " WHERE " + " AND ".join(f"{column} != ''" for column in open_ends)
    if event != ALWAYS:
        rows = f"SELECT * FROM ({rows}) WHERE {condition(event)}"
    one_run = len(snapshot.manifest.tables[route.table]) == 1
    distinct = one_run and order == route.table.order and not ignore_case
    rows = stretch.of(f"({rows})") if stretch else f"({rows})"
    return Selection(rows, route.table, parts, bool(route.prefix), distinct, leader)


def _routes(snapshot: Snapshot, order: int, event: Event, by_year: bool) -> Iterator[_Route]:
    allowed = [outcomes(event, place) for place in range(order)]
    for table in snapshot.manifest.tables:
        if not table.holds(order) or (by_year and table.is_index):
            continue
        # Each token is the centre of one window, so an n-gram that covers the centre is
        # counted exactly once at any offset.
        for offset in range(table.order - order + 1):
            if offset <= centre(table.order) < offset + order:
                prefix = []
                for place in table.sort:
                    words = allowed[place - offset] if 0 <= place - offset < order else None
                    if words is None:
                        break
                    prefix.append(words)
                yield _Route(table, offset, prefix)


def _prune(parts: list[Part], prefix: list[frozenset[str]]) -> list[Part]:
    width, combinations = 0, 1
    for words in prefix:
        combinations *= len(words)
        if width and combinations > _MOST_PREFIXES:
            break
        width += 1
    wanted = sorted(product(*prefix[:width]))
    return [
        part
        for part in parts
        if (first := bisect_left(wanted, part.first[:width])) < len(wanted)
        and wanted[first] <= part.last[:width]
    ]


def _no_rows(order: int) -> str:
    words = ", ".join(f"NULL::VARCHAR AS {name}" for name in LETTERS[:order])
    numbers = "NULL::INTEGER AS year, NULL::BIGINT AS count, NULL::BIGINT AS volumes"
    return f"(SELECT {words}, {numbers} WHERE false)"
