"""`curve`: accuracy against the size of the training corpus, after Banko and Brill (2001)."""

import contextlib
import io
import os
import random
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from ngramcount.errors import NgramError, SourceError, UsageError
from ngramcount.ingestion.coordinator import ingest
from ngramcount.ingestion.options import Options
from ngramcount.ingestion.progress import Progress
from ngramcount.predict.cases import TestFormat, required_text_format, with_head
from ngramcount.predict.evaluate import evaluate
from ngramcount.predict.language_model import unsupported
from ngramcount.predict.methods import open_methods
from ngramcount.predict.passages import TextFormat
from ngramcount.predict.sets import SetNames, choice_sets
from ngramcount.query.answer import Answer, records
from ngramcount.query.inquiry import Inquiry
from ngramcount.query.relation import Row, relation_of
from ngramcount.sources.documents import document_lines
from ngramcount.sources.lexicon import Lexicon
from ngramcount.sources.source import Names, Source, find_sources
from ngramcount.sources.streams import ChunkStream, Unreadable, line_chunks
from ngramcount.sources.workspace import Limits
from ngramcount.store.database import connect, database_share
from ngramcount.store.snapshot import Snapshot

DEFAULT_POINTS = 5
DEFAULT_METHODS = ("chain", "naive-bayes", "kneser-ney", "combined")

# Each training set is this many times the one before.
_GROWTH = 10**0.5
_LINES_A_CHUNK = 5000
_HELD_OUT_SHARE = 0.1
# Neighbouring sentences share their subject, so they stay on one side of the split.
_SENTENCES_TOGETHER = 20
_COLUMNS = {
    "tokens": "BIGINT",
    "method": "VARCHAR",
    **dict.fromkeys(("cases", "errors"), "BIGINT"),
    **dict.fromkeys(("accuracy", "low", "high"), "DOUBLE"),
}


def learning_curve(
    corpus: Names,
    tests: Names,
    choices: SetNames,
    sets_file: str | os.PathLike[str] | None,
    methods: str | Sequence[str] | None,
    points: int,
    options: Options,
) -> Answer:
    """Without tests, a tenth of the corpus is held out. The training sets are nested samples."""
    if not 2 <= points <= 20:
        raise UsageError("--points is from 2 to 20")
    rows: list[Row] = []
    with (
        tempfile.TemporaryDirectory(dir=options.temp_dir, prefix="ngramcount-") as name,
        contextlib.ExitStack() as pins,  # Windows deletes no open file
    ):
        folder = Path(name)
        store, held_out = folder / "store", folder / "held-out.tokens"
        test_sources = find_sources(tests, store)
        shards = [folder / f"{number}.tokens" for number in range(points)]
        sizes, is_prose = _deal(
            find_sources(corpus, store), shards, None if test_sources else held_out, options
        )
        test_format: TestFormat | None = None if test_sources else "tokens"
        test_sources = test_sources or find_sources([held_out], store)
        if any(source.pipe for source in test_sources):
            raise UsageError("the test text is read once for each size, so it cannot be a pipe")
        ingesting = Options(
            format="tokens", release="2012" if is_prose else None, order=options.order,
            lowercase=options.lowercase, memory=options.memory, jobs=options.jobs,
        )  # fmt: skip
        tokens = 0
        with Progress(options.progress).bar("Training", sum(sizes), " tokens") as advance:
            for shard, size in zip(shards, sizes, strict=True):
                if not size:
                    continue
                ingest(store, [shard], ingesting)
                tokens += size
                inquiry = Inquiry(
                    Snapshot(store, database_share(options.memory) if options.memory else None)
                )
                pins.callback(inquiry.snapshot.unpin)
                sets = choice_sets(
                    choices, sets_file, inquiry.dialect, options.encoding, or_usual=True
                )
                usual = [
                    n for n in DEFAULT_METHODS if n != "kneser-ney" or not unsupported(inquiry)
                ]
                opened = open_methods(inquiry, methods or usual)
                encoding = "utf-8" if test_format else options.encoding
                scores = list(
                    records(evaluate(opened, sets, test_sources, test_format, encoding).scores)
                )
                rows += [
                    (
                        tokens,
                        s["method"],
                        s["cases"],
                        s["errors"],
                        1 - s["error_rate"],
                        1 - s["high"],
                        1 - s["low"],
                    )
                    for s in scores[-len(opened) :]
                ]
                pins.close()
                advance(size)
    if not rows:
        raise NgramError("the corpus has no text to train on")
    return Answer([relation_of(connect(), _COLUMNS, rows)])


def _deal(
    corpus: Sequence[Source], shards: Sequence[Path], held_out: Path | None, options: Options
) -> tuple[list[int], bool]:
    """Deal the sentences out at random. Returns each shard's tokens, and whether any was prose."""
    shares = [_GROWTH ** (number + 1 - len(shards)) for number in range(len(shards))]
    dice, sizes, dealt = random.Random(0), [0] * len(shards), 0
    forms: set[TextFormat] = set()

    lexicon = Lexicon("2012", Limits())

    def read(source: Source) -> Iterator[bytes]:
        head, lines = with_head(document_lines(source, options.encoding))
        given: TextFormat | None = options.format if options.format in ("text", "tokens") else None
        forms.add(form := given or required_text_format(source, head))
        chunks = line_chunks(lines, _LINES_A_CHUNK)
        try:
            yield from io.BufferedReader(
                ChunkStream(lexicon.tokenise(chunks) if form == "text" else chunks)
            )
        except Unreadable as problem:
            raise SourceError(source.name, problem.reason, problem.line) from None

    with contextlib.ExitStack() as opened:
        files = [opened.enter_context(path.open("wb")) for path in (*shards, held_out) if path]
        for tokens in filter(None, (line.split() for source in corpus for line in read(source))):
            is_held = held_out and dealt // _SENTENCES_TOGETHER % round(1 / _HELD_OUT_SHARE) == 1
            shard = -1 if is_held else dice.choices(range(len(shards)), cum_weights=shares)[0]
            files[shard].write(b" ".join(tokens) + b"\n")
            sizes[shard] += 0 if is_held else len(tokens)
            dealt += 1
    return sizes, "text" in forms
