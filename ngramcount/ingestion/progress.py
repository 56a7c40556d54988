"""Progress bars on standard error."""

import contextlib
import threading
from collections.abc import Callable, Iterator

lazy from tqdm import tqdm

Advance = Callable[[int], None]


class Progress:
    def __init__(self, shown: bool = False) -> None:
        self._shown = shown

    @contextlib.contextmanager
    def bar(self, phase: str, total: int | None, unit: str = "B") -> Iterator[Advance]:
        """Yields a function that any thread may call to advance the bar."""
        if not self._shown:
            yield lambda _: None
            return
        lock = threading.Lock()
        with tqdm(
            desc=phase, total=total, unit=unit, unit_scale=unit == "B",
            leave=False, dynamic_ncols=True, smoothing=0.05,
        ) as bar:  # fmt: skip

            def advance(amount: int) -> None:
                with lock:
                    bar.update(amount)

            yield advance
