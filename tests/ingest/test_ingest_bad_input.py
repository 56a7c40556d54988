"""Bad input names its file and line, adds nothing, and leaves the store usable."""

import bz2
import gzip
import io
import lzma
import random
import re
import tarfile
import zipfile

import pyarrow as pa
import pytest
from brute_force import TINY_MEMORY, google_lines, ingested, phrases, refusal, write

import ngramcount

BAD_LINES = [
    ("2012", b"a b\t1999\t5", "column is missing"),
    ("2012", b"a b", "column is missing"),
    ("2012", b"a b\t1999\t5\t1\t1", "missing or extra"),
    ("2012", b"a b\t99\t5\t1", "four-digit year"),
    ("2012", b"a b\t1999\t5.0\t1", "whole number"),
    ("2012", b"a b\t1999\t-5\t1", "whole number"),
    ("2012", b"a b\t1999\t9223372036854775808\t1", "overflows"),
    ("2012", b"a \xff\t1999\t5\t1", "UTF-8"),
    ("2012", b"a \xed\xa0\x80\t1999\t5\t1", "UTF-8"),
    ("2012", b"a \xc0\xaf_NOUN\t1999\t5\t1", "UTF-8"),
    ("2012", b"a b c\t1999\t5\t1", "2 tokens"),
    ("2012", b"a  b\t1999\t5\t1", "stray space"),
    ("2009", b'"a"b c"\t1999\t5\t1\t1', "2009|2 tokens"),
    ("2020", b"a b\t1999,5,1\t2000,5", "missing"),
    ("2020", b"a b\t1999,5,1\t2000,x,1", "whole number"),
    ("counts", b"a b\t1,000", "whole number"),
    ("counts", b"a b c d e f g h i j\t1", "1 to 9 tokens"),
]


def good_lines(layout, word, size):
    if layout == "counts":
        return "".join(f"{word} w{n}\t3\n" for n in range(size)).encode()
    return "".join(
        google_lines(layout, (word, f"w{n}"), {1999: 3})[0] for n in range(size)
    ).encode()


@pytest.mark.parametrize(("layout", "bad", "reason"), BAD_LINES)
def test_a_bad_line(tmp_path, layout, bad, reason):
    before = ingested(tmp_path, "good", good_lines(layout, "old", 1))
    content = good_lines(layout, "x", 40) + b"\n" + bad + b"\n" + good_lines(layout, "y", 5)
    message = refusal(tmp_path, "bad", content, memory=TINY_MEMORY, jobs=2)
    assert re.search(rf"bad, line 42: .*({reason})", message)
    assert phrases(tmp_path / "store") == before

    report = ngramcount.ingest(tmp_path / "store", tmp_path / "bad", skip_bad_lines=True)
    assert (report.read, report.kept, report.rejected) == (46, 45, 1)
    assert report.rejects_files[0].read_bytes() == bad + b"\n"
    assert sum(phrases(tmp_path / "store").values()) == 3 * 46


def test_other_sources_of_the_command_are_kept(tmp_path):
    write(tmp_path / "in/good", "a\t1\n")
    write(tmp_path / "in/bad", "b\t1\nc\t1\nd\n")
    with pytest.raises(ngramcount.NgramError, match="bad, line 3"):
        ngramcount.ingest(tmp_path / "store", tmp_path / "in")
    assert phrases(tmp_path / "store") == {"a": 1}


def test_counts_up_to_64_bits(tmp_path):
    assert ingested(tmp_path, "most", f"a\t{2**63 - 2}\na\t1\n") == {"a": 2**63 - 1}
    assert "64 bits" in refusal(tmp_path, "more", "b\t1\n")
    assert "line 2: the counts add" in refusal(tmp_path / "new", "sum", f"a\t{2**62}\n" * 2)


@pytest.mark.parametrize(
    ("start", "end", "form"),
    [("a\t1\nb\t1\n", "\t1\n", "counts"), ("a\nb\n", " c\n", "tokens"), ("a\nb\n", "", "text")],
)
@pytest.mark.parametrize("size", [2**20 + 1, 3 * 2**20])
def test_over_the_stated_limit(tmp_path, start, end, form, size):
    message = refusal(tmp_path, "long", start + "x" * size + end, format=form)
    assert re.search("long, line 3: .*1,048,576 bytes", message)


def zipped(content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("counts", content)
    return packed.getvalue()


PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda content: pa.compress(content, "zstd", asbytes=True),
}


