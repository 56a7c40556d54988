"""`check`: flags words that a writer has probably confused."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from ngramcount.errors import NgramError, UsageError
from ngramcount.language.sentences import Word
from ngramcount.predict.capitals import capitals_of, with_initial
from ngramcount.predict.cases import Case, CaseMaker, known_text_format, with_head
from ngramcount.predict.markdown import is_markdown, prose_blocks
from ngramcount.predict.method import Method
from ngramcount.predict.passages import Speller, TextFormat, tokens_of
from ngramcount.predict.sets import ChoiceSet
from ngramcount.predict.windows import ENOUGH_OCCURRENCES, Shape
from ngramcount.query.answer import Answer
from ngramcount.query.batch import CHUNK_LINES
from ngramcount.query.relation import Relation, Row
from ngramcount.sources.documents import document_lines
from ngramcount.sources.source import Source

# How often a writer is taken to pick the wrong word of a set.
DEFAULT_SLIP_RATE = 0.005
_COLUMNS = {
    "path": "VARCHAR",
    "line": "BIGINT",
    "column": "BIGINT",
    "found": "VARCHAR",
    "suggested": "VARCHAR",
    "p": "DOUBLE",
}


def check(
    method: Method,
    sets: Sequence[ChoiceSet],
    documents: Sequence[Source],
    slip_rate: float | None = None,
    form: TextFormat | None = None,
    encoding: str = "utf-8",
) -> Answer:
    """The answer is a failure if anything was flagged."""
    slip_rate = DEFAULT_SLIP_RATE if slip_rate is None else slip_rate
    if not 0 < slip_rate < 1:
        raise UsageError("--slip-rate is a probability, such as 0.01")
    inquiry = method.inquiry
    sets = _judgeable(method, sets)
    maker = CaseMaker(sets, method.windows, placed=True)
    cases = chain.from_iterable(_cases(maker, source, form, encoding) for source in documents)

    def flags(some: list[Case]) -> Iterator[Row]:
        predictions = method.predict([case.question for case in some])
        for case, found in zip(some, predictions, strict=True):
            choices = case.question.choices
            p = dict(zip(found.ranking, found.smoothed or found.p, strict=True))
            best, written = p[found.ranking[0]] or 0.0, p[choices[case.answer]] or 0.0
            # Bayes' rule: the context's evidence against the writer's usually being right.
            if best > written and best * slip_rate > written * (1 - slip_rate):
                column, text = _as_written(case.words, case.tokens)
                typed = list(sets[case.set_number].values())[choices.index(found.ranking[0])]
                yield case.source, case.line, column + 1, text, _in_place_of(text, typed), best

    def chunks() -> Iterator[Relation]:
        while True:
            some = list(islice(cases, CHUNK_LINES))
            rows = list(flags(some)) if some else []
            answer.is_failure |= bool(rows)
            yield inquiry.relation_of(_COLUMNS, rows)
            if len(some) < CHUNK_LINES:
                return

    answer = inquiry.answer(chunks())
    return answer


def _judgeable(method: Method, sets: Sequence[ChoiceSet]) -> list[ChoiceSet]:
    windows, speller = method.windows, Speller(method.windows)
    spelled = [speller.choices(each) for each in sets]
    forms = {
        choice: {choice, (with_initial(choice[0]), *choice[1:])}
        for choices in filter(windows.can_compare, spelled)
        for choice in choices
        if windows.place(Shape((), (), len(choice)))
    }
    counts = windows.alone(tuple(chain.from_iterable(forms.values()))) if forms else {}
    known = {
        c for c in forms if sum(counts.get(form, 0) for form in forms[c]) >= ENOUGH_OCCURRENCES
    }
    judged = [
        each
        for each, choices in zip(sets, spelled, strict=True)
        if known.issuperset(choices) and windows.can_compare(choices)
    ]
    if len(judged) < len(sets):
        names = " ".join(",".join(each.values()) for each in sets if each not in judged)
        reason = f"this store cannot judge {names}: it has too few of a word, or filtered it out"
        if not judged:
            raise NgramError(reason)
        method.inquiry.note(reason)
    return judged


def _cases(
    maker: CaseMaker, source: Source, form: TextFormat | None, encoding: str
) -> Iterator[Case]:
    head, lines = with_head(document_lines(source, encoding))
    if form == "tokens" or not is_markdown(source.file_name, [] if form else head):
        yield from maker.in_text(
            source.name, lines, form or known_text_format(source, head) or "text"
        )
        return
    for lines_before, block in prose_blocks("".join(lines)):
        for case in maker.in_text(source.name, block, "text"):
            yield case._replace(line=case.line + lines_before)


def _as_written(words: Sequence[Word], tokens: Iterable[int]) -> tuple[int, str]:
    """The column at which these tokens of the words start, and their text."""
    text = " ".join(word.text for word in words)
    plain, spans, at = text.replace("’", "'"), [], 0
    for token in tokens_of(words):
        # A token may be spelled otherwise than its text, as `not` is in `don't`.
        match = re.compile(re.escape(token)).search(plain, at) or re.compile(r"[\w']+|\Z").search(
            plain, at
        )
        spans.append(match.span() if match else (at, at))
        at = spans[-1][1]
    own = [spans[number] for number in tokens]
    return words[0].column + own[0][0], text[own[0][0] : own[-1][1]]


def _in_place_of(written: str, typed: str) -> str:
    # `I` has a capital wherever it stands.
    suggestion = typed if written == "I" else capitals_of(written)(typed)
    return suggestion.replace("'", "’") if "’" in written else suggestion
