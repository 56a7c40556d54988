"""`merge`: joins stores into a new one, or makes a slimmer copy."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from ngramcount.errors import NgramError, UsageError
from ngramcount.ingestion.admission import overlapping
from ngramcount.ingestion.budget import plan_budget
from ngramcount.ingestion.build import build_run
from ngramcount.ingestion.columns import keyed_rows
from ngramcount.ingestion.coverage import coverage
from ngramcount.ingestion.failures import not_made_up_for
from ngramcount.ingestion.maintain import local_workers
from ngramcount.ingestion.options import Options
from ngramcount.ingestion.rebuild import respool
from ngramcount.ingestion.settings import check_places, is_equivalent
from ngramcount.ingestion.spool import Runs, Spool, add_runs, delete_runs
from ngramcount.ingestion.workers import Workers
from ngramcount.kernels.output import MAX_TOTAL
from ngramcount.language.events import ALWAYS, YearIn, all_of, confined_to, possible, variables
from ngramcount.language.places import LETTERS, YEAR
from ngramcount.store.files import check_unaltered, new_rejects_file
from ngramcount.store.ledger import Entry, read_entries
from ngramcount.store.manifest import Manifest, Run, Table, primary_table
from ngramcount.store.parts import ROW_GROUP_ROWS
from ngramcount.store.selection import select
from ngramcount.store.settings import Settings
from ngramcount.store.snapshot import Snapshot
from ngramcount.store.writer import open_writer

_YEAR_ROWS = "[{year: year, count: count, volumes: volumes}] AS years"


def merge_stores(out: Path, roots: Sequence[Path], options: Options) -> Manifest:
    """Of the options, the filters, `no_years` and `min_count` slim the copy."""
    if not roots:
        raise UsageError("name the stores to merge")
    memory = plan_budget(options.memory, options.jobs).database_bytes
    stores = [Snapshot(root, memory) for root in roots]
    ledgers = [read_entries(store.root, store.manifest.ledger) for store in stores]
    entries = _joined_ledger(stores, ledgers)
    settings = _slimmed(_shared_settings(stores), stores, options)
    with open_writer(out) as writer:
        if writer.entries:
            raise NgramError(f"{out} is a store already; merge into a new one")
        tables: dict[Table, tuple[Run, ...]] = {}
        orders = coverage(settings, entries)
        with local_workers(writer, settings, options) as workers:
            for table in _tables(settings, stores, list(orders)):
                runs: Runs = {}
                for store in stores:
                    add_runs(runs, _reread(workers, store, table))
                if run := build_run(workers, table, runs.get(table, []), settings.pruned_below):
                    tables[table] = (run,)
                delete_runs(runs)
        failures = {each.path: each for store in stores for each in store.manifest.failed}
        failed = tuple(not_made_up_for(failures.values(), entries))
        moved = [
            _with_rejects(entry, store.root, writer.root)
            for store, ledger in zip(stores, ledgers, strict=True)
            for entry in ledger
            if entry.format != "totals" or any(entry is kept for kept in entries)
        ]
        writer.commit(Manifest(settings, orders, tables, failed=failed), moved)
        return writer.manifest


def _joined_ledger(stores: Sequence[Snapshot], ledgers: Sequence[list[Entry]]) -> list[Entry]:
    if overlap := overlapping(ledgers):
        raise NgramError(f"the stores overlap: {overlap} is in two of them, and would count twice")
    entries = [entry for ledger in ledgers for entry in ledger]
    totals = [entry for entry in entries if entry.format == "totals"]
    if any(entry.totals != totals[0].totals for entry in totals):
        raise NgramError("the stores have different totals files, so are of different corpora")
    if sum(store.manifest.total for store in stores) > MAX_TOTAL:
        raise NgramError("the stores' counts would add up to more than 64 bits")
    return [entry for entry in entries if entry.format != "totals"] + totals[:1]


def _shared_settings(stores: Sequence[Snapshot]) -> Settings:
    filled = [store for store in stores if store.manifest.orders] or stores
    settings = filled[0].settings
    set_sizes: dict[int, int] = {}
    for store in filled:
        other = store.settings
        if other.pruned_below and len(filled) > 1:
            raise NgramError(f"{store.root} was pruned by count, so it cannot be added to another")
        alike = other._replace(corpus=settings.corpus, where=settings.where)
        if not other.from_text and not settings.from_text:
            alike = alike._replace(format=settings.format)
        if alike != settings or not is_equivalent(other.where, settings.where):
            raise NgramError(
                f"{store.root} was made with {other.options()},"
                f" but {filled[0].root} with {settings.options()}"
            )
        sizes = {
            n: held.files_in_set for n, held in store.manifest.orders.items() if held.files_in_set
        }
        other_corpus = settings.corpus and other.corpus not in (None, settings.corpus)
        if other_corpus or any(set_sizes.setdefault(n, size) != size for n, size in sizes.items()):
            raise NgramError(f"{store.root} holds another Google corpus; books would count twice")
        settings = settings._replace(corpus=settings.corpus or other.corpus)
    return settings


def _slimmed(settings: Settings, stores: Sequence[Snapshot], options: Options) -> Settings:
    where, containing, years = options.filters(settings.dialect)
    orders = {order for store in stores for order in store.manifest.orders}
    if options.order is not None and options.order not in orders:
        raise NgramError(f"the stores hold no {options.order}-grams")
    if years or YEAR in variables(where):
        if not all(held.has_years for store in stores for held in store.manifest.orders.values()):
            raise NgramError("a store has no years to filter by")
        if settings.pruned_below:
            raise NgramError("this store was pruned by count over all years; slim the full one")
    if years and settings.years:
        years = YearIn(max(years.first, settings.years.first), min(years.last, settings.years.last))
    if containing and settings.containing and not containing <= settings.containing:
        raise NgramError(
            f"--containing must be within the store's own ({settings.filter_options()})"
        )
    least = options.min_count or 0
    slim = settings._replace(
        where=all_of(settings.where, where),
        containing=containing or settings.containing,
        years=years or settings.years,
        keep_years=settings.keep_years and not options.no_years,
        pruned_below=max(settings.pruned_below, least if least > 1 else 0),
    )
    if slim.where != ALWAYS:
        slim = slim._replace(order=options.order or max(orders, default=None))
        check_places(slim.where, slim.order)
    elif options.order is not None:
        raise UsageError("--order says which order --where is about")
    if not possible(slim.filter(slim.order or 2)):
        raise NgramError(f"nothing is left inside both filters ({slim.filter_options()})")
    return slim


def _tables(settings: Settings, stores: Sequence[Snapshot], orders: list[int]) -> list[Table]:
    """Lower orders follow from windows only while none is dropped; else each is stored."""
    windows = {table for store in stores for table in store.manifest.tables if table.windows}
    drops_windows = settings.where != ALWAYS or settings.containing or settings.pruned_below
    if windows and not drops_windows:
        return [primary_table(max(windows).order, windows=True)]
    return [primary_table(order) for order in orders]


def _reread(workers: Workers, store: Snapshot, table: Table) -> Runs:
    settings = workers.job.settings
    same_filter = settings.filter(table.order) == store.settings.filter(table.order)
    if same_filter and table in store.manifest.tables:
        return respool(workers, store.root, table, store.manifest.parts(table))
    spool = Spool(workers.job)
    for batch in _selected(store, table, settings):
        spool.add(table, keyed_rows(batch, table))
    return spool.finish()


def _selected(store: Snapshot, table: Table, settings: Settings) -> Iterator[pa.RecordBatch]:
    """The store's rows inside the filter, a row a year where years are kept."""
    held = store.manifest.orders.get(table.order)
    if held is None:
        return
    by_year = settings.keep_years and held.has_years
    # A store without years met its own conditions on them when it was made.
    event = settings.filter(table.order)
    if not held.has_years:
        event = confined_to(event, range(table.order))
    selection = select(store, table.order, event, by_year=by_year, padded=table.windows)
    for part in selection.parts:
        check_unaltered(store.root, part.file)
    columns = [*LETTERS[: table.order], "count", *([_YEAR_ROWS] if by_year else [])]
    yield from (
        store.cursor()
        .sql(f"SELECT {', '.join(columns)} FROM {selection.sql}")
        .to_arrow_reader(ROW_GROUP_ROWS)
    )


def _with_rejects(entry: Entry, root: Path, new_root: Path) -> Entry:
    if not entry.rejects_file or not (root / entry.rejects_file).exists():
        return entry._replace(rejects_file=None)
    copy = new_rejects_file(new_root)
    shutil.copyfile(root / entry.rejects_file, new_root / copy)
    return entry._replace(rejects_file=copy)
