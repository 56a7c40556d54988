"""Sorts keys, most significant byte first, on eight cached bytes of each at a time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngramcount.kernels.compile import Bytes, Numbers, Offsets, helper, kernel, wide
from ngramcount.kernels.keys import fetch_ahead
from ngramcount.kernels.simd import count_below, leading_zeros, load_word, low_bits, swap_bytes

# Up to here, comparing each key with every other is quicker than a pass over buckets.
_SMALL = 64
_SIGN = -(1 << 63)
_LAST = ~_SIGN


class _Work(NamedTuple):
    rows: Offsets
    heads: Numbers  # eight bytes of each row's key, as a number that sorts as they do
    spare_rows: Offsets
    spare_heads: Numbers
    tasks: Offsets  # a stack of stretches to sort: low, high, depth, whether heads are stale
    buckets: Numbers
    repeats: NDArray[np.bool_]


def sort_keys(keys: Bytes, offsets: Offsets) -> tuple[Offsets, NDArray[np.bool_]]:
    """The rows in key order, and for each of those whether its key equals the one before.

    The keys have equally many tokens, and end in slack.
    """
    size = len(offsets) - 1
    work = _Work(
        rows=np.arange(size, dtype=np.int32),
        heads=np.empty(size, np.int64),
        spare_rows=np.empty(size + _SMALL, np.int32),
        spare_heads=np.empty(size + _SMALL, np.int64),
        tasks=np.empty((size // 2 + 1, 4), np.int32),
        buckets=np.zeros(256, np.int64),
        repeats=np.zeros(size, np.bool_),
    )
    _sort(keys, offsets, work)
    return work.rows, work.repeats


@helper
def _push(tasks: Offsets, pending: int, low: int, high: int, depth: int, stale: int) -> int:
    """Without a branch: a stretch of under two rows is written, but not kept."""
    tasks[pending, 0] = low
    tasks[pending, 1] = high
    tasks[pending, 2] = depth
    tasks[pending, 3] = stale
    return pending + (high - low > 1)


@helper
def _sort_small(work: _Work, pending: int, low: int, high: int, depth: int) -> int:
    """Each row's place is the number of smaller heads. Ties go on with their next bytes."""
    rows, _, spare_rows, spare_heads, tasks, taken, _ = work
    size = high - low
    for i in range(size):
        spare_heads[i], spare_rows[i] = work.heads[low + i], rows[low + i]
    for i in range(8):
        spare_heads[size + i] = _LAST
    for i in range(size):
        place = wide(0)
        for eight in range(0, size, 8):
            place += count_below(spare_heads, eight, spare_heads[i])
        rows[low + place + taken[place]] = spare_rows[i]
        taken[place] += 1
    for i in range(size):
        pending = _push(tasks, pending, low + i, low + i + taken[i], depth + 8, 1)
        taken[i] = 0
    return pending


@helper
def _sort_large(work: _Work, pending: int, low: int, high: int, depth: int) -> int:
    """Deal the rows into buckets by the first byte in which their heads differ."""
    rows, heads, spare_rows, spare_heads, tasks, buckets, _ = work
    smallest = largest = heads[low]
    for i in range(np.uint64(low), np.uint64(high)):
        smallest, largest = min(smallest, heads[i]), max(largest, heads[i])
        spare_heads[i], spare_rows[i] = heads[i] ^ _SIGN, rows[i]
    if smallest == largest:
        return _push(tasks, pending, low, high, depth + 8, 1)
    shift = 56 - (leading_zeros(smallest ^ largest) & 56)
    for i in range(np.uint64(low), np.uint64(high)):
        buckets[(spare_heads[i] >> shift) & 255] += 1
    digits = range(((smallest ^ _SIGN) >> shift) & 255, (((largest ^ _SIGN) >> shift) & 255) + 1)
    edge = low
    for digit in digits:
        size, buckets[digit] = buckets[digit], edge
        pending = _push(tasks, pending, edge, edge + size, depth, 0)
        edge += size
    for i in range(np.uint64(low), np.uint64(high)):
        digit = (spare_heads[i] >> shift) & 255
        place = np.uint64(buckets[digit])
        heads[place], rows[place] = spare_heads[i] ^ _SIGN, spare_rows[i]
        buckets[digit] += 1
    for digit in range(256):
        buckets[digit] = 0
    return pending


@kernel
def _sort(keys: Bytes, offsets: Offsets, work: _Work) -> None:
    rows, heads, tasks = work.rows, work.heads, work.tasks
    pending = _push(tasks, wide(0), 0, len(rows), 0, 1)
    while pending:
        pending -= 1
        low, high, depth = wide(tasks[pending, 0]), wide(tasks[pending, 1]), wide(tasks[pending, 2])
        if tasks[pending, 3]:
            # Keys that agree beyond the end of one of them are equal.
            if offsets[rows[low] + 1] - offsets[rows[low]] < depth:
                for i in range(low + 1, high):
                    work.repeats[i] = True
                continue
            for i in range(low, high):
                fetch_ahead(keys, offsets, rows, i, depth)
                at = offsets[rows[i]] + depth
                left = offsets[rows[i] + 1] - at
                heads[i] = swap_bytes(load_word(keys, at) & low_bits(8 * left)) ^ _SIGN
        if high - low <= _SMALL:
            pending = _sort_small(work, pending, low, high, depth)
        else:
            pending = _sort_large(work, pending, low, high, depth)
