"""The commands: output forms, batches, exit statuses, plots and what they import."""

import csv
import io
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pyarrow.parquet as pq
import pytest
from query_oracle import count_store

import ngramcount
from ngramcount.cli.main import run
from ngramcount.language.spreadsheet import unguard

BIG = 2**53 + 1
TOKENS = [
    '"', "\\", "';", "NULL", "NaN", "01", "%", "a\0b", "\x1b[2J", "\x7f", "a,b", "=1+1", "'=1", "_",
    "*", "{", "?", "$1", "日本", "\x85", "\u2028", "\\n", "a\rb",
]  # fmt: skip
COUNTS = {token: BIG + 2 * number for number, token in enumerate(TOKENS)}
COMMAND = [sys.executable, "-m", "ngramcount"]


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    lines = "".join(f"x {token}\t1999\t{count}\t1\n" for token, count in COUNTS.items())
    (folder / "odd.tsv").write_bytes(lines.encode())
    ngramcount.ingest(folder / "store", folder / "odd.tsv", format="google")
    return folder / "store"


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    counts = {"no effect": 3, "to affect": 2} | {f"w{n} x": 1 for n in range(20_000)}
    return count_store(tmp_path_factory.mktemp("plain"), counts).path


@pytest.fixture
def here(capsysbinary, monkeypatch):
    """Runs a command in this process, and gives its output and its notes."""

    def run_here(*arguments, terminal=False, status=0):
        monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
        found = run(list(map(str, arguments)))
        out, err = (stream.decode() for stream in capsysbinary.readouterr())
        assert found == status, err
        return out, err

    return run_here


def read_rows(path):
    if path.suffix == ".parquet":
        return pq.read_table(path).to_pylist()
    text = path.read_bytes().decode()
    if path.suffix == ".jsonl":
        return [json.loads(line) for line in text.split("\n")[:-1]]
    if path.suffix == ".csv":
        names, *rows = (map(unguard, row) for row in csv.reader(io.StringIO(text, newline="")))
    else:
        names, *rows = (line.split("\t") for line in text.split("\n")[:-1])
    names = list(names)
    return [dict(zip(names, row, strict=True)) for row in rows]


TYPEABLE = {"x " + re.sub("(.)", r"\\\1", t): n for t, n in COUNTS.items() if "\r" not in t}
QUOTED = ",".join('"' + re.sub(r'(["\\])', r"\\\1", token) + '"' for token in TOKENS)


@pytest.mark.parametrize("suffix", [".tsv", ".csv", ".jsonl", ".parquet"])
@pytest.mark.parametrize(
    ("arguments", "key", "expected"),
    [
        (["prob", f"P(B | B in {{{QUOTED}}})"], "b", COUNTS),
        (["prob", "P(B)", "--smoothing", "laplace", "--naive", "--top", 99], "b", COUNTS),
        (["search", "x _"], "ngram", {f"x {token}": count for token, count in COUNTS.items()}),
        (["count", *TYPEABLE], "pattern", TYPEABLE),
        (["trend", *list(TYPEABLE)[:9]], "pattern", dict(list(TYPEABLE.items())[:9])),
        (["sql", "select b, sum(count) as count from ngram_years group by b"], "b", COUNTS),
    ],
    ids=["prob", "smoothed", "search", "count", "trend", "sql"],
)
def test_odd_tokens_and_big_counts_survive(odd, here, tmp_path, arguments, key, expected, suffix):
    path = tmp_path / f"it's [out]{suffix}"
    here(arguments[0], odd, *arguments[1:], "-o", path)
    assert {row[key]: int(row["count"]) for row in read_rows(path)} == expected


def test_a_terminal_gets_no_control_characters(odd, here):
    out, _ = here("prob", odd, "P(B)", terminal=True)
    assert out.replace("\n", "").isprintable()
    assert "\\x1b[2J" in out and f"{BIG:,}" in out
    ends = {len(line) + 2 * ("日本" in line) for line in out.splitlines()}
    assert len(ends) == 1


def test_a_terminal_shows_any_sql_column(plain, here):
    query = "select [1, 2] as list, timestamptz '2001-02-03' as time, 0 as error"
    out, _ = here("sql", plain, query, terminal=True)
    assert out.split()[:3] == ["list", "time", "error"]
    assert "[1, 2]  2001-02-03" in out
    assert here("sql", plain, "select null as error, 'nan'::double as x", "--json")[0] == (
        '{"error": null, "x": null}\n'
    )


def test_only_a_terminal_cuts_a_list_unasked(plain, here):
    out, err = here("search", plain, "_ x", terminal=True)
    assert out.count("\n") == 42 and "cut off" in err
    out, err = here("search", plain, "_ x")
    assert out.count("\n") == 20_001 and not err
    assert "cut off" in here("search", plain, "_ _", "--top", 1)[1]
    assert not here("search", plain, "no _", "--top", 1)[1]
    assert not here("search", plain, "no _", "--top", 10**30)[1]


def test_an_empty_result(plain, here):
    assert here("prob", plain, "P(B | A=never)", terminal=True)[0] == "No rows.\n"
    assert here("search", plain, "never _")[0] == "ngram\tcount\tshare\torder\texact\n"


def test_explain(plain, here):
    out, err = here("prob", plain, "P(B|A=no)", "--explain")
    assert out == "b\tcount\ttotal\tp\torder\texact\neffect\t3\t3\t1.0\t2\ttrue\n"
    assert re.match(r"tokens: P\(B \| A=no\)\ntable: 2-grams .*\nsql: SELECT", err)


