"""Reads and writes the probability notation: `P(C | A=will, C in {affect,effect})`."""

import re
from typing import NamedTuple, NoReturn

from ngramcount.errors import NotationError, UsageError
from ngramcount.language.dialect import Dialect, NotOneToken
from ngramcount.language.events import (
    ALWAYS,
    FIRST_YEAR,
    LAST_YEAR,
    NEVER,
    Event,
    Not,
    Or,
    WordIn,
    YearIn,
    all_of,
    any_of,
    negate,
    word_in,
)
from ngramcount.language.places import LETTERS, YEAR, label

MAX_QUERY_LENGTH = 100_000
MAX_NESTING = 50

_BARE_VALUE = r'[^ \t\r\n(){},|"]+'
_QUOTED_VALUE = r'"(?:[^"\\]|\\.)*"'
_VARIABLE = rf"(?:year|[{LETTERS}])\b"


class Side(NamedTuple):
    """One side of the bar: the free variables, and the event."""

    free: tuple[int, ...] = ()
    event: Event = ALWAYS


class Query(NamedTuple):
    target: Side
    given: Side


def check_query_text(text: str) -> None:
    """Refuse what no parser should have to look at."""
    if not isinstance(text, str):
        raise UsageError(f"a query is one string, with spaces between its words, not {text!r:.60}")
    if len(text) > MAX_QUERY_LENGTH:
        raise UsageError(f"a query may hold {MAX_QUERY_LENGTH:,} characters, not {len(text):,}")
    if not text.isascii():
        check_unicode(text)


def check_unicode(text: str) -> None:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise NotationError("this is not UTF-8", text, error.start) from None


def parse_query(text: str, dialect: Dialect, order: int = 5) -> Query:
    parser = _Parser(text, dialect, order)
    parser.expect(r"pr?\s*\(", "a query starts with P(")
    target = parser.side()
    given = parser.side() if parser.take(r"\|") else Side()
    parser.expect(r"\)", "expected a comma, `and`, `or`, | or )")
    parser.expect(r"\Z", "expected nothing after the closing )")
    return Query(target, given)


def parse_event(text: str, dialect: Dialect, order: int = 5) -> Event:
    parser = _Parser(text, dialect, order)
    event = parser.event_list()
    parser.expect(r"\Z", "expected a comma, `and` or `or`")
    # A store saves its filter as written out, which may be longer and deeper than as typed.
    _Parser(write_event(event), Dialect(), order).event_list()
    return event


def parse_years(text: str) -> YearIn:
    """`FROM:TO` with either end left out, or one year."""
    text = str(text)
    match = re.fullmatch(r"([0-9]{1,4})?\s*+(?::\s*+([0-9]{1,4})?)?", text.strip())
    if not match or not text.strip():
        raise UsageError(f"years are FROM:TO, such as 1900:1999, :1999 or 2000:, not {text!r}")
    first, last = match.groups() if ":" in text else (match[1], match[1])
    years = YearIn(int(first or FIRST_YEAR), int(last or LAST_YEAR))
    if years.first > years.last:
        raise UsageError(f"the years {text} run backwards")
    return years


def write_query(query: Query) -> str:
    sides = (
        [*map(label, side.free), *([] if side.event == ALWAYS else [write_event(side.event)])]
        for side in query
    )
    return f"P({' | '.join(', '.join(side) for side in sides if side)})"


def write_event(event: Event) -> str:
    """The event in the notation, which `parse_event` reads back with a plain dialect."""
    if event == NEVER or (isinstance(event, YearIn) and event.first > event.last):
        return f"year < {FIRST_YEAR}"
    if event == ALWAYS:
        return f"year >= {FIRST_YEAR}"
    if isinstance(event, WordIn):
        return _write_comparison(event, "=", " in ")
    if isinstance(event, YearIn):
        if event.first == event.last:
            return f"year={event.first}"
        ends = [f"year >= {event.first}"] if event.first > FIRST_YEAR else []
        if event.last < LAST_YEAR or not ends:
            ends.append(f"year <= {event.last}")
        return " and ".join(ends)
    if isinstance(event, Not):
        if isinstance(event.event, WordIn):
            return _write_comparison(event.event, " != ", " not in ")
        return f"not ({write_event(event.event)})"
    if isinstance(event, Or):
        return " or ".join(map(write_event, event.parts))
    return " and ".join(
        f"({write_event(part)})" if isinstance(part, Or) else write_event(part)
        for part in event.parts
    )


def _write_comparison(atom: WordIn, with_one: str, with_set: str) -> str:
    values = ",".join(map(_write_value, sorted(atom.words)))
    rest = with_one + values if len(atom.words) == 1 else f"{with_set}{{{values}}}"
    return label(atom.place) + rest


def _write_value(word: str) -> str:
    if len(word) > 1 and word.isalnum():
        return word
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"') + '"'


