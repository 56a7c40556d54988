"""Converts between rows of sort keys and the columns that Parquet parts have."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from ngramcount.kernels.keys import join_keys, next_column
from ngramcount.kernels.words import empty_words
from ngramcount.kernels.years import LONGEST_ENTRY, SHORTEST_ENTRY, pack_years, unpack_years
from ngramcount.sources.rows import Rows, Strings, from_arrow, to_arrow
from ngramcount.store.manifest import Table
from ngramcount.store.parts import ROW_GROUP_ROWS, YEAR_ENTRY, YEAR_LIST, part_schema

# Unpacked, years take five times the room, so they end a row group early.
_ROW_GROUP_YEAR_BYTES = 2_000_000


def row_groups(rows: Rows, table: Table) -> Iterator[pa.RecordBatch]:
    schema = part_schema(table.order, rows.years is not None)
    start = 0
    while start < rows.length:
        end = min(start + ROW_GROUP_ROWS, rows.length)
        if rows.years:
            limit = rows.years.offsets[start] + _ROW_GROUP_YEAR_BYTES
            end = start + int(np.searchsorted(rows.years.offsets[start:end], limit))
        keys, counts, years = rows.slice(start, end)
        words = dict(zip(table.sort, _word_columns(keys, table.order), strict=True))
        columns = [*(words[place] for place in range(table.order)), to_arrow(counts)]
        yield pa.record_batch(columns + ([_year_lists(years)] if years else []), schema=schema)
        start = end


def _word_columns(keys: Strings, order: int) -> Iterator[pa.Array]:
    """As dictionaries, which spares Parquet's writer from hashing each word."""
    starts, ends = keys.offsets[:-1].copy(), keys.offsets[1:]
    for _ in range(order):
        words, numbers = empty_words(len(ends), keys.size), np.empty(len(ends), np.int32)
        known = next_column(keys.data, starts, ends, words, numbers)
        dictionary = Strings(words.text, words.ends[: known + 1]).to_arrow()
        yield pa.DictionaryArray.from_arrays(to_arrow(numbers), dictionary, safe=False)


def _year_lists(packed: Strings) -> pa.Array:
    most = packed.size // SHORTEST_ENTRY
    offsets = np.empty(len(packed.offsets), np.int32)
    years = np.empty(most, np.int32)
    counts, volumes = np.empty(most, np.int64), np.empty(most, np.int64)
    unpack_years(*packed, offsets, years, counts, volumes)
    used = offsets[-1]
    years, counts, volumes = years[:used], counts[:used], volumes[:used]
    known = None if volumes.all() else np.packbits(volumes != 0, bitorder="little")
    fields = [to_arrow(years), to_arrow(counts), to_arrow(volumes, known)]
    entries = pa.StructArray.from_arrays(fields, fields=list(YEAR_ENTRY))
    return pa.ListArray.from_arrays(to_arrow(offsets), entries, type=YEAR_LIST)


def keyed_rows(batch: pa.RecordBatch, table: Table) -> Rows:
    """The batch's rows, keyed for this table's sort order."""
    words = Strings.joined([Strings.from_arrow(batch.column(place)) for place in table.sort])
    keys = Strings.empty(len(batch), words.size + len(batch) * table.order)
    join_keys(*words, *keys)
    years = _packed_years(batch["years"]) if "years" in batch.schema.names else None
    return Rows(keys, from_arrow(batch["count"], np.int64), years)


def _packed_years(lists: pa.Array) -> Strings | None:
    if not len(lists.values):
        return None
    years, counts, volumes = lists.values.flatten()
    known_volumes = from_arrow(volumes, np.int64).copy()
    if volumes.null_count:
        valid = np.unpackbits(np.frombuffer(volumes.buffers()[0], np.uint8), bitorder="little")
        known_volumes *= valid[volumes.offset : volumes.offset + len(volumes)]
    packed = Strings.empty(len(lists), LONGEST_ENTRY * len(years))
    entries = from_arrow(years, np.int32), from_arrow(counts, np.int64), known_volumes
    pack_years(from_arrow(lists, np.int32, 1), *entries, *packed)
    return packed
