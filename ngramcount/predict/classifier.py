"""For each set of choices, a logistic regression fitted on the store's own n-grams."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngramcount.language.patterns import Phrase
from ngramcount.predict.cache import Cache, digest
from ngramcount.predict.examples import Examples
from ngramcount.predict.features import ABSENT, features
from ngramcount.predict.language_model import LanguageModel
from ngramcount.predict.question import REACH, Question
from ngramcount.predict.windows import Windows
from ngramcount.predict.word_vectors import Floats, WordVectors, fit_vectors, pair_counts
lazy from ngramcount.predict.regression import fit

# Weights take room for each choice of each feature.
MOST_CHOICES = 12
_LEAST_EXAMPLES = 3
_JUDGED_AT_ONCE = 20_000
CACHE_BYTES = 1_000_000_000


class Fitted(NamedTuple):
    codes: NDArray[np.uint64]  # sorted, from ABSENT
    sparse: Floats
    dense: Floats
    examples: NDArray[np.int64]  # by choice

    @staticmethod
    def read(path: Path) -> Fitted:
        with np.load(path) as saved:
            return Fitted(*(saved[name] for name in Fitted._fields))

    def write(self, path: Path) -> None:
        with path.open("wb") as file:
            np.savez(file, **self._asdict())


class Verdicts(NamedTuple):
    scores: list[float]
    log_examples: list[float]  # how many different contexts each choice has


class Classifier:
    def __init__(self, windows: Windows, cache: Cache, model: LanguageModel | None) -> None:
        self._windows, self._cache, self._model = windows, cache, model
        self._examples = Examples(windows)

    def _can_judge(self, choices: Sequence[Phrase]) -> bool:
        if not 1 < len(choices) <= MOST_CHOICES:
            return False
        before, after = self._examples.reach(choices)
        return min(before, after) > 0

    def judge(self, questions: Sequence[Question]) -> dict[int, Verdicts]:
        """By index, for the questions whose choices can be judged."""
        by_set: defaultdict[tuple[Phrase, ...], list[int]] = defaultdict(list)
        for index, question in enumerate(questions):
            if any(question.words[REACH - 1 : REACH + 1]):
                by_set[question.choices].append(index)
        names = {c: f"set-{digest(sorted(c))}.npz" for c in filter(self._can_judge, by_set)}
        unfitted = {choices for choices in names if not self._cache.has(names[choices])}
        self._examples.prepare(unfitted)
        verdicts: dict[int, Verdicts] = {}
        for choices, name in names.items():
            fitted = self._cache.load(name, Fitted.read)
            if not fitted:
                self._examples.prepare([] if choices in unfitted else [*unfitted, choices])
                fitted = self._fit(tuple(sorted(choices)))
                self._cache.save(name, fitted.write)
            # Without a few examples of each choice, it would only learn which is commoner.
            indices = by_set[choices] if fitted.examples.min() >= _LEAST_EXAMPLES else []
            for start in range(0, len(indices), _JUDGED_AT_ONCE):
                some = indices[start : start + _JUDGED_AT_ONCE]
                found = self._verdicts(fitted, [questions[index] for index in some])
                verdicts.update(zip(some, found, strict=True))
        if unfitted:
            self._cache.trim("set-*.npz", CACHE_BYTES)
        return verdicts

    def _verdicts(self, fitted: Fitted, questions: Sequence[Question]) -> list[Verdicts]:
        choices = questions[0].choices
        reach, places = self._examples.reach(choices), list(map(sorted(choices).index, choices))
        contexts = [self._examples.context(question, reach) for question in questions]
        codes, vector_rows = features(contexts, self._vectors)
        found = np.minimum(np.searchsorted(fitted.codes, codes), len(fitted.codes) - 1)
        scores = fitted.sparse[found * (fitted.codes[found] == codes)].sum(axis=1)
        vectors = self._vectors.vectors[vector_rows].astype(np.float32)
        scores += np.einsum("npd,kpd->nk", vectors, fitted.dense)
        sizes = np.log1p(fitted.examples[places]).tolist()
        return [Verdicts(own, sizes) for own in scores[:, places].tolist()]

    @cached_property
    def _vectors(self) -> WordVectors:
        def write(path: Path) -> None:
            fit_vectors(
                self._windows,
                self._model.pairs() if self._model else pair_counts(self._windows),
                path,
            )

        return self._cache.fitted("vectors.npz", write, WordVectors.read)

    @cached_property
    def _wide_vectors(self) -> Floats:
        return self._vectors.vectors.astype(np.float32)

    def _fit(self, choices: tuple[Phrase, ...]) -> Fitted:
        chosen, contexts = self._examples.of(choices)
        answers, (codes, vector_rows) = (
            np.array(chosen, np.int32),
            features(contexts, self._vectors),
        )
        known, numbers = np.unique(np.append(np.uint64(ABSENT), codes), return_inverse=True)
        columns: NDArray[np.int32] = np.array(numbers[1:], np.int32).reshape(codes.shape)
        sparse, dense = fit(columns, vector_rows, self._wide_vectors, answers, len(choices))
        return Fitted(known, sparse, dense, np.bincount(answers, minlength=len(choices)))
