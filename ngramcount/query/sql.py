"""`sql`: the user's own DuckDB SQL over a store's views."""

import re

import duckdb

from ngramcount.errors import NgramError, UsageError
from ngramcount.language.events import ALWAYS, Event
from ngramcount.language.notation import check_unicode, parse_years
from ngramcount.query.answer import Answer, query_failure
from ngramcount.query.inquiry import Inquiry, store_notes
from ngramcount.query.relation import Relation
from ngramcount.store.database import Connection, connect
from ngramcount.store.snapshot import Snapshot
from ngramcount.store.views import view_statements

_RESULT = "ngramcount_result"
# A COPY may also sit inside EXPLAIN, PREPARE or WITH, so the statement's type does not tell.
_WRITES_FILES = re.compile(
    r"\bcopy [^;]*(?<![^.] similar )\bto\b|\bexport database\b|\b(as|analy[sz]e) attach '"
    r"|\b(log_query_path|profil(e|ing)_output|enable_(logging|profiling)|temp_directory)\b"
)
# SQL with one of these words may use views that it does not name.
_FINDS_VIEWS = re.compile(
    r"\b(show|describe|pragma|information_schema|query|query_table|(duckdb|sqlite|pg)_\w+)\b"
)
_SQL_FAULTS = (duckdb.ParserException, duckdb.BinderException, duckdb.CatalogException)


def connect_views(
    snapshot: Snapshot, mentioned_in: str | None = None, years: Event = ALWAYS
) -> Connection:
    """A database of its own, so that what a user creates or sets there touches no other query."""
    connection = connect(snapshot.memory)
    # Binding a view opens a file, so only those that may be needed are made.
    text = (mentioned_in or "").lower()
    wanted = set(re.findall(r"\w+", text)) if text and not _FINDS_VIEWS.search(text) else None
    try:
        for statement in view_statements(snapshot, wanted, years):
            connection.execute(statement)
    except duckdb.Error as problem:
        raise query_failure(problem) from None
    return connection


def sql(snapshot: Snapshot, query: str, years: str | None = None) -> Answer:
    """The result of the last statement."""
    check_unicode(query)
    span = ALWAYS if years is None else parse_years(years)
    for order in () if years is None else snapshot.manifest.orders:
        Inquiry(snapshot).check_years(order, span)
    connection = connect_views(snapshot, query, span)
    # DuckDB would take an unknown table for one of this function's variables.
    connection.execute("SET python_enable_replacements = false")
    try:
        _keep_result(connection, query)
        described = connection.execute(f"DESCRIBE {_RESULT}").fetchall()
    except _SQL_FAULTS as fault:
        if missing := re.search(r"name \"?(ngram_years|ngrams)\d?\"? does not exist", str(fault)):
            why = "a source has no years" if "years" in missing[1] else "it lacks that order"
            raise NgramError(f"this store has no such view, as {why}; see `info`") from None
        raise UsageError(str(fault)) from None
    except duckdb.Error as fault:
        raise query_failure(fault) from None
    columns = {name: kind for name, kind, *_ in described}
    return Answer(
        [Relation(connection, columns, f"FROM {_RESULT}")], store_notes(snapshot), snapshot=snapshot
    )


def _keep_result(connection: Connection, query: str) -> None:
    """Run the statements, but leave a last SELECT to stream from a view."""
    kinds = [statement.type.name for statement in connection.extract_statements(query)]
    if not kinds:
        raise UsageError("the SQL is empty")
    if "ATTACH" in kinds or _WRITES_FILES.search(_outline(query)):
        raise UsageError("`sql` only reads; to save a result, select it and pass -o FILE")
    result = connection.sql(query)
    if result is None:
        connection.execute(f"CREATE VIEW {_RESULT} AS SELECT true AS Success")
    elif kinds[-1] == "SELECT":
        result.create_view(_RESULT)
    elif kinds[-1] == "EXPLAIN":
        result.select("unnest(string_split(explain_value, chr(10))) AS plan").create(_RESULT)
    else:
        result.create(_RESULT)


def _outline(query: str) -> str:
    """The SQL in lower case, with no comments and a lone quote for each string."""
    text = query.encode()
    tokens = duckdb.tokenize(query)
    ends = [*(start for start, _ in tokens[1:]), len(text)]
    return " ".join(
        "'" if kind.name == "string_const" else text[start:end].decode().strip().lower()
        for (start, kind), end in zip(tokens, ends, strict=True)
        if kind.name != "comment"
    )
