"""The methods that give each choice a log score, and how scores become a prediction."""

import heapq
import json
import math
from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from ngramcount.language.patterns import Phrase
from ngramcount.predict.cache import Cache
from ngramcount.predict.method import Method
from ngramcount.predict.question import Prediction, Question, is_offered
from ngramcount.predict.windows import Shape

Scores = list[list[float]]  # by question and choice

# Without choices, the candidates are the commonest fillers of each of these windows.
_CANDIDATE_WINDOWS = [
    Shape.spanning(*sides)
    for sides in ((4, 0), (3, 0), (2, 0), (1, 0), (2, 1), (1, 2), (1, 1), (0, 2), (0, 1))
]
_CANDIDATES_A_WINDOW = 15
_OPEN_WIDTH = _CANDIDATES_A_WINDOW * (len(_CANDIDATE_WINDOWS) + 1)
_COMMON_WORDS = 1000
_SCORED_AT_ONCE = 300_000


class ScoringMethod(Method):
    # Scores are multiplied by this, so that p is as often right as it says. See docs/methods.md.
    sharpness = 1.0

    @abstractmethod
    def scores(self, questions: Sequence[Question]) -> Scores:
        """For questions that have choices. Only differences within a question matter."""

    def predict(self, questions: Sequence[Question], top: int = 1) -> list[Prediction]:
        predictions: list[Prediction] = []
        widest = max((len(q.choices) or _OPEN_WIDTH + top for q in questions), default=1)
        step = max(_SCORED_AT_ONCE // widest, 1)
        for start in range(0, len(questions), step):
            asked = questions[start : start + step]
            some = self._with_candidates(asked, top)
            for original, question, p in zip(
                asked, some, self.probabilities(asked, some), strict=True
            ):
                best = sorted(range(len(p)), key=p.__getitem__, reverse=True)
                predictions.append(
                    Prediction([question.choices[i] for i in best], [p[i] for i in best])
                )
                if self.inquiry.is_explaining:
                    self.explain(original, "p", dict(zip(question.choices, p, strict=True)))
        return predictions

    def probabilities(self, asked: Sequence[Question], completed: Sequence[Question]) -> Scores:
        """`completed` is `asked` with candidates wherever there were no choices."""
        return list(map(self.normalised, asked, self.scores(completed), strict=True))

    def normalised(self, asked: Question, scores: list[float]) -> list[float]:
        return softmax(scores, self.sharpness)

    @cached_property
    def cache(self) -> Cache:
        return Cache(self.inquiry)

    def _with_candidates(self, questions: Sequence[Question], top: int) -> list[Question]:
        open_questions = [question for question in questions if not question.choices]
        if not open_questions:
            return list(questions)
        most = max(top, _CANDIDATES_A_WINDOW)
        common = self._common_words(most)
        candidates = [dict.fromkeys(common) for _ in open_questions]
        for shape in _CANDIDATE_WINDOWS:
            best: dict[int, list[Phrase]] = {}
            found = self.windows.counts(shape, open_questions)
            for own, counts in zip(candidates, found, strict=True):
                if counts and id(counts) not in best:
                    offered = sorted(filter(is_offered, counts))
                    best[id(counts)] = heapq.nlargest(most, offered, key=counts.__getitem__)
                own.update(dict.fromkeys(best.get(id(counts), ())))
        remaining = iter(candidates)
        return [q if q.choices else q._replace(choices=tuple(next(remaining))) for q in questions]

    def _common_words(self, wanted: int) -> list[Phrase]:
        kept = max(wanted, _COMMON_WORDS)

        def write(path: Path) -> None:
            counts = self.windows.alone(())
            words = heapq.nlargest(kept, sorted(filter(is_offered, counts)), key=counts.__getitem__)
            path.write_text(json.dumps(words))

        words = self.cache.fitted(
            f"common-{kept}.json", write, lambda path: json.loads(path.read_bytes())
        )
        return [tuple(word) for word in words[:wanted]]


def softmax(scores: Sequence[float], sharpness: float = 1.0) -> list[float]:
    best = max(scores, default=0.0)
    weights = [math.exp(sharpness * (score - best)) for score in scores]
    total = sum(weights)
    return [weight / total for weight in weights]
