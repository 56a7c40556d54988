"""Find sentence breaks from pairs of adjacent words.

A word's flags say how surely it ends a sentence (high bits) and what kinds of start it could be
(low bits). A break falls where the start that one word asks for is one that the next offers.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple, overload

lazy import numpy as np
lazy from numpy.typing import NDArray

from ngramcount.language.tokenise import (
    LEADING_ABBREVIATIONS,
    SPACED_WORD,
    normalise,
    split_word,
    word_set,
)
from ngramcount.language.tokens import Release

_ANY_START = 1
_CAPITAL = 2  # or a letter of a script that has no case
_COMMON_OPENER = 4
_END_SHIFT = 4
_ENDS_BEFORE_ANY_START = _ANY_START << _END_SHIFT
_ENDS_BEFORE_CAPITAL = _CAPITAL << _END_SHIFT
_ENDS_BEFORE_COMMON_OPENER = _COMMON_OPENER << _END_SHIFT

# Capitalised words that are hardly ever names, so show a break even after `U.S.` or `etc.`.
_COMMON_OPENERS = word_set(
    "A After All Although An And As At Because Before But By For From He Her Here His How However "
    "I If In It Its Let Many Meanwhile Moreover Most My Nevertheless Not Now On Our She Since So "
    "Some Such That The Their Then There Therefore These They This Those Thus To Today We What "
    "When Where While Who Why With Yet You Your"
)
# Ordinary words, unless a number follows: `no. 5`.
_NUMBERING_WORDS = word_set("art chap fig figs no para sec")

_UNSPACED_STOPS = "。｡！？"
_SURE_STOPS = _UNSPACED_STOPS + "।॥۔։።။។"
_DOUBTFUL_STOPS = ".!?…؟‼⁇⁈⁉"
_STOPS = _SURE_STOPS + _DOUBTFUL_STOPS
_CLOSING_BRACKETS = ")]}»›」』）】》〉"
_CLOSERS = _CLOSING_BRACKETS + "\"'”’"
_NEVER_FIRST = _STOPS + _CLOSING_BRACKETS + ",;:，、；："
_OPENERS = "\"'([{«‹¿¡「『（【《〈_*-— "
# Quotes face either way, depending on the language; `_` and `*` close emphasis.
_AFTER_STOP = _CLOSERS + "«‹_* "

_CUT = re.compile(
    rf"[{_UNSPACED_STOPS}][{_UNSPACED_STOPS}{re.escape(_CLOSERS)}]*|(?<=[.!?])\s++(?=\w)"
)
_FIRST_WORD = re.compile(r"\w+\.?")


class Word(NamedTuple):
    """A stretch of text between spaces, and its tokens."""

    line: int  # from 1
    column: int  # from 0
    text: str
    tokens: tuple[str, ...]


def sentence_words(lines: Iterable[str], release: Release = "2012") -> Iterator[list[Word]]:
    """The words of each sentence. A blank line ends a sentence; a line break alone does not."""
    sentence: list[Word] = []
    before = 0
    for number, line in enumerate(lines, 1):
        is_blank = True
        for match in SPACED_WORD.finditer(line):
            is_blank, column = False, match.start()
            for piece, after, tokens in _analysed(match[0], release):
                if sentence and is_break(before, after):
                    yield sentence
                    sentence = []
                if tokens:
                    sentence.append(Word(number, column, piece, tokens))
                before, column = after, column + len(piece)
        if sentence and is_blank:
            yield sentence
            sentence = []
    if sentence:
        yield sentence


def sentences(lines: Iterable[str], release: Release = "2012") -> Iterator[list[str]]:
    for words in sentence_words(lines, release):
        yield [token for word in words for token in word.tokens]


@lru_cache(maxsize=1 << 17)
def _analysed(word: str, release: Release) -> list[tuple[str, int, tuple[str, ...]]]:
    return [(piece, word_flags(piece), tuple(split_word(piece, release))) for piece in pieces(word)]


def pieces(word: str) -> list[str]:
    """Cut `word` after each stop that no ASCII space follows: `。`, or `.` and a no-break space."""
    if word.isascii():
        return [word]
    cut = []
    start = 0
    for stop in _CUT.finditer(word):
        cut.append(word[start : stop.end()])
        start = stop.end()
    return [*cut, word[start:]] if start < len(word) else cut


def word_flags(word: str) -> int:
    """One byte that says whether a sentence could start at `word`, and could end after it."""
    if word.isalnum():
        return _start_flags(word)
    text = normalise(word).strip()
    if not text:
        # An invisible word must not hide the break that it sits in.
        return _ANY_START | _CAPITAL
    if text[0] in _NEVER_FIRST:
        return _end_flags(text)
    first_word = _FIRST_WORD.match(text.lstrip(_OPENERS))
    return (_start_flags(first_word[0]) if first_word else _ANY_START) | _end_flags(text)


@overload
def is_break(before: int, after: int) -> bool: ...
@overload
def is_break(before: NDArray[np.uint8], after: NDArray[np.uint8]) -> NDArray[np.bool_]: ...
def is_break(before: Any, after: Any) -> Any:
    """Whether a sentence ends between adjacent words, given their flags as ints or arrays."""
    return ((before >> _END_SHIFT) & after) != 0


def _start_flags(word: str) -> int:
    if word[0].islower() or not word[0].isalpha():
        return _ANY_START
    if word.capitalize() in _COMMON_OPENERS:
        return _ANY_START | _CAPITAL | _COMMON_OPENER
    return _ANY_START | _CAPITAL


def _end_flags(text: str) -> int:
    bare = text.rstrip(_AFTER_STOP)
    if not bare or bare[-1] not in _STOPS:
        return 0
    if bare[-1] in _SURE_STOPS:
        return _ENDS_BEFORE_ANY_START
    if bare[-1] != ".":
        return _ENDS_BEFORE_CAPITAL
    tokens = split_word(bare)
    if tokens[-1] != ".":
        return _abbreviation_end_flags(tokens[-1][:-1].lower())
    # A quotation, an aside or a numbered item often runs on after its full stop.
    may_run_on = (
        bare != text
        or len(tokens) == 1
        or tokens[-2].isdigit()
        or tokens[-2].lower() in _NUMBERING_WORDS
    )
    return _ENDS_BEFORE_CAPITAL if may_run_on else _ENDS_BEFORE_ANY_START


def _abbreviation_end_flags(stem: str) -> int:
    if stem in LEADING_ABBREVIATIONS:
        return 0
    is_ellipsis = stem.endswith(".")
    return _ENDS_BEFORE_CAPITAL if is_ellipsis or stem == "no" else _ENDS_BEFORE_COMMON_OPENER
