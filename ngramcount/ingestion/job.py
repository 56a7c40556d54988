"""What every task of one command shares. It travels to a cluster's workers without its caches."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ngramcount.ingestion.budget import Budget
from ngramcount.kernels.compile import Offsets
from ngramcount.kernels.sieve import Sieve, build_sieve
from ngramcount.language.events import ALWAYS, NEVER
from ngramcount.language.fold import CASED_LIMIT, folded_letters
from ngramcount.language.places import MAX_ORDER
from ngramcount.sources.lexicon import Lexicon
from ngramcount.sources.shape import Hints
from ngramcount.sources.workspace import Workspace
from ngramcount.store.database import Connection, connect
from ngramcount.store.settings import Settings


class Cancelled(Exception):
    """The command is ending, so the task gave up."""


class Crew:
    """A task's link to the other threads of its command. On a cluster it has none."""

    def __init__(self) -> None:
        self.cancelled = False
        self.on_read: Callable[[int], None] = lambda _: None

    def ask_for_help(self, work: Callable[[], None]) -> Callable[[], None] | None:
        """Start the work if a thread is idle, and return a way to wait for it."""
        return None

    def has_room_for(self, size: int) -> bool:
        """Whether this much more may go to scratch files uncompressed, which is quicker."""
        return False


@dataclass
class Job:
    root: Path
    scratch: Path
    settings: Settings
    budget: Budget
    hints: Hints = field(default_factory=Hints)
    skip_bad_lines: bool = False
    # The unpacked sizes of the sources counted so far, by `scan.kinship`.
    known_sizes: Mapping[int | str, Sequence[int]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.crew = Crew()
        self._per_thread = threading.local()

    def __reduce__(self) -> tuple[Any, ...]:
        return Job, tuple(getattr(self, each.name) for each in fields(self))

    def stop_if_cancelled(self) -> None:
        if self.crew.cancelled:
            raise Cancelled

    @property
    def workspace(self) -> Workspace:
        if not hasattr(self._per_thread, "workspace"):
            self._per_thread.workspace = Workspace(self.budget.limits, self._fold)
        workspace: Workspace = self._per_thread.workspace
        return workspace

    @property
    def database(self) -> Connection:
        if not hasattr(self._per_thread, "database"):
            self._per_thread.database = connect(self.budget.database_bytes, 1, self.scratch)
        database: Connection = self._per_thread.database
        return database

    @cached_property
    def sieve(self) -> Sieve:
        settings = self.settings
        only_order = settings.order if settings.where != ALWAYS else None
        return build_sieve(
            [
                settings.filter(order) if only_order in (None, order) else NEVER
                for order in range(MAX_ORDER + 1)
            ]
        )

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.settings.release or "2012", self.budget.limits)

    @cached_property
    def _fold(self) -> Offsets:
        table = np.arange(CASED_LIMIT if self.settings.lowercase else 0, dtype=np.int32)
        if self.settings.lowercase:
            table[list(folded_letters())] = list(folded_letters().values())
        return table
