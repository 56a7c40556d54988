"""Reads files of listed cases: a text with a blank, and the word that belongs there."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from ngramcount.errors import SourceError, UsageError
from ngramcount.language.dialect import Dialect
from ngramcount.language.patterns import Context, Phrase, parse_text
from ngramcount.sources.tables import head_rows, looks_quoted, separators

_ANY_BLANK = re.compile(r"(?<![\w\\])_+(?!\w)")
_LONG_BLANK = re.compile(r"(?<!\S)__+(?!\S)")


def looks_like_cases(head: Sequence[str]) -> bool:
    filled = [line for line in head if line.strip(" \t\n,;")]
    with_blank = len(list(filter(_ANY_BLANK.search, filled)))
    return with_blank > 0 and 2 * with_blank >= len(filled)


def listed_cases(
    name: str,
    head: Sequence[str],
    lines: Iterable[str],
    dialect: Dialect,
    is_choice: Callable[[Phrase], bool],
) -> Iterator[tuple[int, Context, Phrase]]:
    """Each case's line, text and right word."""
    separator, quoted = _layout(list(filter(_ANY_BLANK.search, head)))
    has_begun = False
    for number, line in enumerate(lines, 1):
        cells = list(filter(None, head_rows([line], separator, quoted)[0]))
        if not cells:
            continue
        has_begun = has_begun or bool(_ANY_BLANK.search(line)) or is_choice(_words(cells[-1]))
        if not has_begun:  # a title or a header
            continue
        try:
            text, answer = _text_and_answer(cells, separator)
            yield number, _context(text, dialect), _words(answer)
        except UsageError as problem:
            raise SourceError(name, str(problem).partition("\n")[0], number) from None


def _layout(head: Sequence[str]) -> tuple[str, bool]:
    """The separator, and whether cells may be quoted. Between TABs, a quote is mostly a token."""
    if any("\t" in line.strip() for line in head):
        cells = [cell for row in head_rows(head, "\t", quoted=False) for cell in row]
        return "\t", looks_quoted(list(filter(_ANY_BLANK.search, cells)))
    pairs = {mark: sum(len(row) == 2 for row in head_rows(head, mark)) for mark in separators(head)}
    best = max(pairs, key=pairs.__getitem__)
    return best if pairs[best] else "\t", best != "|"


def _text_and_answer(cells: list[str], separator: str) -> tuple[str, str]:
    if len(cells) == 1:
        raise UsageError(
            "expected a text with a blank, a TAB and the right word;"
            " if this is running text, pass --format text or tokens"
        )
    if len(cells) > 2:
        advice = "" if separator == "\t" else f"; quote a text that holds {separator!r}"
        raise UsageError(f"expected a text and the right word, not {len(cells)} columns{advice}")
    text, answer = sorted(cells, key=lambda cell: not _ANY_BLANK.search(cell))
    return text, answer


def _context(text: str, dialect: Dialect) -> Context:
    if "_" not in text.split():
        text = _LONG_BLANK.sub("_", text)
        if "_" not in text.split() and _ANY_BLANK.search(text):
            raise UsageError("a case is tokenised, so put a space on each side of its blank")
    return parse_text(text, dialect)


def _words(cell: str) -> Phrase:
    return tuple(cell.split())
