"""Time queries on stores of about 10 and 100 million 5-grams, beside DuckDB and SQLite.

The peer is DuckDB over one unsorted Parquet file of the same 5-grams. Queries are drawn from text
that the store has not seen, half where the centre word is frequent and half where it is rare.
"""

import json
import random
import sqlite3
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from statistics import median

import click
import duckdb

import ngramcount
from benchmarks.measure import (
    NGRAMCOUNT,
    Comparison,
    best_of,
    output_of,
    report,
    seconds_of,
    work_option,
)
from benchmarks.text_files import corpus_option, larger_text, plain_copy
from ngramcount.store.database import literal

# Tokens that give about 100 million distinct 5-grams.
LARGE_TOKENS = 140_000_000
BATCH_LINES = 100_000
OUR_SAMPLES, PEER_SAMPLES = 60, 6
PLACES = "abcde"
CHAIN = ("abde", "abd", "bd", "b", "")

Window = Sequence[str]

held_out_option = click.option(
    "--held-out",
    required=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Other tokenised text, which the stores do not see.",
)


class Subject:
    """A store, and the same 5-grams as one unsorted file."""

    def __init__(self, work: Path, text: Path) -> None:
        self.path = work / f"{text.stem}.store"
        self.file = work / f"{text.stem}.parquet"
        ngramcount.ingest(self.path, text)
        self.store = ngramcount.open(self.path)
        self.peer = duckdb.connect(
            config={"temp_directory": str(work / "spill"), "memory_limit": "12GB"}
        )
        if not self.file.exists():
            shuffled = "select * from ngrams order by hash(a, b, c, d, e)"
            output_of([NGRAMCOUNT, "sql", self.path, shuffled, "-o", self.file, "--memory", "8GB"])
        self.peer.execute(f"create view ngrams as from {literal(str(self.file))}")
        self.peer.execute("set parquet_metadata_cache = true; set enable_progress_bar = false")


def unseen_windows(text: Path) -> list[Window]:
    sentences = [line.split() for line in text.read_text(encoding="utf-8").splitlines()]
    windows = [s[i : i + 5] for s in sentences for i in range(len(s) - 4)]
    plain = [w for w in windows if not any(set(word) & set('_*{}\\"') for word in w)]
    random.Random(1).shuffle(plain)
    return plain


