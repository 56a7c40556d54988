"""Years from dates as people write them."""

import datetime
import re

_NO_VALUE = ("", "na", "n/a", "nan", "nat", "null", "none", "-", "n.d.", "unknown")
_WHOLE_YEAR = re.compile(
    r"([0-9]{3,4})(?:[.,]0+)?|([12][0-9]{3})(?:0[1-9]|1[0-2])[0-3][0-9](?:T.*)?"
)
# Four digits that are not a time zone, a fraction of a second or part of a longer number.
_YEAR_IN_DATE = re.compile(r"(?<![0-9+])(?<!:[0-9]{2}[-.])(?<!:[0-9]{2} -)[12][0-9]{3}(?![0-9])")
# Four digits after this are a time.
_SHORT_DATE = re.compile(r"[0-9]{1,2}([-/.])[0-9]{1,2}\1[0-9]{2}(?![0-9])")


def read_year(value: object) -> int | None:
    """The year of a number or of a date in any order. Raises ValueError if it would be a guess."""
    if isinstance(value, datetime.date):
        return value.year
    text = str(value).strip()
    if text.lower() in _NO_VALUE:
        return None
    if whole := _WHOLE_YEAR.fullmatch(text):
        return int(whole[1] or whole[2])
    years = set(_YEAR_IN_DATE.findall(text))
    if len(years) != 1 or _SHORT_DATE.match(text) or not isinstance(value, str):
        raise ValueError(f"{text[:40]!r} does not show one year; write the year in full")
    return int(years.pop())
