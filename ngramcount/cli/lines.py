"""Queries from standard input, in chunks of whatever has arrived."""

import gc
import io
import os
import queue
import re
import sys
import threading
from collections.abc import Iterator, Sequence
from typing import cast

from ngramcount.cli.messages import say
from ngramcount.errors import NgramError, UsageError
from ngramcount.query.batch import CHUNK_LINES, Queries, listed

_READ_BYTES = 1 << 20
_MOST_BYTES = 16 << 20
# A chunk costs a pass over the store, so a writer that is keeping up is worth a short wait.
_PATIENCE = 0.03
_BURST_BYTES = 2048
_UTF16 = re.compile(rb"\xff\xfe|\xfe\xff|[^\0]?\0[^\0]\0[^\0]\0", re.S)


def arguments_or_lines(arguments: Sequence[str]) -> Queries:
    if arguments and tuple(arguments) != ("-",):
        if len(arguments) == 1 and "." in arguments[0] and os.path.isfile(arguments[0]):  # noqa: PTH113
            say(f"note: {arguments[0]} is taken as text; to read the file, put < before its name")
        return listed(arguments)
    if sys.stdin is None:
        raise UsageError("standard input is closed; give the queries as arguments")
    # A chunk makes this many objects, and frees them all without the collector.
    gc.set_threshold(15 * CHUNK_LINES)
    return Queries(_chunks(), tolerant=True)


def _chunks() -> Iterator[list[str]]:
    arrivals: queue.Queue[bytes] = queue.Queue(16)
    problems: list[OSError] = []
    threading.Thread(target=_read, args=(arrivals, problems), daemon=True).start()
    pending, codec, ended = b"", "utf-8-sig", False
    while not ended:
        pieces = [arrivals.get()]
        size, lines = len(pieces[0]), pieces[0].count(b"\n")
        while pieces[-1] and size < _MOST_BYTES and lines < CHUNK_LINES:
            try:
                pieces.append(arrivals.get(size > _BURST_BYTES, _PATIENCE))
            except queue.Empty:
                break
            size, lines = size + len(pieces[-1]), lines + pieces[-1].count(b"\n")
        if problems:
            raise NgramError(f"cannot read standard input: {problems[0].strerror}")
        ended = not pieces[-1]
        data = b"".join([pending, *pieces])
        end = len(data) if ended else data.rfind(b"\n") + 1
        pending = data[end:]
        if len(pending) > _MOST_BYTES:
            raise NgramError(f"standard input has a line of over {_MOST_BYTES:,} bytes")
        if codec == "utf-8-sig" and _UTF16.match(data):
            raise NgramError("standard input is UTF-16; save or convert the queries as UTF-8")
        if end:
            # Bytes that are not UTF-8 survive to make an error of their own line.
            text = data[:end].decode(codec, "surrogateescape")
            codec = "utf-8"
            text = text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n")
            yield [line.lstrip(" ").rstrip(" \t") for line in text.split("\n")]


def _read(arrivals: queue.Queue[bytes], problems: list[OSError]) -> None:
    try:
        while piece := cast(io.BufferedReader, sys.stdin.buffer).raw.read(_READ_BYTES):
            arrivals.put(piece)
    except OSError as problem:
        problems.append(problem)
    finally:
        arrivals.put(b"")
