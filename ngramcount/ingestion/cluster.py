"""Runs the same task functions on a Dask cluster whose workers share the store's disk."""

import contextlib
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from typing import Any

from ngramcount.errors import NgramError, missing_extra
from ngramcount.ingestion.job import Job
from ngramcount.ingestion.options import Resources
from ngramcount.ingestion.progress import Progress
from ngramcount.ingestion.workers import Workers

_CONNECT_SECONDS = 15
_SECONDS_BETWEEN_HEADCOUNTS = 5


class Cluster:
    def __init__(self, client: Any) -> None:
        self.client = client
        self._threads = 0
        self._next_headcount = 0.0

    @property
    def threads(self) -> int:
        """At least one. A batch system starts and ends workers while a job runs."""
        if time.monotonic() >= self._next_headcount:
            self._threads = max(sum(self.client.nthreads().values()), 1)
            self._next_headcount = time.monotonic() + _SECONDS_BETWEEN_HEADCOUNTS
        return self._threads

    def resources(self, given: Resources) -> tuple[str | int | None, int]:
        """The memory and threads to plan for. By default, a quarter of the workers' memory."""
        self.client.wait_for_workers(1)
        jobs = given.jobs or self.threads
        workers = self.client.scheduler_info()["workers"].values()
        shares = [w["memory_limit"] // w["nthreads"] for w in workers if w["memory_limit"]]
        return given.memory or (min(shares) * jobs // 4 if shares else None), jobs

    def workers(self, job: Job, progress: Progress) -> Workers:
        return _ClusterWorkers(job, progress, self)


class _ClusterWorkers(Workers):
    """Tasks get paths and return descriptions of files, so no data passes through the client."""

    is_local = False

    def __init__(self, job: Job, progress: Progress, cluster: Cluster) -> None:
        super().__init__(job, progress)
        self._cluster = cluster
        self._executor = cluster.client.get_executor(pure=False)
        # Computed rather than scattered, so that it outlives any one worker.
        self._shared_job = cluster.client.submit(_unwrapped, _Opaque(job), pure=False)

    @property
    def size(self) -> int:
        return self._cluster.threads

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        super().close()

    def _submit[Item, Result](
        self, task: Callable[[Job, Item], Result], item: Item
    ) -> Future[Result]:
        future: Future[Result] = self._executor.submit(_call, task, self._shared_job, _Opaque(item))
        return future


class _Opaque:
    """Keeps Dask from searching an item for tasks, and from rebuilding its tuples."""

    def __init__(self, item: Any) -> None:
        self.item = item


def _unwrapped(wrapped: _Opaque) -> Any:
    return wrapped.item


def _call[Result](task: Callable[[Job, Any], Result], job: Job, wrapped: _Opaque) -> Result:
    if not job.scratch.is_dir():
        raise NgramError(f"a worker cannot see {job.scratch}; use a file system that all share")
    return task(job, wrapped.item)


@contextlib.contextmanager
def connect_cluster(scheduler: str | None) -> Iterator[Cluster | None]:
    if scheduler is None:
        yield None
        return
    try:
        import distributed
    except ImportError:
        raise missing_extra("--scheduler", "cluster") from None
    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as problem:
        raise NgramError(f"no Dask scheduler answers at {scheduler}: {problem}") from None
    with client:
        try:
            yield Cluster(client)
        except distributed.KilledWorker:
            raise NgramError(
                "one task killed several workers; give them more memory, or lower --memory"
            ) from None
        except Exception as problem:
            if client.status == "running" and not isinstance(problem, CancelledError):
                raise
            raise NgramError(
                f"lost the Dask scheduler at {scheduler}; the same command carries on from here"
            ) from None
