"""Each way of packing, naming and saving a source gives the clean file's counts."""

import bz2
import datetime
import gzip
import lzma
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from brute_force import count_sentences, ingested, phrases, refusal, stored, write

import ngramcount

COUNTS = {"the cat": 5, "a ,": 12, '" é': 7}
LAYOUTS = {
    "counts": 'the cat\t5\na ,\t12\n" é\t7\n',
    "2009": 'the cat\t1999\t5\t1\t1\n"a \t1999\t12\t1\t1\n""" é"\t1999\t7\t1\t1\n',
    "2012": 'the cat\t1999\t5\t1\na ,\t1999\t12\t1\n" é\t1999\t7\t1\n',
    "2020": 'the cat\t1998,2,1\t1999,3,1\na ,\t1999,12,1\n" é\t1999,7,1\n',
}
SAVINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "blank lines": lambda text: "\n" * 300 + text.replace("\n", "\n \t\n\n"),
    "trailing tab": lambda text: text.replace("\n", "\t\n"),
    "no last newline": lambda text: text[:-1],
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_line_ends_and_padding(tmp_path, layout, saving):
    assert ingested(tmp_path, "in.txt", SAVINGS[saving](LAYOUTS[layout])) == COUNTS


@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("in.gz", gzip.compress),
        ("unnamed", gzip.compress),
        ("in.bz2", bz2.compress),
        ("in.xz", lambda content: lzma.compress(content) + bytes(4)),
        ("in.zst", lambda content: pa.compress(content, "zstd", asbytes=True)),
    ],
)
def test_several_streams_in_one_file(tmp_path, name, pack):
    content = LAYOUTS["2012"].encode() * 10_000
    packed = pack(content[:7]) + pack(b"") + pack(content[7:])
    assert ingested(tmp_path, name, packed) == {key: 10_000 * n for key, n in COUNTS.items()}


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
@pytest.mark.parametrize("members", [1, 3])
def test_zip(tmp_path, method, members):
    with zipfile.ZipFile(tmp_path / "in.zip", "w", method) as archive:
        archive.writestr("__MACOSX/._a", b"\0\5")
        for number in range(members):
            archive.writestr(f"folder/{number}.tsv", f"w{number}\t2\n")
    ngramcount.ingest(tmp_path / "store", tmp_path / "in.zip")
    assert phrases(tmp_path / "store") == {f"w{number}": 2 for number in range(members)}


def test_standard_input(cli, tmp_path):
    done = cli("ingest", tmp_path, "-", "--json", stdin=gzip.compress(LAYOUTS["2020"].encode()))
    assert done.rows == [{"read": 3, "kept": 3, "tagged": 0, "filtered": 0, "rejected": 0}]
    assert phrases(tmp_path) == COUNTS


