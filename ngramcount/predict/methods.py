"""The prediction methods by name, and which one a store uses by default."""

from collections.abc import Sequence
from importlib import import_module

from ngramcount.errors import UsageError
from ngramcount.predict.chain import Chain
from ngramcount.predict.method import Method
from ngramcount.query.inquiry import Inquiry
lazy from ngramcount.predict.language_model import unsupported

# Each has a module of its name, imported on first use.
METHODS = {
    "chain": "Chain",
    "naive-bayes": "NaiveBayes",
    "stupid-backoff": "StupidBackoff",
    "sumlm": "SumLM",
    "kneser-ney": "KneserNey",
    "combined": "Combined",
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
    module = import_module(f"ngramcount.predict.{name.replace('-', '_')}")
    method: Method = getattr(module, METHODS[name])(inquiry)
    return method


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
