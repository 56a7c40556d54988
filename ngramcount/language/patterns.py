"""Reads patterns (`the {a,b} _ of`) and texts with a blank (`go into _ on January`)."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from ngramcount.errors import NotationError, UsageError
from ngramcount.language.dialect import Dialect, NotOneToken
from ngramcount.language.notation import check_query_text
from ngramcount.language.tokens import LOST
from ngramcount.terminal import shortened

# The words that a place may hold, or None for any word.
Slot = tuple[str, ...] | None
Pattern = tuple[Slot, ...]
Phrase = tuple[str, ...]

_WORD = re.compile(r"[^ \t\r\n]+")
_SET = re.compile(r"\{((?:\\.|[^\\{}])*)\}")
_WORD_OR_SET = re.compile(r"\{(?:\\.|[^\\{}])*\}[^ \t\r\n]*|[^ \t\r\n]+")
_ESCAPE = re.compile(r"\\(.)")
_WRAPPED_LIST = re.compile(r'\{( *\w[^{}]*)\}|"(\w[^"]*)"')
_OTHER_SEPARATOR = re.compile(r"(?<=\w) *[;|/] *(?=\w)")
_STAR_IN_WORD = re.compile(r"\w\*|\*\w")
# Stands for the blank among tokens, which are never empty.
_BLANK = ""


class Context(NamedTuple):
    """The tokens on each side of a blank. None is an unknown word."""

    before: tuple[str | None, ...]
    after: tuple[str | None, ...]

    def padded(self, reach: int) -> tuple[str | None, ...]:
        """`reach` words on each side of the blank, unknown where the text has none."""
        unknown = (None,) * reach
        return (unknown + self.before)[-reach:] + (self.after + unknown)[:reach]


def parse_pattern(text: str, dialect: Dialect) -> Pattern:
    check_query_text(text)
    slots_of, words = _memo(_slots, dialect), _WORD_OR_SET if "{" in text else _WORD
    try:
        slots = tuple(chain.from_iterable(map(slots_of, words.findall(text))))
    except NotOneToken:
        for match in words.finditer(text):
            try:
                slots_of(match[0])
            except NotOneToken as problem:
                raise NotationError(str(problem), text, match.start()) from None
        raise
    if not slots:
        raise NotationError("a pattern needs a word or a blank", text, 0)
    return slots


def parse_text(text: str, dialect: Dialect) -> Context:
    check_query_text(text)
    tokens = tuple(chain.from_iterable(map(_memo(_tokens, dialect), _WORD.findall(text))))
    if tokens.count(_BLANK) != 1:
        blanks = [w.start() for w in _WORD.finditer(text) if _BLANK in _tokens(w[0], dialect)]
        reason = f"a text needs one _ for the blank, standing alone, not {tokens.count(_BLANK)}"
        shown = " ".join(token or ("*" if token is None else "_") for token in tokens)
        raise NotationError(
            f"{reason} (tokens: {shortened(shown)})", text, blanks[-1] if blanks else 0
        )
    blank = tokens.index(_BLANK)
    return Context(tokens[:blank], tokens[blank + 1 :])


def split_list(text: str) -> list[str]:
    """The items of `a, b,c`, where a backslash spares a comma. Escapes are left in."""
    return [item.strip(" \t\r\n") for item in re.findall(r"(?:\\.|[^,])+", text) if item.strip()]


def parse_word(word: str, dialect: Dialect) -> str:
    """One item of a list as a token. A backslash anywhere makes the whole item literal."""
    if not _WORD.fullmatch(word):
        raise NotOneToken(f"{word!r} is more than one token")
    if "\\" in word:
        return dialect.literal(_ESCAPE.sub(r"\1", word))
    return dialect.value(word)


def parse_words(words: str | Iterable[str], dialect: Dialect) -> tuple[str, ...]:
    """The distinct tokens of a list such as `affect,effect`, or of words given one by one."""
    items = split_list(words) if isinstance(words, str) else list(words)
    check_query_text(",".join(items))
    if not items or not all(items):
        raise UsageError("expected words with commas between, such as affect,effect")
    try:
        return tuple(dict.fromkeys(parse_word(item, dialect) for item in items))
    except NotOneToken as problem:
        raise UsageError(str(problem)) from None


def parse_choices(choices: str | Iterable[str], dialect: Dialect) -> dict[Phrase, str]:
    """Each choice's tokens, and how it was typed. A choice may be several tokens long."""
    items = _split_choices(choices) if isinstance(choices, str) else list(choices)
    check_query_text(",".join(items))
    parsed: dict[Phrase, str] = {}
    for item in items:
        tokens = [token for word in _WORD.findall(item) for token in _tokens(word, dialect)]
        if not tokens or not all(tokens) or LOST in tokens:
            raise UsageError(f"{item!r} cannot be a choice; the tokens _ and * are \\_ and \\*")
        try:
            dialect.refuse_tag(item if "\\" not in item else "")
        except NotOneToken as problem:
            raise UsageError(str(problem)) from None
        parsed.setdefault(tuple(filter(None, tokens)), _ESCAPE.sub(r"\1", item))
    if not parsed:
        raise UsageError("expected choices with commas between, such as affect,effect")
    return parsed


