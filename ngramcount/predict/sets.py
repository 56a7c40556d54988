"""Sets of words that people confuse, and where they occur in a sentence."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ngramcount.errors import SourceError, UsageError
from ngramcount.language.dialect import Dialect
from ngramcount.language.fold import fold
from ngramcount.language.patterns import Phrase, parse_choices
from ngramcount.sources.documents import document_lines
from ngramcount.sources.source import find_sources
from ngramcount.sources.tables import head_rows

# Each choice's tokens, and how it was typed.
ChoiceSet = dict[Phrase, str]
SetNames = Iterable[str | Sequence[str]]

USUAL_SETS = tuple(
    """accept,except advice,advise affect,effect affects,effects allowed,aloud among,between
    amount,number bare,bear begin,being board,bored brake,break breath,breathe capital,capitol
    choose,chose cite,sight,site coarse,course complement,compliment council,counsel country,county
    desert,dessert device,devise farther,further fewer,less form,from forth,fourth hear,here
    hole,whole I,me its,it's know,no later,latter lead,led loose,lose meat,meet
    passed,past peace,piece personal,personnel plain,plane precede,proceed principal,principle
    quiet,quite raise,rise right,write role,roll stationary,stationery than,then
    their,there,they're threw,through to,too,two waist,waste weak,week weather,whether were,where
    whose,who's your,you're""".split()  # noqa: SIM905
)

_SEPARATORS = ",;\t|/ "
# A comment, the mark of an item in a list, or Excel's line that states the separator.
_NO_PART_OF_A_SET = re.compile(r'^\s*#.*|\s#\s.*|^\s*([-*•]|[0-9]+[.)]) +(?=\w)|^"?sep=."?$')
_VERSUS = re.compile(r" +vs\.? +")
_TITLE = re.compile(r".*\b(sets|words|pairs)\b.*|.*:", re.I)


class Occurrence(NamedTuple):
    set_number: int
    choice: int  # its place in the set
    start: int
    end: int


def choice_sets(
    listed: SetNames,
    sets_file: str | os.PathLike[str] | None,
    dialect: Dialect,
    encoding: str,
    or_usual: bool = False,
) -> list[ChoiceSet]:
    if or_usual and not listed and sets_file is None:
        listed = USUAL_SETS
    names = [listed] if isinstance(listed, str) else list(listed)
    words = [name for name in names if isinstance(name, str) and re.fullmatch(r"[\w'’]+", name)]
    sets = [
        parse_choices(each, dialect) for each in ([words] if words and words == names else names)
    ]
    if any(len(choices) < 2 for choices in sets):
        raise UsageError("--choices needs two or more different choices, as in affect,effect")
    if sets_file is not None:
        sets += _read_sets(sets_file, dialect, encoding)
    return list({frozenset(choices): choices for choices in sets}.values())


def _read_sets(
    name: str | os.PathLike[str], dialect: Dialect, encoding: str
) -> Iterator[ChoiceSet]:
    """A set a line, with any one separator; # starts a comment."""
    if not isinstance(name, str | os.PathLike):
        raise UsageError("`sets` names a file; give the sets themselves as `choices`")
    for source in find_sources([name], Path(os.devnull)):
        lines = [
            _VERSUS.sub(",", _NO_PART_OF_A_SET.sub("", line))
            for line in document_lines(source, encoding)
        ]
        filled = [line for line in lines if line.strip(_SEPARATORS + "\n")]
        if not filled:
            raise SourceError(
                source.name, "this holds no sets; write one a line, as in affect,effect"
            )
        uses = {mark: sum(mark in line.strip() for line in filled) for mark in _SEPARATORS}
        separator = next((mark for mark in uses if 2 * uses[mark] >= len(filled)), ",")
        rows = [(n, row) for n, row in enumerate(head_rows(lines, separator), 1) if any(row)]
        has_title = len(rows) > 1 and len(rows[0][1]) == 1 and _TITLE.fullmatch(rows[0][1][0])
        for number, row in rows[bool(has_title) :]:
            try:
                if len(choices := parse_choices(filter(None, row), dialect)) < 2:
                    raise UsageError(
                        f"expected two or more choices with {separator!r} between,"
                        " or # before a title or a remark"
                    )
            except UsageError as problem:
                raise SourceError(source.name, str(problem), number) from None
            yield choices


class Finder:
    def __init__(self, sets: Sequence[tuple[Phrase, ...]], any_case: bool) -> None:
        """With `any_case`, a set is found in any capitals, unless its choices differ so."""
        self.sets = sets
        self._any_case = any_case
        self._by_first_token: defaultdict[str, list[tuple[int, int, Phrase, bool]]] = defaultdict(
            list
        )
        for set_number, choices in enumerate(sets):
            folded = [tuple(map(fold, choice)) for choice in choices]
            folds = any_case and len(set(folded)) == len(folded)
            for number, choice in enumerate(folded if folds else choices):
                first = fold(choice[0]) if any_case else choice[0]
                self._by_first_token[first].append((set_number, number, choice, folds))
        for candidates in self._by_first_token.values():
            candidates.sort(key=lambda candidate: -len(candidate[2]))

    def find(self, tokens: Phrase) -> Iterator[Occurrence]:
        """Where two choices of one set start at the same token, the longer is meant."""
        folded = tuple(map(fold, tokens)) if self._any_case else tokens
        if self._by_first_token.keys().isdisjoint(folded):
            return
        for start in [i for i, token in enumerate(folded) if token in self._by_first_token]:
            found = set()
            for set_number, number, choice, folds in self._by_first_token[folded[start]]:
                end = start + len(choice)
                if set_number not in found and (folded if folds else tokens)[start:end] == choice:
                    found.add(set_number)
                    yield Occurrence(set_number, number, start, end)
