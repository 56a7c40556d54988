"""Reads prose and tokenised text, from plain files or from records."""

import json
import re
import threading
from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from ngramcount.kernels.sentences import (
    YEAR_LINE,
    count_filled_lines,
    read_sentences,
    write_ngrams,
    write_windows,
)
from ngramcount.kernels.sieve import Sieve
from ngramcount.language.events import Event, assign, possible
from ngramcount.language.places import YEAR, centre
from ngramcount.language.tokens import OPENERS
from ngramcount.sources.content import Content
from ngramcount.sources.dates import read_year
from ngramcount.sources.lexicon import Lexicon
from ngramcount.sources.reader import Block, Reader, SetAside
from ngramcount.sources.records import Record, read_records
from ngramcount.sources.rows import Rows
from ngramcount.sources.shape import Container, Hints
from ngramcount.sources.streams import (
    CHUNK_BYTES,
    ChunkStream,
    Unreadable,
    chunks_of,
    decoded,
    last_white,
)
from ngramcount.sources.workspace import Workspace

_OPENING_MARKER = re.compile(rb"\s*(%s)\s" % "|".join(OPENERS).encode())
_WORD = re.compile(rb"\S*")
_LONG_WORD = "over {:,} bytes go by without a space or a line break"


class TextRules(NamedTuple):
    order: int
    keep_years: bool
    years: Event  # which years' documents to read
    sieve: Sieve | None  # None counts every n-gram, as windows
    lexicon: Lexicon | None  # None takes the text as tokenised
    longest_word: int


