import gzip
import io
import lzma
import os
import shutil
import zipfile
from unittest import mock

import pytest
from store_helpers import (
    failing,
    google_lines,
    info,
    litter,
    stored,
    write,
    write_google,
    year_counts,
)

import ngramcount
from ngramcount.ingestion import scan

DOCUMENT = "one two three four five six seven eight nine ten eleven twelve thirteen .\n"


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


def copies_counted(store):
    return stored(store, "ngrams1")["one",]


def test_a_count_file_is_known_under_any_name_or_compression(tmp_path, store):
    counts = write_google(tmp_path / "in/a.gz", 1) + write_google(tmp_path / "in/other", 2)
    lines = gzip.decompress((tmp_path / "in/a.gz").read_bytes())
    write(tmp_path / "in/same", lines)
    report = ngramcount.ingest(store, tmp_path / "in", jobs=1)
    assert (report.sources, report.already_counted) == (2, 1)
    assert ngramcount.ingest(store, write(tmp_path / "b.xz", lzma.compress(lines))).sources == 0
    assert stored(store) == counts
    assert not litter(store)


def test_a_rerun_reads_nothing(tmp_path, store):
    write_google(tmp_path / "in/a.gz", 1)
    ngramcount.ingest(store, tmp_path / "in")
    manifest = (store / "manifest.json").read_bytes()
    with mock.patch.object(scan, "open_content", side_effect=AssertionError):
        assert ngramcount.ingest(store, tmp_path / "in").already_counted == 1
    assert (store / "manifest.json").read_bytes() == manifest


def test_equal_documents_all_count_and_a_moved_corpus_is_recognised(tmp_path, store):
    for name in ("old/x/a.txt", "old/x/b.txt", "old/y/a.txt"):
        write(tmp_path / name, DOCUMENT)
    ngramcount.ingest(store, tmp_path / "old/x", tmp_path / "old/y", format="tokens")
    assert copies_counted(store) == 3
    shutil.move(tmp_path / "old", tmp_path / "new")
    write(tmp_path / "new/y/c.txt", DOCUMENT)
    report = ngramcount.ingest(store, tmp_path / "new/x", tmp_path / "new/y")
    assert (report.already_counted, copies_counted(store)) == (3, 4)


@pytest.mark.parametrize("is_touched", [False, True])
def test_a_twin_named_beside_its_original_counts(tmp_path, store, is_touched):
    original, twin = (write(tmp_path / folder / "a.txt", DOCUMENT) for folder in "xy")
    ngramcount.ingest(store, original, format="tokens")
    if is_touched:
        os.utime(original, (1, 1))
    ngramcount.ingest(store, twin, original, jobs=1)
    assert copies_counted(store) == 2


@pytest.mark.parametrize("name", ["a.txt.gz", "a.zip", "a.txt.zip"])
@pytest.mark.parametrize("how", ["replaced", "kept", "moved", "at once"])
def test_a_packed_copy_of_a_document_counts_once(tmp_path, store, name, how):
    folder = tmp_path / "in"
    original = write(folder / "a.txt", DOCUMENT)
    if how != "at once":
        ngramcount.ingest(store, folder, format="tokens")
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("a.txt", DOCUMENT)
    write(folder / name, packed.getvalue() if name.endswith(".zip") else DOCUMENT)
    if how in ("replaced", "moved"):
        original.unlink()
    if how == "moved":
        folder = folder.rename(tmp_path / "elsewhere")
    for _ in range(2):
        ngramcount.ingest(store, folder, format="tokens")
        assert copies_counted(store) == 1


def folder_and_zip(tmp_path, zipped_in, top):
    for name in ("a.txt", "b.txt", "sub/a.txt"):
        write(tmp_path / "in/docs" / name, DOCUMENT)
    root, base = ("in", "docs") if top else ("in/docs", ".")
    archive = shutil.make_archive(tmp_path / zipped_in / "docs", "zip", tmp_path / root, base)
    return [tmp_path / "in/docs", archive]


@pytest.mark.parametrize("top", [False, True])
@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("zipped_in", ["in", "elsewhere"])
def test_a_folder_and_its_zip_count_once(tmp_path, store, top, step, zipped_in):
    for source in folder_and_zip(tmp_path, zipped_in, top)[::step] * 2:
        ngramcount.ingest(store, source, format="tokens")
        assert copies_counted(store) == 3


@pytest.mark.parametrize("top", [False, True])
@pytest.mark.parametrize("step", [1, -1])
def test_a_zip_beside_its_folder_counts_once_in_one_command(tmp_path, store, top, step):
    for _ in range(2):
        ngramcount.ingest(store, *folder_and_zip(tmp_path, "in", top)[::step], format="tokens")
        assert copies_counted(store) == 3


def test_merge_refuses_a_folder_and_its_zip(tmp_path, store):
    for name, source in zip("xy", folder_and_zip(tmp_path, "elsewhere", True), strict=True):
        ngramcount.ingest(tmp_path / name, source, format="tokens")
    with pytest.raises(ngramcount.NgramError, match=r"a\.txt"):
        ngramcount.merge(store, tmp_path / "x", tmp_path / "y")


def test_an_equal_document_in_a_folder_of_another_name_counts(tmp_path, store):
    write(tmp_path / "2019/a.txt", DOCUMENT)
    write(tmp_path / "more/2020/a.txt", DOCUMENT)
    for folder in ("2019", "more"):
        ngramcount.ingest(store, tmp_path / folder, format="tokens")
    assert copies_counted(store) == 2