@pytest.mark.parametrize("form", ["counts", "tokens"])
@pytest.mark.parametrize("suffix", PACKERS)
def test_truncated(tmp_path, suffix, form):
    packed = PACKERS[suffix](good_lines("counts", "x", 20_000))
    message = refusal(tmp_path, f"cut.{suffix}", packed[: len(packed) * 3 // 4], format=form)
    assert re.search(rf"cut.{suffix}, line \d+: .*truncated", message)


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz"])
def test_a_damaged_later_stream_is_not_taken_for_the_end(tmp_path, suffix):
    first, second = (PACKERS[suffix](good_lines("counts", word, 50)) for word in "xy")
    damaged = bytearray(second)
    damaged[len(damaged) // 2] ^= 0x55
    assert re.search("corrupt|truncated", refusal(tmp_path, f"bad.{suffix}", first + damaged))


@pytest.mark.parametrize(("suffix", "pack"), [("gz", gzip.compress), ("zip", zipped)])
def test_any_flipped_byte_is_harmless_or_refused(tmp_path, suffix, pack):
    packed, refused = pack(good_lines("counts", "x", 30)), 0
    for at in random.Random(0).sample(range(len(packed)), 25):
        damaged = bytearray(packed)
        damaged[at] ^= 0xA5
        try:
            counts = ingested(tmp_path / str(at), f"in.{suffix}", damaged)
        except ngramcount.NgramError as error:
            assert f"in.{suffix}" in str(error)
            refused += 1
        else:
            assert counts == {f"x w{n}": 3 for n in range(30)}
    assert refused


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("5-00001-of-19423.gz", "<!DOCTYPE html>\n<p>404", {}, "line 1: this is an HTML"),
        ("a.gz", "", {}, "empty, not a .gz"),
        ("a.txt", b"One.\nCaf\xe9 time.\n", {}, "line 2: .*--encoding"),
        ("a.txt", "a b\t1\n".encode("utf-16"), {}, "--encoding"),
        ("a.txt", "a b\t5.0\nb c\t7.0\nc .\t1.0\n", {}, "--format"),
        ("a.txt", "   5 the cat .\n   3 a dog .\n", {}, "--format"),
        ("a.txt", '{"text": "One. Two."}\n', {}, "--text-column"),
        ("a.txt", "a\t5\t4\t3\nb\t5\t4\t3\n", {}, "--format counts"),
        ("a.csv", "a,1\nb,2\nc,\nd,4\n", {}, "line 3: expected 2"),
        ("a.csv", 'ngram,count\na,"1,000"\n', {}, "line 2: .*whole number"),
        ("a.csv", 'ngram,count\na,1\n"b,2\nc,3\n', {}, "line 3: .*quotes"),
        ("a.csv", "word,then,now\na,1,2\nb,3,4\n", {}, "several columns"),
        ("a.csv", "ngram,year,count\na,99,2\n", {}, "line 2: '99' does not show one year"),
        ("a.csv", "id,text\n1,Some words.\n", {}, "--text-column"),
        ("a.csv", "ngram,count\na,1\nb,2\nTotal,3\n", {}, "line 4: Total is the sum"),
        ("a.tsv", "a\t1\nb\t2\nTotal\t3\n\n", {}, "line 3: Total is the sum"),
        ("a.tsv", "a b\tn/a\nb c\t2\n", {}, "line 1: .*whole number"),
        ("a.csv", "a b,about 5\nb c,2\n", {}, "line 1: .*whole number"),
        ("a.parquet", "not Parquet", {}, "not a sound Parquet"),
        ("a.jsonl", '{"t": "a"}\n{"t": \n', {"text_column": "t"}, "line 2: .*JSON object"),
        ("a.jsonl", '{"t": "\\ud800"}\n', {"text_column": "t"}, "line 1: .*Unicode"),
        ("a.jsonl", '{"t": "a"}\n', {"text_column": "body"}, "no column 'body'.*only: t"),
        ("a.csv", "t,y\na,1/2/99\n", {"text_column": "t", "year_column": "y"}, "line 2: .*year"),
        ("totalcounts-1", "1999,5,4,3\t2000,5", {}, "line 1: expected year"),
        ("googlebooks-eng-all-0gram-20120701-a", "a=>b\t1999\t1\t1\n", {}, "dependency pairs"),
    ],
)
def test_unreadable_sources(tmp_path, name, content, options, message):
    assert re.search(f"{name}.*{message}", refusal(tmp_path, name, content, **options))


def test_a_tar_archive_is_not_counted_as_text(tmp_path):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.add(write(tmp_path / "a.txt", "Some words."), "a.txt")
    assert "tar archive" in refusal(tmp_path, "a.tar.gz", packed.getvalue(), format="text")


def test_bad_rows_of_a_table_can_be_set_aside(tmp_path):
    source = write(tmp_path / "a.csv", "ngram,count\na,1\nb\nc,many\nd,4\n")
    report = ngramcount.ingest(tmp_path / "store", source, skip_bad_lines=True)
    assert report.rejects_files[0].read_text() == "b\nc,many\n"
    assert phrases(tmp_path / "store") == {"a": 1, "d": 4}


def test_the_command_reports_one_line(cli, tmp_path):
    done = cli("ingest", tmp_path / "store", "-", stdin="a\t1\nb\t2\nc\n")
    assert done.status == 1
    assert "standard input, line 3: a column is missing" in done.err
