"""The right to change a store: one writer at a time, and each change all or nothing."""

import contextlib
import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import filelock

from ngramcount.errors import NgramError
from ngramcount.sources.source import DESKTOP_LITTER
from ngramcount.store.files import is_own_name, own_files, sync_folder
from ngramcount.store.ledger import Entry, read_entries, write_entries
from ngramcount.store.manifest import (
    MANIFEST,
    Manifest,
    manifest_bytes,
    parse_manifest,
    read_manifest,
)
from ngramcount.store.pins import PINS, pinned_files, write_pin
from ngramcount.store.settings import Settings
from ngramcount.store.snapshot import Snapshot

_WRITER_LOCK = "writer.lock"
_DRAFT = f"{MANIFEST}.draft"
_MOST_LEDGER_FILES = 16
_REPLACE_TRIES = 50


class Writer:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.manifest = Manifest(Settings(), {}, {})
        self.entries: list[Entry] = []
        if (root / MANIFEST).exists():
            self.manifest = Snapshot(root).manifest
            self.entries = read_entries(root, self.manifest.ledger)
        else:
            self.commit(self.manifest)

    def commit(self, manifest: Manifest, entries: Iterable[Entry] = ()) -> None:
        """Make this the store's state. Its parts are on disk; the entries join the ledger."""
        added = list(entries)
        if added and self.entries and len(manifest.ledger) < _MOST_LEDGER_FILES:
            manifest = manifest._replace(ledger=(*manifest.ledger, write_entries(self.root, added)))
        elif added or not manifest.ledger:
            manifest = manifest._replace(ledger=(write_entries(self.root, self.entries + added),))
        folders = {folder for file in manifest.files() for folder in Path(file.path).parents}
        for folder in folders:
            sync_folder(self.root / folder)
        saved = manifest.to_text().encode()
        write_pin(self.root, manifest, saved)
        with (self.root / _DRAFT).open("wb") as draft:
            draft.write(saved)
            draft.flush()
            os.fsync(draft.fileno())
        _replace(self.root / _DRAFT, self.root / MANIFEST)
        self.manifest = manifest
        self.entries += added
        sync_folder(self.root)
        self.sweep()

    def sweep(self, with_rejects: bool = False) -> None:
        """Delete what was replaced or never committed, except what someone is reading.

        Set-aside lines go only `with_rejects`, since an interrupted ingest may yet claim them.
        """
        # From the disk, since an interrupt may have come between a commit and its bookkeeping.
        saved = manifest_bytes(self.root)
        live = {file.path for file in parse_manifest(self.root, saved).files()}
        live |= pinned_files(self.root, saved)
        live.update(entry.rejects_file for entry in self.entries if entry.rejects_file)
        for path in {*own_files(self.root), _DRAFT} - live:
            if with_rejects or not path.startswith("rejected/"):
                with contextlib.suppress(PermissionError):  # open elsewhere, on Windows
                    (self.root / path).unlink(missing_ok=True)


@contextlib.contextmanager
def open_writer(root: Path) -> Iterator[Writer]:
    """Lock the store, which is created empty if need be. The lock dies with the process."""
    root = root.resolve()
    if (root / MANIFEST).exists():
        read_manifest(root)
    elif root.exists() and not _is_unused(root):
        raise NgramError(f"{root} exists and is not a store; name a new or empty folder")
    root.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(root / _WRITER_LOCK)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise NgramError(f"another command is writing to {root}; wait until it ends") from None
    try:
        writer = Writer(root)
        writer.sweep()
        try:
            yield writer
        except BaseException:
            writer.sweep()
            raise
        writer.sweep(with_rejects=True)
    finally:
        lock.release()


def _is_unused(root: Path) -> bool:
    """Whether the folder is empty, or holds only the start of a store that was never made."""
    return root.is_dir() and all(
        path.name in (_WRITER_LOCK, _DRAFT, *DESKTOP_LITTER)
        or (path.name in ("sources", PINS) and _holds_only_own_files(path))
        for path in root.iterdir()
    )


def _holds_only_own_files(folder: Path) -> bool:
    return folder.is_dir() and all(is_own_name(path.name) for path in folder.iterdir())


def _replace(draft: Path, manifest: Path) -> None:
    """Windows refuses for the moment that a reader has the manifest open."""
    for _ in range(_REPLACE_TRIES):
        with contextlib.suppress(PermissionError):
            draft.replace(manifest)
            return
        time.sleep(0.1)
    draft.replace(manifest)
