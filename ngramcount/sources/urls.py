"""Looks at the sources that are URLs before they are read."""

import io
from collections.abc import Iterable, Sequence
from multiprocessing.pool import ThreadPool

from ngramcount.sources.remote import Download, look_up
from ngramcount.sources.source import PIPE_HEAD, Source

_LOOKUPS_AT_ONCE = 16


def held_open(source: Source) -> Source:
    """A URL as a pipe, so that looking at its head does not cost a second download."""
    if not source.patience or source.pipe:
        return source
    download = Download(source.location, source.patience)
    pipe = io.BufferedReader(download)
    return source._replace(
        size=download.size, stamp=download.stamp, pipe=(pipe.read(PIPE_HEAD), pipe)
    )


def looked_up(sources: Sequence[Source]) -> list[Source]:
    """The sources, with the stamp and size that each URL's server gives."""

    def complete(source: Source) -> Source:
        if not source.patience or source.stamp:
            return source
        stamp, size = look_up(source.location, source.patience)
        return source._replace(stamp=stamp, size=size)

    if not any(source.patience for source in sources):
        return list(sources)
    # Unlike an executor, this does not make Ctrl-C wait for a silent server.
    with ThreadPool(_LOOKUPS_AT_ONCE) as threads:
        return threads.map(complete, sources, chunksize=1)


def hang_up(sources: Iterable[Source]) -> None:
    """End the downloads that are held open, even while a thread waits on one."""
    for source in sources:
        if source.patience and source.pipe and isinstance(source.pipe[1], io.BufferedReader):
            source.pipe[1].raw.close()