@pytest.mark.parametrize(
    ("arguments", "status", "reason"),
    [
        (["prob", "P(A"], 2, "^"),
        (["prob", "P(A, C)"], 1, "A to B"),
        (["count", "a b c"], 1, "3 tokens"),
        (["count", "a", "--years", "1990:"], 1, "years"),
        (["count", "a", "--json", "--csv"], 2, "one of"),
        (["count", "a", "-o", "out.xls"], 2, ".parquet"),
        (["count", "a", "-o", "{store}/manifest.json"], 2, "inside the store"),
        (["search", "_ _", "--rank", "pmi"], 1, "1-grams"),
        (["sql", "from ngrams3"], 1, "lacks that order"),
        (["sql", "select a::int from ngrams"], 1, "Conversion"),
        (["prob", "P(A)", "--plot", "out.gif"], 2, ".png"),
    ],
)
def test_failures(plain, here, arguments, status, reason):
    command, *rest = (argument.format(store=plain) for argument in arguments)
    out, err = here(command, plain, *rest, status=status)
    assert not out and reason in err and err.count("\n") <= 3


def test_a_batch_goes_on_past_bad_lines(plain, cli):
    lines = b"\xef\xbb\xbfno effect\r\n{a\r\n\r\nnever seen\t\r\n\xff x\r\na b c\rto _"
    done = cli("count", plain, "--json", stdin=lines)
    rows = [json.loads(line) for line in done.out.splitlines()]
    assert [(row["pattern"], row["count"], "error" in row) for row in rows] == [
        ("no effect", 3, False), ("{a", None, True), ("never seen", 0, False),
        ("? x", None, True), ("a b c", None, True), ("to _", 2, False),
    ]  # fmt: skip
    assert done.status == 1


def test_a_long_batch_keeps_its_order(plain, cli):
    numbers = range(40_000, 0, -1)
    done = cli("count", plain, stdin="".join(f"w{n} x\n" for n in numbers))
    rows = [line.split("\t")[:2] for line in done.out.splitlines()[1:]]
    assert rows == [[f"w{n} x", str(int(n < 20_000))] for n in numbers]


def test_an_empty_batch(plain, cli):
    assert cli("count", plain) == (0, "pattern\tcount\torder\texact\terror\n", "")


def test_a_lone_line_is_answered_at_once(plain):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    command = [*COMMAND, "count", plain, "--json"]
    with ThreadPoolExecutor(1) as reader, subprocess.Popen(command, **pipes) as process:
        for pattern, count in [(b"no effect\n", 3), (b"to affect\n", 2)]:
            process.stdin.write(pattern)
            try:
                line = reader.submit(process.stdout.readline).result(60)
            except TimeoutError:
                process.kill()
                raise
            assert json.loads(line)["count"] == count


def test_a_closed_pipe_is_quiet(plain):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    for pattern in ("_ x", "no _"):
        with subprocess.Popen([*COMMAND, "search", plain, pattern], **pipes) as process:
            process.stdout.close()
            assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_queries_load_nothing_heavy(odd):
    script = f"""
import sys
from ngramcount.cli.main import run
heavy = {{"numba", "numpy", "pyarrow", "pandas", "scipy"}}
assert run(["--help"]) == run(["prob", "--help"]) == 0
assert not (heavy | {{"duckdb"}}) & sys.modules.keys()
for command, *rest in [
    ["prob", "P(B | A=x)", "--top", "3"], ["prob", "P(B)", "--smoothing", "laplace"],
    ["count", "x NULL", "x NaN", "_ y"], ["search", "x _"], ["trend", "x _"],
    ["sql", "from ngrams"], ["info"],
]:
    assert run([command, {str(odd)!r}, *rest]) == 0
    assert not heavy & sys.modules.keys(), (command, heavy & sys.modules.keys())
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


def test_completion(cli):
    assert "_NGRAMCOUNT_COMPLETE=bash_complete" in cli("completion", "bash").out
    asked = {"_NGRAMCOUNT_COMPLETE": "bash_complete", "COMP_CWORD": "4"}
    asked["COMP_WORDS"] = "ngramcount search books --rank log"
    assert cli(env=os.environ | asked).out.split() == ["plain,loglik", "plain,logdice"]


def test_a_chart_stands_for_a_long_trend(tmp_path, here, monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    lines = "".join(f"up\t{year}\t{year - 1799}\t1\n" for year in range(1800, 2000))
    (tmp_path / "up.tsv").write_text(lines)
    ngramcount.ingest(tmp_path / "store", tmp_path / "up.tsv", format="google")
    out, _ = here("trend", tmp_path / "store", "up", terminal=True)
    assert max(map(len, out.splitlines())) <= 60
    top = next(line for line in out.splitlines() if "┤" in line)
    assert re.fullmatch(r" +[\d.]+ ┤ {30,}[▁-█]+", top)
    assert out.splitlines()[-1].split() == ["1800", "1850", "1900", "1950"]


@pytest.mark.parametrize(
    ("arguments", "label"),
    [
        (["trend", "_ $1", "--tokens"], "_ $1"),
        (["prob", "P(B)", "--interval", 0.9, "--naive"], "\\x1b[2J"),
        (["prob", "P(B=NULL | A=y)", "--prior", 2, "--interval", 0.9], "prior: Beta(2, 44)"),
        (["prob", "P(B=NULL)", "--prior", 2], "prior: Beta(2, 44)"),
    ],
)
def test_plots(odd, here, tmp_path, arguments, label):
    out, _ = here(arguments[0], odd, *arguments[1:], "--plot", tmp_path / "plot.svg")
    assert label in (tmp_path / "plot.svg").read_text("utf-8")
    assert out.count("\n") > 1 and out == here(arguments[0], odd, *arguments[1:])[0]
