"""Opens a source as its unpacked bytes, and takes their fingerprint as they go by."""

import contextlib
import copy
import io
import lzma
import os
import shutil
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple, cast

import numpy as np
from isal import isal_zlib

from ngramcount.errors import DISK_FULL
from ngramcount.sources.compression import COMPRESSIONS, Gunzip
from ngramcount.sources.remote import Download
from ngramcount.sources.source import ZIP_DAMAGE, Source, is_data_member
from ngramcount.sources.streams import ChunkStream, MeteredFile, Unreadable, chunks_of

# Sources are first told apart by this many bytes.
FINGERPRINT_HEAD = 64

_ZIP_MAGIC = (b"PK\3\4", b"PK\5\6")
COMPRESSION_SUFFIXES = (*COMPRESSIONS, ".zip")
_INFLATE_ERROR = cast(type[Exception], isal_zlib.error)  # its stub declares an instance
_DAMAGE = (EOFError, _INFLATE_ERROR, zlib.error, lzma.LZMAError, *ZIP_DAMAGE)


def split_packing(path: str) -> tuple[str, str]:
    """`a.txt`, `a.txt.gz` and `a.zip` share a stem. Returns that, and the compression's suffix."""
    stem, suffix = os.path.splitext(path)  # noqa: PTH122 (a Path each is slow for a million files)
    packing = suffix.lower() if suffix.lower() in COMPRESSION_SUFFIXES else ""
    if packing:
        stem, suffix = os.path.splitext(stem)  # noqa: PTH122
    # In `part.001` the suffix tells files apart.
    return stem if suffix[1:].isalpha() else stem + suffix, packing


class Fingerprint(NamedTuple):
    size: int
    crc32: int


class Content:
    def __init__(self, stream: Any, file_name: str, stamp: str, scratch: Path | None) -> None:
        self.file_name = file_name
        self.stamp = stamp
        self.size = self.crc32 = 0
        self.prefixes: list[Fingerprint] = []  # one for each length in `mark`
        self._stream = stream
        self._scratch = scratch
        self._head = b""
        self._has_ended = False
        self._marks: list[int] = []
        self._damage: Unreadable | None = None

    def peek(self, size: int) -> bytes:
        """The first bytes, which are still to be read."""
        while len(self._head) < size and not self._has_ended:
            more = bytearray(size - len(self._head))
            try:
                found = self._unpack_into(memoryview(more))
            except Unreadable as damage:
                raise Unreadable(damage.reason, self._head.count(b"\n") + 1) from None
            if not found:
                break
            self._head += memoryview(more)[:found]
        return self._head[:size]

    def mark(self, lengths: Sequence[int]) -> None:
        """Fingerprint the content up to each of these lengths too."""
        self._marks = sorted(lengths, reverse=True)

    def readinto(self, buffer: Any) -> int:
        view = memoryview(buffer)
        if self._marks:
            view = view[: self._marks[-1] - self.size]
        if self.size < len(self._head):
            size = min(len(view), len(self._head) - self.size)
            view[:size] = self._head[self.size : self.size + size]
        else:
            size = self._unpack_into(view)
        self.crc32 = isal_zlib.crc32(view[:size], self.crc32)
        self.size += size
        if self._marks and self.size == self._marks[-1]:
            self.prefixes.append(Fingerprint(self._marks.pop(), self.crc32))
        return size

    def skip(self, prefix: bytes) -> None:
        """Read past these bytes, if the content starts with them."""
        while self.size < len(prefix) and self.peek(len(prefix)) == prefix:
            self.read(len(prefix) - self.size)

    def read(self, size: int) -> bytes:
        buffer = np.empty(size, np.uint8)
        return buffer[: self.readinto(buffer)].tobytes()

    def seekable_file(self, files: contextlib.ExitStack) -> IO[bytes]:
        """All of the content, for a format that is read from its end."""
        if isinstance(getattr(self._stream, "raw", None), MeteredFile):
            for _ in chunks_of(self.read):
                pass
            return files.enter_context(Path(self._stream.name).open("rb"))
        return _copied(self, self._scratch, files)

    def _unpack_into(self, view: memoryview) -> int:
        if self._damage:
            raise self._damage
        if self._has_ended:  # for a tiny file, asking again would be most of the work
            return 0
        try:
            size: int = self._stream.readinto(view)
        except _DAMAGE as error:
            self._damage = _describe(error)
            raise self._damage from None
        self._has_ended = not size and len(view) > 0
        return size