class _Parser:
    """Recursive descent with no separate lexer, so that `B=not` and `A in {and,or}` just work."""

    def __init__(self, text: str, dialect: Dialect, order: int) -> None:
        check_query_text(text)
        self.text = text
        self.dialect = dialect
        self.place_letters = LETTERS[: max(order, 5)]
        self.position = 0
        self.start = 0  # of the last thing taken
        self.depth = 0
        self.free: set[int] = set()

    def take(self, pattern: str) -> str | None:
        while self.text[self.position : self.position + 1].isspace():
            self.position += 1
        match = re.compile(pattern, re.I | re.S | re.A).match(self.text, self.position)
        if not match:
            return None
        self.start, self.position = match.span()
        return match[0]

    def expect(self, pattern: str, reason: str) -> str:
        found = self.take(pattern)
        if found is None:
            raise NotationError(reason, self.text, self.position)
        return found

    def reject(self, reason: str) -> NoReturn:
        raise NotationError(reason, self.text, self.start)

    def side(self) -> Side:
        free, events = [], []
        while True:
            if name := self.take(_VARIABLE + r"(?=\s*(?:[,|)]|and\b|\Z))"):
                variable = _variable(name)
                if variable in self.free:
                    self.reject(f"{label(variable)} is a free variable already")
                self.free.add(variable)
                free.append(variable)
            else:
                events.append(self.disjunction())
            if not self.take(r",|and\b"):
                return Side(tuple(free), all_of(*events))

    def event_list(self) -> Event:
        parts = [self.disjunction()]
        while self.take(","):
            parts.append(self.disjunction())
        return all_of(*parts)

    def disjunction(self) -> Event:
        parts = [self.conjunction()]
        while self.take(r"or\b"):
            parts.append(self.conjunction())
        return any_of(*parts)

    def conjunction(self) -> Event:
        parts = [self.operand()]
        while self.take(rf"and\b(?!\s*{_VARIABLE}\s*(?:[,|)]|and\b))"):
            parts.append(self.operand())
        return all_of(*parts)

    def operand(self) -> Event:
        opener = self.take(r"not\b|\(")
        if opener is None:
            return self.comparison()
        self.depth += 1
        if self.depth > MAX_NESTING:
            self.reject(f"a query may nest {MAX_NESTING} deep")
        if opener == "(":
            event = self.event_list()
            self.expect(r"\)", "expected a comma, `and`, `or` or )")
        else:
            event = negate(self.operand())
        self.depth -= 1
        return event

    def comparison(self) -> Event:
        name = self.expect(
            _VARIABLE, "expected a place (A, B, C...) or `year`, as in P(B=States | A=United)"
        )
        variable = _variable(name)
        if variable == YEAR and (operator := self.take(r"<=|>=|<(?!>)|>|≤|≥")):
            year = int(self.year())
            if operator[0] in "<≤":
                return YearIn(FIRST_YEAR, year - (operator == "<"))
            return YearIn(year + 1, LAST_YEAR) if operator == ">" else YearIn(year, LAST_YEAR)
        operator = self.expect(
            r"==?|!=|<>|≠|∈|∉|in\b|not\s+in\b", f"expected =, != or `in` after {name}"
        ).lower()
        if operator.endswith(("in", "∈", "∉")):
            self.expect(r"\{", "expected a set, such as {affect,effect}")
            values = [self.value(name)]
            while self.take(","):
                values.append(self.value(name))
            self.expect(r"\}", "expected a comma or }")
        else:
            values = [self.value(name)]
        if variable == YEAR:
            event = any_of(*(YearIn(int(year), int(year)) for year in values))
        else:
            event = word_in(variable, values)
        return event if operator in ("=", "==", "in", "∈") else negate(event)

    def year(self) -> str:
        return self.expect(r"[0-9]{1,4}(?![\w.])", "expected a year")

    def value(self, name: str) -> str:
        if _variable(name) == YEAR:
            return self.year()
        if quoted := self.take(_QUOTED_VALUE):
            return self.dialect.literal(re.sub(r"(?s)\\(.)", r"\1", quoted[1:-1]))
        if self.take('"'):
            self.reject('this quote is never closed; the token " is written "\\""')
        word = self.expect(_BARE_VALUE, 'expected a word; put punctuation in quotes, as in ","')
        # In `b=a` and `b=i` the value is far likelier to be the English word.
        is_letter = word.isupper() or (name.islower() and word not in "ai")
        if len(word) == 1 and word.lower() in self.place_letters and is_letter:
            self.reject(f'places cannot be compared; for the word, write "{word}" in quotes')
        try:
            return self.dialect.value(word)
        except NotOneToken as problem:
            self.reject(f"{problem}; double quotes take a value literally")


def _variable(name: str) -> int:
    return YEAR if len(name) > 1 else LETTERS.index(name.lower())
