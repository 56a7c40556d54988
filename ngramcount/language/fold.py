"""Case folding. DuckDB's `lower` is the one definition, because SQL queries must use it too."""

from functools import cache

lazy import duckdb

from ngramcount.language.tokens import MARKERS

# Unicode has no cased letters beyond its first two planes.
CASED_LIMIT = 0x20000


@cache
def folded_letters() -> dict[int, int]:
    """Each code point that folding changes, and what it becomes."""
    with duckdb.connect() as database:
        pairs = database.execute(
            f"SELECT code, unicode(lower(chr(code::INTEGER))) AS folded"
            f" FROM range({CASED_LIMIT}) AS codes(code)"
            f" WHERE CASE WHEN code BETWEEN 55296 AND 57343 THEN false ELSE folded != code END"
        )
        return dict(pairs.fetchall())


def fold(token: str) -> str:
    if token in MARKERS:
        return token
    return token.lower() if token.isascii() else token.translate(folded_letters())
