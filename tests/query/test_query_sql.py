"""`sql`, and other tools reading a store."""

import os

import duckdb
import polars as pl
import pytest
from query_oracle import count_store

import ngramcount

COUNTS = {"no effect": 2**53 + 1, "to affect": 2, "copy to": 1}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return count_store(tmp_path_factory.mktemp("sql"), COUNTS)


def contents(store):
    return {path: path.read_bytes() for path in store.path.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("query", "values"),
    [
        ("select sum(count) from NGRAMS;", [2**53 + 4]),
        ("create table t as from ngrams2; select count(*) from t -- é", [3]),
        ("select 1 as x, 2 as x", [1, 2]),
        ("select count as copy from ngrams where a = 'copy' and b = 'to'", [1]),
        ("select count as copy from ngrams where a similar to 'c.py'", [1]),
        (
            "select count(*) from duckdb_views() where not internal and view_name like 'ngrams%'",
            [2],
        ),
        ("select kept from sources", [3]),
        ("pivot (select b, count from ngrams where count < 3) on b using max(count)", [2, 1]),
        ("set variable n = 4; select getvariable('n')", [4]),
    ],
)
def test_statements(store, query, values):
    assert [column[0].as_py() for column in store.sql(query).columns] == values


@pytest.mark.parametrize("query", ["describe ngrams", "explain from ngrams", "summarize ngrams"])
def test_statements_about_a_view(store, query):
    assert "count" in str(store.sql(query).to_pylist())


@pytest.mark.parametrize(
    "query",
    [
        "copy (select 1) to '{}'",
        "explain analyze copy/* */(select 1)to'{}'",
        "prepare p as copy (select 1) to '{}'; execute p",
        "with x as (COPY (select 1) TO '{}') select 1",
        "copy (select 'a' similar to 'a') to '{}'",
        "create table \"similar\" as select 1; copy main.similar to '{}'",
        "export database '{}'",
        "attach '{}.db'",
        'attach "{}.db" as other',
        "set log_query_path = '{}'; select 1",
        "pragma profiling_output = '{}'",
        "insert into ngrams values ('a', 'b', 1)",
        "delete from ngrams",
        "from snapshot",
        "selct 1",
        " -- nothing",
    ],
)
def test_refusals_leave_the_store_alone(store, query):
    before = contents(store)
    with pytest.raises(ngramcount.UsageError):
        store.sql(query.format(store.path / "manifest.json"))
    assert contents(store) == before


def test_one_query_cannot_spoil_the_next(store):
    store.sql("drop view ngrams")
    store.connect().execute("create or replace view ngrams as select 1")
    assert len(store.sql("from ngrams")) == len(store.connect().sql("from ngrams").fetchall()) == 3


def test_where_the_sql_comes_from(store, cli, tmp_path):
    query = "-- the smallest\r\nselect min(count) as n from ngrams;\r\n"
    (tmp_path / "q.sql").write_text(query, "utf-8-sig")
    for arguments in ([query], [tmp_path / "q.sql"], ["-f", tmp_path / "q.sql"], []):
        assert cli("sql", store.path, *arguments, stdin="" if arguments else query).out == "n\n1\n"


def test_stock_duckdb_and_polars(store, cli):
    with duckdb.connect() as stock:
        stock.execute(cli("info", store.path, "--sql").out)
        assert dict(stock.sql("select a || ' ' || b, count from ngrams").fetchall()) == COUNTS
    rows = pl.read_parquet(store.path / "2grams/*.parquet").select("a", "b", "count").rows()
    assert {f"{a} {b}": count for a, b, count in rows} == COUNTS


@pytest.mark.parametrize(
    "name", ['it\'s "a b"', "[ab]*?{c,d}", "a=b/count=7", "back\\slash [x]", "é%20"]
)
def test_awkward_store_paths(tmp_path, name):
    if os.name == "nt" and set(name) & set('"*?'):
        pytest.skip("Windows allows no such name")
    (plain := count_store(tmp_path / "plain", COUNTS)).close()
    (tmp_path / name).mkdir(parents=True)
    store = ngramcount.open(plain.path.rename(tmp_path / name / "store"))
    assert store.count("to _")["count"].to_pylist() == [2]
    assert store.sql("from ngrams where count = 1").to_pylist() == [
        {"a": "copy", "b": "to", "count": 1}
    ]
    assert store.info()["sources"] == 1