def test_equal_documents_that_differ_in_their_extension_all_count(tmp_path, store):
    for name in ("a.en", "a.fr", "b.001", "b.002.gz"):
        write(tmp_path / "in" / name, DOCUMENT)
    ngramcount.ingest(store, tmp_path / "in", format="tokens")
    assert copies_counted(store) == 4


def test_no_zip_file_stays_open(tmp_path, store):
    psutil = pytest.importorskip("psutil")
    with zipfile.ZipFile(tmp_path / "two.zip", "w") as archive:
        for name in ("a.tokens", "b.tokens"):
            archive.writestr(name, DOCUMENT)
    ngramcount.ingest(store, tmp_path / "two.zip")
    assert copies_counted(store) == 2
    assert not [file for file in psutil.Process().open_files() if file.path.endswith("two.zip")]


def test_a_dry_run_counts_a_file_that_was_filled_since(tmp_path, store):
    write(tmp_path / "in/a", "")
    write_google(tmp_path / "in/b", 1)
    ngramcount.ingest(store, tmp_path / "in")
    write_google(tmp_path / "in/a", 2)
    assert ngramcount.estimate(store, tmp_path / "in").sources == 1


def test_a_changed_file_is_refused_and_the_others_count(tmp_path, store):
    counts = write_google(tmp_path / "in/a", 1)
    ngramcount.ingest(store, tmp_path / "in")
    write_google(tmp_path / "in/a", 2, rows=300)
    counts += write_google(tmp_path / "in/b", 3)
    assert "has changed since" in str(failing(store, tmp_path / "in", jobs=1))
    assert stored(store) == counts
    assert info(store)["complete"]


def test_a_file_that_was_empty_may_be_filled(tmp_path, store):
    write(tmp_path / "in/a", "")
    counts = write_google(tmp_path / "in/b", 1)
    ngramcount.ingest(store, tmp_path / "in")
    counts += write_google(tmp_path / "in/a", 2)
    ngramcount.ingest(store, tmp_path / "in")
    assert ngramcount.ingest(store, tmp_path / "in").already_counted == 2
    assert stored(store) == counts


@pytest.mark.parametrize("kept", [1, 100])
def test_a_completed_download_is_refused(tmp_path, store, kept):
    lines = google_lines(year_counts(1)).splitlines(keepends=True)
    ngramcount.ingest(store, write(tmp_path / "cut", b"".join(lines[:kept])))
    error = failing(store, write(tmp_path / "whole.gz", b"".join(lines)))
    assert f"repeats the whole of {tmp_path / 'cut'}" in str(error)
    assert len(stored(store)) == kept


def test_a_moved_document_that_grew_is_refused_but_not_another_that_starts_alike(tmp_path, store):
    ngramcount.ingest(store, write(tmp_path / "x/a.txt", DOCUMENT), format="tokens")
    for name in ("a.txt", "b.txt"):
        write(tmp_path / "y" / name, DOCUMENT + "more .\n")
    assert "a.txt: it repeats the whole" in str(failing(store, tmp_path / "y"))
    assert copies_counted(store) == 2


def test_standard_input_is_one_source_known_by_content(store, cli):
    lines = google_lines(year_counts(1))
    assert cli("ingest", store, "-", stdin=lines).status == 0
    assert "has already" in cli("ingest", store, "-", stdin=gzip.compress(lines)).err
    assert "repeats the whole" in cli("ingest", store, "-", stdin=lines + lines).err
    cut = gzip.compress(google_lines(year_counts(2, rows=9000, words=50)))[:-100]
    assert cli("ingest", store, "-", stdin=cut).status == 1
    assert stored(store) == year_counts(1)


def test_a_failed_source_is_named_and_noted_until_it_is_dropped(tmp_path, store, cli):
    counts = write_google(tmp_path / "good.gz", 1)
    bad = write(tmp_path / "bad", google_lines(year_counts(2)) + b"a b c\t1999\tmany\t1\n")
    done = cli("ingest", store, bad, tmp_path / "good.gz", tmp_path / "absent")
    assert done.status == 1 and f"{bad}, line" in done.err and "absent" in done.err
    assert stored(store) == counts
    assert "incomplete" in cli("count", store, "w1 w2 w3").err

    write_google(tmp_path / "unrelated", 3)
    ngramcount.ingest(store, tmp_path / "unrelated", drop=[str(bad)])
    assert list(info(store)["failed"]) == [str(tmp_path / "absent")]
    with pytest.raises(ngramcount.NgramError, match="is not a failed source"):
        ngramcount.ingest(store, drop=[str(bad)])
    ngramcount.ingest(store, tmp_path / "good.gz")
    assert info(store)["complete"]


def test_a_cut_copy_is_refused_beside_the_whole_file(tmp_path, store):
    lines = [f"w{number} x\t1\n" for number in range(500)]
    whole = write(tmp_path / "whole.tsv", "".join(lines))
    cut = write(tmp_path / "cut.tsv", "".join(lines[:300]))
    failing(tmp_path / "together", whole, cut)
    assert set(stored(tmp_path / "together", "ngrams").values()) == {1}

    ngramcount.ingest(store, whole)
    with pytest.raises(ngramcount.NgramError, match="cut short"):
        ngramcount.ingest(store, cut)
    ngramcount.ingest(tmp_path / "other", cut)
    with pytest.raises(ngramcount.NgramError, match="overlap"):
        ngramcount.merge(tmp_path / "merged", store, tmp_path / "other")
    alike = write(tmp_path / "alike.tsv", "".join(lines[:299]) + "new x\t1\n")
    assert ngramcount.ingest(store, alike).kept == 300
