"""Split text into tokens the way a Google Books release did.

Every rule looks at one whitespace-delimited word, so a caller may apply it once to each distinct
word and reuse the answer. Patterns are compiled on first use, to keep the import cheap.
"""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from itertools import pairwise

from ngramcount.language.tokens import MARKERS, Release


def word_set(words: str) -> frozenset[str]:
    """The words of a space-separated list."""
    return frozenset(words.split())


# Abbreviations that lead into something else, so never end a sentence.
LEADING_ABBREVIATIONS = word_set(
    "adm brig capt cf cmdr col cpl dr e.g fr gen gov hon i.e insp lieut lt maj messrs mlle mme mr "
    "mrs ms mt pres prof pvt rep rev sen sgt supt v viz vs"
)
_ABBREVIATIONS = LEADING_ABBREVIATIONS | word_set(
    "al approx apr ariz assn asst aug ave blvd bros calif ch cit co colo conn corp dec dept dist "
    "ed eds eq esp esq etc feb fla fol ft govt hr hrs ibid inc incl jan jr jul jun kan ky lb lbs "
    "ltd md mich minn misc mo mont nev nos nov oct okla oz pp pt rd sep sept sq sr st tenn tex "
    "thurs tues univ va vol vols vt wis wm wyo yd yds yr yrs"
)
# In lower case these are ordinary words.
_CAPITALISED_ABBREVIATIONS = word_set(
    "Ala Ark Art Chap Del Fig Figs Ga Ill Ind La Mar Mass Miss Neb No Ore Pa Sec Stat Wash"
)

_CLITICS = word_set("s m re ve ll")
# After any other word, 'd is an old past tense (lean'd), which Google leaves whole.
_TAKES_WOULD = word_set("i you he she it we they that there who what where when why how")
_AUXILIARIES = word_set(
    "are could dare did do does had has have is may might must need ought should was were would"
)
_NEGATED = {f"{verb}n't": verb for verb in _AUXILIARIES} | {
    "can't": "can",
    "cannot": "can",
    "shan't": "shall",
    "won't": "will",
}

_PLAIN_FORMS = {
    **dict.fromkeys("‘’‚‛", "'"),
    **dict.fromkeys("“”„‟", '"'),
    **dict.fromkeys("‐‑‒–", "-"),
    "\N{ZERO WIDTH SPACE}": " ",
}
_JOINERS = "\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"
_HEBREW_WORD_SIGNS = "׳״"
_ALWAYS_ALONE = frozenset(',;:!?)]"')

# `\w` omits combining marks, and a class of them all is slow to compile. So the patterns run on a
# copy of the text in which this character, which `normalise` removes, stands for each mark.
_MARK = "\x01"
_LETTER = rf"[\w{_MARK}]"
_SHARP = rf"[A-GJXa-gjx]\#(?!{_LETTER})"
_PLUSES = rf"\+++(?!{_LETTER})"
_SYMBOL = rf"\S{_MARK}*"
_TOKEN_2009 = rf"""
    {_SHARP}
  | (?: \$\d++(?:\.\d++)? | \d++\.\d++ ) (?![\w{_MARK}&])
  | [\w{_MARK}&]++ (?: '[sS](?!{_LETTER}) | {_PLUSES} )?
  | {_SYMBOL}
"""
_TOKEN_2012 = rf"""
    {_SHARP}
  | (?: (?:(?<![\w{_MARK}.])\.)? \d++ (?:[-.,:/]\d++)* | {_LETTER} ) {_LETTER}*+
    (?: [.'&]{_LETTER}++ )*
    (?: \.(?!\.) | {_PLUSES} )?
  | ' (?: (?i:{"|".join(sorted(_CLITICS))}|d) | \d\ds? ) (?!{_LETTER}|'\B)
  | \.{{2,}} | -{{2,}} | \*{{2,}} | ''
  | {_SYMBOL}
"""
SPACED_WORD = re.compile(r"[^ \t\n\r\f\v]+")


def tokenise(text: str, release: Release | None) -> list[str]:
    """The tokens of `text`. With no release, it is only split at ASCII whitespace."""
    words = SPACED_WORD.findall(text)
    if release is None:
        return words
    return [token for word in words for token in split_word(word, release)]


def split_word(word: str, release: Release = "2012") -> list[str]:
    """The tokens, possibly none, of a string that holds no ASCII whitespace."""
    if _is_plain(word):
        return [word]
    head, last = word[:-1], word[-1:]
    if last in _ALWAYS_ALONE and _is_plain(head):
        return [head, last]
    if last == "." and _is_plain(head):
        return [word] if release != "2009" and is_abbreviation(head) else [head, last]

    text = normalise(word)
    if release == "2009":
        tokens = _scan(_TOKEN_2009, text)
    else:
        candidates = _scan(_TOKEN_2012, text.replace("—", "--").replace("…", "..."))
        tokens = [token for candidate in candidates for token in _split_ending(candidate)]
    if "_" in text:
        return [part for token in tokens for part in _split_marker(token)]
    return tokens