def _frequent_and_rare(windows: list[Window]) -> list[Window]:
    counts = Counter(window[2] for window in windows)
    frequent = (w for w in windows if counts[w[2]] > len(windows) // 2000)
    rare = (w for w in windows if counts[w[2]] <= len(windows) // 20000)
    return [w for pair in zip(frequent, rare, strict=False) for w in pair][:OUR_SAMPLES]


def _equal(window: Window, places: str) -> str:
    return " and ".join(f"{p} = {literal(window[PLACES.index(p)])}" for p in places) or "true"


def _level(places: str) -> tuple[Callable, Callable]:
    def ours(store: ngramcount.Store, w: Window) -> object:
        given = "".join(f'{p}="{w[PLACES.index(p)]}", ' for p in places)
        return store.prob(f'P(C | {given}C in {{"{w[2]}",effect}})')

    def sql(w: Window) -> str:
        where = f"{_equal(w, places)} and c in ({literal(w[2])}, 'effect')"
        return f"select c, sum(count) from ngrams where {where} group by c"

    return ours, sql


def _blanks(fixed: str, span: str) -> tuple[Callable, Callable]:
    def ours(store: ngramcount.Store, w: Window) -> object:
        return store.search(
            " ".join(w[PLACES.index(p)] if p in fixed else "_" for p in span), top=10
        )

    def sql(w: Window) -> str:
        grouped = f"select {', '.join(span)}, sum(count) as n from ngrams where {_equal(w, fixed)}"
        return f"{grouped} group by all order by n desc limit 10"

    return ours, sql


def _phrase(places: str) -> tuple[Callable, Callable]:
    return (
        lambda store, w: store.count(" ".join(w[PLACES.index(p)] for p in places)),
        lambda w: f"select sum(count) from ngrams where {_equal(w, places)}",
    )


LOOKUPS = {
    "Count of 5 words": _phrase("abcde"),
    "Count of 2 words": _phrase("bc"),
    **{
        f"`P(C\\|{','.join(level.upper())})`".replace("\\|)", ")"): _level(level) for level in CHAIN
    },
    "Next word after 3": _blanks("bcd", "bcde"),
    "Next word after 1": _blanks("c", "cd"),
}
OPEN_BLANKS = {
    "`the _ of`": _blanks("ce", "cde"),
    "`_ _ effect`": _blanks("c", "abc"),
    "`go into _ on January`": _blanks("abde", "abcde"),
}


def _median_ms(run: Callable[[Window], object], windows: Sequence[Window]) -> float:
    return 1000 * median(seconds_of(run, window) for window in windows)


def compare_lookups(small: Subject, large: Subject, windows: list[Window]) -> Iterator[Comparison]:
    for name, (ours, sql) in (LOOKUPS | OPEN_BLANKS).items():
        at_10, at_100 = (
            _median_ms(lambda w, s=s, f=ours: f(s.store, w), windows) for s in (small, large)
        )
        peer = _median_ms(
            lambda w, f=sql: large.peer.execute(f(w)).fetchall(), windows[:PEER_SAMPLES]
        )
        must, aim = (30, 200) if name in LOOKUPS else (5, 30)
        yield Comparison(name, at_100, "DuckDB, Parquet", peer, must, aim, unit="ms")
        if name in LOOKUPS:
            yield Comparison(name, at_100, "ours at 10 million", at_10, 2, at_most=True, unit="ms")


def compare_table(subject: Subject, work: Path) -> Iterator[Comparison]:
    out = work / "table.parquet"
    sql = (
        "copy (select *, sum(count) over (partition by b, d)::bigint as total, count / total as p"
        f" from (select b, c, d, sum(count)::bigint as count from {literal(str(subject.file))}"
        f" group by all)) to {literal(str(out))}"
    )
    peer = best_of(1, [sys.executable, "-c", f"import duckdb; duckdb.execute({sql!r})"])
    ours = best_of(1, [NGRAMCOUNT, "prob", subject.path, "P(C | B, D)", "-o", out])
    yield Comparison(
        "`P(C\\|B,D)`, whole, to Parquet",
        ours.wall_seconds,
        "DuckDB, Parquet",
        peer.wall_seconds,
        1,
        2,
    )
    # No table is sorted by B among 5-grams, so this one must spill.
    spilling = ["P(C | B, D)", "--order", "5", "--memory", "1GB", "-o", out]
    peak = best_of(1, [NGRAMCOUNT, "prob", subject.path, *spilling]).peak_bytes / 1e9
    job = "The same from 5-grams, peak memory"
    yield Comparison(job, peak, "`--memory 1GB`", 1, must=1, at_most=True, unit="GB")


def compare_shell(subject: Subject) -> Iterator[Comparison]:
    bare = best_of(20, [sys.executable, "-c", "import duckdb; duckdb.sql('select 1').fetchall()"])
    for command in (
        ["count", "go into effect on january"],
        ["prob", "P(C | B=no, C in {affect,effect})"],
        ["predict", "go into _ on january", "--choices", "affect,effect", "--method", "chain"],
    ):
        ours = best_of(20, [NGRAMCOUNT, command[0], subject.path, *command[1:]]).wall_seconds
        job = f"One `{command[0]}` from the shell"
        yield Comparison(
            job, 1000 * ours, "importing DuckDB", 1000 * bare.wall_seconds, 2, 1.3, True, "ms"
        )


def compare_batches(subject: Subject, windows: list[Window], work: Path) -> Iterator[Comparison]:
    lines, out = work / "queries.txt", work / "answers.tsv"
    read = (
        f"(select row_number() over () as line, string_split(column0, ' ') as w from read_csv("
        f"{literal(str(lines))}, header = false, delim = '\x01', quote = '', escape = ''))"
    )
    asked = (
        f"select line, {', '.join(f'w[{i}] as {p}' for i, p in enumerate(PLACES, 1))} from {read}"
    )
    ngrams = literal(str(subject.file))

    def timed(job: str, arguments: list[str], sql: str) -> Comparison:
        script = f"import duckdb; duckdb.execute({f'copy ({sql}) to {literal(str(out))}'!r})"
        peer = best_of(2, [sys.executable, "-c", script]).wall_seconds
        ours = best_of(2, [NGRAMCOUNT, *arguments, "-o", out], stdin=lines).wall_seconds
        return Comparison(job, ours, "one DuckDB join", peer, must=2, aim=5)

    lines.write_text("".join(" ".join(w) + "\n" for w in windows[:BATCH_LINES]), encoding="utf-8")
    yield timed(
        "100,000 lines through `count`",
        ["count", str(subject.path)],
        f"with q as ({asked}) select line, coalesce(count, 0) from q left join"
        f" (from {ngrams} semi join q using (a, b, c, d, e)) using (a, b, c, d, e) order by line",
    )
    lines.write_text(
        "".join(f"{a} {b} _ {d} {e}\n" for a, b, _, d, e in windows[:BATCH_LINES]), encoding="utf-8"
    )
    joins = "".join(map(_level_join, range(len(CHAIN)), CHAIN, strict=True))
    first = ", ".join(
        f"coalesce({', '.join(f'{name}{i}' for i in range(5))})" for name in ("word", "p")
    )
    yield timed(
        "100,000 lines through `predict --method chain`",
        ["predict", str(subject.path), "--method", "chain", "--choices", "than,then"],
        f"with rows as materialized (from {ngrams} where c in ('than', 'then'))"
        f" select line, {first} from ({asked}){joins} order by line",
    )


def _level_join(number: int, level: str) -> str:
    keys = "".join(f"{place}, " for place in level)
    counts = f"select {keys}c, sum(count) as n from rows group by all"
    best = f"select {keys}arg_max(c, n) as word{number}, max(n) / sum(n) as p{number}"
    on = f"using ({', '.join(level)})" if level else "on true"
    return f" left join ({best} from ({counts}) group by all) {on}"


def compare_databases(
    subject: Subject, size: str, windows: list[Window], work: Path
) -> Iterator[Comparison]:
    """A native DuckDB table and an indexed SQLite table, each in our own sort order."""
    ours, sql = LOOKUPS["Count of 5 words"]
    our_ms = _median_ms(lambda w: ours(subject.store, w), windows)
    our_bytes = json.loads(output_of([NGRAMCOUNT, "info", subject.path, "--json"]))["bytes"]
    in_order = f"from {literal(str(subject.file))} order by c, b, d, a, e"
    for name, suffix in (("DuckDB table", ".duckdb"), ("SQLite index", ".sqlite")):
        path = work / f"ngrams{suffix}"
        path.unlink(missing_ok=True)
        started = time.perf_counter()
        if suffix == ".duckdb":
            database = duckdb.connect(path, config={"memory_limit": "8GB"})
            database.execute(f"create table ngrams as {in_order}; checkpoint")
        else:
            database = sqlite3.connect(path)
            database.executescript(
                "pragma journal_mode = off; pragma synchronous = off; create table ngrams"
                " (a, b, c, d, e, count, primary key (c, b, d, a, e)) without rowid"
            )
            rows = subject.peer.execute(in_order)
            while some := rows.fetchmany(100_000):
                database.executemany("insert into ngrams values (?, ?, ?, ?, ?, ?)", some)
            database.commit()
        built = f"{name}, built in {time.perf_counter() - started:.0f} s"
        theirs = _median_ms(lambda w, d=database: d.execute(sql(w)).fetchall(), windows)
        yield Comparison(f"Count of 5 words, {size}", our_ms, built, theirs, unit="ms")
        yield Comparison(
            f"Size, {size}",
            our_bytes / 1e9,
            name,
            path.stat().st_size / 1e9,
            at_most=True,
            unit="GB",
        )
        database.close()
        path.unlink()


JOBS = ("lookups", "table", "shell", "batches", "databases")


def compare(
    work: Path, corpus: Path, held_out: Path, jobs: Sequence[str] = JOBS
) -> Iterator[Comparison]:
    small = Subject(work, plain_copy(work, corpus))
    large = Subject(work, larger_text(work, corpus, LARGE_TOKENS))
    windows = unseen_windows(plain_copy(work, held_out))
    sample = _frequent_and_rare(windows)
    comparisons = {
        "lookups": compare_lookups(small, large, sample),
        "table": compare_table(large, work),
        "shell": compare_shell(large),
        "batches": compare_batches(large, windows, work),
        "databases": chain(
            compare_databases(small, "10 million", sample, work),
            compare_databases(large, "100 million", sample, work),
        ),
    }
    for job in jobs:
        yield from comparisons[job]


@click.command(help=__doc__)
@work_option
@corpus_option
@held_out_option
@click.option("--job", "jobs", multiple=True, type=click.Choice(JOBS))
def main(work: Path, corpus: Path, held_out: Path, jobs: tuple[str, ...]) -> None:
    report(compare(work, corpus, held_out, jobs or JOBS))


if __name__ == "__main__":
    main()
