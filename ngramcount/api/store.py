"""A store as Python programs use it."""

import weakref
from pathlib import Path
from typing import Self, Unpack

import duckdb
lazy import pyarrow as pa

from ngramcount.api import writing
from ngramcount.api.paths import PathLike
from ngramcount.api.predictions import Predictions
from ngramcount.api.queries import CountQueries
from ngramcount.api.writing import ResourceOptions
from ngramcount.query.answer import Answer
lazy from ngramcount.query.sql import connect_views
lazy from ngramcount.store.verify import find_damage


class Store(CountQueries["pa.Table"], Predictions["pa.Table"]):
    """Queries return Arrow tables, and any number of threads may run them at once.

    A table's schema metadata holds any `notes`, and with `explain=True` the `explanation`.
    """

    def connect(self) -> duckdb.DuckDBPyConnection:
        """A new DuckDB connection with the store's views."""
        snapshot = self.snapshot
        connection = connect_views(snapshot)
        # The views name this state's files, which must stay for as long as the connection does.
        weakref.finalize(connection, lambda _: None, snapshot)
        return connection

    def verify(self) -> dict[str, str]:
        """As `ngramcount.verify`, which also takes a store too damaged to open."""
        return verify(self.path)

    def index(
        self,
        sort: str | None = None,
        *,
        order: int | None = None,
        drop: bool = False,
        **options: Unpack[ResourceOptions],
    ) -> list[str]:
        """Keep a copy sorted by other places first, such as `abde`. Returns all the indexes."""
        self.close()
        return writing.index(self.path, sort, order=order, drop=drop, **options)

    def compact(self, **options: Unpack[ResourceOptions]) -> None:
        """Merge the runs that additions left, so that each n-gram is one row on disk."""
        self.close()
        writing.compact(self.path, **options)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"ngramcount.open({str(self.path)!r})"

    def _deliver(self, answer: Answer) -> pa.Table:
        return answer.to_arrow()


def verify(store: PathLike) -> dict[str, str]:
    """Each damaged file and what is wrong with it; empty if all is well."""
    return find_damage(Path(store))


def open(path: PathLike, *, memory: str | int | None = None) -> Store:
    """Open a store. `memory` limits its queries, which spill to disk beyond that."""
    return Store(path, memory)