def _split_choices(text: str) -> list[str]:
    """Also as `{a,b}`, as a cell in quotes, or with the other separators of a sets file."""
    if wrapped := _WRAPPED_LIST.fullmatch(text.strip()):
        text = wrapped[1] or wrapped[2]
    items = split_list(text)
    if len(items) == 1 and "\\" not in text:
        items = _OTHER_SEPARATOR.split(items[0])
        if len(items) == 1 and " " in items[0]:
            raise UsageError(f"{shortened(text)!r} is one choice; put commas between choices")
    return items


def write_pattern(pattern: Pattern) -> str:
    return " ".join(
        "_" if slot is None else slot[0] if len(slot) == 1 else "{" + ",".join(slot) + "}"
        for slot in pattern
    )


@lru_cache(maxsize=16)
def _memo[Read](read: Callable[[str, Dialect], Read], dialect: Dialect) -> Callable[[str], Read]:
    """A batch repeats its words."""
    return lru_cache(maxsize=1 << 17)(lambda word: read(word, dialect))


def _tokens(word: str, dialect: Dialect) -> tuple[str | None, ...]:
    if "\\" in word:
        return (parse_word(word, dialect),)
    return tuple(
        _BLANK if token == "_" else None if token == "*" else dialect.literal(token)
        for token in dialect.split(word)
    )


def _slots(word: str, dialect: Dialect) -> Pattern:
    sets: list[Slot] = []
    end = 0
    while word.startswith("{", end):
        match = _SET.match(word, end)
        if not match:
            raise NotOneToken("this { is never closed; the token { is written \\{")
        sets.append(_alternatives(match[1], dialect))
        end = match.end()
        if end < len(word) and dialect.release is None:
            raise NotOneToken("put a space after the }")
    rest = word[end:]
    if "_" in rest and "\\" not in rest:
        for spelling in (rest, *dialect.split(rest)):
            dialect.refuse_tag(spelling)
    tokens = _tokens(rest, dialect) if rest else ()
    if None in tokens and _STAR_IN_WORD.search(rest):
        raise NotOneToken("* stands for a whole token; for parts of words, use LIKE in `sql`")
    return (*sets, *((token,) if token else None for token in tokens))


def _alternatives(listed: str, dialect: Dialect) -> tuple[str, ...]:
    items = split_list(listed)
    if not items:
        raise NotOneToken("a set needs a word; the token , is written \\,")
    if "_" in items or "*" in items:
        raise NotOneToken("a set holds words, not blanks; the token _ is written \\_")
    return tuple(dict.fromkeys(parse_word(item, dialect) for item in items))
