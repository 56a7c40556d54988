"""Events: conditions on the words and the year of an n-gram, and reasoning about them."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

from ngramcount.errors import UsageError
from ngramcount.language.places import YEAR

FIRST_YEAR = 0
LAST_YEAR = 9999
# Stands for a word that no event names: it is not Unicode text, so no query can hold it.
OTHER_WORD = "\ud800"
# Reasoning about an event is exponential at worst, so it stops after visiting this many atoms.
MAX_STEPS = 300_000


@dataclass(frozen=True)
class WordIn:
    place: int
    words: frozenset[str]


@dataclass(frozen=True)
class YearIn:
    first: int
    last: int


@dataclass(frozen=True)
class Not:
    event: Event


@dataclass(frozen=True)
class And:
    parts: tuple[Event, ...]


@dataclass(frozen=True)
class Or:
    parts: tuple[Event, ...]


Atom = WordIn | YearIn
Event = Atom | Not | And | Or

ALWAYS: Event = And(())
NEVER: Event = Or(())


def word_in(place: int, words: Iterable[str]) -> Event:
    members = frozenset(words)
    return WordIn(place, members) if members else NEVER


def holds_word(words: Collection[str], order: int) -> Event:
    """That an n-gram of this order has one of the words in some place."""
    return any_of(*(word_in(place, words) for place in range(order)))


def negate(event: Event) -> Event:
    if event in (ALWAYS, NEVER):
        return NEVER if event == ALWAYS else ALWAYS
    return event.event if isinstance(event, Not) else Not(event)


def all_of(*events: Event) -> Event:
    return _join(And, events, NEVER, frozenset.intersection)


def any_of(*events: Event) -> Event:
    return _join(Or, events, ALWAYS, frozenset.union)


def _join(
    kind: type[And] | type[Or],
    events: Iterable[Event],
    decisive: Event,
    merge: Callable[..., frozenset[str]],
) -> Event:
    """Flatten the events, and merge the word sets that concern one place."""
    sets: dict[int, list[frozenset[str]]] = {}
    others: list[Event] = []
    for event in events:
        for part in event.parts if isinstance(event, kind) else (event,):
            if isinstance(part, WordIn):
                sets.setdefault(part.place, []).append(part.words)
            else:
                others.append(part)
    parts = [word_in(place, merge(*sets[place])) for place in sorted(sets)] + others
    if decisive in parts:
        return decisive
    return parts[0] if len(parts) == 1 else kind(tuple(parts))


def atoms(event: Event) -> Iterator[Atom]:
    if isinstance(event, Not):
        yield from atoms(event.event)
    elif isinstance(event, And | Or):
        for part in event.parts:
            yield from atoms(part)
    else:
        yield event


def variables(event: Event) -> set[int]:
    return set(map(_variable, atoms(event)))


def _variable(atom: Atom) -> int:
    return atom.place if isinstance(atom, WordIn) else YEAR


def rewrite(event: Event, replace: Callable[[Atom], Event]) -> Event:
    """The event with each atom replaced, and simplified."""
    if isinstance(event, Not):
        return negate(rewrite(event.event, replace))
    if isinstance(event, And | Or):
        join = all_of if isinstance(event, And) else any_of
        return join(*(rewrite(part, replace) for part in event.parts))
    return replace(event)


def shift(event: Event, by: int) -> Event:
    """The same event, `by` places to the right."""
    return rewrite(
        event, lambda atom: WordIn(atom.place + by, atom.words) if type(atom) is WordIn else atom
    )


def assign(event: Event, values: Mapping[int, str | int]) -> Event:
    """What is left of the event once these variables have these values."""

    def settle(atom: Atom) -> Event:
        if isinstance(atom, WordIn) and atom.place in values:
            return ALWAYS if values[atom.place] in atom.words else NEVER
        if isinstance(atom, YearIn) and YEAR in values:
            return ALWAYS if atom.first <= int(values[YEAR]) <= atom.last else NEVER
        return atom

    return rewrite(event, settle)


def outcomes(event: Event, place: int) -> frozenset[str] | None:
    """The words that the event confines a place to, or None if it leaves the place open."""
    if isinstance(event, WordIn) and event.place == place:
        return event.words
    if not isinstance(event, And | Or):
        return None
    found = [outcomes(part, place) for part in event.parts]
    closed = [words for words in found if words is not None]
    if isinstance(event, And):
        return frozenset.intersection(*closed) if closed else None
    return frozenset().union(*closed) if len(closed) == len(found) else None


class Effort:
    """The work that is left for one question about an event."""

    def __init__(self) -> None:
        self._steps_left = MAX_STEPS

    def remainders(
        self, event: Event, variable: int, values: Iterable[str | int]
    ) -> Iterator[Event]:
        """What is left of the event for each of these values."""
        # Copying a hundred words costs about as much as visiting an atom.
        steps = sum(1 + len(a.words) // 100 if type(a) is WordIn else 1 for a in atoms(event))
        for value in values:
            self._steps_left -= steps
            if self._steps_left < 0:
                raise UsageError(
                    "this condition ties too many words and places together; simplify it,"
                    " or use `sql`"
                )
            yield assign(event, {variable: value})


def possible(event: Event) -> bool:
    """Whether any n-gram at all could satisfy the event."""
    effort = Effort()
    impossible = {NEVER}

    def search(event: Event) -> bool:
        if event == ALWAYS or isinstance(event, WordIn):
            return True
        if event in impossible:
            return False
        if isinstance(event, Or):
            return any(map(search, event.parts))
        variable = _least_mentioned(event)[0]
        if any(map(search, effort.remainders(event, variable, _telling_values(event, variable)))):
            return True
        impossible.add(event)
        return False

    return search(event)


def confined_to(event: Event, kept: Iterable[int]) -> Event:
    """What the event demands of these variables, the others being free to take any value."""
    effort = Effort()

    def release(event: Event, variable: int) -> Event:
        if variable not in variables(event):
            return event
        if isinstance(event, Or):
            return any_of(*dict.fromkeys(release(part, variable) for part in event.parts))
        if isinstance(event, And) and sum(variable in variables(p) for p in event.parts) == 1:
            return all_of(*(release(part, variable) for part in event.parts))
        values = _telling_values(event, variable)
        return any_of(*dict.fromkeys(effort.remainders(event, variable, values)))

    kept = set(kept)
    for variable in _least_mentioned(event):
        if variable not in kept:
            event = release(event, variable)
    return event


def named_words(event: Event, place: int) -> frozenset[str]:
    sets = (atom.words for atom in atoms(event) if type(atom) is WordIn and atom.place == place)
    return frozenset().union(*sets)


def implies(event: Event, consequence: Event) -> bool:
    return not possible(all_of(event, negate(consequence)))


def stand_ins(event: Event, place: int) -> dict[str, str]:
    """For each word that the event names in a place, one word for all those it treats alike."""
    memberships: dict[str, list[int]] = {}
    for number, atom in enumerate(atoms(event)):
        if isinstance(atom, WordIn) and atom.place == place:
            for word in atom.words:
                memberships.setdefault(word, []).append(number)
    first: dict[tuple[int, ...], str] = {}
    return {word: first.setdefault(tuple(sets), word) for word, sets in memberships.items()}


def _least_mentioned(event: Event) -> list[int]:
    """The event's variables. Those that it mentions least split it into the fewest cases."""
    mentions = Counter(map(_variable, atoms(event)))
    return sorted(mentions, key=mentions.__getitem__)


def _telling_values(event: Event, variable: int) -> Iterable[str | int]:
    """One value of the variable for each way in which the event can treat it."""
    if variable != YEAR:
        return [*dict.fromkeys(stand_ins(event, variable).values()), OTHER_WORD]
    spans = [atom for atom in atoms(event) if isinstance(atom, YearIn)]
    edges = {FIRST_YEAR, *(span.first for span in spans), *(span.last + 1 for span in spans)}
    return [year for year in edges if FIRST_YEAR <= year <= LAST_YEAR]
