"""Finds the sources that a command names: files, folders, globs, zip members and pipes."""

import glob
import os
import sys
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ngramcount.errors import SourceError
from ngramcount.sources.remote import Patience, is_url, without_credentials

Names = Iterable[str | os.PathLike[str]]

STANDARD_INPUT = "-"
# What file managers leave in folders and zip files, unseen.
DESKTOP_LITTER = (".DS_Store", "__MACOSX", "Thumbs.db", "desktop.ini")
# What `zipfile` raises for a damaged directory.
ZIP_DAMAGE = (OSError, zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError)
# Enough of a pipe to recognise its format under any compression.
PIPE_HEAD = 2 << 20


class Source(NamedTuple):
    name: str  # for messages
    path: str  # for the ledger
    relative_path: str  # below the folder that was named
    location: str  # to open; a URL here may hold credentials
    size: int = 0  # packed, where known
    stamp: str = ""
    member: str | None = None  # of a zip file
    pipe: tuple[bytes, BinaryIO] | None = None  # what has been read of it, and the rest
    patience: Patience | None = None  # for a URL
    neighbours: tuple[str, ...] = ()  # the URLs on each side of it in a set of key ranges

    @property
    def key(self) -> str:
        """Tells it from the other sources of a command, where pipes share one path."""
        return self.location if self.path == STANDARD_INPUT else self.path

    @property
    def file_name(self) -> str:
        return self.relative_path.rpartition("/")[2]


def url_source(url: str, patience: Patience) -> Source:
    public = without_credentials(url)
    file_name = public.partition("?")[0].rpartition("/")[2]
    return Source(public, public, file_name, url, patience=patience)


def find_sources(names: Names, store: Path, patience: Patience | None = None) -> list[Source]:
    """Each source once. One that does not exist is listed too, and fails when it is opened."""
    found: dict[str, Source] = {}
    for name in dict.fromkeys(os.fspath(name) for name in names):
        if not (sources := _named(name, store, patience or Patience())):
            raise SourceError(name, "this folder holds no files")
        for source in sources:
            found.setdefault(source.key, source)
    return list(found.values())


def _named(name: str, store: Path, patience: Patience) -> list[Source]:
    if name == STANDARD_INPUT:
        return [_pipe_source("standard input", sys.stdin.buffer)]
    if is_url(name):
        return [url_source(name, patience)]
    outside = store.resolve()
    return [source for path in _matches(name, outside) for source in _below(path, outside)]


def _matches(name: str, store: Path) -> list[Path]:
    """Globs are expanded here too: some shells do not, and none passes a million names."""
    matches = [] if os.path.lexists(name) else sorted(glob.glob(name, recursive=True))  # noqa: PTH207
    inside = f"{store}{os.sep}"
    outside = [
        match for match in matches if not (os.path.realpath(match) + os.sep).startswith(inside)
    ]
    return [Path(match) for match in outside or [name]]


def _pipe_source(name: str, pipe: BinaryIO) -> Source:
    return Source(name, STANDARD_INPUT, STANDARD_INPUT, name, pipe=(pipe.read(PIPE_HEAD), pipe))


def _below(path: Path, store: Path) -> Iterator[Source]:
    if path.is_fifo() or path.is_char_device():
        yield _pipe_source(str(path), path.open("rb"))
    elif path.is_dir():
        yield from _walk(str(path), str(path.resolve()), "", {str(store)})
    else:
        yield from _file_sources(str(path), str(path.resolve()), path.name)


def _walk(folder: str, real: str, relative: str, visited: set[str]) -> Iterator[Source]:
    """Follows links, but enters no folder twice, and neither hidden files nor the store."""
    if real in visited:
        return
    visited.add(real)
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    for entry in entries:
        if _is_hidden(entry.name):
            continue
        target = os.path.realpath(entry) if entry.is_symlink() else f"{real}{os.sep}{entry.name}"
        if entry.is_dir():
            yield from _walk(entry.path, target, f"{relative}{entry.name}/", visited)
        elif entry.is_file() or entry.is_symlink():
            yield from _file_sources(entry.path, target, relative + entry.name)


def is_data_member(member: zipfile.ZipInfo) -> bool:
    return not member.is_dir() and not any(map(_is_hidden, Path(member.filename).parts))


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name in DESKTOP_LITTER


def _file_sources(name: str, location: str, relative: str) -> Iterator[Source]:
    source = Source(_printable(name), _printable(location), _printable(relative), location)
    members = []
    try:
        status = os.stat(location)  # noqa: PTH116 (a Path each is slow for a million files)
        source = source._replace(size=status.st_size, stamp=str(status.st_mtime_ns))
        if name.lower().endswith(".zip"):
            with zipfile.ZipFile(location) as archive:
                members = list(filter(is_data_member, archive.infolist()))
    except ZIP_DAMAGE:
        pass  # reported when the source is opened
    if len(members) < 2:
        yield source
        return
    for member in members:
        yield source._replace(
            name=f"{source.name}/{member.filename}",
            path=f"{source.path}/{member.filename}",
            relative_path=member.filename,
            size=member.compress_size,
            stamp=f"{member.CRC:08x}",
            member=member.filename,
        )


def _printable(name: str) -> str:
    return name if name.isascii() else os.fsencode(name).decode(errors="backslashreplace")
