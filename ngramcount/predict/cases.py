"""Test cases: each place in a text where a word of some set stands, with that word hidden."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from ngramcount.errors import SourceError
from ngramcount.language.fold import fold
from ngramcount.language.patterns import Context, Phrase
from ngramcount.language.sentences import Word
from ngramcount.language.tokens import END, START
from ngramcount.predict.capitals import as_typed, capitals_of, in_usual_capitals, spelled_for_store
from ngramcount.predict.case_files import listed_cases, looks_like_cases
from ngramcount.predict.passages import Speller, TextFormat, placed_tokens, token_lines, tokens_of
from ngramcount.predict.question import REACH, Question
from ngramcount.predict.sets import ChoiceSet, Finder, Occurrence
from ngramcount.predict.windows import Windows
from ngramcount.sources.documents import document_lines
from ngramcount.sources.shape import text_format
from ngramcount.sources.source import Source
from ngramcount.sources.streams import Unreadable
from ngramcount.sources.tables import split_head

TestFormat = Literal["text", "tokens", "cases"]

_LINES_JUDGED = 200


class Case(NamedTuple):
    set_number: int
    question: Question
    answer: int  # its place in the set
    source: str
    line: int
    words: Sequence[Word] = ()  # those that the answer lies in, where they were asked for
    tokens: range = range(0)  # the answer's, among the tokens of those words


class CaseMaker:
    def __init__(self, sets: Sequence[ChoiceSet], windows: Windows, placed: bool = False) -> None:
        """`placed` asks for each case's `words` in tokenised text too, which takes time."""
        self._placed = placed
        self.without_set = 0  # listed cases whose word is in no set
        self._sets = sets
        self._windows = windows
        self._dialect = windows.inquiry.dialect
        self._speller = Speller(windows)
        self._finder = Finder([tuple(choices) for choices in sets], any_case=False)

    def read(self, source: Source, form: TestFormat | None, encoding: str) -> Iterator[Case]:
        head, lines = with_head(document_lines(source, encoding))
        if form == "cases" or (not form and looks_like_cases(head)):
            return self._listed(source.name, head, lines)
        return self.in_text(source.name, lines, form or required_text_format(source, head))

    def in_text(self, name: str, lines: Iterable[str], form: TextFormat) -> Iterator[Case]:
        return self._in_prose(name, lines) if form == "text" else self._in_tokens(name, lines)

    def _in_tokens(self, name: str, lines: Iterable[str]) -> Iterator[Case]:
        for number, line, tokens in token_lines(lines):
            if self._dialect.lowercase:
                tokens = tuple(map(fold, tokens))
            words: list[Word] = []
            for found in self._finder.find(tokens):
                question = self._question(tokens, found, self._finder.sets[found.set_number])
                if self._placed and not words:
                    words = placed_tokens(number, line)
                own = words[found.start : found.end]
                yield Case(
                    found.set_number, question, found.choice, name, number, own, range(len(own))
                )

    def _in_prose(self, name: str, lines: Iterable[str]) -> Iterator[Case]:
        folds = self._speller.folds_prose
        for words in self._speller.passages(lines):
            written = tokens_of(words)
            tokens = self._speller.spell(written)
            owners = [(i, j) for i, word in enumerate(words) for j in range(len(word.tokens))]
            for found in self._prose_finder.find(tokens):
                choices = self._prose_finder.sets[found.set_number]
                # The capital of `I` is its own, and must not give the hidden word away.
                is_own = found.start and written[found.start] == choices[found.choice][0]
                capitals = as_typed if folds or is_own else capitals_of(written[found.start])
                question = self._question(
                    tokens, found, spelled_for_store(choices, capitals, self._windows)
                )
                (first, skipped), (last, _) = owners[found.start], owners[found.end - 1]
                own = range(skipped, skipped + found.end - found.start)
                yield Case(
                    found.set_number,
                    question,
                    found.choice,
                    name,
                    words[first].line,
                    words[first : last + 1],
                    own,
                )

    @cached_property
    def _prose_finder(self) -> Finder:
        return Finder(list(map(self._speller.choices, self._sets)), any_case=True)

    def _question(self, tokens: Phrase, found: Occurrence, choices: tuple[Phrase, ...]) -> Question:
        before = tokens[max(found.start - REACH, 0) : found.start]
        after = tokens[found.end : found.end + REACH]
        if self._speller.has_markers:
            before, after = (START, *before), (*after, END)
        return Question.about(Context(before, after), choices)

    def _listed(self, name: str, head: Sequence[str], lines: Iterable[str]) -> Iterator[Case]:
        dialect = self._dialect._replace(release=None, drops_tags=False)
        finder = Finder(self._finder.sets, any_case=True)

        def matches(answer: Phrase) -> list[Occurrence]:
            return [each for each in finder.find(answer) if each.end - each.start == len(answer)]

        listed = listed_cases(name, head, lines, dialect, lambda words: bool(matches(words)))
        for number, context, answer in listed:
            self.without_set += not (found := matches(answer))
            for set_number, choice, *_ in found:
                choices = finder.sets[set_number]
                if answer != choices[choice]:
                    choices = in_usual_capitals(choices, self._windows)
                yield Case(set_number, Question.about(context, choices), choice, name, number)


def with_head(lines: Iterator[str]) -> tuple[list[str], Iterator[str]]:
    """Enough lines to judge a format by, and all the lines."""
    return split_head(lines, _LINES_JUDGED)


def known_text_format(source: Source, head: list[str]) -> TextFormat | None:
    try:
        return "tokens" if text_format(source.file_name, head) == "tokens" else "text"
    except Unreadable:
        return None if any(map(str.strip, head)) else "text"


def required_text_format(source: Source, head: list[str]) -> TextFormat:
    if form := known_text_format(source, head):
        return form
    reason = "this could be prose or a tokenised sentence a line; pass --format text or tokens"
    raise SourceError(source.name, reason)
