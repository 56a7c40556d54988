"""The tokens that mean something other than a word: markers and part-of-speech tags."""

from typing import Literal

Release = Literal["2009", "2012", "2020"]
Format = Literal["google", "counts", "text", "tokens"]
TEXT_FORMATS = ("text", "tokens")

START = "_START_"
END = "_END_"
LOST = "_LOST_"
MARKERS = (START, END, LOST)
SRILM_MARKERS = ("<s>", "</s>")
WEB1T_MARKERS = ("<S>", "</S>")
OPENERS, CLOSERS = zip((START, END), SRILM_MARKERS, WEB1T_MARKERS, strict=True)

PARTS_OF_SPEECH = (
    "NOUN", "VERB", "ADJ", "ADV", "PRON", "DET", "ADP", "NUM", "CONJ", "PRT", "X", ".", "PROPN",
)  # fmt: skip
TAG_SUFFIXES = tuple(f"_{part}" for part in PARTS_OF_SPEECH)
BARE_TAGS = (*(f"_{part}_" for part in PARTS_OF_SPEECH), "_ROOT_")


def is_tag(token: str) -> bool:
    """Whether Google would mean a part of speech by this token."""
    return token in BARE_TAGS or token[1:].endswith(TAG_SUFFIXES)
