"""One committed state of a store, held still while it is read."""

import threading
import weakref
from pathlib import Path

from ngramcount.errors import NgramError
from ngramcount.store.database import Connection, connect, limit_memory
from ngramcount.store.manifest import File, parse_manifest
from ngramcount.store.pins import pin_current_state

_BYTES_A_ROW = 200


class Snapshot:
    def __init__(self, root: Path, memory: int | None = None, check_sizes: bool = True) -> None:
        self.root = root.absolute()
        saved, pin = pin_current_state(root)
        # Called at the latest when nothing refers to the snapshot any more.
        self.unpin = weakref.finalize(self, pin.close if pin else lambda: None)
        self.manifest = parse_manifest(root, saved)
        self.settings = self.manifest.settings
        self.memory = self._whole_memory = memory
        self._database: Connection | None = None
        self._connecting = threading.Lock()
        for file in self.manifest.files() if check_sizes else ():
            if damage := self.size_damage(file):
                raise NgramError(
                    f"{root / file.path} {damage}; `ngramcount verify` lists all the damage"
                )

    def cursor(self) -> Connection:
        """A connection for one thread's use."""
        with self._connecting:
            self._database = self._database or connect(self.memory)
            return self._database.cursor()

    def make_room(self, size: int) -> None:
        """Take this much from DuckDB's memory limit, if it has one, for work in Python."""
        if self._whole_memory:
            self.memory = max(self._whole_memory - size, self._whole_memory // 3)
            limit_memory(self.cursor(), self.memory)

    def rows_at_once(self, most: int) -> int:
        """How many rows DuckDB can add up within its memory limit, up to this many."""
        return min(most, self.memory // _BYTES_A_ROW) if self.memory else most

    def size_damage(self, file: File) -> str | None:
        try:
            size = (self.root / file.path).stat().st_size
        except FileNotFoundError:
            return "is missing"
        return None if size == file.bytes else f"has {size:,} bytes instead of {file.bytes:,}"
