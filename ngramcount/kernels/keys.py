"""Sort keys: an n-gram as one byte string that sorts as its tokens do.

The tokens stand in the table's sort order, joined by a zero byte. No token holds a space, so
its control bytes move up by one, which frees the zero and keeps their order.
"""

from ngramcount.kernels.compile import Bytes, Offsets, helper, kernel, wide
from ngramcount.kernels.simd import (
    copy,
    equal_mask,
    prefetch,
    same_bytes,
    trailing_zeros,
)
from ngramcount.kernels.words import Words, add_word, find_slot

_ROWS_AHEAD = 16
_USUAL_KEY = 31

SPACE = 0x20
# Turns tokens joined by spaces into a key.
KEY_BYTES = bytes([*range(1, SPACE + 1), 0, *range(SPACE + 1, 256)])


def spell(token: str) -> bytes:
    """The token as it stands inside a key."""
    return token.encode().translate(KEY_BYTES)


@helper
def fetch_ahead(data: Bytes, offsets: Offsets, rows: Offsets, i: int, depth: int) -> None:
    """Rows in sorted order lie all over memory, so ask early for the strings of later ones."""
    last = len(rows) - 1
    prefetch(offsets, rows[min(i + 2 * _ROWS_AHEAD, last)])
    at = offsets[rows[min(i + _ROWS_AHEAD, last)]] + depth
    prefetch(data, at)
    prefetch(data, at + _USUAL_KEY)


@kernel
def gather(
    data: Bytes, offsets: Offsets, rows: Offsets, into: Bytes, into_offsets: Offsets
) -> None:
    """Copy these rows of a column of byte strings, in this order."""
    to = into_offsets[0] = wide(0)
    for i in range(len(rows)):
        fetch_ahead(data, offsets, rows, i, 0)
        to = copy(into, to, data, wide(offsets[rows[i]]), wide(offsets[rows[i] + 1]))
        into_offsets[i + 1] = to


@kernel
def next_column(keys: Bytes, starts: Offsets, ends: Offsets, words: Words, numbers: Offsets) -> int:
    """Take the next token off each key, as a dictionary and its indices. Returns the words."""
    known = number = last_start = wide(0)
    last_length = -1
    for row in range(len(starts)):
        start = end = wide(starts[row])
        while end < ends[row] and keys[end]:
            end += trailing_zeros(equal_mask(keys, end, 0))
        end = min(end, ends[row])
        starts[row] = end + 1
        if end - start != last_length or not same_bytes(keys, start, keys, last_start, last_length):
            slot = find_slot(words, keys, start, end)
            if not words.slots[slot]:
                known += 1
                add_word(words, slot, known, keys, start, end)
            number, last_start, last_length = wide(words.slots[slot]), start, end - start
        numbers[row] = number - 1
    for at in range(words.ends[known]):
        words.text[at] -= words.text[at] <= SPACE
    return known


@kernel
def join_keys(text: Bytes, text_offsets: Offsets, keys: Bytes, offsets: Offsets) -> None:
    """Make keys from string columns, which stand one after another in sort order."""
    rows = len(offsets) - 1
    for at in range(text_offsets[-1]):
        text[at] += text[at] < SPACE
    to = offsets[0] = wide(0)
    for row in range(rows):
        for word in range(row, len(text_offsets) - 1, rows):
            to = copy(keys, to, text, wide(text_offsets[word]), wide(text_offsets[word + 1]))
            keys[to] = 0
            to += 1
        to -= 1
        offsets[row + 1] = to
