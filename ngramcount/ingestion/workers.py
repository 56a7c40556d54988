"""Runs task functions on this machine's threads."""

import shutil
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from ngramcount.ingestion.job import Crew, Job
from ngramcount.ingestion.progress import Progress

# Compression halves scratch files for a tenth or more of the time, so it starts only beyond this.
_PLAIN_SCRATCH = 500_000_000


class Workers(Crew):
    is_local = True

    def __init__(self, job: Job, progress: Progress) -> None:
        super().__init__()
        self.job = job
        self.progress = progress
        self._threads = ThreadPoolExecutor(job.budget.jobs)
        self._lock = threading.Lock()
        self._busy = 0
        self._plain_room = min(_PLAIN_SCRATCH, shutil.disk_usage(job.scratch).free // 10)
        job.crew = self

    @property
    def size(self) -> int:
        """How many tasks can run at once."""
        return self.job.budget.jobs

    def run[Item, Result](
        self, task: Callable[[Job, Item], Result], queue: deque[Item]
    ) -> Iterator[tuple[Item, Result]]:
        """Each item's result as it is ready. The caller may add to the queue meanwhile."""
        running: dict[Future[Result], Item] = {}
        while queue or running:
            while queue and len(running) < 2 * self.size:
                item = queue.popleft()
                running[self._submit(task, item)] = item
            # With a timeout, Ctrl-C gets through on Windows too.
            for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()

    def map[Item, Result](
        self, phase: str, task: Callable[[Job, Item], Result], items: Sequence[Item]
    ) -> Iterator[Result]:
        """The results, in any order."""
        with self.progress.bar(phase, len(items), " ranges") as advance:
            for _, result in self.run(task, deque(items)):
                advance(1)
                yield result

    def ask_for_help(self, work: Callable[[], None]) -> Callable[[], None] | None:
        return self._start(work).result if self._busy < self.size else None

    def has_room_for(self, size: int) -> bool:
        with self._lock:
            self._plain_room -= size
            return self._plain_room >= 0

    def close(self) -> None:
        self.cancelled = True
        self._threads.shutdown(cancel_futures=True)
        self.job.crew = Crew()

    def _submit[Item, Result](
        self, task: Callable[[Job, Item], Result], item: Item
    ) -> Future[Result]:
        return self._start(lambda: task(self.job, item))

    def _start[Result](self, work: Callable[[], Result]) -> Future[Result]:
        def counted() -> Result:
            try:
                return work()
            finally:
                with self._lock:
                    self._busy -= 1

        with self._lock:
            self._busy += 1
        return self._threads.submit(counted)
