"""Feeds damaged and worst-case input to every scanner. Run it with NUMBA_BOUNDSCHECK=1."""

import io
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from brute_force import google_lines, pick_words, write

from ngramcount.ingestion.aggregate import aggregate
from ngramcount.ingestion.blocks import read_block, write_block
from ngramcount.ingestion.budget import Budget
from ngramcount.ingestion.columns import keyed_rows, row_groups
from ngramcount.ingestion.job import Job
from ngramcount.ingestion.options import make_options
from ngramcount.ingestion.readers import open_reader
from ngramcount.ingestion.settings import new_settings
from ngramcount.kernels.keys import gather
from ngramcount.sources.content import open_content
from ngramcount.sources.rows import Rows
from ngramcount.sources.shape import Hints, Shape
from ngramcount.sources.source import find_sources
from ngramcount.sources.streams import Unreadable
from ngramcount.sources.workspace import Limits
from ngramcount.store.manifest import primary_table

JUNK = [
    b"\t", b"\n", b"\r", b" ", b'"', b",", b"_", b"\0", b"9" * 19, b"_NOUN", b"<s> ", b" </s>",
    b"_END_", b"x" * 130, "Ⱥ".encode(),
]  # fmt: skip
NOT_UTF8 = [b"\xff", b"\xf0\x9f", b"\xc3", b"\x80"]
# The lines that make the most output from the least input.
DENSE = {
    "counts": [b"\t1\n", b"a\t1\n", b"x\n"],
    "google": [b"\t1999\t1\t1\t1\n", b"\t1999,1,1"],
    "text": [b"a\n\n", b"a.", b"!", "Ⱥ".encode()],
    "tokens": [b"a\n", b"a ", b"_END_ ", "Ⱥ".encode()],
}


def prove_that_checks_fire():
    """One read of a single byte and one wide copy, each just past its buffer."""
    data, offsets = np.zeros(64, np.uint8), np.array([0, 60], np.int32)
    for rows, room in (([1], 128), ([0], 63)):
        try:
            gather(
                data, offsets, np.array(rows, np.int32), np.zeros(room, np.uint8), offsets.copy()
            )
        except IndexError:
            continue
        sys.exit("bounds checks are off")


def random_content(rng, form, release, order, dated):
    if rng.random() < 0.2:
        lines = [rng.choice(DENSE[form]) * rng.randint(1, 400)]
    elif form == "google":
        years = {rng.choice([0, 1999, 9999]): rng.choice([0, 1, 2**55]) for _ in range(3)}
        ngrams = [pick_words(rng, order) for _ in range(12)]
        lines = [line.encode() for ngram in ngrams for line in google_lines(release, ngram, years)]
    else:
        ending = "\t5\n" if form == "counts" else "\n"
        lengths = [order if form == "counts" else rng.randint(1, 30) for _ in range(12)]
        lines = [(" ".join(pick_words(rng, length)) + ending).encode() for length in lengths]
    content = bytearray(b"".join(lines))
    for _ in range(rng.choice([0, 1, 5, 40])):
        at = rng.randint(0, len(content))
        junk = JUNK if form in ("text", "tokens") else JUNK + NOT_UTF8
        content[at : at + rng.choice([0, 0, 1, 9])] = rng.choice(junk)
    if form in ("text", "tokens"):
        content = content.decode(errors="ignore").encode()
    return b't,y\n"%s",9999\n' % content.replace(b'"', b'""') if dated else content


def scan(job, shape, path):
    """All the way from bytes to Parquet's columns and back. Returns the rows made."""
    space, batches = job.workspace, []
    space.out.tally[:] = 0
    with open_content(*find_sources([path], job.root)) as content:
        reader = open_reader(job, content, shape, lambda line: None)
        while block := reader.read(space):
            batches += reader.scan(block, space)
    batches.append(space.drain())
    made = 0
    for order in {order for batch in batches for order in batch}:
        rows = Rows.joined([batch[order] for batch in batches if order in batch])
        table = primary_table(order, reader.windows)
        write_block(file := io.BytesIO(), aggregate(rows, job.database), compress=bool(order % 2))
        file.seek(0)
        for group in row_groups(Rows.joined([read_block(file)]), table):
            plain = [
                c.dictionary_decode() if hasattr(c, "dictionary") else c for c in group.columns
            ]
            decoded = type(group).from_arrays(plain, group.schema.names)
            decoded.validate(full=True)
            made += keyed_rows(decoded, table).length
    return made


def fuzz(folder, seeds):
    rows_made = Counter()
    for seed in seeds:
        rng = random.Random(seed)
        form, order = rng.choice(list(DENSE)), rng.randint(1, 9)
        is_text = form in ("text", "tokens")
        release = rng.choice(["2009", "2012", "2020", *([None] if form == "counts" else [])])
        dated = is_text and rng.random() < 0.5
        options = rng.choice([{}, {}, {"where": "A != of"}, {"containing": "the,a"}]) | {
            "lowercase": rng.random() < 0.5,
            "min_count": rng.choice([0, 3]) if form == "google" else 0,
            "order": order,
        }
        settings = new_settings(make_options(options), form, release, order)
        limits = Limits(rng.choice([1, 7, 64, 1000]), rng.choice([40, 200, 1000]))
        hints = Hints(text_column="t", year_column="y") if dated else Hints()
        job = Job(folder / "store", folder, settings, Budget(1, 10**7, limits), hints)
        shape = Shape(
            form, "csv" if dated else "lines", release if form == "google" else None, order
        )
        for _ in range(10):
            path = write(folder / "input", random_content(rng, form, release, order, dated))
            try:
                rows_made[form] += scan(job, shape, path)
            except Unreadable:
                continue
            except Exception as error:
                error.add_note(f"seed {seed}")
                raise
    return rows_made


if __name__ == "__main__":
    prove_that_checks_fire()
    with tempfile.TemporaryDirectory() as folder:
        made = fuzz(Path(folder), range(int(sys.argv[1])))
    print(*sorted(+made))
