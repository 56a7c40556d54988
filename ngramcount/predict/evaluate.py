"""`evaluate`: how often methods choose the word that a writer chose."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import batched, chain
from typing import Any, NamedTuple, get_args

from ngramcount.errors import NgramError, UsageError
from ngramcount.language.patterns import Context
from ngramcount.predict.capitals import in_usual_capitals
from ngramcount.predict.cases import CaseMaker, TestFormat
from ngramcount.predict.chain import Chain
from ngramcount.predict.method import Method
from ngramcount.predict.question import Prediction, Question
from ngramcount.predict.sets import ChoiceSet
from ngramcount.query.answer import Answer
from ngramcount.query.batch import CHUNK_LINES
from ngramcount.query.relation import Row
from ngramcount.sources.source import Source
from ngramcount.terminal import shortened

# The normal quantile for a 95% interval.
_Z = 1.959964
_CALIBRATION_BINS = 10
_NO_LEVEL = "no counts"

COLUMNS = {
    "choices": "VARCHAR[]",
    "method": "VARCHAR",
    "cases": "BIGINT",
    "errors": "BIGINT",
    "error_rate": "DOUBLE",
    "low": "DOUBLE",
    "high": "DOUBLE",
    "bits": "DOUBLE",
    "calibration_error": "DOUBLE",
    "baseline": "DOUBLE",
    "levels": "STRUCT(pattern VARCHAR, used BIGINT, errors BIGINT)[]",
}
_MISTAKE_COLUMNS = {
    "path": "VARCHAR",
    "line": "BIGINT",
    "text": "VARCHAR",
    "right": "VARCHAR",
    "word": "VARCHAR",
    "p": "DOUBLE",
    "method": "VARCHAR",
}


class Evaluation(NamedTuple):
    scores: Answer
    mistakes: Answer


@dataclass
class _Score:
    cases: int = 0
    errors: int = 0
    baseline_errors: int = 0
    bits: float = 0.0
    used: Counter[str] = field(default_factory=Counter)
    wrong: Counter[str] = field(default_factory=Counter)
    # By confidence: the confidence stated, less the answers that were right.
    excess: list[float] = field(default_factory=lambda: [0.0] * _CALIBRATION_BINS)

    def add(self, found: Prediction, is_wrong: bool, bits: float, baseline_is_wrong: bool) -> None:
        self.cases += 1
        self.errors += is_wrong
        self.baseline_errors += baseline_is_wrong
        self.bits += bits
        self.used[found.level or _NO_LEVEL] += 1
        self.wrong[found.level or _NO_LEVEL] += is_wrong
        confidence = found.p[0] or 1 / len(found.ranking)
        self.excess[min(int(confidence * _CALIBRATION_BINS), _CALIBRATION_BINS - 1)] += (
            confidence - (not is_wrong)
        )

    def row(self, choices: list[str] | None, method: Method) -> Row:
        names = [*method.levels, *([_NO_LEVEL] if method.levels and self.used[_NO_LEVEL] else [])]
        levels = [{"pattern": n, "used": self.used[n], "errors": self.wrong[n]} for n in names]
        rates: Sequence[Any] = [None] * 6
        if self.cases:
            sums = (self.bits, sum(map(abs, self.excess)), self.baseline_errors)
            means = (number / self.cases for number in sums)
            rates = [self.errors / self.cases, *wilson_interval(self.errors, self.cases), *means]
        return choices, method.name, self.cases, self.errors, *rates, levels


def wilson_interval(errors: int, cases: int) -> tuple[float, float]:
    middle = (errors + _Z**2 / 2) / (cases + _Z**2)
    spread = _Z * math.sqrt(errors * (cases - errors) / cases + _Z**2 / 4) / (cases + _Z**2)
    return max(middle - spread, 0.0), min(middle + spread, 1.0)


def evaluate(
    methods: Sequence[Method],
    sets: Sequence[ChoiceSet],
    tests: Sequence[Source],
    form: TestFormat | None = None,
    encoding: str = "utf-8",
    keep_mistakes: bool = False,
) -> Evaluation:
    inquiry, windows = methods[0].inquiry, methods[0].windows
    if not sets:
        raise UsageError("say what to test with --choices, as in affect,effect, or --sets FILE")
    if form not in (None, *get_args(TestFormat)):
        raise UsageError(f"--format is one of {', '.join(get_args(TestFormat))}")
    for choices in sets:
        windows.check_choices(tuple(choices))
    usual = (in_usual_capitals(tuple(choices), windows) for choices in sets)
    bare = [Question.about(Context((), ()), choices) for choices in usual]
    by_frequency = Chain(inquiry, "P(C)").predict(bare)
    commonest = [
        q.choices.index(found.ranking[0]) for q, found in zip(bare, by_frequency, strict=True)
    ]

    if unseen := [c for f in by_frequency for c, p in zip(f.ranking, f.p, strict=True) if not p]:
        named = shortened(", ".join(repr(" ".join(choice)) for choice in unseen), 200)
        inquiry.note(f"the store has no counts for {named}")

    maker = CaseMaker(sets, windows)
    scores = {method: [_Score() for _ in range(len(sets) + 1)] for method in methods}
    mistakes: list[Row] = []
    every_case = chain.from_iterable(maker.read(test, form, encoding) for test in tests)
    for cases in batched(every_case, CHUNK_LINES, strict=False):
        for method in methods:
            predictions = method.predict([case.question for case in cases])
            for case, found in zip(cases, predictions, strict=True):
                right = case.question.choices[case.answer]
                rank = found.ranking.index(right)
                p = (found.smoothed or found.p)[rank] or 0.0
                bits = -math.log2(max(p, math.ulp(0.0)))
                for score in scores[method][case.set_number], scores[method][-1]:
                    score.add(found, rank > 0, bits, case.answer != commonest[case.set_number])
                if rank and keep_mistakes:
                    words = (
                        str(case.question),
                        " ".join(right),
                        " ".join(found.ranking[0]),
                    )
                    mistakes.append((case.source, case.line, *words, found.p[0], method.name))
    if maker.without_set:
        inquiry.note(f"{maker.without_set:,} cases were left out: their word is in no set")
    if not scores[methods[0]][-1].cases:
        raise NgramError("none of the choices occurs in the test text")

    names: list[list[str] | None] = [list(choices.values()) for choices in sets]
    names += [None] if len(sets) > 1 else []
    rows = [
        scores[method][i].row(name, method) for i, name in enumerate(names) for method in methods
    ]
    return Evaluation(
        inquiry.answer([inquiry.relation_of(COLUMNS, rows)]),
        inquiry.answer([inquiry.relation_of(_MISTAKE_COLUMNS, mistakes)]),
    )
