"""A weighted vote of a classifier and a language model, which err in different places."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from operator import mul
from typing import NamedTuple

from ngramcount.predict.kneser_ney import KneserNey
from ngramcount.predict.language_model import LanguageModel, unsupported
from ngramcount.predict.question import Question
from ngramcount.predict.scoring import Scores, ScoringMethod, softmax
from ngramcount.predict.sumlm import SumLM
from ngramcount.query.inquiry import Inquiry
lazy from ngramcount.predict.classifier import Classifier


class Votes(NamedTuple):
    classifier: float
    counts: float
    # Both voters favour the commoner word, and a new text need not, so some of that is taken back.
    frequency: float


# Fitted by benchmarks/tune.py.
WEIGHTS = {KneserNey.name: Votes(0.83, 0.27, -0.51), SumLM.name: Votes(1.01, 0.08, -0.55)}


class Combined(ScoringMethod):
    name = "combined"

    def __init__(self, inquiry: Inquiry) -> None:
        super().__init__(inquiry)
        aside = inquiry.for_another_thread()
        self.counts = SumLM(aside, in_rare_units=True) if unsupported(aside) else KneserNey(aside)

    def scores(self, questions: Sequence[Question]) -> Scores:
        return [
            self._weighed(votes) if votes else own
            for own, votes in self.votes(questions, questions)
        ]

    def probabilities(self, asked: Sequence[Question], completed: Sequence[Question]) -> Scores:
        """The counts answer alone where the classifier cannot, as for the whole vocabulary."""
        return [
            softmax(self._weighed(votes)) if votes else self.counts.normalised(question, own)
            for question, (own, votes) in zip(asked, self.votes(asked, completed), strict=True)
        ]

    def votes(
        self, asked: Sequence[Question], completed: Sequence[Question]
    ) -> list[tuple[list[float], list[Votes]]]:
        """By question: the scores from counts, and each choice's votes if there are any."""
        if isinstance(self.counts, KneserNey):
            self.counts.model.pairs()  # both voters need these
        # DuckDB works on the counts while Python works on the classifier.
        with ThreadPoolExecutor(1) as thread:
            counting = thread.submit(self.counts.scores, completed)
            try:
                if self.inquiry.snapshot.memory:
                    counting.result()  # one at a time, to stay within the budget
                verdicts = self._classifier.judge(asked) if any(q.choices for q in asked) else {}
                scores = counting.result()
            except BaseException:
                self.counts.inquiry.cursor.interrupt()
                raise
        votes = {}
        for index, (own, sizes) in verdicts.items():
            votes[index] = list(map(Votes, own, scores[index], sizes, strict=True))
            if self.inquiry.is_explaining:
                p = dict(zip(asked[index].choices, softmax(own), strict=True))
                self.explain(asked[index], "classifier p", p)
        return [(own, votes.get(index, [])) for index, own in enumerate(scores)]

    def _weighed(self, votes: list[Votes]) -> list[float]:
        return [sum(map(mul, WEIGHTS[self.counts.name], each, strict=True)) for each in votes]

    @cached_property
    def _classifier(self) -> Classifier:
        model = LanguageModel(self.inquiry) if isinstance(self.counts, KneserNey) else None
        return Classifier(self.windows, self.cache, model)
