"""Exact out-of-core n-gram counts, conditional probabilities and word prediction.

import ngramcount

ngramcount.ingest("books", "5gram/", no_years=True)
ngramcount.open("books").prob("P(C | A=will, C in {affect,effect})")
"""

from ngramcount.errors import NgramError, UsageError
lazy from ngramcount.api import Store, curve, estimate, ingest, merge, open, verify

__all__ = [
    "NgramError",
    "Store",
    "UsageError",
    "curve",
    "estimate",
    "ingest",
    "merge",
    "open",
    "verify",
]
