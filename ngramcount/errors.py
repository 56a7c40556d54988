"""The errors that ngramcount raises on purpose. Each message names a cause and a way out."""

import errno

from ngramcount.terminal import width

DISK_FULL = (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)


class NgramError(Exception):
    """The data or the store is at fault."""


class UsageError(NgramError):
    """The request is wrong, whatever the data."""


class NotationError(UsageError):
    """A query that cannot be read, shown with a caret under the fault."""

    _SHOWN_EACH_SIDE = 50

    def __init__(self, reason: str, query: str, position: int) -> None:
        super().__init__(reason, query, position)
        self.reason = reason
        self.query = query
        self.position = position

    def __str__(self) -> str:
        start = max(0, self.position - self._SHOWN_EACH_SIDE)
        excerpt = self.query[start : self.position + self._SHOWN_EACH_SIDE]
        one_line = "".join(char if char.isprintable() else " " for char in excerpt)
        indent = " " * width(one_line[: self.position - start])
        return f"{self.reason}\n  {one_line}\n  {indent}^"


class SourceError(NgramError):
    """An input file that cannot be read."""

    def __init__(self, source: str, reason: str, line: int | None = None) -> None:
        super().__init__(source, reason, line)
        self.source = source
        self.reason = reason
        self.line = line

    def __str__(self) -> str:
        where = self.source if self.line is None else f"{self.source}, line {self.line}"
        return f"{where}: {self.reason}"


def missing_extra(feature: str, extra: str) -> NgramError:
    return NgramError(
        f"{feature} needs the `{extra}` extra, ngramcount[{extra}];"
        f" in the checkout, run: pip install '.[{extra}]'"
    )
