"""The functions that make stores. Their imports wait, because they bring in the compiler."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, TypedDict, Unpack

from ngramcount.api.paths import PathLike, Paths, path_list
from ngramcount.language.tokens import Format, Release
lazy from ngramcount.ingestion import coordinator, maintain
lazy from ngramcount.ingestion.estimate import Estimate, dry_run
lazy from ngramcount.ingestion.merge import merge_stores
lazy from ngramcount.ingestion.options import Resources, make_options
lazy from ngramcount.ingestion.report import Report


class ResourceOptions(TypedDict, total=False):
    memory: str | int | None
    jobs: int | None
    temp_dir: str | Path | None
    progress: bool


class MergeOptions(ResourceOptions, total=False):
    order: int | None
    years: str | None
    where: str | None
    containing: str | Iterable[str] | None
    no_years: bool
    min_count: int | None


class IngestOptions(MergeOptions, total=False):
    format: Format | None
    release: Release | Literal[2009, 2012, 2020] | None
    lowercase: bool
    encoding: str
    text_column: str | None
    year_column: str | None
    skip_bad_lines: bool
    base_url: str | None
    files: str | None
    timeout: float
    retries: int
    scheduler: str | None
    drop: Iterable[str]
    no_space_check: bool


def ingest(store: PathLike, *sources: Paths, **options: Unpack[IngestOptions]) -> Report:
    """Make or extend a store from files, folders, globs, URLs or Google sets.

    If some sources fail, the rest are committed and the `NgramError` has the `report`.
    """
    return coordinator.ingest(Path(store), path_list(*sources), make_options(options))


def estimate(store: PathLike, *sources: Paths, **options: Unpack[IngestOptions]) -> Estimate:
    """What the same call to `ingest` would take in time and disk space, judged from a sample."""
    return dry_run(Path(store), path_list(*sources), make_options(options))


def index(
    store: PathLike,
    sort: str | None = None,
    *,
    order: int | None = None,
    drop: bool = False,
    **options: Unpack[ResourceOptions],
) -> list[str]:
    """Keep a copy sorted by other places first, such as `abde`. Returns all the indexes."""
    indexes = maintain.index(Path(store), sort, order, drop, Resources(**options))
    return [table.folder for table in indexes]


def compact(store: PathLike, **options: Unpack[ResourceOptions]) -> None:
    """Merge the runs that additions left, so that each n-gram is one row on disk."""
    maintain.compact(Path(store), Resources(**options))


def merge(out: PathLike, *stores: Paths, **options: Unpack[MergeOptions]) -> None:
    """Join stores into a new one, or make a slimmer copy of one."""
    checked = make_options(options, MergeOptions.__annotations__)
    merge_stores(Path(out), list(map(Path, path_list(*stores))), checked)
