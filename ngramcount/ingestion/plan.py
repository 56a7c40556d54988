"""Lists an ingest's sources, and deals them into batches."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ngramcount.errors import UsageError
from ngramcount.ingestion.options import Options
from ngramcount.sources import google_sets
from ngramcount.sources.remote import Patience, is_url, without_credentials
from ngramcount.sources.source import Names, Source, find_sources

# A batch is what an interruption can cost, and what one scratch run at least holds.
_BATCH_BYTES = 8_000_000
_BATCH_SOURCES = 2000


def list_sources(names: Names, options: Options, root: Path) -> list[Source]:
    """Each source once, however often it is named."""
    patience = Patience(options.timeout, options.retries)
    texts = [os.fspath(name) for name in names]
    for name in texts:
        if re.match(r"[a-zA-Z][\w+.-]+://", name) and not is_url(name):
            raise UsageError(f"{without_credentials(name)}: only http and https URLs can be read")
    sets = [google_sets.read_set_name(n) for n in texts if n.startswith(google_sets.PREFIX)]
    if (options.files or options.base_url) and not sets:
        raise UsageError("--files and --base-url go with a set such as google:2020/eng/5")
    sources = find_sources(
        [n for n in texts if not n.startswith(google_sets.PREFIX)], root, patience
    )
    for chosen in sets:
        sources += google_sets.set_sources(chosen, options.base_url, options.files, patience)
    if options.scheduler and any(source.pipe for source in sources):
        raise UsageError("a cluster cannot read standard input or a pipe; name files or URLs")
    return list({source.key: source for source in sources}.values())


def batches(sources: Iterable[Source], workers: int) -> Iterator[list[Source]]:
    """The largest first, so that threads end together. A stream is a batch of its own."""
    files = []
    for source in sources:
        if source.pipe or source.patience:
            yield [source]
        else:
            files.append(source)
    files.sort(key=lambda source: -source.size)
    most_bytes = min(_BATCH_BYTES, sum(source.size for source in files) // workers + 1)
    batch: list[Source] = []
    size = 0
    for source in files:
        batch.append(source)
        size += source.size
        if size >= most_bytes or len(batch) == _BATCH_SOURCES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
