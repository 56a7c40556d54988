"""The prediction methods by name, and which one a store uses by default."""

from collections.abc import Callable, Sequence

from ngramcount.errors import UsageError
from ngramcount.predict.chain import Chain
from ngramcount.predict.method import Method
from ngramcount.query.inquiry import Inquiry
lazy from ngramcount.predict.combined import Combined
lazy from ngramcount.predict.kneser_ney import KneserNey
lazy from ngramcount.predict.language_model import unsupported
lazy from ngramcount.predict.naive_bayes import NaiveBayes
lazy from ngramcount.predict.stupid_backoff import StupidBackoff
lazy from ngramcount.predict.sumlm import SumLM

# Naming a class outside a lambda would import it at once.
METHODS: dict[str, Callable[[Inquiry], Method]] = {
    "chain": Chain,
    "naive-bayes": lambda inquiry: NaiveBayes(inquiry),
    "stupid-backoff": lambda inquiry: StupidBackoff(inquiry),
    "sumlm": lambda inquiry: SumLM(inquiry),
    "kneser-ney": lambda inquiry: KneserNey(inquiry),
    "combined": lambda inquiry: Combined(inquiry),
}


def open_method(inquiry: Inquiry, name: str | None = None, chain: str | None = None) -> Method:
    """Without a name, the most accurate that the store supports."""
    has_context = (inquiry.order or inquiry.highest_order) > 1
    name = name or ("combined" if has_context and chain is None else "chain")
    if name not in METHODS:
        raise UsageError(f"--method is one of {', '.join(METHODS)}, not {name!r}")
    if name == "chain":
        return Chain(inquiry, chain)
    if chain is not None:
        raise UsageError("--chain goes with --method chain")
    return METHODS[name](inquiry)


def open_methods(
    inquiry: Inquiry, names: str | Sequence[str] | None, chain: str | None = None
) -> list[Method]:
    """`all` is every method that the store supports."""
    listed = ",".join([names] if isinstance(names, str) else names or ()).replace(" ", "")
    chosen = list(dict.fromkeys(listed.split(",")))
    if listed == "all":
        chosen = [name for name in METHODS if name != "kneser-ney" or not unsupported(inquiry)]
    own_levels = "chain" in chosen
    return [
        open_method(inquiry, name, None if own_levels and name != "chain" else chain)
        for name in chosen
    ]