@pytest.mark.parametrize("name", ["", "**/*", "**/*.tsv"])
def test_folders_and_globs_leave_out_hidden_files_and_the_store(tmp_path, name):
    for path, word in (("a.tsv", "a"), ("deep/er/b.tsv", "b"), (".git/c.tsv", "c")):
        write(tmp_path / path, f"{word}\t1\n")
    ngramcount.ingest(tmp_path / "store", tmp_path / name)
    assert ngramcount.ingest(tmp_path / "store", tmp_path / name).already_counted == 2
    assert phrases(tmp_path / "store") == {"a": 1, "b": 1}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "3\n" + LAYOUTS["counts"]),
        ("a.txt", "My counts\n\nngram\tcount\n" + LAYOUTS["counts"]),
        ("a.txt", 'the cat 5\na , 12\n" é 7\n'),
        ("a.tsv", 'count\tngram\n5\tthe cat\n12\ta ,\n7\t" é\n'),
        ("a.tsv", 'a\tb\tcount\tp\nthe\tcat\t5\t0.2\na\t,\t12\t0.5\n"\té\t7\t0.3\n'),
        ("a.tsv", 'the\tcat\t5\na\t,\t12\n"\té\t7\n'),
        ("a.tsv", 'ngram\tyear\tcount\nthe cat\t1999\t5\na ,\t1999\t12\n" é\t1999\t7\n'),
        ("r.tsv", '"ngram"\t"n"\n"the cat"\t5\n"a ,"\t12\n""" é"\t7\n'),
        ("excel.txt", 'the cat\t5\r\n"a ,"\t12\r\n""" é"\t7\r\n'),
        ("a.csv", 'the cat,5\n"a ,",12\n""" é",7\n'),
        ("a.csv", '\ufeffsep=;\r\nPhrase;Frequency\r\nthe cat;5\r\na ,;12\r\n;\r\n""" é";7\r\n'),
        ("a.csv", 'Counts,,\n,ngram,count\n0,the cat,5\n1,"a ,",12\n2,""" é",7\n'),
        ("a.csv", 'rank,word,next,count\n1,the,cat,5\n2,a,",",12\n3,"""",é,7\n'),
    ],
)
def test_count_tables(tmp_path, name, content):
    options = {"format": "counts"} if "cat 5" in content else {}
    assert ingested(tmp_path, name, content, **options) == COUNTS


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", "in,total,3\nwe,count,4\n", {"in total": 3, "we count": 4}),
        ("a.csv", "heads: 3\ntails: 7\n", {"heads": 3, "tails": 7}),
        ("a.csv", "count,weather,train\n6,rain,late\n", {"rain late": 6}),
        ("a.csv", "context,word,count\nof the,cat,2\na,cat,1\n", {"of the cat": 2, "a cat": 1}),
        ("a.csv", "x,y,count\n0,1,1\n1,1,5\n", {"0 1": 1, "1 1": 5}),
        ("a.txt", "<html>\t3\n<p>\t4\n", {"<html>": 3, "<p>": 4}),
        ("srilm", "<s>\t2\n<s> a\t2\na </s>\t2\n", {"_START_": 2, "_START_ a": 2, "a _END_": 2}),
        ("3gm-0000", "<S> a </S>\t40\n", {"_START_ a _END_": 40}),
        ("a.txt", "effect_VERB\t3\nnever\t0\n", {"effect_VERB": 3}),
        (
            "googlebooks-eng-all-3gram-20090715-0.csv",
            '"a \t1999\t2\t1\t1\n"a \t1999\t3\t1\t1\n"\t1999\t4\t1\t1\n\t1999\t6\t1\t1\n',
            {"a , _LOST_": 5, ", _LOST_ _LOST_": 4, "_LOST_ _LOST_ _LOST_": 6},
        ),
        ("2-00001-of-00589", "_NOUN_ a\t1999,1,1\n", {}),
        ("empty.txt", "", {}),
    ],
)
def test_rows_that_could_be_misread(tmp_path, name, content, expected):
    assert ingested(tmp_path, name, content) == expected


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "weather,train,count\nrain,late,6\nrain,on time,4\n", "line 3: 'on time'"),
        ("a.csv", "weather,late,early,total\nrain,6,4,10\ndry,3,27,30\n", "side by side"),
        ("a.csv", "heads,tails\n3,7\n", "side by side"),
        ("a.csv", "weather,train,count\nrain,late,6\n,early,4\n", "repeat a label"),
        ("a.tsv", "heads\tl3\ntails\t7\n", "line 1: a count is not"),
        ("a.tsv", "heads\tthree\ntails\t7\n", "line 1: a count is not"),
    ],
)
def test_hand_typed_tables_that_would_be_misread(tmp_path, name, content, cause):
    assert cause in refusal(tmp_path, name, content)


def test_a_time_of_day_is_not_a_year(tmp_path):
    content, columns = (
        "text,date\nGo.,3/14/99 1030\n",
        {"text_column": "text", "year_column": "date"},
    )
    assert "write the year in full" in refusal(tmp_path, "a.csv", content, **columns)


def counts_by_year(store):
    with ngramcount.open(store) as opened:
        rows = opened.sql("select a, year, count from ngram_years order by all").to_pylist()
    return [tuple(row.values()) for row in rows]


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize("headings", ["ngram,year", "Phrase,Date", "word,date", "token,Years"])
@pytest.mark.parametrize("date", ["1999", "1999.0", "1999-03-14", "14/03/1999", "14 March 1999"])
def test_dates_in_a_table_of_counts(tmp_path, separator, headings, date):
    content = f"{headings},count\ncat,{date},2\ncat,1999,3\ncat,2001,4\n".replace(",", separator)
    name = "a.csv" if separator == "," else "a.tsv"
    ngramcount.ingest(tmp_path / "store", write(tmp_path / name, content))
    assert counts_by_year(tmp_path / "store") == [("cat", 1999, 5), ("cat", 2001, 4)]


@pytest.mark.parametrize("kind", [datetime.date, datetime.datetime, lambda year, *_: float(year)])
def test_dates_in_parquet_counts(tmp_path, kind):
    dates = [kind(2001, 1, 1), kind(1999, 3, 14), kind(1999, 12, 31)]
    table = pa.table({"ngram": ["cat"] * 3, "date": dates, "count": [4, 2, 3]})
    pq.write_table(table, tmp_path / "a.parquet")
    ngramcount.ingest(tmp_path / "store", tmp_path / "a.parquet")
    assert counts_by_year(tmp_path / "store") == [("cat", 1999, 5), ("cat", 2001, 4)]


@pytest.mark.parametrize("date", ["14/03/99", "unknown"])
def test_an_unclear_date_in_parquet_counts_names_its_row(tmp_path, date):
    table = pa.table({"ngram": ["a", "b", "c"], "date": ["1999", "1999", date], "count": [1, 2, 3]})
    pq.write_table(table, tmp_path / "a.parquet")
    with pytest.raises(ngramcount.NgramError, match=f" 3: '{date}'"):
        ngramcount.ingest(tmp_path / "store", tmp_path / "a.parquet")


