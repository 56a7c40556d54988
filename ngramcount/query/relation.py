"""A query that has not run yet. DuckDB's own relations bind at every step, which lookups feel."""

import json
import re
from collections.abc import Container, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

lazy import pyarrow as pa

from ngramcount.store.database import Connection, identifier, literal

# Names and SQL types.
Columns = Mapping[str, str]
Row = tuple[Any, ...]

_BATCH_ROWS = 1 << 15
_HUGE = re.compile("U?HUGEINT")


class Relation(NamedTuple):
    cursor: Connection
    columns: Columns
    sql: str
    parameters: Sequence[str] = ()
    optional: str | None = None  # a column that JSON and the terminal leave out where it is null

    def select(self, columns: Columns, query: str) -> Relation:
        """A query on this one, which it calls `answer`."""
        return self._replace(columns=columns, sql=f"WITH answer AS ({self.sql}) {query}")

    def without(self, names: Container[str]) -> Relation:
        columns = {name: kind for name, kind in self.columns.items() if name not in names}
        return self.select(columns, f"SELECT {', '.join(map(identifier, columns))} FROM answer")

    def batches(self) -> Iterator[list[Row]]:
        """The cursor is in use until the last one."""
        result = self.cursor.execute(self.sql, self.parameters)
        while rows := result.fetchmany(_BATCH_ROWS):
            yield rows

    def fetchall(self) -> list[Row]:
        return self.cursor.execute(self.sql, self.parameters).fetchall()

    def arrow_batches(self) -> pa.RecordBatchReader:
        return self.cursor.sql(self._exact_sql(), params=self.parameters).to_arrow_reader(
            _BATCH_ROWS
        )

    def write_parquet(self, path: Path) -> None:
        options = "FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1, USE_TMP_FILE false"
        copy = f"COPY ({self._exact_sql()}) TO {literal(str(path))} ({options})"
        self.cursor.execute(copy, self.parameters)

    def _exact_sql(self) -> str:
        """A sum of counts is a HUGEINT, which would go to Parquet as a rounded DOUBLE."""
        casts = [
            f"{identifier(name)}::{_HUGE.sub('DECIMAL(38, 0)', kind)} AS {identifier(name)}"
            for name, kind in self.columns.items()
            if "HUGEINT" in kind
        ]
        return f"SELECT * REPLACE ({', '.join(casts)}) FROM ({self.sql})" if casts else self.sql


def relation_of(cursor: Connection, columns: Columns, rows: Sequence[Sequence[Any]]) -> Relation:
    return relation_of_columns(
        cursor, columns, list(zip(*rows, strict=True)) or [()] * len(columns)
    )


def relation_of_columns(
    cursor: Connection, columns: Columns, values: Sequence[Sequence[Any]]
) -> Relation:
    """A short column ends in nulls. JSON carries the values, so that pyarrow need not load."""
    fields = ", ".join(
        f"unnest(from_json(?, '[\"{kind}\"]')) AS {identifier(name)}"
        for name, kind in columns.items()
    )
    return Relation(cursor, columns, f"SELECT {fields}", [json.dumps(each) for each in values])
