"""Keeps what methods fit, for as long as the store and the query's options stay the same."""

import atexit
import contextlib
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from zipfile import BadZipFile

import duckdb

from ngramcount.query.inquiry import Inquiry
from ngramcount.query.output import replacing

# Raise this whenever a fitted file would come out differently.
_VERSION = 2
_FITTING_MEMORY = 380_000_000
_DAMAGE = (OSError, ValueError, KeyError, EOFError, BadZipFile, duckdb.Error)
_spare_folder: list[Path] = []


def digest(*things: object) -> str:
    return hashlib.sha256(repr(things).encode()).hexdigest()[:16]


class Cache:
    def __init__(self, inquiry: Inquiry) -> None:
        inquiry.snapshot.make_room(_FITTING_MEMORY)
        self._root = inquiry.snapshot.root
        manifest = inquiry.snapshot.manifest
        tables = (table for table in sorted(manifest.tables) if not table.is_index)
        self._state = digest(
            _VERSION, [part.file for table in tables for part in manifest.parts(table)]
        )
        self._options = digest(inquiry.years, inquiry.ignore_case, inquiry.order)

    def has(self, name: str) -> bool:
        return any(os.path.exists(self._path(home, name)) for home in self._homes())  # noqa: PTH110

    def load[Fitted](self, name: str, read: Callable[[Path], Fitted]) -> Fitted | None:
        """A damaged file counts as missing, and is fitted again."""
        for home in self._homes():
            try:
                if (path := self._path(home, name)).exists():
                    return read(path)
            except _DAMAGE:
                continue
        return None

    def save(self, name: str, write: Callable[[Path], object]) -> Path:
        home = next(filter(self._prepare, self._homes()), None) or _temporary_home()
        path = self._path(home, name)
        path.parent.mkdir(exist_ok=True)
        with replacing(path) as draft:
            write(draft)
        return path

    def trim(self, pattern: str, most_bytes: int) -> None:
        """Of the files with such names, keep only the newest that fit in this size."""
        for home in self._homes():
            # Another process may be trimming too.
            with contextlib.suppress(OSError):
                files = {path: path.stat() for path in (home / self._state).glob(f"*-{pattern}")}
                size = 0
                for path in sorted(files, key=lambda path: -files[path].st_mtime_ns):
                    size += files[path].st_size
                    if size > most_bytes:
                        path.unlink()

    def fitted[Fitted](
        self, name: str, write: Callable[[Path], object], read: Callable[[Path], Fitted]
    ) -> Fitted:
        found = self.load(name, read)
        return read(self.save(name, write)) if found is None else found

    def _path(self, home: Path, name: str) -> Path:
        return home / self._state / f"{self._options}-{name}"

    def _homes(self) -> Iterator[Path]:
        """The store, then for a read-only store the user's own cache."""
        yield self._root / "cache"
        base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or "~/.cache"
        yield Path(base).expanduser() / "ngramcount" / digest(str(self._root))
        yield from _spare_folder

    def _prepare(self, home: Path) -> bool:
        """Whether files can go here. What was fitted to an earlier state of the store goes."""
        try:
            (home / self._state).mkdir(parents=True, exist_ok=True)
        except OSError:
            return False
        for folder in home.glob("[0-9a-f]" * len(self._state)):
            if folder.name != self._state and home not in _spare_folder:
                shutil.rmtree(folder, ignore_errors=True)
        return os.access(home / self._state, os.W_OK)


def _temporary_home() -> Path:
    _spare_folder.append(home := Path(tempfile.mkdtemp(prefix="ngramcount-")))
    atexit.register(shutil.rmtree, home, ignore_errors=True)
    return home
