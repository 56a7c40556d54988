"""An n-gram's counts by year, packed into bytes for the trip from scanner to Parquet.

An entry is the year in two bytes, then the count and the volumes as base-128 varints. Zero
volumes means unknown. A row's years rise strictly.
"""

import numpy as np
from numpy.typing import NDArray

from ngramcount.kernels.compile import Bytes, Numbers, Offsets, helper, kernel, wide
from ngramcount.kernels.simd import copy
from ngramcount.kernels.varints import get_number, put_number

YEAR_LIMIT = 10_000
SHORTEST_ENTRY = 4
LONGEST_ENTRY = 20


def empty_tally() -> Numbers:
    """Room to add up counts and volumes by year. `tidy_years` leaves it empty again."""
    return np.zeros((YEAR_LIMIT, 2), np.int64)


@helper
def put_entry(packed: Bytes, at: int, year: int, count: int, volumes: int) -> int:
    packed[at] = year & 255
    packed[at + 1] = year >> 8
    return put_number(packed, put_number(packed, at + 2, count), volumes)


@helper
def _get_entry(packed: Bytes, at: int) -> tuple[int, int, int, int]:
    year = wide(packed[at]) + 256 * wide(packed[at + 1])
    count, at = get_number(packed, at + 2)
    volumes, at = get_number(packed, at)
    return year, count, volumes, at


@helper
def tidy_years(packed: Bytes, start: int, end: int, tally: Numbers) -> int:
    """Sort entries in place and add up those of one year. Returns their new end."""
    first, last = YEAR_LIMIT, 0
    at = start
    while at < end:
        year, count, volumes, at = _get_entry(packed, at)
        # The same book may stand behind both entries, so their volumes cannot be added.
        tally[year, 1] = 0 if tally[year, 0] else volumes
        tally[year, 0] += count
        first, last = min(first, year), max(last, year)
    at = start
    for year in range(first, last + 1):
        if tally[year, 0]:
            at = put_entry(packed, at, year, tally[year, 0], tally[year, 1])
            tally[year, 0] = 0
    return at


@kernel
def gather_years(
    packed: Bytes,
    offsets: Offsets,
    rows: Offsets,
    firsts: Offsets,
    into: Bytes,
    into_offsets: Offsets,
    tally: Numbers,
) -> None:
    """Merge the years of each group of rows: group i is rows[firsts[i] : firsts[i + 1]]."""
    to = into_offsets[0] = wide(0)
    for group in range(len(firsts) - 1):
        start = to
        for member in range(firsts[group], firsts[group + 1]):
            row = rows[member]
            to = copy(into, to, packed, wide(offsets[row]), wide(offsets[row + 1]))
        if firsts[group + 1] - firsts[group] > 1:
            to = tidy_years(into, start, to, tally)
        into_offsets[group + 1] = to


@kernel
def unpack_years(
    packed: Bytes,
    offsets: Offsets,
    list_offsets: Offsets,
    years: NDArray[np.int32],
    counts: Numbers,
    volumes: Numbers,
) -> None:
    entry = list_offsets[0] = 0
    for row in range(len(offsets) - 1):
        at = wide(offsets[row])
        while at < offsets[row + 1]:
            years[entry], counts[entry], volumes[entry], at = _get_entry(packed, at)
            entry += 1
        list_offsets[row + 1] = entry


@kernel
def pack_years(
    list_offsets: Offsets,
    years: NDArray[np.int32],
    counts: Numbers,
    volumes: Numbers,
    packed: Bytes,
    offsets: Offsets,
) -> None:
    at = offsets[0] = wide(0)
    for row in range(len(offsets) - 1):
        for entry in range(list_offsets[row], list_offsets[row + 1]):
            at = put_entry(packed, at, wide(years[entry]), counts[entry], volumes[entry])
        offsets[row + 1] = at
