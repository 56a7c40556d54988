"""Answers queries a chunk at a time, in order, with a row for each bad one if need be."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from ngramcount.errors import NgramError
from ngramcount.query.answer import Answer
from ngramcount.query.inquiry import Inquiry
from ngramcount.query.relation import Columns, Relation, Row, relation_of_columns
from ngramcount.terminal import shortened

CHUNK_LINES = 200_000
ERROR_COLUMN = "error"


class Queries(NamedTuple):
    chunks: Iterable[Sequence[str]]
    # Whether a bad query gets a row with an error, as in a batch, or is raised.
    tolerant: bool = False


def listed(queries: str | Iterable[str] | Queries) -> Queries:
    if isinstance(queries, Queries):
        return queries
    texts = [queries] if isinstance(queries, str) else list(queries)
    return Queries([texts[i : i + CHUNK_LINES] for i in range(0, len(texts), CHUNK_LINES)])


def answer_each[Parsed](
    inquiry: Inquiry,
    queries: Queries,
    columns: Columns,
    parse: Callable[[int, str], Parsed],
    answer_all: Callable[[list[Parsed]], Iterable[Sequence[Row]]],
    label: Callable[[int, str], Row],
) -> Answer:
    """`answer_all` gives each parsed query's rows; `label` gives the cells that a bad one keeps."""
    width = len(columns)
    if queries.tolerant:
        columns = {**columns, ERROR_COLUMN: "VARCHAR"}

    def relation(chunk: Sequence[str], first_line: int) -> Relation:
        parsed = []
        # By line: why it is bad, or None for a blank one, which gets no row.
        unanswered: dict[int, str | None] = {}
        for line, text in enumerate(chunk, first_line):
            if queries.tolerant and not text.strip(" \t\r"):
                unanswered[line] = None
                continue
            try:
                parsed.append(parse(line, text))
            except NgramError as error:
                if not queries.tolerant:
                    raise
                unanswered[line] = _shown(str(error).partition("\n")[0])
                answer.is_failure = True
        answered = iter(answer_all(parsed) if parsed else ())
        rows: list[Row] = []
        errors: list[str | None] = []
        for line, text in enumerate(chunk, first_line):
            if line not in unanswered:
                rows += next(answered)
            elif reason := unanswered[line]:
                errors += [*[None] * (len(rows) - len(errors)), reason]
                rows.append((*label(line, _shown(text)), *[None] * width)[:width])
        values = [*(zip(*rows, strict=True) if rows else [()] * width), errors]
        found = relation_of_columns(inquiry.cursor, columns, values[: len(columns)])
        return found._replace(optional=ERROR_COLUMN if queries.tolerant else None)

    def relations() -> Iterator[Relation]:
        lines = 0
        for chunk in queries.chunks:
            yield relation(chunk, lines + 1)
            lines += len(chunk)
        if not lines:
            yield relation([], 1)

    answer = inquiry.answer(relations())
    return answer


def _shown(text: str) -> str:
    """A bad line may be huge, or not UTF-8."""
    return shortened(text, 1000).encode(errors="replace").decode()
