"""Kneser-Ney's adjusted counts, in SQL: below the highest order, an n-gram's `n` is how many
different words come before it. Its last word is the column w0, the one before that w1, and so on.

DuckDB cannot nest large aggregates in little memory, so they go a range of words at a time.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from ngramcount.language.events import word_in
from ngramcount.language.patterns import Phrase
from ngramcount.language.places import LETTERS, centre
from ngramcount.language.tokens import START
from ngramcount.query.inquiry import ROWS_A_STRETCH, Inquiry
from ngramcount.query.lookup import matching
from ngramcount.store.selection import stretches

# Each range joins with all the histories again, so there are few.
_ROWS_A_JOIN = 30_000_000
_FEW_HISTORIES = 1000


class Piece(NamedTuple):
    sql: str
    parameters: list[str]


class AdjustedCounts:
    def __init__(self, inquiry: Inquiry, highest: int) -> None:
        self._inquiry = inquiry
        self._highest = highest

    def of_all(self, order: int, hashed: bool = False) -> Iterator[Piece]:
        """Where only the spread of `n` matters, a 64-bit hash can stand for the words."""
        extended = order < self._highest
        if extended:
            opening = self._inquiry.rows(order, word_in(0, [START]))
            yield Piece(_grouped(order, opening.sql, False, opening.distinct, hashed), [])
        rows = self._inquiry.rows(order + extended)
        for some in self._ranges(rows.sql, order + extended, ROWS_A_STRETCH):
            yield Piece(_grouped(order, some, extended, rows.distinct, hashed), [])

    def after(self, order: int, histories: Collection[Phrase]) -> Iterator[Piece]:
        """Of the n-grams that have these histories."""
        plain = {h for h in histories if order == self._highest or h[0] == START}
        for keys, extended in ((plain, False), (set(histories) - plain, True)):
            if keys:
                places = range(extended, order - 1 + extended)
                rows, parameters = matching(self._inquiry, order + extended, places, keys)
                is_few = len(keys) < _FEW_HISTORIES
                ranges = self._ranges(rows, order + extended, _ROWS_A_JOIN)
                for some in [rows] if is_few else ranges:
                    yield Piece(_grouped(order, some, extended), parameters)

    def keep(self, name: str, pieces: Iterator[Piece]) -> None:
        """Put the pieces in a temporary table, which can spill to disk."""
        for number, (sql, parameters) in enumerate(pieces):
            into = f"INSERT INTO {name}" if number else f"CREATE OR REPLACE TEMP TABLE {name} AS"
            self._inquiry.fetch(f"{into} {sql}", parameters)

    def _ranges(self, rows: str, width: int, most_rows: int) -> Iterator[str]:
        """The rows, split by the word that their table is sorted by, never the one before."""
        snapshot = self._inquiry.snapshot
        tables = [t for t in snapshot.manifest.tables if t.holds(width) and not t.is_index]
        parts = [part for table in tables for part in snapshot.manifest.parts(table)]
        place = min(centre(tables[0].order), width - 1) if tables else 0
        for stretch in stretches(parts, place, snapshot.rows_at_once(most_rows)):
            yield stretch.of(rows)


def _grouped(
    order: int, rows: str, extended: bool, distinct: bool = False, hashed: bool = False
) -> str:
    """Each n-gram's `n` and `count`, from its own rows or from those with one more word before."""
    letters = LETTERS[extended : order + extended]
    keys = [f"w{order - 1 - i}" for i in range(order)]
    words = ", ".join(map("{} AS {}".format, letters, keys, strict=True))
    if hashed:
        words, keys = f"hash({', '.join(letters)}) AS w", ["w"]
    # In two steps, which takes DuckDB half the time of count(DISTINCT).
    ngrams = f"SELECT {words}, {'a, ' * extended}"
    ngrams += f"count FROM {rows}" if distinct else f"sum(count) AS count FROM {rows} GROUP BY ALL"
    sums = (
        "count(*) AS n, sum(count)::BIGINT AS count"
        if extended
        else "count::BIGINT AS n, n AS count"
    )
    return f"SELECT {', '.join(keys)}, {sums} FROM ({ngrams}){' GROUP BY ALL' * extended}"
