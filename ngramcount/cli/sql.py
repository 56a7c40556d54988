"""`ngramcount sql`"""

import os
import sys
from pathlib import Path
from typing import Any

import click

from ngramcount.cli import options
from ngramcount.errors import UsageError
lazy from ngramcount.cli.session import Session


@options.new_command
@options.store
@click.argument("query", required=False)
@click.option("--file", "-f", type=options.FILE, help="Read the SQL from this file.")
@options.years
@options.top
@options.query_memory
@options.output
def command(
    store: Path, query: str | None, file: Path | None, top: int | None, **given: Any
) -> int:
    """Run DuckDB SQL over the store's views.

    QUERY is SQL or a .sql file; without it, standard input is read. The views are ngrams,
    ngrams1 to ngramsN, ngram_years, totals and sources.

    \b
      ngramcount sql books 'select b, sum(count) from ngrams group by b order by 2 desc limit 5'
    """
    if query is not None and file is not None:
        raise UsageError("give the SQL as an argument or with --file, not both")
    session = Session(store, given)
    if query is not None and query.lower().endswith(".sql") and os.path.isfile(query):  # noqa: PTH113
        file = Path(query)
    if file is not None or query is None or query == "-":
        if file is None and sys.stdin is None:
            raise UsageError("standard input is closed; give the SQL as an argument")
        try:
            query = (file.read_bytes() if file else sys.stdin.buffer.read()).decode("utf-8-sig")
        except UnicodeDecodeError:
            raise UsageError("the SQL is not UTF-8") from None
    return session.sql(query, top=session.output.rows_shown(top), **given)
