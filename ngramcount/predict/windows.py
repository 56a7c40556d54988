"""Counts of the words around a blank, taken only from where the store's filter left them whole."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from ngramcount.errors import NgramError
from ngramcount.language.events import ALWAYS, NEVER, assign, outcomes
from ngramcount.language.patterns import Context, Phrase
from ngramcount.language.places import centre
from ngramcount.predict.question import REACH, Question
from ngramcount.query.alignment import outside_filter
from ngramcount.query.inquiry import Inquiry
from ngramcount.query.lookup import count_fillers

Counts = Mapping[Phrase, int]
NOTHING: Counts = {}
# With fewer occurrences of a word, a store cannot tell where it belongs.
ENOUGH_OCCURRENCES = 5


class Shape(NamedTuple):
    """Which words around a choice a window has, by their distance from it."""

    before: tuple[int, ...]  # negative
    after: tuple[int, ...]
    width: int = 1  # of the choice

    @staticmethod
    def spanning(before: int, after: int) -> Shape:
        return Shape(tuple(range(-before, 0)), tuple(range(1, after + 1)))

    def shown(self, question: Question) -> str:
        words = {d: question.words[REACH + d - (d > 0)] for d in (*self.before, *self.after)} | {
            0: "_"
        }
        return " ".join(words.get(d) or "*" for d in range(min(words), max(words) + 1))


class Placement(NamedTuple):
    order: int
    places: tuple[int, ...]  # of the words before, the choice, and the words after


class Windows:
    def __init__(self, inquiry: Inquiry) -> None:
        self.inquiry = inquiry
        self._settings = settings = inquiry.settings
        order = settings.order or inquiry.highest_order
        # In a store made with --where, the blank must lie where the filter is about.
        pinned = [place for place in range(order) if outcomes(settings.where, place) is not None]
        nearest = min(pinned or [centre(order)], key=lambda place: abs(place - centre(order)))
        self.anchor = None if settings.where == ALWAYS else nearest
        self.place = cache(self._place)
        self.can_compare = cache(self._can_compare)
        self.occurrences = cache(self._occurrences)

    def check_choices(self, choices: tuple[Phrase, ...]) -> None:
        if not choices and self._settings.containing:
            raise NgramError("a store made with --containing cannot rank all words; pass --choices")
        if not self.can_compare(choices):
            raise outside_filter(self.inquiry, f"a choice of {','.join(map(' '.join, choices))}")

    def counts(self, shape: Shape, questions: Sequence[Question]) -> list[Counts | None]:
        """What filled each question's blank amid the same words, among others perhaps.

        None if a word is unknown or a choice does not fit. Equal windows share one object.
        """
        distances = [*shape.before, *shape.after]
        indices = [REACH + distance - (distance > 0) for distance in distances]
        columns = [[question.words[index] for question in questions] for index in indices]
        contexts: list[Any] = list(zip(*columns, strict=True)) or [()] * len(questions)
        fitting = {
            choices
            for choices in {question.choices for question in questions}
            if all(self.place(shape._replace(width=len(choice))) for choice in choices or [("",)])
        }
        contexts = [
            context if question.choices in fitting and None not in context else None
            for question, context in zip(questions, contexts, strict=True)
        ]
        among: defaultdict[int, set[Phrase]] = defaultdict(set)
        for choice in {choice for choices in fitting for choice in choices}:
            among[len(choice)].add(choice)
        found: dict[Phrase, dict[Phrase, int]] = {}
        for width, choices in among.items():
            self._add_fillers(found, shape._replace(width=width), set(contexts) - {None}, choices)
        if () in fitting:
            asked = {c for q, c in zip(questions, contexts, strict=True) if not q.choices} - {None}
            self._add_fillers(found, shape, asked, None)
        return [None if context is None else found.get(context, NOTHING) for context in contexts]

    def _add_fillers(
        self,
        found: dict[Phrase, dict[Phrase, int]],
        shape: Shape,
        contexts: Collection[Phrase],
        among: Collection[Phrase] | None,
    ) -> None:
        placement = self.place(shape)
        if not placement or not contexts:
            return
        order, places = placement
        start, end = len(shape.before), len(shape.before) + shape.width
        around, blanks = places[:start] + places[end:], places[start:end]
        for context, filler, count in count_fillers(
            self.inquiry, order, around, contexts, blanks, among
        ):
            found.setdefault(context, {})[filler] = count

    def place_span(self, length: int, start: int | None) -> Placement | None:
        """For adjacent words. With `start`, they lie that far from a blank that fits too."""
        if start is None:
            found = self._fitted(range(max(length, 1)))
            return found and Placement(found[0], tuple(range(found[1], found[1] + length)))
        distances = range(start, start + length)
        found = self._fitted(sorted({0, *distances}))
        return found and Placement(found[0], tuple(found[1] + distance for distance in distances))

    def alone(self, choices: tuple[Phrase, ...]) -> Counts:
        """How often each choice occurs, or without choices each word."""
        (counts,) = self.counts(Shape((), ()), [Question.about(Context((), ()), choices)])
        return counts or NOTHING

    def _place(self, shape: Shape) -> Placement | None:
        distances = [
            *shape.before,
            *range(shape.width),
            *(d + shape.width - 1 for d in shape.after),
        ]
        found = self._fitted(distances)
        return found and Placement(found[0], tuple(found[1] + distance for distance in distances))

    def _fitted(self, distances: Sequence[int]) -> tuple[int, int] | None:
        """The order that holds words at these rising distances from the blank, and its place."""
        order = self.inquiry.order_for(distances[-1] - distances[0] + 1)
        if order is None:
            return None
        lowest, highest = -distances[0], order - 1 - distances[-1]
        blank = min(max(centre(order), lowest), highest) if self.anchor is None else self.anchor
        return (order, blank) if lowest <= blank <= highest else None

    def _occurrences(self, choices: tuple[Phrase, ...]) -> list[int]:
        counts = self.alone(choices)
        return [counts.get(choice, 0) for choice in choices]

    def _can_compare(self, choices: Iterable[Phrase]) -> bool:
        """Whether the filter let all the choices through on the same terms."""
        containing, where = self._settings.containing, self._settings.where
        if containing and not all(containing.intersection(choice) for choice in choices):
            return False
        terms = {assign(where, dict(enumerate(choice, self.anchor or 0))) for choice in choices}
        return len(terms) <= 1 and NEVER not in terms
