"""Paths as Python callers give them: one or many, as text or as objects."""

import os
from collections.abc import Iterable

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]


def path_list(*groups: Paths) -> list[PathLike]:
    return [
        path
        for group in groups
        for path in ([group] if isinstance(group, str | os.PathLike) else group)
    ]
