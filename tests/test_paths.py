"""Paths as people give them, and the files that commands write."""

import os

import pytest

import ngramcount
from ngramcount.query.output import replacing


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "- notes.tsv").write_text("a b\t3\n")
    ngramcount.ingest("store", "- notes.tsv")
    return tmp_path / "store"


def test_a_name_may_start_with_a_dash_and_a_space(store, cli):
    assert cli("ingest", "other", "- notes.tsv", "--json").rows[0]["kept"] == 1
    assert cli("count", "other", "a b", "-o", "- out.csv").status == 0
    assert "a b,3" in (store.parent / "- out.csv").read_text()


@pytest.mark.parametrize("command", [["export"], ["count", "a b"]])
def test_a_dash_is_standard_output(store, cli, command):
    assert "a b\t3" in cli(command[0], store, *command[1:], "-o", "-").out
    assert not (store.parent / "-").exists()


@pytest.mark.skipif(os.name != "posix", reason="these are POSIX permissions")
def test_a_private_file_stays_private(store):
    (out := store.parent / "out.txt").touch(0o600)
    ngramcount.open(store).export(out)
    assert (out.read_text(), out.stat().st_mode & 0o777) == ("a b\t3\n", 0o600)


@pytest.mark.parametrize(("name", "cause"), [("x.parquet.gz", "already"), ("x.xlsx", "write .csv")])
def test_a_name_may_not_promise_another_format(store, name, cause):
    with pytest.raises(ngramcount.NgramError, match=cause):
        ngramcount.open(store).export(name)


@pytest.mark.parametrize(
    "command",
    [
        ["check", "store", "mine.txt", "-o", "./mine.txt"],
        ["evaluate", "store", "mine.txt", "--choices", "a,b", "--mistakes", "mine.txt"],
        ["evaluate", "store", "other.txt", "--sets", "mine.txt", "-o", "mine.txt"],
        ["sql", "store", "--file", "mine.txt", "-o", "mine.txt"],
    ],
)
def test_a_result_never_replaces_an_input(store, cli, command):
    (mine := store.parent / "mine.txt").write_text("select 1")
    assert "would be overwritten" in cli(*command).err
    assert mine.read_text() == "select 1"


def test_a_file_in_the_place_of_a_query_is_pointed_out(store, cli):
    (store.parent / "queries.txt").touch()
    assert "put < before" in cli("count", store, "queries.txt").err


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_queries_in_utf16_are_refused(store, cli, encoding):
    done = cli("count", store, stdin="a b\na b\n".encode(encoding))
    assert (done.status, done.out) == (1, "") and "UTF-16" in done.err


def test_a_name_may_be_as_long_as_the_system_allows(store):
    ngramcount.open(store).export(longest := store.parent / ("x" * 251 + ".txt"))
    assert longest.read_text() == "a b\t3\n"


def test_a_failed_write_names_the_file_that_was_asked_for(tmp_path):
    with pytest.raises(OSError) as caught, replacing(tmp_path / "out.csv") as draft:
        draft.read_text()
    assert caught.value.filename == str(tmp_path / "out.csv")


def test_a_folder_that_looks_empty_can_become_a_store(store):
    (new := store.parent / "new").mkdir()
    (new / ".DS_Store").touch()
    assert ngramcount.ingest(new, "- notes.tsv").kept == 1


def test_merge_refuses_the_options_that_it_would_ignore(store):
    with pytest.raises(TypeError, match="lowercase"):
        ngramcount.merge("copy", store, lowercase=True)
