"""A stretch of sorted rows as bytes in a scratch file."""

import struct
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa

from ngramcount.kernels.compile import Bytes
from ngramcount.kernels.front_coding import MOST_ADDED_BYTES, pack_rows, unpack_rows
from ngramcount.kernels.simd import SLACK
from ngramcount.sources.rows import Rows, Strings

# Raise this when the layout changes, so that an interrupted command's files are not misread.
LAYOUT = 2

_ROWS_AND_KEY_BYTES = struct.Struct("<2q")
# The two sizes differ only if the bytes are compressed.
_SIZE_AND_STORED_SIZE = struct.Struct("<2q")
_NO_YEARS = Strings(np.empty(0, np.uint8), np.empty(0, np.int32))


def write_block(file: BinaryIO, rows: Rows, compress: bool) -> None:
    keys, counts, years = rows
    packed = np.empty(keys.size + MOST_ADDED_BYTES * rows.length + SLACK, np.uint8)
    size = pack_rows(*keys, counts, (years or _NO_YEARS).offsets, packed)
    packed[size : size + SLACK] = 0
    file.write(_ROWS_AND_KEY_BYTES.pack(rows.length, keys.size))
    _write(file, packed[: size + SLACK], compress)
    _write(file, years.used if years else _NO_YEARS.data, compress)


def read_block(file: BinaryIO) -> Rows:
    length, key_bytes = _ROWS_AND_KEY_BYTES.unpack(file.read(_ROWS_AND_KEY_BYTES.size))
    packed, listed = _read(file), _read(file)
    years = Strings(listed, np.zeros(length + 1, np.int32)) if len(listed) else None
    rows = Rows(Strings.empty(length, key_bytes), np.empty(length, np.int64), years)
    unpack_rows(packed, *rows.keys, rows.counts, (years or _NO_YEARS).offsets)
    return rows


def _write(file: BinaryIO, data: Bytes, compress: bool) -> None:
    stored: Any = min(data, pa.compress(data, "zstd"), key=len) if compress and len(data) else data
    file.write(_SIZE_AND_STORED_SIZE.pack(len(data), len(stored)))
    file.write(stored)


def _read(file: BinaryIO) -> Bytes:
    size, stored_size = _SIZE_AND_STORED_SIZE.unpack(file.read(_SIZE_AND_STORED_SIZE.size))
    stored = np.empty(stored_size, np.uint8)
    if file.readinto(stored) != stored_size:  # type: ignore[attr-defined]
        raise OSError(f"the scratch file {file.name} was cut short")
    if size == stored_size:
        return stored
    return np.frombuffer(pa.decompress(stored, size, "zstd"), np.uint8)