class TextReader(Reader):
    def __init__(
        self,
        content: Content,
        container: Container,
        hints: Hints,
        rules: TextRules,
        set_aside: SetAside,
    ) -> None:
        if container == "lines":
            text = self._plain_text(content, hints.encoding)
        else:
            text = self._record_text(read_records(content, container, hints))
        super().__init__(ChunkStream(rules.lexicon.tokenise(text) if rules.lexicon else text))
        self.text = text  # before tokenising; whoever takes it reads instead of this reader
        self.has_years = container != "lines" and bool(hints.year_column)
        self.windows = rules.sieve is None
        self._rules = rules
        self._set_aside = set_aside
        self._overlap = 0
        self._year = -1
        self._fault: Unreadable | None = None
        self._recording = threading.Lock()
        self._documents: Counter[int] = Counter()
        self._tokens: Counter[int] = Counter()

    def read(self, space: Workspace) -> Block | None:
        try:
            return None if self._ended else self._next_block(space)
        except Unreadable as fault:
            self._fault, self._ended = fault, True
            return None

    def _next_block(self, space: Workspace) -> Block:
        size, limits, data = self._start_block(space), space.limits, space.block
        overlap, self._overlap = self._overlap, 0
        while True:
            wanted = min(max(size + limits.block_bytes, 2 * size), limits.longest_block - 1)
            size = self._fill(space, size, wanted)
            if end := data.rfind(b"\n", 0, size) + 1:
                self._carry, unfinished = bytes(data[end:size]), False
                break
            # A sentence longer than the block: the next one repeats enough to go on from.
            end = last_white(data, size) + 1
            words = bytes(data[overlap:end]).rsplit(None, self._rules.order)
            # Whether a marker is one depends on the line's other end, so such a line stays whole.
            stays_whole = not overlap and _OPENING_MARKER.match(data, 0, size)
            if len(words) > self._rules.order and not stays_whole:
                repeated = b" ".join(words[1:]) + b" "
                self._carry, self._overlap = repeated + data[end:size], len(repeated)
                data[end - 1], unfinished = ord("\n"), True
                break
            if size == limits.longest_block - 1:
                stretch = "a line with sentence markers" if stays_whole else "an n-gram"
                raise Unreadable(f"{stretch} is longer than {limits.longest_line:,} bytes")
        block = Block(self._blocks, end, overlap, unfinished, self._year)
        if self.has_years and (dated := data.rfind(YEAR_LINE, 0, end)) >= 0:
            self._year = int(data[dated + 1 : dated + 5])
        return block

    def scan(self, block: Block, space: Workspace) -> Iterator[dict[int, Rows]]:
        order, keep_years, _, sieve, *_ = self._rules
        last, count = read_sentences(
            space.data, block.size, block.overlap, block.unfinished, block.year,
            order - 1 - centre(order), space.tokens, space.token_years, space.tokens_by_year,
        )  # fmt: skip
        if self.has_years:
            years = np.flatnonzero(space.tokens_by_year)
            with self._recording:
                self._tokens.update(
                    dict(zip(years.tolist(), space.tokens_by_year[years].tolist(), strict=True))
                )
            space.tokens_by_year[years] = 0
        write = write_windows if sieve is None else partial(write_ngrams, sieve=sieve)
        while last < count:
            last = write(
                space.tokens, space.token_years, last, count,
                order, keep_years, space.limits.batch_bytes, space.out,
            )  # fmt: skip
            if space.is_full:
                yield space.drain()

    def finish(self) -> None:
        if self._fault:
            raise self._fault
        self.totals = {year: (self._tokens[year], n) for year, n in self._documents.items()}

    def _plain_text(self, content: Content, encoding: str) -> Iterator[bytes]:
        in_line, line, open_word = False, 1, 0
        for text in decoded(chunks_of(content.read), encoding):
            chunk = text.encode()
            # A word over the limit spans chunks, so only their ends need a look.
            if open_word + _first_word_length(chunk) > self._rules.longest_word:
                raise Unreadable(_LONG_WORD.format(self._rules.longest_word), line)
            white = last_white(chunk, len(chunk))
            open_word = len(chunk) - white - 1 + (open_word if white < 0 else 0)
            line += chunk.count(b"\n")
            lines, in_line = count_filled_lines(np.frombuffer(chunk, np.uint8), in_line)
            self.lines["kept"] += lines
            yield chunk

    def _record_text(self, records: Iterator[Record]) -> Iterator[bytes]:
        """The documents, with a blank line between them and each after its year."""
        is_wanted = cache(lambda year: possible(assign(self._rules.years, {YEAR: year})))
        chunk = bytearray()
        for record in records:
            try:
                text, year = self._document(record)
            except ValueError as fault:
                self._reject(record, str(fault))
                continue
            if not text or (self.has_years and year is None):
                self.lines.update(("rejected", "no_year" if text else "no_text"))
            elif year is not None and not is_wanted(year):
                self.lines["filtered"] += 1
            else:
                self.lines["kept"] += 1
                if year is not None:
                    self._documents[year] += 1
                    chunk += b"%c%04d\n\n" % (YEAR_LINE, year)
                chunk += text + b"\n\n"
            if len(chunk) >= CHUNK_BYTES:
                yield bytes(chunk)
                chunk.clear()
        yield bytes(chunk)

    def _document(self, record: Record) -> tuple[bytes, int | None]:
        text = record.text
        if record.fault:
            raise ValueError(record.fault)
        if not isinstance(text, str | bytes | None):
            raise ValueError(f"the text is not a string: {text!r:.40}")
        try:
            plain = (text.decode() if isinstance(text, bytes) else text or "").encode()
        except UnicodeError:
            raise ValueError("the text is not valid Unicode") from None
        plain = plain.replace(b"\r\n", b"\n").replace(b"\r", b"\n").strip()
        longest = self._rules.longest_word
        if len(plain) > longest and any(
            m.end() - m.start() > longest for m in _WORD.finditer(plain)
        ):
            raise ValueError(_LONG_WORD.format(longest))
        return plain, read_year(record.year) if self.has_years else None

    def _reject(self, record: Record, reason: str) -> None:
        if not self._set_aside:
            raise Unreadable(reason, record.line)
        original = record.original
        line = original if isinstance(original, str) else json.dumps(original, default=str)
        self._set_aside(line.rstrip("\n").encode() + b"\n")
        self.lines["rejected"] += 1


def _first_word_length(chunk: bytes) -> int:
    return next(_WORD.finditer(chunk)).end()
