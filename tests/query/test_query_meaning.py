"""Which order answers, what is exact, and what filters, years and lost words do."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from pytest import approx
from query_oracle import count_store

import ngramcount
from ngramcount import NgramError

BOOKS = """\
no effect on\t1990\t4\t2
no effect on\t1992\t6\t3
No effect on\t1992\t1\t1
not affect the\t2001\t5\t2
to be or\t1990\t7\t1
"""
TOTALS = "1990,100,1,1\t1991,100,1,1\t1992,200,1,1\t2001,50,1,1"


def books(folder, totals=TOTALS, lines=BOOKS, **options):
    (folder / "books.tsv").write_text(lines)
    (folder / "totalcounts-1").write_text(totals or "")
    sources = [folder / "books.tsv", *([folder / "totalcounts-1"] if totals else [])]
    ngramcount.ingest(folder / "store", sources, format="google", **options)
    return ngramcount.open(folder / "store")


def cells(table, *names):
    return [tuple(row[name] for name in names) for row in table.to_pylist()]


def test_only_a_whole_ngram_that_is_found_escapes_the_cutoff(tmp_path):
    store = books(tmp_path)
    patterns = ["no effect on", "no effect in", "no effect _", "no effect", "{no,to} effect on"]
    assert cells(store.count(patterns), "count", "exact") == [
        (10, True), (0, False), (10, False), (10, False), (10, False),
    ]  # fmt: skip
    assert cells(store.count("no effect on", ignore_case=True), "count", "exact") == [(11, False)]
    assert cells(store.search("no _ _"), "exact") == [(True,)]
    assert cells(store.prob("P(B=effect | A=zzz)"), "total", "p", "exact") == [(0, None, False)]


def test_a_folded_google_count_may_lack_spellings(tmp_path):
    store = books(tmp_path, lowercase=True)
    assert cells(store.count("NO Effect on"), "count", "exact") == [(11, False)]


def test_the_lowest_order_answers(tmp_path):
    store = count_store(tmp_path, {"a b": 5, "a c": 5, "x a b y": 1})
    assert cells(store.prob('P(C="b" | B="a")'), "p", "order") == [(0.5, 2)]
    assert cells(store.prob('P(C="b" | B="a")', order=4), "p", "order") == [(1, 4)]
    assert cells(store.count("a b", order=4), "count", "order", "exact") == [(1, 4, False)]
    for query, order, reason in [("P(A, E)", None, "have A to D"), ("P(A)", 3, "no 3-grams")]:
        with pytest.raises(NgramError, match=reason):
            store.prob(query, order=order)


def test_an_order_with_a_file_missing_gives_way(tmp_path):
    files = {"1-00000-of-00002": "no\t1990,9,1\n", "2-00000-of-00001": "no effect\t1990,4,1\n"}
    for name, lines in files.items():
        (tmp_path / name).write_text(lines)
    ngramcount.ingest(tmp_path / "store", [tmp_path / name for name in files])
    assert cells(ngramcount.open(tmp_path / "store").count("no"), "count", "order") == [(4, 2)]


def test_a_filtered_store_answers_within_its_filter(tmp_path):
    store = count_store(tmp_path, {"no effect on": 3, "to be or": 2}, where="B in {affect,effect}")
    table = store.count(["effect on", "no affect on", "no _ on"])
    assert cells(table, "count", "exact") == [(3, False), (0, True), (3, False)]
    assert b"B in {affect,effect}" in table.schema.metadata[b"notes"]
    assert cells(store.prob("P(A=no | B=effect)"), "p", "exact") == [(1, True)]
    assert cells(store.prob("P(B | A=no)", smoothing="laplace"), "b", "p", "exact") == [
        ("effect", 0.8, False), ("affect", 0.2, False),
    ]  # fmt: skip
    for ask, text in [(store.count, "to be or"), (store.search, "be"), (store.prob, "P(B=be)")]:
        with pytest.raises(NgramError, match="outside this store's filter"):
            ask(text)
    with pytest.raises(NgramError, match="--lowercase"):
        store.count("effect", ignore_case=True)


def test_lost_words(tmp_path):
    store = books(tmp_path, None, 'in it all\t1990\t3\t1\t1\n"in \t1990\t5\t1\t1\n')
    assert cells(store.prob("P(B | A=in)"), "b", "count", "total") == [(",", 5, 8), ("it", 3, 8)]
    assert cells(store.prob("P(C | A=in)"), "c", "count", "total") == [("all", 3, 3)]
    assert cells(store.search("in _ _"), "ngram", "exact") == [
        ("in , _LOST_", False), ("in it all", True),
    ]  # fmt: skip


def test_years_that_the_store_lacks(tmp_path):
    store = books(tmp_path, years=":1999")
    assert cells(store.prob("P(A=to | year < 2000)"), "count", "total") == [(7, 18)]
    assert cells(store.prob("P(year | A=no)"), "year", "count") == [(1992, 6), (1990, 4)]
    for query in ("P(A | year <= 2000)", "P(year = 2001)"):
        with pytest.raises(NgramError, match="filtered out"):
            store.prob(query)
    with pytest.raises(NgramError, match="filtered out"):
        store.trend("effect", years="1990:2005")


def test_requests_that_cannot_mean_what_they_seem_to(tmp_path):
    store = books(tmp_path)
    assert b"never matches" in store.prob('P(B | A="no effect")').schema.metadata[b"notes"]
    with pytest.raises(NgramError, match="whole token"):
        store.search("effect*")
    with pytest.raises(NgramError, match="one string"):
        store.count([("no", "effect")])
    with pytest.raises(NgramError, match="FROM:TO"):
        store.count("effect", years=(1900, 1999))


def test_a_store_without_years(tmp_path):
    store = books(tmp_path, no_years=True)
    for ask, text in [(store.trend, "effect"), (store.prob, "P(A | year > 1990)")]:
        with pytest.raises(NgramError, match="--no-years"):
            ask(text)
    with pytest.raises(NgramError, match="has no years"):
        store.sql("from ngram_years")


def test_sql_over_some_years(tmp_path):
    store = books(tmp_path, years=":1999")
    for view, number in [("ngrams", "count"), ("ngram_years", "count"), ("totals", "tokens")]:
        found = store.sql(f"select {number} as n from {view} order by n", years="1991:")
        assert found["n"].to_pylist() == ([100, 200] if view == "totals" else [1, 6])
    assert cells(store.sql("from ngrams where a = 'no'", years="1990:"), "count") == [(10,)]
    with pytest.raises(NgramError, match="filtered out"):
        store.sql("from ngrams", years="2001")


def test_trends(tmp_path):
    store = books(tmp_path)
    assert cells(store.trend("no effect on", by="decade"), "year", "count", "share") == [
        (1990, 10, 10 / 400), (2000, 0, 0),
    ]  # fmt: skip
    smoothed = store.trend("no effect on", smooth=1).to_pydict()
    assert smoothed["count"] == [4, 0, 6, 0]
    assert smoothed["share"] == approx([0.04 / 2, 0.07 / 3, 0.03 / 2, 0])
    assert smoothed["smoothed_count"] == approx([2, 10 / 3, 3, 0])


def test_a_trend_without_totals(tmp_path):
    table = books(tmp_path, None).trend("no effect on")
    assert cells(table, "year", "count", "share") == [(1990, 4, None), (1992, 6, None)]
    assert b"no totals" in table.schema.metadata[b"notes"]


def test_a_trend_has_no_zeros_for_years_that_were_filtered_out(tmp_path):
    table = books(tmp_path, where="year < 1992").trend("no effect on")
    assert cells(table, "year", "count") == [(1990, 4), (1991, 0)]


def test_many_phrases_are_counted_a_group_at_a_time(tmp_path, monkeypatch):
    monkeypatch.setattr("ngramcount.query.count.MAX_PHRASES", 4)
    store = count_store(tmp_path, {"a b": 1, "b a": 2, "b b": 4})
    table = store.count(["{a,b} {a,b}", "a b", "{a,b} b", "b {a,b}", "b a"])
    assert table["count"].to_pylist() == [7, 1, 5, 6, 2]


def test_a_damaged_file_is_our_own_error(tmp_path):
    store = count_store(tmp_path, {"a b": 1})
    (part,) = (store.path / "2grams").iterdir()
    part.write_bytes(bytes(part.stat().st_size))
    for ask, text in [(store.count, "a b"), (store.prob, "P(A)"), (store.sql, "from ngrams")]:
        with pytest.raises(NgramError, match=part.name):
            ask(text)


def test_threads_share_a_store_while_it_grows(tmp_path):
    store = count_store(tmp_path, {f"w{n} x{n}": n + 1 for n in range(4)} | {"new row": 1})
    (tmp_path / "more.tsv").write_text("new row\t10\n")
    done = threading.Event()

    def ask(n):
        while True:
            assert cells(store.search(f"w{n} _", top=1), "count") == [(n + 1,)]
            assert cells(store.prob(f"P(B | A=w{n})", prior=0, top=1), "b", "p") == [(f"x{n}", 1)]
            if done.is_set():
                return store.count("new row")["count"].to_pylist()

    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(ask, range(4))
        try:
            ngramcount.ingest(store.path, tmp_path / "more.tsv")
            store.compact()
        finally:
            done.set()
        assert list(answers) == [[11]] * 4
