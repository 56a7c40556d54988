"""The options of the commands that write a store."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from ngramcount.errors import UsageError
from ngramcount.language.dialect import Dialect
from ngramcount.language.events import ALWAYS, Event, YearIn, possible
from ngramcount.language.notation import parse_event, parse_years
from ngramcount.language.patterns import parse_words
from ngramcount.language.places import MAX_ORDER
from ngramcount.language.tokens import Format, Release
from ngramcount.sizes import parse_size
from ngramcount.sources.remote import Patience
from ngramcount.sources.streams import check_encoding

_LARGEST_MIN_COUNT = 2**62


@dataclass(frozen=True, kw_only=True)
class Resources:
    """The options of every command that writes a store."""

    memory: str | int | None = None
    jobs: int | None = None
    temp_dir: str | Path | None = None
    progress: bool = False

    def __post_init__(self) -> None:
        if self.memory is not None:
            parse_size(self.memory)
        if self.jobs is not None and self.jobs < 1:
            raise UsageError("--jobs is at least 1")


@dataclass(frozen=True, kw_only=True)
class Options(Resources):
    """The options of `ngramcount ingest`, which docs/commands.md describes."""

    format: Format | None = None
    release: Release | None = None
    order: int | None = None
    years: str | None = None
    where: str | None = None
    containing: str | Iterable[str] | None = None
    lowercase: bool = False
    no_years: bool = False
    min_count: int | None = None
    encoding: str = "utf-8"
    text_column: str | None = None
    year_column: str | None = None
    skip_bad_lines: bool = False
    base_url: str | None = None
    files: str | None = None
    timeout: float = Patience().timeout
    retries: int = Patience().retries
    scheduler: str | None = None
    drop: Iterable[str] = ()
    no_space_check: bool = False

    def __post_init__(self) -> None:
        """Refuse what is wrong whatever the store, before anything is created."""
        super().__post_init__()
        for name, allowed in (("format", get_args(Format)), ("release", get_args(Release))):
            if getattr(self, name) not in (None, *allowed):
                raise UsageError(f"--{name} is one of {', '.join(map(repr, allowed))}")
        if self.order is not None and not 1 <= self.order <= MAX_ORDER:
            raise UsageError(f"--order is from 1 to {MAX_ORDER}")
        if self.min_count is not None and not 0 <= self.min_count <= _LARGEST_MIN_COUNT:
            raise UsageError("--min-count is a whole number, at least 0")
        if self.year_column and not self.text_column:
            raise UsageError("--year-column goes with --text-column")
        check_encoding(self.encoding)
        self.filters(Dialect())

    def filters(self, dialect: Dialect) -> tuple[Event, frozenset[str], YearIn | None]:
        where = ALWAYS if self.where is None else parse_event(self.where, dialect)
        if not possible(where):
            raise UsageError("no n-gram can satisfy this --where")
        words = () if self.containing is None else parse_words(self.containing, dialect)
        return where, frozenset(words), None if self.years is None else parse_years(self.years)


def make_options(given: Mapping[str, Any], known: Container[str] | None = None) -> Options:
    """A release may be given as a number. `known` names the options of a command with fewer."""
    if unknown := [name for name in given if known is not None and name not in known]:
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}")
    release, words = given.get("release"), given.get("containing")
    words = words if isinstance(words, str | None) else tuple(words)
    return Options(**{**given, "release": release and str(release), "containing": words})