@contextlib.contextmanager
def open_content(
    source: Source,
    on_read: Callable[[int], None] = lambda _: None,
    scratch: Path | None = None,
    head_only: bool = False,
) -> Iterator[Content]:
    """With `head_only`, a pipe ends early and is not used up."""
    with contextlib.ExitStack() as files:
        try:
            raw, stamp = _open_raw(source, on_read, head_only)
            stream: Any = files.enter_context(io.BufferedReader(raw))
            name = source.file_name
            if source.member or stream.peek(4).startswith(_ZIP_MAGIC):
                stream, name = _open_member(source, stream, scratch, files)
                on_read(source.size if source.member else 0)
            for suffix, (magic, unpack) in COMPRESSIONS.items():
                if stream.peek(8).startswith(magic):
                    stream = files.enter_context(unpack(stream))
                    name = name[: -len(suffix)] if name.lower().endswith(suffix) else name
                    break
            else:
                if name.lower().endswith(COMPRESSION_SUFFIXES):
                    raise Unreadable(_not_packed(name, stream.peek(200)), 1)
        except _DAMAGE as error:
            raise _describe(error) from None
        yield Content(stream, name, stamp, scratch)


def is_web_page(head: bytes) -> bool:
    return head[:200].lstrip().lower().startswith((b"<!doctype html", b"<html", b"<?xml"))


def _open_raw(
    source: Source, on_read: Callable[[int], None], head_only: bool
) -> tuple[io.RawIOBase, str]:
    def metered(chunks: Iterator[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            on_read(len(chunk))
            yield chunk

    if source.pipe:
        head, rest = source.pipe
        chunks = chain([head], [] if head_only else chunks_of(rest.read))
        return ChunkStream(metered(chunks)), source.stamp
    if source.patience:
        download = Download(source.location, source.patience, on_read)
        return download, download.stamp
    return MeteredFile(source.location, on_read), source.stamp


def _open_member(
    source: Source, stream: IO[bytes], scratch: Path | None, files: contextlib.ExitStack
) -> tuple[Any, str]:
    if source.member:
        path = Path(source.location)
        archive = copy.copy(_directory(path, path.stat().st_mtime_ns))
        archive.fp = files.enter_context(path.open("rb"))
        member = archive.getinfo(source.member)
    else:
        whole = stream if stream.seekable() else _copied(stream, scratch, files)
        archive = files.enter_context(zipfile.ZipFile(whole))
        members = [member for member in archive.infolist() if is_data_member(member)]
        if len(members) != 1:
            raise Unreadable(
                f"this zip file holds {len(members)} files; one that holds several"
                " must be on disk, with a name that ends in .zip"
            )
        (member,) = members
    name = member.filename.rpartition("/")[2]
    if member.flag_bits & 1:
        raise Unreadable("this zip file is encrypted; unpack it first")
    if member.compress_type != zipfile.ZIP_DEFLATED:
        try:
            return files.enter_context(archive.open(member)), name
        except NotImplementedError as error:
            raise Unreadable(f"{error}; unpack it first") from None
    # zipfile inflates with zlib. The same bytes dressed as gzip go through isal, 3x as fast.
    deflated = copy.copy(member)
    deflated.compress_type, deflated.file_size = zipfile.ZIP_STORED, member.compress_size
    deflated.CRC = cast(int, None)
    body = chunks_of(files.enter_context(archive.open(deflated)).read)
    trailer = struct.pack("<II", member.CRC, member.file_size & 0xFFFFFFFF)
    as_gzip = ChunkStream(chain([b"\x1f\x8b\x08" + bytes(7)], body, [trailer]))
    return io.BufferedReader(Gunzip(io.BufferedReader(as_gzip))), name


@lru_cache(maxsize=4)
def _directory(path: Path, _changed_at: int) -> zipfile.ZipFile:
    """Kept, since reading it for each member would take quadratic time; but its file is closed."""
    with path.open("rb") as file:
        return zipfile.ZipFile(file)


def _copied(stream: Any, scratch: Path | None, files: contextlib.ExitStack) -> IO[bytes]:
    whole = files.enter_context(TemporaryFile(dir=scratch))  # noqa: SIM115
    shutil.copyfileobj(stream, whole)
    return whole


def _not_packed(name: str, head: bytes) -> str:
    kind = f"a {Path(name).suffix} file"
    if is_web_page(head):
        return f"this is an HTML or XML page, not {kind}; download it again"
    return f"this is {'not' if head else 'empty, not'} {kind}; download it again, or rename it"


def _describe(error: Exception) -> Unreadable:
    if isinstance(error, OSError) and error.errno:
        if error.errno in DISK_FULL:
            raise error
        return Unreadable(f"cannot be read: {error.strerror}")
    if isinstance(error, EOFError) or "Truncated" in str(error):
        return Unreadable("the compressed data is truncated here; download the file again")
    return Unreadable(f"the compressed data is corrupt ({error}); download the file again")
