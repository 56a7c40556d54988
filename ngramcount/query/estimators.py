"""From counts to probabilities. Every estimator is a Dirichlet prior and one of two summaries."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, get_args

lazy from scipy.special import betaincinv

from ngramcount.errors import UsageError
from ngramcount.language.dialect import Dialect
from ngramcount.language.patterns import parse_words, split_list

Smoothing = Literal["mle", "laplace", "m-estimate", "dirichlet", "map"]
Base = Literal["uniform", "marginal"]

# Added up over any sample space, it stays finite.
_MOST_PSEUDO_COUNT = 1e100


class Tally(NamedTuple):
    """An event, or the whole of its sample space."""

    seen: float
    prior: float = 0.0  # the pseudo-counts of its outcomes, added up
    outcomes: float = 1.0


def posterior_mean(event: Tally, whole: Tally) -> float | None:
    """Also the predictive probability; with no prior, the maximum-likelihood estimate."""
    weight = whole.seen + whole.prior
    return (event.seen + event.prior) / weight if weight > 0 else None


def posterior_mode(event: Tally, whole: Tally) -> float | None:
    return posterior_mean(
        *(Tally(each.seen, each.prior - each.outcomes) for each in (event, whole))
    )


def laplace(count: float, total: float, outcomes: int) -> float:
    return posterior_mean(Tally(count, 1), Tally(total, outcomes)) or 0.0


def beta_shape(event: Tally, whole: Tally) -> tuple[float, float]:
    """The Beta posterior of the event's probability."""
    inside = event.seen + event.prior
    return inside, max(whole.seen - event.seen, 0) + max(whole.prior - event.prior, 0)


def credible_intervals(
    shapes: Sequence[tuple[float, float]], mass: float
) -> list[tuple[float | None, float | None]]:
    """Equal-tailed. A Beta with a zero parameter is certain, and with two says nothing."""
    distinct = [shape for shape in set(shapes) if min(shape) > 0]
    inside, outside = ([float(shape[i]) for shape in distinct] for i in (0, 1))
    ends = [betaincinv(inside, outside, tail).tolist() for tail in ((1 - mass) / 2, (1 + mass) / 2)]
    known = dict(zip(distinct, zip(*ends, strict=True), strict=True))
    return [
        known.get(s) or ((float(s[0] > 0),) * 2 if max(s) > 0 else (None, None)) for s in shapes
    ]


class Estimator(NamedTuple):
    """The options of `prob` that choose how counts become probabilities."""

    smoothing: Smoothing | None = None
    m: float | None = None
    q: Base | None = None
    prior: str | float | Mapping[str, float] | None = None
    interval: float | None = None
    naive: bool = False

    def checked(self) -> Estimator:
        """With the smoothing filled in, which --m or --prior may imply."""
        implied: Smoothing = "mle" if self.m is None and self.q is None else "m-estimate"
        smoothing = self.smoothing or ("dirichlet" if self.prior is not None else implied)
        if smoothing not in get_args(Smoothing):
            raise UsageError(f"--smoothing is one of {', '.join(get_args(Smoothing))}")
        if self.q not in (None, *get_args(Base)):
            raise UsageError("--q is uniform or marginal")
        if (implied == "m-estimate") != (smoothing == "m-estimate") or (self.q and self.m is None):
            raise UsageError("--smoothing m-estimate needs --m, and --m and --q go only with it")
        if (self.prior is not None) != (smoothing in ("dirichlet", "map")):
            raise UsageError(
                "--smoothing dirichlet and map need --prior, which goes only with them"
            )
        if self.interval is not None and not 0 < self.interval < 1:
            raise UsageError("--interval is a probability, such as 0.95")
        _pseudo_count(self.m or 0, "--m")
        return self._replace(smoothing=smoothing)

    def pseudo_counts(self, dialect: Dialect) -> tuple[dict[str, float], float]:
        """Those of the named outcomes, and that of every other."""
        if not isinstance(self.prior, str | Mapping):
            return {}, _pseudo_count(1 if self.prior is None else self.prior, "--prior")
        if isinstance(self.prior, str):
            items = [item.rpartition("=")[::2] for item in split_list(self.prior) or [""]]
        else:
            items = [(word, str(number)) for word, number in self.prior.items()]
        numbers = [(word.strip(), _pseudo_count(number, "--prior")) for word, number in items]
        named = {parse_words([word], dialect)[0]: number for word, number in numbers if word}
        return named, next((number for word, number in numbers if not word), 0.0)


def _pseudo_count(number: str | float, option: str) -> float:
    try:
        if 0 <= float(number) <= _MOST_PSEUDO_COUNT:
            return float(number)
    except ValueError:
        pass
    example = " (2, or affect=2,effect=3)" if option == "--prior" else ""
    raise UsageError(f"{option} takes numbers from 0 to 1e100{example}, not {number!r}")
