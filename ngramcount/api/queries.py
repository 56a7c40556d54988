"""A method for each command that reads counts."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Unpack

from ngramcount.api.base import Choices, OpenStore, QueryOptions, Texts
from ngramcount.api.paths import PathLike
from ngramcount.query.answer import Answer, first_rows, kept
from ngramcount.query.batch import listed
lazy from ngramcount import plots
lazy from ngramcount.query.count import count
lazy from ngramcount.query.estimators import Base, Estimator, Smoothing
lazy from ngramcount.query.export import Layout, export, layout_for, output_form
lazy from ngramcount.query.info import describe
lazy from ngramcount.query.output import checked_form, save
lazy from ngramcount.query.prob import PRIOR_COLUMNS, prob
lazy from ngramcount.query.search import Rank, search
lazy from ngramcount.query.sql import sql
lazy from ngramcount.query.trend import Period, trend
lazy from ngramcount.store.views import view_statements


class CountQueries[Result](OpenStore[Result]):
    def prob(
        self,
        query: str,
        *,
        smoothing: Smoothing | None = None,
        m: float | None = None,
        q: Base | None = None,
        prior: str | float | Mapping[str, float] | None = None,
        interval: float | None = None,
        naive: bool = False,
        top: int | None = None,
        plot: PathLike | None = None,
        **options: Unpack[QueryOptions],
    ) -> Result:
        """A joint, marginal or conditional probability, such as `P(C | B=no)`."""
        estimator = Estimator(smoothing, m, q, prior, interval, naive)
        if plot is not None:
            plots.check_plot(Path(plot))
        answer = first_rows(prob(self._inquiry(options), query, estimator, plot is not None), top)
        if plot is not None:
            rows = kept(answer)
            plots.plot_probability(Path(plot), query, Answer([rows]))
            answer.chunks = [rows.without(PRIOR_COLUMNS)]
        return self._deliver(answer)

    def count(self, patterns: Texts, **options: Unpack[QueryOptions]) -> Result:
        """One total for each pattern, such as `the {side,main} _ of`."""
        return self._deliver(count(self._inquiry(options), listed(patterns)))

    def search(
        self,
        pattern: str,
        *,
        rank: Rank = "count",
        min_count: int = 1,
        top: int | None = None,
        **options: Unpack[QueryOptions],
    ) -> Result:
        """The n-grams that match a pattern, the best first."""
        return self._deliver(
            first_rows(search(self._inquiry(options), pattern, rank, min_count), top)
        )

    def trend(
        self,
        patterns: str | Iterable[str],
        *,
        by: Period = "year",
        smooth: int = 0,
        plot: PathLike | None = None,
        **options: Unpack[QueryOptions],
    ) -> Result:
        """Each pattern's count by year or decade, and its share of the tokens."""
        answer = trend(
            self._inquiry(options),
            [patterns] if isinstance(patterns, str) else patterns,
            by,
            smooth,
        )
        if plot is not None:
            plots.plot_trend(Path(plot), answer)
        return self._deliver(answer)

    def sql(self, query: str, *, years: str | None = None, top: int | None = None) -> Result:
        """DuckDB SQL over the views `ngrams`, `ngram_years`, `totals` and `sources`."""
        return self._deliver(first_rows(sql(self.snapshot, query, years), top))

    def export(
        self,
        path: PathLike | None = None,
        *,
        format: Layout | None = None,
        where: str | None = None,
        containing: Choices | None = None,
        min_count: int = 1,
        by_year: bool = False,
        **options: Unpack[QueryOptions],
    ) -> Result | None:
        """Write the counts to a file for other tools; or with no path, return them."""
        layout = format or layout_for(Path(path) if path else None)
        answer = export(self._inquiry(options), layout, where, containing, min_count, by_year)
        if path is None:
            return self._deliver(answer)
        save(answer, Path(path), checked_form(Path(path), self.path, output_form(layout)))
        return None

    def info(self) -> dict[str, Any]:
        """The store's settings, sources, orders, years and size."""
        return describe(self.snapshot)

    def views_sql(self) -> str:
        """Statements that create the store's views in any DuckDB."""
        return "\n".join(view_statements(self.snapshot))
