"""The choices that shape a store's counts. Every source in a store is counted under the same."""

from typing import Any, NamedTuple, Self

from ngramcount.language.dialect import Dialect
from ngramcount.language.events import (
    ALWAYS,
    FIRST_YEAR,
    LAST_YEAR,
    Event,
    YearIn,
    all_of,
    holds_word,
)
from ngramcount.language.notation import parse_event, write_event
from ngramcount.language.tokens import TEXT_FORMATS, Format, Release


class Settings(NamedTuple):
    format: Format = "counts"  # of the first source
    release: Release | None = None  # whose tokenisation the tokens have
    corpus: str | None = None
    order: int | None = None  # the longest counted from text, or the only one under `where`
    lowercase: bool = False
    keep_years: bool = True
    years: YearIn | None = None
    where: Event = ALWAYS
    containing: frozenset[str] = frozenset()
    min_count: int = 0  # judged on each n-gram as Google wrote it
    pruned_below: int = 0  # judged on the totals, by `merge`

    @property
    def from_text(self) -> bool:
        return self.format in TEXT_FORMATS

    @property
    def from_google(self) -> bool:
        return self.release is not None and not self.from_text

    @property
    def has_cutoff(self) -> bool:
        return self.from_google or self.pruned_below > 1

    @property
    def dialect(self) -> Dialect:
        return Dialect(self.release, self.lowercase, drops_tags=self.from_google)

    def filter(self, order: int) -> Event:
        """What an n-gram of this order had to satisfy to be counted."""
        return all_of(
            self.where,
            holds_word(self.containing, order) if self.containing and order > 1 else ALWAYS,
            self.years or ALWAYS,
        )

    def filter_options(self) -> str:
        """The filters as the options that set them; empty if there are none."""
        options = []
        if self.where != ALWAYS:
            options.append(f"--where '{write_event(self.where)}'")
        if self.containing:
            options.append(f"--containing {','.join(sorted(self.containing))}")
        if self.years:
            first, last = (
                "" if year in (FIRST_YEAR, LAST_YEAR) else year
                for year in (self.years.first, self.years.last)
            )
            options.append(f"--years {first}:{last}")
        if least := max(self.min_count, self.pruned_below):
            options.append(f"--min-count {least}")
        return " ".join(options)

    def options(self) -> str:
        """All of the settings, as the options that give them."""
        options = [
            f"--format {self.format}",
            self.release and f"--release {self.release}",
            self.order and f"--order {self.order}",
            self.lowercase and "--lowercase",
            not self.keep_years and "--no-years",
            self.filter_options(),
        ]
        return " ".join(str(option) for option in options if option)

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {
            "years": self.years and [self.years.first, self.years.last],
            "where": None if self.where == ALWAYS else write_event(self.where),
            "containing": sorted(self.containing),
        }

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        return cls(**saved)._replace(
            years=saved["years"] and YearIn(*saved["years"]),
            where=parse_event(saved["where"], Dialect()) if saved["where"] else ALWAYS,
            containing=frozenset(saved["containing"]),
        )
