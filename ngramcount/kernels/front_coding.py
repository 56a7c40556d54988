"""Packs sorted rows for scratch files. A key leaves out the start that it shares with the last.

A row is some varints and the rest of its key. They are the bytes shared, the bytes that follow,
the count, and the size of the row's years if there are any, which lie elsewhere.
"""

from ngramcount.kernels.compile import Bytes, Numbers, Offsets, kernel, wide
from ngramcount.kernels.simd import copy, differ_mask, trailing_zeros
from ngramcount.kernels.varints import LONGEST_NUMBER, get_number, put_number

MOST_ADDED_BYTES = 4 * LONGEST_NUMBER


@kernel
def pack_rows(
    keys: Bytes, offsets: Offsets, counts: Numbers, year_offsets: Offsets, packed: Bytes
) -> int:
    """Returns the size. Without years, `year_offsets` is empty."""
    to, last = wide(0), wide(offsets[0])
    for row in range(len(counts)):
        start, end = wide(offsets[row]), wide(offsets[row + 1])
        alike = trailing_zeros(differ_mask(keys, start, keys, last))
        shared = min(alike, start - last, end - start)
        to = put_number(packed, put_number(packed, to, shared), end - start - shared)
        to = put_number(packed, to, counts[row])
        if len(year_offsets):
            to = put_number(packed, to, wide(year_offsets[row + 1] - year_offsets[row]))
        to, last = copy(packed, to, keys, start + shared, end), start
    return to


@kernel
def unpack_rows(
    packed: Bytes, keys: Bytes, offsets: Offsets, counts: Numbers, year_offsets: Offsets
) -> None:
    """The offsets start at zero."""
    at = last = to = wide(0)
    for row in range(len(counts)):
        shared, at = get_number(packed, at)
        rest, at = get_number(packed, at)
        counts[row], at = get_number(packed, at)
        if len(year_offsets):
            size, at = get_number(packed, at)
            year_offsets[row + 1] = year_offsets[row] + size
        middle, last = copy(keys, to, keys, last, last + shared), to
        to = offsets[row + 1] = copy(keys, middle, packed, at, at + rest)
        at += rest
