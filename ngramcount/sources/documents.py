"""The lines of the documents that a command tests on or checks."""

from collections.abc import Iterator

from ngramcount.errors import SourceError
from ngramcount.sources.content import open_content
from ngramcount.sources.source import Source
from ngramcount.sources.streams import (
    NOT_TEXT,
    Unreadable,
    check_encoding,
    chunks_of,
    decoded,
    is_utf8,
    lines_of,
)
from ngramcount.sources.tables import LONGEST_RECORD

_BYTES_JUDGED = 1000


def document_lines(source: Source, encoding: str) -> Iterator[str]:
    check_encoding(encoding)
    try:
        with open_content(source) as content:
            if is_utf8(encoding) and b"\0" in content.peek(_BYTES_JUDGED):
                raise Unreadable(NOT_TEXT, 1)
            yield from lines_of(decoded(chunks_of(content.read), encoding), LONGEST_RECORD)
    except Unreadable as problem:
        raise SourceError(source.name, problem.reason, problem.line) from None
