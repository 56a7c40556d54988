"""Word classes and vectors, induced from which words stand next to which."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy from scipy import sparse

from ngramcount.language.fold import fold
from ngramcount.language.places import LETTERS
from ngramcount.predict.windows import Windows

Floats = NDArray[np.float32]

DIMENSIONS = 64
CLASS_COUNTS = (24, 96, 384)

_MOST_WORDS = 50_000
_MOST_NEIGHBOURS = 2000
_MOST_PAIRS = 3_000_000
# A word's ending counts as this many occurrences of it.
_ENDING_WEIGHT = 5
_POWER_STEPS = 3
_CLUSTERING_STEPS = 8


class WordVectors(NamedTuple):
    """A word that is not listed takes the row of its ending, or else row 0."""

    rows: dict[str, int]
    vectors: NDArray[np.float16]
    classes: NDArray[np.int16]  # a column for each of CLASS_COUNTS

    def row_of(self, word: str) -> int:
        row = self.rows.get(word) or self.rows.get(fold(word))
        return row or next(filter(None, map(self.rows.get, _endings(word))), 0)

    @staticmethod
    def read(path: Path) -> WordVectors:
        with np.load(path) as saved:
            words = saved["words"].tobytes().decode().split(" ")
            rows = dict(zip(words, range(1, len(saved["classes"])), strict=False))
            return WordVectors(rows, saved["vectors"], saved["classes"])


def pair_counts(windows: Windows) -> str:
    """A query for adjacent words `w1 w0`. Beside a filter's own words, they would say nothing."""
    inquiry = windows.inquiry
    order = inquiry.order_for(2) or 2
    starts = [start for start in range(order - 1) if windows.anchor not in (start, start + 1)]
    rows = inquiry.rows(order).sql
    pairs = " UNION ALL ".join(
        f"SELECT {LETTERS[start]} AS w1, {LETTERS[start + 1]} AS w0, 1 AS count FROM {rows}"
        if order > 2
        else f"SELECT a AS w1, b AS w0, count FROM {rows}"
        for start in sorted({*starts[:1], *starts[-1:]} or {0})
    )
    return f"(SELECT w1, w0, sum(count) AS count FROM ({pairs}) GROUP BY ALL)"


def fit_vectors(windows: Windows, pairs: str, path: Path) -> None:
    """A truncated SVD of each word's left and right neighbours, then k-means on the sphere."""
    cursor = windows.inquiry.cursor
    cursor.execute(f"CREATE OR REPLACE TEMP VIEW pairs AS FROM {pairs}")
    cursor.execute(
        "CREATE OR REPLACE TEMP TABLE ranked AS"
        " SELECT word, total, row_number() OVER (ORDER BY total DESC, word) - 1 AS rank FROM"
        " (SELECT word, sum(count) / 2 AS total"
        " FROM (SELECT unnest([w1, w0]) AS word, count FROM pairs)"
        f" GROUP BY word ORDER BY total DESC, word LIMIT {_MOST_WORDS})"
    )
    ranked = cursor.execute("SELECT word, total FROM ranked ORDER BY rank").fetchall()
    cells = cursor.sql(
        "SELECT l.rank::INTEGER AS first, r.rank::INTEGER AS second, count::FLOAT AS count"
        " FROM pairs JOIN ranked AS l ON l.word = w1 JOIN ranked AS r ON r.word = w0"
        f" WHERE least(first, second) < {_MOST_NEIGHBOURS}"
        f" ORDER BY count DESC, first, second LIMIT {_MOST_PAIRS}"
    ).fetchnumpy()
    cursor.execute("DROP VIEW pairs; DROP TABLE ranked")

    listed, totals = [word for word, _ in ranked], np.array([n for _, n in ranked], np.float32)
    vectors = np.zeros((len(listed), DIMENSIONS), np.float32)
    classes = np.zeros((0, len(CLASS_COUNTS)), np.int16)
    if listed:
        counts = sparse.csr_array(
            (cells["count"], (cells["first"], cells["second"])), (len(listed),) * 2
        )
        profiles = sparse.hstack([_profiles(side, totals) for side in (counts, counts.T.tocsr())])
        found = _unit(_main_directions(profiles.tocsr()))
        vectors[:, : found.shape[1]] = found
        endings, vectors = _with_endings(listed, totals, vectors)
        weights = np.sqrt(np.pad(totals, (0, len(endings))))
        classes = np.stack([_clusters(vectors, weights, count) for count in CLASS_COUNTS], axis=1)
        listed += endings
    words = np.frombuffer(" ".join(listed).encode(), np.uint8)
    row_0 = ((1, 0), (0, 0))
    vectors, classes = np.pad(vectors, row_0), np.pad(classes, row_0)
    with path.open("wb") as file:
        np.savez(file, words=words, vectors=vectors.astype(np.float16), classes=classes)


def _endings(word: str) -> tuple[str, str]:
    """Marked by a TAB, which no word holds."""
    return f"\t{word[-3:]}", f"\t\t{word[-2:]}"


def _with_endings(words: list[str], totals: Floats, vectors: Floats) -> tuple[list[str], Floats]:
    """Draw rare words toward the others that end alike, and add a row for each ending."""
    numbers: dict[str, int] = {}
    own = np.array(
        [[numbers.setdefault(each, len(numbers)) for each in _endings(word)] for word in words]
    )
    sums = np.zeros((len(numbers), DIMENSIONS), np.float32)
    for column in own.T:
        # The commonest words are a law to themselves.
        np.add.at(sums, column[len(words) // 10 :], vectors[len(words) // 10 :])
    sums[own[:, 0]] += _unit(sums[own[:, 1]])
    trust = (totals / (totals + _ENDING_WEIGHT))[:, None]
    drawn = trust * vectors + (1 - trust) * _unit(sums)[own[:, 0]]
    return list(numbers), _unit(np.vstack([drawn, sums]))


def _profiles(counts: Any, totals: Floats) -> Any:
    """For each word, how much more often than by chance it meets each common neighbour."""
    cells = counts[:, :_MOST_NEIGHBOURS].tocoo()
    chance = np.asarray(cells.sum(axis=0)) ** 0.75
    cells.data = np.log1p(cells.data * chance.sum() / (totals[cells.row] * chance[cells.col]))
    cells.data /= np.sqrt(np.bincount(cells.row, cells.data**2))[cells.row]
    return cells.astype(np.float32)


def _main_directions(profiles: Any) -> Floats:
    """A randomised SVD (Halko, Martinsson and Tropp, 2011), several times quicker than SciPy's."""
    basis = np.random.default_rng(0).standard_normal(
        (profiles.shape[1], DIMENSIONS + 16), np.float32
    )
    for _ in range(_POWER_STEPS):
        basis = np.linalg.qr(profiles.T @ (profiles @ basis))[0]
    projected = profiles @ basis
    directions = np.linalg.eigh(projected.T @ projected)[1][:, ::-1][:, :DIMENSIONS]
    return np.asarray(projected @ directions, np.float32)


def _clusters(vectors: Floats, weights: Floats, count: int) -> NDArray[np.int16]:
    seeds = np.random.default_rng(0).permutation(min(len(vectors), 10 * count))[:count]
    centres, words = vectors[seeds], np.arange(len(vectors))
    for _ in range(_CLUSTERING_STEPS):
        nearest = np.concatenate(
            [(some @ centres.T).argmax(axis=1) for some in np.array_split(vectors, 16)]
        )
        centres = _unit(
            sparse.csr_array((weights, (nearest, words)), (len(centres), len(words))) @ vectors
        )
    return nearest.astype(np.int16)


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9), np.float32)
