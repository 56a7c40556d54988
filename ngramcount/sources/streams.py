"""Small adaptors between byte streams and iterators."""

import codecs
import io
from collections.abc import Callable, Iterable, Iterator
from itertools import batched
from typing import Any, Protocol

from ngramcount.errors import UsageError

CHUNK_BYTES = 1 << 18
# For zero bytes, which are valid UTF-8 but mostly half of UTF-16.
NOT_TEXT = "this is not UTF-8 text; if it is text, name its encoding with --encoding"


class Readable(Protocol):
    def readinto(self, buffer: Any, /) -> int | None: ...


class Unreadable(Exception):
    """A source is damaged, or not what it should be. Whoever knows its name and line adds them."""

    is_ambiguous = False

    def __init__(self, reason: str, line: int | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.line = line


class ChunkStream(io.RawIOBase):
    """A stream over an iterator of bytes."""

    def __init__(self, chunks: Iterable[bytes | memoryview]) -> None:
        self._chunks = iter(chunks)
        self._left = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self._left:
            chunk = next(self._chunks, None)
            if chunk is None:
                return 0
            self._left = memoryview(chunk)
        size = min(len(buffer), len(self._left))
        buffer[:size] = self._left[:size]
        self._left = self._left[size:]
        return size


class MeteredFile(io.FileIO):
    """A file that reports how much is read from it."""

    def __init__(self, path: str, on_read: Callable[[int], None]) -> None:
        super().__init__(path)
        self._on_read = on_read

    def readinto(self, buffer: Any) -> int:
        size = super().readinto(buffer) or 0
        self._on_read(size)
        return size


def line_chunks(lines: Iterable[str], lines_each: int) -> Iterator[bytes]:
    for some in batched(lines, lines_each, strict=False):
        yield "".join(some).encode()


def chunks_of(read: Callable[[int], bytes | None]) -> Iterator[bytes]:
    while chunk := read(CHUNK_BYTES):
        yield chunk


def decoded(chunks: Iterable[bytes], encoding: str) -> Iterator[str]:
    """The text, without a byte order mark, and with every line ending in a plain newline."""
    characters = codecs.getincrementaldecoder(codec_for(encoding))()
    decoder = io.IncrementalNewlineDecoder(characters, translate=True)
    line = 1
    try:
        for chunk in chunks:
            text = decoder.decode(chunk)
            line += text.count("\n")
            yield text
        yield decoder.decode(b"", final=True)
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object[: error.start].count(b"\n")
        raise Unreadable(
            f"this is not {encoding} text; name its encoding with --encoding", line
        ) from None
    except Unreadable as error:
        raise Unreadable(error.reason, line) from None


def check_encoding(encoding: str) -> None:
    try:
        "a".encode(encoding)
    except LookupError, UnicodeError:
        raise UsageError(
            f"--encoding {encoding} is unknown; try utf-16, cp1252 or latin-1"
        ) from None


def is_utf8(encoding: str) -> bool:
    return codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")


def codec_for(encoding: str) -> str:
    return "utf-8-sig" if is_utf8(encoding) else encoding


def ends_lines_with_returns(head: bytes) -> bool:
    """As Excel for the Mac does. In a file with newlines, a lone return may be part of a token."""
    return b"\r" in head and b"\n" not in head


def lines_of(texts: Iterable[str], longest: int) -> Iterator[str]:
    """Each line with its newline, if it has one."""
    start: list[str] = []
    waiting = number = 0
    for text in texts:
        *whole, rest = text.split("\n")
        if whole:
            whole[0] = "".join([*start, whole[0]])
            start, waiting, number = [], 0, number + len(whole)
            yield from (line + "\n" for line in whole)
        start.append(rest)
        waiting += len(rest)
        if waiting > longest:
            raise Unreadable(f"a line may hold {longest:,} characters", number + 1)
    if waiting:
        yield "".join(start)


def last_white(data: bytes | bytearray, end: int) -> int:
    """Where the last ASCII white space before `end` is, or -1."""
    found = -1
    for white in b" \n\t\r\f\v":
        found = max(found, data.rfind(white, found + 1, end))
    return found
