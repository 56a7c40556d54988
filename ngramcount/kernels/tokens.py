"""Checks, folds and spells tokens, and joins them into keys. Every scanner builds on this."""

from typing import NamedTuple

import numpy as np

from ngramcount.kernels.compile import Bytes, Numbers, Offsets, helper, wide
from ngramcount.kernels.keys import SPACE
from ngramcount.kernels.simd import (
    LANES,
    above_mask,
    copy,
    equal_mask,
    load_word,
    low_bits,
    trailing_zeros,
)
from ngramcount.language.places import MAX_ORDER, centre_out
from ngramcount.language.tokens import (
    BARE_TAGS,
    END,
    LOST,
    SRILM_MARKERS,
    START,
    TAG_SUFFIXES,
    WEB1T_MARKERS,
)

TAB, NEWLINE, RETURN = b"\t\n\r"
_UNDERSCORE = ord("_")


class Tokens(NamedTuple):
    """Tokens as keys spell them: token i is text[ends[i] : ends[i + 1]]."""

    text: Bytes
    ends: Numbers
    numbers: Numbers  # each token's number among the filter's words
    fold: Offsets  # the lower case of each code point; empty to keep case


def _code(token: str) -> int:
    return int.from_bytes(token.encode(), "little") | len(token) << 56


START_CODE, END_CODE, LOST_CODE, COMMA_CODE = map(_code, (START, END, LOST, ","))
_SRILM_START, _SRILM_END, _WEB1T_START, _WEB1T_END = map(_code, SRILM_MARKERS + WEB1T_MARKERS)
_BARE_TAGS = np.array([_code(tag) for tag in BARE_TAGS])
_TAG_SUFFIXES = np.array([_code(tag) for tag in TAG_SUFFIXES])
_SORT_ORDERS = np.array(
    [centre_out(order) + (0,) * (MAX_ORDER - order) for order in range(MAX_ORDER + 1)]
)


@helper
def is_white(byte: int) -> bool:
    return (byte == SPACE) | ((byte >= TAB) & (byte <= RETURN))


@helper
def read_year(data: Bytes, at: int) -> int:
    """The four digits here as a number, or -1."""
    digits = (load_word(data, at) & 0xFFFFFFFF) ^ 0x30303030
    if ((digits + 0x76767676) | digits) & 0x80808080:
        return -1
    pairs = digits * 10 + (digits >> 8)
    return (pairs & 255) * 100 + ((pairs >> 16) & 255)


@helper
def code_of(data: Bytes, start: int, end: int) -> int:
    """A token of under eight bytes as one number, to compare with the codes above."""
    length = end - start
    return (load_word(data, start) & low_bits(8 * length)) | length << 56 if length < 8 else 0


@helper
def marker_meant(code: int) -> int:
    """The sentence marker that other tools write this way, or 0."""
    if (code == _SRILM_START) | (code == _WEB1T_START):
        return START_CODE
    return END_CODE if (code == _SRILM_END) | (code == _WEB1T_END) else 0


@helper
def _is_among(code: int, codes: Numbers) -> bool:
    found = False
    for i in range(len(codes)):
        found |= codes[i] == code
    return found


@helper
def has_tag(data: Bytes, start: int, end: int) -> bool:
    for chunk in range(start, end, LANES):
        underscores = equal_mask(data, chunk, _UNDERSCORE) & low_bits(end - chunk)
        while underscores:
            at = chunk + trailing_zeros(underscores)
            code = code_of(data, at, min(at + trailing_zeros(equal_mask(data, at, SPACE)), end))
            if at == start or data[at - 1] == SPACE:
                if _is_among(code, _BARE_TAGS):
                    return True
            elif _is_among(code, _TAG_SUFFIXES):
                return True
            underscores &= underscores - 1
    return False


@helper
def _decode(data: Bytes, at: int) -> tuple[int, int]:
    """The code point that starts here, or -1 if it is not UTF-8, and its length."""
    lead = wide(data[at])
    if lead < 0x80:
        return lead, 1
    length = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    point = lead & (0xFF >> (length + 1))
    valid = 0xC2 <= lead <= 0xF4
    for i in range(1, length):
        valid &= data[at + i] & 0xC0 == 0x80
        point = point << 6 | (wide(data[at + i]) & 0x3F)
    valid &= _encoded_length(point) == length
    valid &= point <= 0x10FFFF and not 0xD800 <= point <= 0xDFFF
    return point if valid else -1, length


@helper
def _encoded_length(point: int) -> int:
    return 1 + (point >= 0x80) + (point >= 0x800) + (point >= 0x10000)


@helper
def first_invalid_byte(data: Bytes, start: int, end: int) -> int:
    """Where the bytes stop being UTF-8, or `end`. The byte at `end` must be ASCII."""
    at = start
    while at < end:
        high = above_mask(data, at, 0x7F) & low_bits(end - at)
        if not high:
            at += LANES
            continue
        at += trailing_zeros(high)
        while data[at] >= 0x80:
            point, length = _decode(data, at)
            if point < 0:
                return at
            at += length
    return end


@helper
def add_code(tokens: Tokens, index: int, code: int) -> None:
    at, length = tokens.ends[index], code >> 56
    for i in range(length):
        tokens.text[at + i] = (code >> (8 * i)) & 255
    tokens.ends[index + 1] = at + length


@helper
def add_token(tokens: Tokens, index: int, data: Bytes, start: int, end: int) -> None:
    text, fold = tokens.text, tokens.fold
    to = tokens.ends[index]
    code = code_of(data, start, end)
    folds = len(fold) > 0 and code != START_CODE and code != END_CODE and code != LOST_CODE
    if not folds and trailing_zeros(~above_mask(data, start, SPACE)) >= end - start:
        tokens.ends[index + 1] = copy(text, to, data, start, end)
        return
    while start < end:
        point, length = _decode(data, start)
        start += length
        if folds and point < len(fold):
            point = wide(fold[point])
        if point < 0x80:
            text[to] = point + (point < SPACE)
            to += 1
            continue
        length = _encoded_length(point)
        text[to] = (0xF00 >> length) & 255 | point >> (6 * (length - 1))
        for i in range(1, length):
            text[to + i] = 0x80 | (point >> (6 * (length - 1 - i))) & 0x3F
        to += length
    tokens.ends[index + 1] = to


@helper
def write_key(keys: Bytes, to: int, tokens: Tokens, first: int, order: int) -> int:
    """Write the key of the n-gram that starts at token `first`. Returns its end."""
    for i in range(order):
        index = first + _SORT_ORDERS[order, i]
        to = copy(keys, to, tokens.text, tokens.ends[index], tokens.ends[index + 1])
        keys[to] = 0
        to += 1
    return to - 1
