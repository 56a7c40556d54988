"""What the query methods share. Python gets Arrow tables from them, and the shell streams."""

import gc
import threading
import weakref
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypedDict

from ngramcount.api.paths import PathLike
from ngramcount.query.answer import Answer
from ngramcount.query.batch import Queries
from ngramcount.query.inquiry import Inquiry
from ngramcount.store.database import database_share
from ngramcount.store.manifest import MANIFEST
from ngramcount.store.snapshot import Snapshot

Texts = str | Iterable[str] | Queries
Choices = str | Sequence[str]


class QueryOptions(TypedDict, total=False):
    years: str | None
    ignore_case: bool
    order: int | None
    tokens: bool
    explain: bool


class OpenStore[Result](ABC):
    def __init__(self, path: PathLike, memory: str | int | None = None) -> None:
        self.path = Path(path)
        self._memory = None if memory is None else database_share(memory)
        self._lock = threading.Lock()
        self._version = self._version_on_disk(self.path)
        self._state: Snapshot | None = Snapshot(self.path, self._memory)
        self.path = self._state.root

    @abstractmethod
    def _deliver(self, answer: Answer) -> Result: ...

    @property
    def snapshot(self) -> Snapshot:
        """The latest committed state. A query that has started keeps the one it began with."""
        with self._lock:
            version = self._version_on_disk(self.path)
            if self._state is None or version != self._version:
                self._state, self._version = Snapshot(self.path, self._memory), version
            return self._state

    def close(self) -> None:
        """Let writers delete the files that they have replaced. A later query opens it again."""
        with self._lock:
            state, self._state = self._state and weakref.ref(self._state), None
        # Another thread's query may still need it. If not, a finished predictor's cycles hold it.
        if state and state():
            gc.collect()

    def _inquiry(self, options: QueryOptions) -> Inquiry:
        return Inquiry(self.snapshot, **options)

    @staticmethod
    def _version_on_disk(root: Path) -> tuple[int, ...]:
        try:
            status = (root / MANIFEST).stat()
        except OSError:
            return ()
        return status.st_ino, status.st_mtime_ns, status.st_size