def is_abbreviation(stem: str) -> bool:
    """Whether a full stop after `stem` belongs to it, as in `Mr.`, `J.` and `Ph.D.`."""
    if len(stem) == 1:
        return stem.isupper() or stem.islower()
    if "." in stem:
        return all(len(part) <= 2 and part.isalpha() for part in stem.split("."))
    return stem.lower() in _ABBREVIATIONS or stem in _CAPITALISED_ABBREVIATIONS


def normalise(word: str) -> str:
    """`word` in NFC, with straight quotes, nothing invisible, and " " for every separator."""
    if word.isascii() and word.isprintable():
        return word
    text = word.translate(_PLAIN_CHARACTERS)
    if not text.isprintable():
        text = _compiled(f"[{_JOINERS}]+").sub(_joiner_if_spelling, text)
    # Normalising takes time quadratic in a run of marks, so absurdly long runs go in slices.
    long_runs = _compiled(_MARK + "{32}").finditer(text.translate(_MARKS_MASKED))
    cuts = [0, *(run.end() for run in long_runs), len(text)]
    return "".join([unicodedata.normalize("NFC", text[i:j]) for i, j in pairwise(cuts)])


def _is_plain(word: str) -> bool:
    return word.isalnum() and word.lower() != "cannot" and unicodedata.is_normalized("NFC", word)


def _scan(pattern: str, text: str) -> list[str]:
    if text.isascii():
        return _compiled(pattern).findall(text)
    matches = _compiled(pattern).finditer(text.translate(_MARKS_MASKED))
    return [text[match.start() : match.end()] for match in matches]


def _split_ending(word: str) -> list[str]:
    """Detach the full stop, clitics and negation that end a word."""
    if len(word) == 1 or _is_plain(word):
        return [word]
    if word[-1] == "." and word[-2] != "." and not is_abbreviation(word[:-1]):
        return [*_split_ending(word[:-1]), "."]
    parts = word.split("'")
    clitics = []
    while len(parts) > 1 and parts[0] and _is_clitic(parts[-1], after=parts[-2]):
        clitics.append("'" + parts.pop())
    return [*_split_negation("'".join(parts)), *reversed(clitics)]


def _is_clitic(ending: str, after: str) -> bool:
    ending = ending.lower()
    return ending in _CLITICS or (ending == "d" and after.lower() in _TAKES_WOULD)


def _split_negation(word: str) -> list[str]:
    verb = _NEGATED.get(word.lower())
    if verb is None:
        return [word]
    if word.isupper():
        return [verb.upper(), "NOT"]
    return [word[0] + verb[1:], "not"]


def _split_marker(token: str) -> list[str]:
    """Break up text that spells a marker, which would otherwise be counted as one."""
    return ["_", token[1:-1], "_"] if token in MARKERS else [token]


def _joiner_if_spelling(match: re.Match[str]) -> str:
    """Persian and Indic words are spelt with joiners; anywhere else they are noise."""
    text, (start, end) = match.string, match.span()
    neighbours = text[start - 1 : start] + text[end : end + 1]
    letters = [c for c in neighbours if c >= "\u0590" and unicodedata.category(c)[0] in "LM"]
    return match[0] if len(letters) == 2 else ""


def _plain_form(character: str) -> str:
    if character in _PLAIN_FORMS:
        return _PLAIN_FORMS[character]
    category = unicodedata.category(character)
    if category == "Cc" or character.isspace():
        return " "
    if category == "Cs":
        return "\N{REPLACEMENT CHARACTER}"
    is_variation_selector = "\ufe00" <= character <= "\ufe0f"
    if is_variation_selector or (category == "Cf" and character not in _JOINERS):
        return ""
    return character


def _mask_mark(character: str) -> str:
    is_mark = unicodedata.category(character)[0] == "M"
    return _MARK if is_mark or character in _JOINERS + _HEBREW_WORD_SIGNS else character


class _LazyTranslation(dict[int, str]):
    """A `str.translate` table that works out each character when first met."""

    def __init__(self, translate: Callable[[str], str]) -> None:
        self._translate = translate

    def __missing__(self, code_point: int) -> str:
        self[code_point] = self._translate(chr(code_point))
        return self[code_point]


_PLAIN_CHARACTERS = _LazyTranslation(_plain_form)
_MARKS_MASKED = _LazyTranslation(_mask_mark)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.VERBOSE)
