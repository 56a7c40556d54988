"""Reads a user's text into stretches of tokens, spelled as the store spells them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Literal

from ngramcount.language.fold import fold
from ngramcount.language.patterns import Phrase
from ngramcount.language.sentences import Word, sentence_words
from ngramcount.language.tokenise import SPACED_WORD, normalise, tokenise
from ngramcount.language.tokens import CLOSERS, MARKERS, OPENERS
from ngramcount.predict.capitals import in_usual_capitals
from ngramcount.predict.windows import Windows
from ngramcount.store.database import literals

TextFormat = Literal["text", "tokens"]

_WITH_APOSTROPHES = re.compile(r"\w+(?:'\w+)*|\S")
_CONTRACTIONS = (("it's",), ("don't",))


class Speller:
    """A store of ready tokens does not say how they were made, so its own words must show it."""

    def __init__(self, windows: Windows) -> None:
        self._windows = windows
        self._settings = settings = windows.inquiry.settings
        # The 2009 n-grams run across sentences, and have no markers.
        self.has_markers = settings.release != "2009" or settings.from_text

    def passages(self, lines: Iterable[str]) -> Iterator[list[Word]]:
        """The stretches of prose that n-grams do not cross: sentences, or else paragraphs."""
        passage: list[Word] = []
        for words in sentence_words(lines, self._settings.release or "2012"):
            if passage and (self.has_markers or words[0].line > passage[-1].line + 1):
                yield passage
                passage = []
            passage += map(self._whole_contraction, words) if self._keeps_contractions else words
        if passage:
            yield passage

    def choices(self, typed: Mapping[Phrase, str]) -> tuple[Phrase, ...]:
        """The tokens that these choices have in prose."""
        if self._settings.release:
            return in_usual_capitals(tuple(typed), self._windows)
        spelled = tuple(
            self.spell(tokens_of(next(self.passages([text]), []))) for text in typed.values()
        )
        is_sound = all(spelled) and len(set(spelled)) == len(typed)
        return in_usual_capitals(spelled if is_sound else tuple(typed), self._windows)

    def spell(self, tokens: Phrase) -> Phrase:
        return tuple(map(fold, tokens)) if self.folds_prose else tokens

    @cached_property
    def folds_prose(self) -> bool:
        inquiry = self._windows.inquiry
        if inquiry.dialect.lowercase or self._settings.release:
            return inquiry.dialect.lowercase
        rows = inquiry.rows(inquiry.order_for(1) or inquiry.highest_order).sql
        has_capital = f"a != lower(a) AND a NOT IN ({literals(MARKERS)})"
        return not inquiry.fetch(f"SELECT 1 FROM {rows} WHERE {has_capital} LIMIT 1")

    @cached_property
    def _keeps_contractions(self) -> bool:
        return not self._settings.release and any(self._windows.occurrences(_CONTRACTIONS))

    @staticmethod
    def _whole_contraction(word: Word) -> Word:
        if len(word.tokens) == 1 or "'" not in (text := normalise(word.text)):
            return word
        return word._replace(tokens=tuple(_WITH_APOSTROPHES.findall(text)))


def tokens_of(words: Iterable[Word]) -> Phrase:
    return tuple([token for word in words for token in word.tokens])


def token_lines(lines: Iterable[str]) -> Iterator[tuple[int, str, Phrase]]:
    """Each line of tokenised text with its number and its tokens, less any markers around them."""
    for number, line in enumerate(lines, 1):
        tokens = tuple(tokenise(line, None))
        yield number, line, tokens[1:-1] if _is_marked(tokens) else tokens


def placed_tokens(number: int, line: str) -> list[Word]:
    words = [
        Word(number, match.start(), match[0], (match[0],)) for match in SPACED_WORD.finditer(line)
    ]
    return words[1:-1] if _is_marked([word.text for word in words]) else words


def _is_marked(tokens: Sequence[str]) -> bool:
    return len(tokens) > 1 and tokens[0] in OPENERS and tokens[-1] in CLOSERS
