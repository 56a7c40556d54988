"""Batches of n-grams on their way to the store: sort keys, counts and packed years."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ngramcount.kernels.compile import Bytes, Numbers, Offsets
from ngramcount.kernels.keys import gather
from ngramcount.kernels.simd import SLACK

# What a row costs in a hash table and a sort, beyond its bytes.
_ROW_OVERHEAD = 32


def to_arrow(numbers: NDArray[Any], valid: Bytes | None = None) -> pa.Array:
    """Without a copy, and without `pa.array`, which imports pandas where it is installed."""
    buffers = [None if valid is None else pa.py_buffer(valid), pa.py_buffer(numbers)]
    return pa.Array.from_buffers(pa.from_numpy_dtype(numbers.dtype), len(numbers), buffers)


def from_arrow(array: pa.Array, dtype: type, extra: int = 0) -> NDArray[Any]:
    """The array's numbers, or with one `extra` its offsets."""
    return np.frombuffer(array.buffers()[1], dtype, array.offset + len(array) + extra)[
        array.offset :
    ]


class Strings(NamedTuple):
    """String i is data[offsets[i] : offsets[i + 1]]. Kernels need those that `joined` made."""

    data: Bytes
    offsets: Offsets

    @staticmethod
    def empty(rows: int, size: int) -> Strings:
        return Strings(np.empty(size + SLACK, np.uint8), np.zeros(rows + 1, np.int32))

    @staticmethod
    def from_arrow(array: pa.Array) -> Strings:
        return Strings(np.frombuffer(array.buffers()[2], np.uint8), from_arrow(array, np.int32, 1))

    @staticmethod
    def joined(pieces: Sequence[Strings]) -> Strings:
        rows = sum(len(piece.offsets) - 1 for piece in pieces)
        whole = Strings.empty(rows, sum(piece.size for piece in pieces))
        row = at = 0
        for data, offsets in pieces:
            start, end, count = int(offsets[0]), int(offsets[-1]), len(offsets) - 1
            whole.data[at : at + end - start] = data[start:end]
            np.add(offsets[1:], at - start, out=whole.offsets[row + 1 : row + 1 + count])
            row, at = row + count, at + end - start
        return whole

    @property
    def size(self) -> int:
        return int(self.offsets[-1] - self.offsets[0])

    @property
    def used(self) -> Bytes:
        return self.data[self.offsets[0] : self.offsets[-1]]

    def at(self, row: int) -> bytes:
        return self.data[self.offsets[row] : self.offsets[row + 1]].tobytes()

    def slice(self, start: int, end: int) -> Strings:
        return Strings(self.data, self.offsets[start : end + 1])

    def take(self, rows: Offsets) -> Strings:
        """These rows, each at most once."""
        taken = Strings.empty(len(rows), self.size)
        gather(self.data, self.offsets, rows, *taken)
        return taken

    def to_arrow(
        self,
    ) -> pa.Array:
        buffers = [None, pa.py_buffer(self.offsets - self.offsets[0]), pa.py_buffer(self.used)]
        return pa.Array.from_buffers(pa.string(), len(self.offsets) - 1, buffers)


class Rows(NamedTuple):
    keys: Strings  # see kernels.keys
    counts: Numbers
    years: Strings | None  # see kernels.years

    @staticmethod
    def joined(pieces: Sequence[Rows]) -> Rows:
        years = None
        if any(piece.years for piece in pieces):
            years = Strings.joined([p.years or Strings.empty(p.length, 0) for p in pieces])
        counts = np.concatenate([piece.counts for piece in pieces])
        return Rows(Strings.joined([piece.keys for piece in pieces]), counts, years)

    @property
    def length(self) -> int:
        return len(self.counts)

    @property
    def size(self) -> int:
        return self.keys.size + (self.years.size if self.years else 0)

    @property
    def weight(self) -> int:
        """The bytes that these rows count for against the memory budget."""
        return self.size + _ROW_OVERHEAD * self.length

    def running_weights(self) -> Numbers:
        """The weight of the rows before each row, and of all."""
        weights = np.arange(self.length + 1, dtype=np.int64) * _ROW_OVERHEAD
        for strings in filter(None, (self.keys, self.years)):
            weights += strings.offsets - strings.offsets[0]
        return weights

    def slice(self, start: int, end: int) -> Rows:
        years = self.years and self.years.slice(start, end)
        return Rows(self.keys.slice(start, end), self.counts[start:end], years)

    def take(self, rows: Offsets) -> Rows:
        return Rows(self.keys.take(rows), self.counts[rows], self.years and self.years.take(rows))
