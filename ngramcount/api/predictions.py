"""A method for each command that predicts."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Unpack

from ngramcount.api.base import Choices, OpenStore, QueryOptions, Texts
from ngramcount.api.paths import PathLike, Paths, path_list
from ngramcount.errors import UsageError
from ngramcount.query.batch import listed
lazy from ngramcount.predict.cases import TestFormat
lazy from ngramcount.predict.check import check
lazy from ngramcount.predict.evaluate import evaluate
lazy from ngramcount.predict.fill import predict
lazy from ngramcount.predict.methods import open_method, open_methods
lazy from ngramcount.predict.passages import TextFormat
lazy from ngramcount.predict.perplexity import perplexity as perplexity_of
lazy from ngramcount.predict.score import score
lazy from ngramcount.predict.sets import choice_sets
lazy from ngramcount.query.output import checked_form, save
lazy from ngramcount.sources.source import find_sources


class Predictions[Result](OpenStore[Result]):
    def predict(
        self,
        texts: Texts,
        choices: Choices | None = None,
        *,
        method: str | None = None,
        chain: str | None = None,
        top: int = 1,
        **options: Unpack[QueryOptions],
    ) -> Result:
        """Fill the blank `_` of each text, from the choices or from the whole vocabulary."""
        predictor = open_method(self._inquiry(options), method, chain)
        return self._deliver(predict(predictor, listed(texts), choices, top))

    def score(self, texts: Texts, **options: Unpack[QueryOptions]) -> Result:
        """Each sentence's log10 probability under Kneser-Ney."""
        return self._deliver(score(self._inquiry(options), listed(texts)))

    def evaluate(
        self,
        tests: Paths,
        choices: str | Iterable[Choices] = (),
        *,
        sets: PathLike | None = None,
        method: str | Sequence[str] | None = None,
        chain: str | None = None,
        format: TestFormat | None = None,
        encoding: str = "utf-8",
        mistakes: PathLike | None = None,
        perplexity: bool = False,
        **options: Unpack[QueryOptions],
    ) -> Result:
        """Score methods on test text. `choices` is one set, as `"a,b"`, or a list of sets."""
        inquiry, sources = self._inquiry(options), find_sources(path_list(tests), self.path)
        if perplexity:
            other_method = method and method not in ("kneser-ney", ["kneser-ney"], ("kneser-ney",))
            if choices or sets or mistakes or chain or other_method or format == "cases":
                raise UsageError(
                    "--perplexity scores whole sentences by Kneser-Ney, without choices"
                )
            return self._deliver(perplexity_of(inquiry, sources, format, encoding))
        form = None if mistakes is None else checked_form(Path(mistakes), self.path)
        evaluation = evaluate(
            open_methods(inquiry, method, chain),
            choice_sets(choices, sets, inquiry.dialect, encoding),
            sources,
            format,
            encoding,
            keep_mistakes=mistakes is not None,
        )
        if mistakes is not None and form:
            save(evaluation.mistakes, Path(mistakes), form)
        return self._deliver(evaluation.scores)

    def check(
        self,
        documents: Paths,
        choices: str | Iterable[Choices] = (),
        *,
        sets: PathLike | None = None,
        method: str | None = None,
        slip_rate: float | None = None,
        format: TextFormat | None = None,
        encoding: str = "utf-8",
        **options: Unpack[QueryOptions],
    ) -> Result:
        """The words in prose or Markdown that were probably meant to be others."""
        inquiry = self._inquiry(options)
        chosen = choice_sets(choices, sets, inquiry.dialect, encoding, or_usual=True)
        sources = find_sources(path_list(documents), self.path)
        return self._deliver(
            check(open_method(inquiry, method), chosen, sources, slip_rate, format, encoding)
        )