def test_a_date_among_variables_is_a_place(tmp_path):
    content = "date,weather,count\n1999-03-14,rain,2\n"
    assert ingested(tmp_path, "a.csv", content) == {"1999-03-14 rain": 2}


def test_a_parquet_cell_is_one_place(tmp_path):
    table = pa.table({"weather": ["rain"], "train": ["on time"], "count": [4]})
    pq.write_table(table, tmp_path / "in.parquet")
    with pytest.raises(ngramcount.NgramError, match="more than one word"):
        ngramcount.ingest(tmp_path / "store", tmp_path / "in.parquet")


def test_where_on_a_table_holds_one_order(tmp_path):
    content = "ngram,count\na b,1\nc b,2\nc d,3\nb,4\n"
    assert ingested(tmp_path, "a.csv", content, where="B=b") == {"a b": 1, "c b": 2}


def test_a_null_in_parquet_names_its_row(tmp_path):
    pq.write_table(pa.table({"ngram": ["a", "b", None], "count": [1, 2, 3]}), tmp_path / "table")
    message = refusal(tmp_path, "a.parquet", (tmp_path / "table").read_bytes())
    assert "a.parquet, line 3: a cell is empty" in message


def test_google_orders_and_totals_share_a_store(tmp_path):
    write(tmp_path / "in/1-00000-of-00001", "a\t1999,9,1\n")
    write(tmp_path / "in/2-00000-of-00001", "a b\t1999,4,1\n")
    write(tmp_path / "in/totalcounts-1", " \t1999,50,4,3\t2000,60,4,2\t")
    ngramcount.ingest(tmp_path / "store", tmp_path / "in")
    assert phrases(tmp_path / "store") == {"a": 9, "a b": 4}
    totals = ngramcount.open(tmp_path / "store").sql("FROM totals").to_pydict()
    assert totals == {"year": [1999, 2000], "tokens": [50, 60], "volumes": [3, 2]}


@pytest.mark.parametrize(
    ("content", "options", "sentences"),
    [
        ("hello", {}, [["hello"]]),
        ("\tHello there.", {}, [["Hello", "there", "."]]),
        ("It is\nwet. Don't go.\n", {}, [["It", "is", "wet", "."], ["Do", "not", "go", "."]]),
        ("it is .\ndon't go .\n", {}, [["it", "is", "."], ["don't", "go", "."]]),
        ("a _END_ b_X\n", {"format": "tokens"}, [["a", "_", "END", "_", "b_X"]]),
        ("Café.".encode("cp1252"), {"encoding": "cp1252"}, [["Café", "."]]),
        ("Café.".encode("utf-16"), {"encoding": "utf-16"}, [["Café", "."]]),
    ],
)
def test_text(tmp_path, content, options, sentences):
    ngramcount.ingest(tmp_path / "store", write(tmp_path / "a.txt", content), **options)
    assert stored(tmp_path / "store") == count_sentences(sentences, 5)


@pytest.mark.parametrize("form", ["text", "tokens"])
def test_megabytes_with_no_newline(tmp_path, form):
    counts = ingested(tmp_path, "a.txt", "ab cd " * 500_000, format=form, order=2)
    assert (counts["ab cd"], counts["cd ab"], counts["_START_"]) == (500_000, 499_999, 1)


RECORDS = {
    "a.jsonl": '{"text": "a\\nb", "year": 1999}\n{"year": 1999}\n\n{"text": "c", "year": null}\n'
    '{"text": "a b", "year": "2001-02-03"}',
    "a.csv": 'Speeches\nYear;Text\n1999;"a\nb"\n1999;\nNA;c\n03/02/2001;a b\n',
    "a.txt": 'year\ttext\n1999.0\t"a\nb"\n1999\t\n\tc\n3 Feb 2001\ta b\n',
}


@pytest.mark.parametrize("name", [*RECORDS, "a.parquet"])
def test_records(tmp_path, name):
    if name in RECORDS:
        write(tmp_path / name, RECORDS[name])
    else:
        dates = [year and datetime.date(year, 2, 3) for year in (1999, 1999, None, 2001)]
        pq.write_table(
            pa.table({"text": ["a\nb", None, "c", "a b"], "year": dates}), tmp_path / name
        )
    store = tmp_path / "store"
    report = ngramcount.ingest(store, tmp_path / name, text_column="text", year_column="year")
    assert (report.read, report.kept, report.no_text, report.no_year) == (4, 2, 1, 1)
    ngrams = count_sentences([["a", "b"]], 5)
    assert stored(store, True) == {(*ngram, year): 1 for ngram in ngrams for year in (1999, 2001)}
