"""A query's result before it is fetched, so that it can stream to wherever it is going."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import duckdb
lazy import pyarrow as pa

from ngramcount.errors import NgramError, UsageError
from ngramcount.query.relation import Relation
from ngramcount.store.snapshot import Snapshot

_MOST_ROWS = 2**61  # DuckDB refuses a far larger LIMIT


@dataclass
class Answer:
    chunks: Iterable[Relation]  # at least one, all with the same columns
    notes: list[str] = field(default_factory=list)  # what the reader should know; may still grow
    explanation: list[str] = field(default_factory=list)
    is_failure: bool = False  # known once the chunks are used up
    snapshot: Snapshot | None = None  # held, so that no writer deletes what the chunks will read

    def to_arrow(self) -> pa.Table:
        try:
            tables = [chunk.arrow_batches().read_all() for chunk in self.chunks]
        except (duckdb.Error, pa.ArrowException, OSError) as problem:
            raise query_failure(problem) from None
        told = {"notes": self.notes, "explanation": self.explanation}
        metadata = {name: "\n".join(lines) for name, lines in told.items() if lines}
        return pa.concat_tables(tables).replace_schema_metadata(metadata or None)


def query_failure(problem: Exception) -> NgramError:
    """DuckDB follows its reason with advice about its own settings, or with our SQL."""
    return NgramError(str(problem).partition("\n\n")[0])


def records(answer: Answer) -> Iterator[dict[str, Any]]:
    for chunk in answer.chunks:
        for rows in chunk.batches():
            yield from (dict(zip(chunk.columns, row, strict=True)) for row in rows)


def kept(answer: Answer) -> Relation:
    """The answer's rows, worked out once so that they can be read many times."""
    for number, chunk in enumerate(answer.chunks):
        into = "INSERT INTO kept_rows" if number else "CREATE OR REPLACE TEMP TABLE kept_rows AS"
        chunk.cursor.execute(f"{into} FROM ({chunk.sql})", chunk.parameters)
    return chunk._replace(sql="FROM kept_rows", parameters=())


def first_rows(answer: Answer, top: int | None) -> Answer:
    """At most `top` rows, with a note if there were more."""
    if top is None:
        return answer
    if top < 1:
        raise UsageError("--top is at least 1")

    def limited(chunks: Iterable[Relation], left: int) -> Iterator[Relation]:
        for chunk in chunks:
            # Kept, so that counting the rows does not run the query twice.
            keep = f"CREATE OR REPLACE TEMP TABLE first_rows AS FROM ({chunk.sql}) LIMIT {left + 1}"
            ((found,),) = chunk.cursor.execute(keep, chunk.parameters).fetchall()
            yield chunk._replace(sql=f"FROM first_rows LIMIT {left}", parameters=())
            if found > left:
                answer.notes.append(f"cut off after row {top:,}; --top N shows more")
                return
            left -= found

    answer.chunks = limited(answer.chunks, min(top, _MOST_ROWS))
    return answer
