"""Gives choices the capitals of the place in which they stand."""

import re
from collections.abc import Callable

from ngramcount.language.fold import fold
from ngramcount.language.patterns import Phrase
from ngramcount.language.tokens import START
from ngramcount.predict.windows import ENOUGH_OCCURRENCES, Windows
lazy from ngramcount.language.sentences import is_break, word_flags

Capitals = Callable[[str], str]

_OWN_CAPITAL_ODDS = 10
_SENTENCE_END = re.compile(r"""\w[.!?]["'”’)]*\s*$""")


def as_typed(text: str) -> str:
    return text


def with_initial(text: str) -> str:
    return text[:1].upper() + text[1:]


def capitals_of(written: str) -> Capitals:
    if len(written) > 1 and written.isupper():
        return str.upper
    return with_initial if written[:1].isupper() else as_typed


def capitals_at_blank(text: str) -> Capitals:
    """For prose as it was typed. Only a whole sentence shows that a first blank starts one."""
    if text.islower() and text[0].isalnum():
        return as_typed
    if text.isupper() and len(set(re.findall(r"\b[^\W\d_]{2,}\b", text))) > 2:
        return str.upper
    before, _, after = text.replace(START, "*").partition("_")
    lead = before.rstrip(" \"'“‘([")
    if not lead:
        return with_initial if _SENTENCE_END.search(after) else as_typed
    if not _SENTENCE_END.search(lead) or before.islower():
        return as_typed
    return with_initial if is_break(word_flags(lead.split()[-1]), word_flags("Word")) else as_typed


def in_usual_capitals(choices: tuple[Phrase, ...], windows: Windows) -> tuple[Phrase, ...]:
    """A list may have `Than` for `than`, but the capital of `I` is its own."""
    folded = tuple(tuple(map(fold, choice)) for choice in choices)
    if folded == choices or len(set(folded)) < len(choices):
        return choices
    pairs = zip(windows.occurrences(choices), windows.occurrences(folded), strict=True)
    is_own = [typed >= _OWN_CAPITAL_ODDS * lower for typed, lower in pairs]
    usual = tuple((choices if own else folded)[i] for i, own in enumerate(is_own))
    return usual if windows.can_compare(usual) else choices


def spelled_for_store(
    choices: tuple[Phrase, ...], capitals: Capitals, windows: Windows
) -> tuple[Phrase, ...]:
    """The choices with these capitals, if the store knows them so and tells them apart."""
    if capitals is as_typed or windows.inquiry.dialect.lowercase:
        return choices
    spelled = tuple(tuple(capitals(" ".join(choice)).split(" ")) for choice in choices)
    if len(set(spelled)) < len(choices) or not windows.can_compare(spelled):
        return choices
    # That a word never starts a sentence is evidence. That it is never shouted is not.
    enough = max if capitals is with_initial else min
    return spelled if enough(windows.occurrences(spelled)) >= ENOUGH_OCCURRENCES else choices
