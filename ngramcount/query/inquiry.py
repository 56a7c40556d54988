"""One query's view of a store: the options that all queries share, and what it has to tell."""

import copy
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import duckdb

from ngramcount.errors import NgramError
from ngramcount.language.events import (
    ALWAYS,
    FIRST_YEAR,
    LAST_YEAR,
    Event,
    WordIn,
    YearIn,
    all_of,
    assign,
    atoms,
    confined_to,
    implies,
    outcomes,
    variables,
    word_in,
)
from ngramcount.language.notation import parse_years
from ngramcount.language.places import LETTERS, YEAR, centre
from ngramcount.language.tokens import MARKERS
from ngramcount.query.answer import Answer, query_failure
from ngramcount.query.relation import Columns, Relation, relation_of
from ngramcount.store.selection import Selection, Stretch, select, stretches
from ngramcount.store.snapshot import Snapshot

ROWS_A_STRETCH = 3_000_000
_FEW_PARTS = 3
_FEW_WORDS = 300


class Inquiry:
    def __init__(
        self,
        snapshot: Snapshot,
        *,
        years: str | None = None,
        ignore_case: bool = False,
        order: int | None = None,
        tokens: bool = False,
        explain: bool = False,
    ) -> None:
        self.snapshot = snapshot
        self.settings = settings = snapshot.settings
        self.orders = snapshot.manifest.orders
        self.years: Event = ALWAYS if years is None else parse_years(years)
        self.ignore_case = ignore_case and not settings.lowercase
        self.order = order
        self.dialect = settings.dialect._replace(lowercase=settings.lowercase or ignore_case)
        if tokens:
            self.dialect = self.dialect._replace(release=None, drops_tags=False)
        self.cursor = snapshot.cursor()
        self.notes = store_notes(snapshot)
        self.is_explaining = explain
        self.explanation: list[str] = []
        if self.ignore_case and _has_cased_words(settings.filter(2)):
            raise NgramError(
                f"this store was filtered by exact spelling ({settings.filter_options()}), so"
                " --ignore-case would miss the others; ingest again with --lowercase"
            )

    @property
    def highest_order(self) -> int:
        if not self.orders:
            raise NgramError(f"{self.snapshot.root} holds no n-grams; ingest some first")
        return max(self.orders)

    def for_another_thread(self) -> Inquiry:
        """With the same options, notes and explanation."""
        other = copy.copy(self)
        other.cursor = self.snapshot.cursor()
        return other

    def order_for(self, width: int) -> int | None:
        """The lowest order that spans this many places, preferring one with no file missing."""
        if self.order is not None and self.order not in self.orders:
            held = ", ".join(map(str, self.orders)) or "none"
            raise NgramError(f"this store holds no {self.order}-grams; its orders are {held}")
        wide_enough = [
            order for order in self.orders if order >= width and self.order in (None, order)
        ]
        return min(wide_enough, key=lambda n: (self.orders[n].files_missing, n), default=None)

    def covers(self, order: int, event: Event) -> bool:
        """Whether nothing could hide a match: no cut-off, no missing source, no filter."""
        if self.settings.has_cutoff or self.snapshot.manifest.failed:
            return False
        return implies(all_of(event, self.years), self.settings.filter(order))

    def rows(
        self,
        order: int,
        event: Event = ALWAYS,
        by_year: bool = False,
        only_within: Event = ALWAYS,
        stretch: Stretch | None = None,
    ) -> Selection:
        event = all_of(event, self.years)
        if by_year or YEAR in variables(event):
            self.check_years(order, event)
        selection = select(
            self.snapshot, order, event,
            by_year=by_year, ignore_case=self.ignore_case, only_within=only_within, stretch=stretch,
        )  # fmt: skip
        if not selection.is_narrowed and (centres := self._centre_words(selection, order, event)):
            selection = select(
                self.snapshot, order, all_of(event, centres), by_year=by_year, stretch=stretch
            )
        if table := selection.table:
            parts = len(self.snapshot.manifest.parts(table))
            self.explain(
                f"table: {order}-grams from {table.folder}, sorted by {table.sort_name};"
                f" {len(selection.parts)} of {parts} parts"
            )
        return selection

    def stretches(self, place: int | None, order: int, event: Event, by_year: bool) -> list[str]:
        """The rows, by rising word in this place, in pieces if some table is sorted that way.

        DuckDB adds up and sorts many small pieces twice as fast as one large, in far less memory.
        """
        rows = partial(self.rows, order, event, by_year)
        whole = rows(stretch=None if place is None else Stretch(place))
        if place is None or whole.leader != place:
            return [whole.sql]
        cut = stretches(whole.parts, place, self.snapshot.rows_at_once(ROWS_A_STRETCH))
        return [rows(stretch=each).sql for each in cut] if cut[1:] else [whole.sql]

    def check_years(self, order: int, event: Event) -> None:
        """Refuse an event about years that this store cannot answer for."""
        if not self.orders[order].has_years:
            why = "a source had none" if self.settings.keep_years else "it was made with --no-years"
            raise NgramError(f"this store cannot tell years apart: {why}")
        kept = confined_to(self.settings.filter(order), [YEAR])
        spans = (atom for atom in atoms(event) if isinstance(atom, YearIn))
        for year in sorted({end for span in spans for end in (span.first, span.last)}):
            if FIRST_YEAR < year < LAST_YEAR and assign(kept, {YEAR: year}) != ALWAYS:
                raise NgramError(
                    f"the year {year} was filtered out of this store"
                    f" ({self.settings.filter_options()})"
                )

    def fetch(self, sql: str, parameters: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
        self.explain(f"sql: {sql}")
        try:
            return self.cursor.execute(sql, parameters).fetchall()
        except duckdb.Error as problem:
            raise query_failure(problem) from None

    def relation(self, columns: Columns, sql: str) -> Relation:
        self.explain(f"sql: {sql}")
        return Relation(self.cursor, columns, sql)

    def relation_of(self, columns: Columns, rows: Sequence[Sequence[Any]]) -> Relation:
        return relation_of(self.cursor, columns, rows)

    def answer(self, chunks: Iterable[Relation]) -> Answer:
        return Answer(chunks, self.notes, self.explanation, snapshot=self.snapshot)

    def explain(self, step: str) -> None:
        if self.is_explaining:
            self.explanation.append(step)

    def note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)

    def _centre_words(self, selection: Selection, order: int, event: Event) -> Event | None:
        """The few words that can stand in an open centre, found from a shorter n-gram.

        For `go into _ on January`, they are those of `go into _ on`, which is one key range.
        """
        table = selection.table
        if not table or not table.windows or self.ignore_case or len(selection.parts) < _FEW_PARTS:
            return None
        middle = centre(order)
        candidates = []
        for start, end in ((0, order - 1), (1, order)):
            allowed = enumerate(outcomes(event, place) for place in range(start, end))
            inside = all_of(*(word_in(place, words) for place, words in allowed if words))
            if (
                start <= middle < end
                and (shorter := select(self.snapshot, order - 1, inside)).is_narrowed
            ):
                candidates.append(f"SELECT {LETTERS[middle - start]} FROM {shorter.sql}")
        if not candidates:
            return None
        found = self.fetch(
            f"SELECT DISTINCT * FROM ({' INTERSECT '.join(candidates)}) LIMIT {_FEW_WORDS + 1}"
        )
        return word_in(middle, (word for (word,) in found)) if len(found) <= _FEW_WORDS else None


def store_notes(snapshot: Snapshot) -> list[str]:
    notes = []
    if filters := snapshot.settings.filter_options():
        notes.append(f"answers are within this store's filter: {filters}")
    if failed := snapshot.manifest.failed:
        others = f" and {len(failed) - 1:,} more" if len(failed) > 1 else ""
        notes.append(f"this store is incomplete: {failed[0].path}{others} could not be ingested")
    return notes


def _has_cased_words(event: Event) -> bool:
    words = (word for atom in atoms(event) if isinstance(atom, WordIn) for word in atom.words)
    return any(word.lower() != word.upper() and word not in MARKERS for word in words)
