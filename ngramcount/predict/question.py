"""What a prediction method is asked, and what it answers."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ngramcount.language.patterns import Context, Phrase
from ngramcount.language.places import MAX_ORDER
from ngramcount.language.tokens import MARKERS

# No method looks further than this many tokens from the blank.
REACH = MAX_ORDER - 1


def is_offered(filler: Phrase) -> bool:
    """Whether a ranking of the vocabulary may hold this."""
    return len(filler) == 1 and filler[0] not in MARKERS


class Question(NamedTuple):
    words: tuple[str | None, ...]  # REACH before the blank and REACH after it; None is unknown
    choices: tuple[Phrase, ...]  # none asks for the best words of the whole vocabulary

    @staticmethod
    def about(context: Context, choices: tuple[Phrase, ...]) -> Question:
        return Question(context.padded(REACH), choices)

    def ngrams(self, choice: Phrase, order: int) -> Iterator[tuple[Phrase, int]]:
        """With the choice in place, each word that it is or conditions, after its known history.

        Also where that n-gram starts, counted from the start of the choice.
        """
        tokens: Any = (
            self.words[REACH + 1 - order : REACH] + choice + self.words[REACH:][: order - 1]
        )
        known_from = 0
        for end, token in enumerate(tokens, 1):
            if token is None:
                known_from = end
                if end >= order:
                    return
            elif end >= order:
                start = max(known_from, end - order)
                yield tokens[start:end], start - (order - 1)

    def __str__(self) -> str:
        words = [*self.words[:REACH], "_", *self.words[REACH:]]
        known = [i for i, word in enumerate(words) if word is not None]
        return " ".join(word or "*" for word in words[known[0] : known[-1] + 1])


class Prediction(NamedTuple):
    ranking: Sequence[Phrase]  # the best first
    p: Sequence[float | None]
    level: str | None = None
    # The probabilities to charge bits by, where `p` may be 0 or unknown.
    smoothed: Sequence[float] | None = None
