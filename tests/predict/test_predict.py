"""What every method does, on every kind of store, and what the default keeps in its cache."""

import shutil

import pytest
from toy_language import as_prose, five_gram_store, sentences, store_of

import ngramcount
from ngramcount.predict import classifier, regression
from ngramcount.predict.methods import METHODS

LINES = sentences(1500)
TEXTS = {
    "is taller _ the dog": "than",
    "ran and _ it fell": "then",
    "is warmer _ the storm": "than",
}


@pytest.fixture(scope="module")
def stores(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stores")
    return {
        "tokens": store_of(folder / "tokens", LINES),
        "prose": store_of(folder / "prose", as_prose(LINES), "corpus.txt"),
        "3-grams": store_of(folder / "3", LINES, order=3),
        "containing": store_of(folder / "containing", LINES, containing="than,then"),
        "google": five_gram_store(folder / "google", LINES),
        "centre": five_gram_store(folder / "centre", LINES, where="C in {than,then}"),
        "off centre": five_gram_store(folder / "off", LINES, where="B in {than,then}"),
    }


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "kind", ["tokens", "prose", "3-grams", "containing", "google", "centre", "off centre"]
)
def test_every_method_on_every_store(stores, kind, method):
    if method == "kneser-ney" and kind not in ("tokens", "prose", "3-grams"):
        with pytest.raises(ngramcount.NgramError, match="Kneser-Ney needs"):
            stores[kind].predict("a _", "than,then", method=method)
        return
    rows = (
        stores[kind].predict([*TEXTS, "zzz qqq _ www", "_"], "than,then", method=method).to_pylist()
    )
    assert [row["word"] for row in rows[:3]] == list(TEXTS.values())
    assert all(0.5 <= row["p"] <= 1 and row["method"] == method for row in rows)


@pytest.mark.parametrize("method", METHODS)
def test_choices_of_several_tokens(stores, method):
    rows = stores["prose"].predict(
        ["It _ taller.", "_ the cat ran."], "maybe,may be", method=method
    )
    assert rows["word"].to_pylist() == ["may be", "Maybe"]
    rows = stores["prose"].predict(
        ["a cat with _ dog", "It ran. _ a cat"], "it's,its", method=method
    )
    assert rows["word"].to_pylist() == ["its", "It's"]


@pytest.mark.parametrize("method", METHODS)
def test_without_choices_the_vocabulary_is_ranked(stores, method):
    rows = (
        stores["tokens"].predict(["is taller _ the", "it may _"], method=method, top=3).to_pylist()
    )
    best = {row["line"]: row["word"] for row in reversed(rows)}
    assert best == {1: "than", 2: "be"}
    assert not {"_START_", "_END_"} & {row["word"] for row in rows}


def test_lost_words_are_never_offered(tmp_path):
    store = store_of(tmp_path, ['"a b \t90', "a b , c d\t1"], "cut.tsv", release="2009")
    for method in ("chain", "combined"):
        assert store.predict("b , _", method=method)["word"].to_pylist() != ["_LOST_"]


@pytest.mark.parametrize(
    ("kind", "choices"), [("centre", "its,it"), ("centre", "than,the"), ("containing", "the,a")]
)
def test_choices_that_the_filter_removed_are_refused(stores, kind, choices):
    with pytest.raises(ngramcount.NgramError, match="outside this store's filter"):
        stores[kind].predict("is taller _ the", choices)


def test_the_default_generalises_from_word_classes(tmp_path):
    # `nicer` is met where comparatives stand, but never beside `than`.
    store = store_of(tmp_path, LINES + ["it may be nicer ."] * 20 + ["then it left ."] * 500)
    assert store.predict("is nicer _", "than,then", method="chain")["word"].to_pylist() == ["then"]
    (row,) = store.predict("is nicer _", "than,then").to_pylist()
    assert (row["word"], row["method"]) == ("than", "combined")


def test_explain_shows_the_evidence(stores):
    table = stores["tokens"].predict("is taller _ the", "than,then", explain=True)
    explanation = table.schema.metadata[b"explanation"].decode()
    assert all(
        part in explanation
        for part in ("tokens: is taller _ the", "classifier p: than", "Kneser-Ney")
    )


def best(store):
    return store.predict("is taller _ the dog", "than,then").to_pylist()[0]


def test_fitting_is_cached_until_the_store_changes(tmp_path, monkeypatch):
    store = store_of(tmp_path, LINES[:300])
    first = best(store)
    with monkeypatch.context() as patched:
        patched.setattr(regression, "fit", None)
        assert best(ngramcount.open(store.path)) == first
    swapped = [line.replace("than", "then") for line in LINES] * 3
    assert best(store_of(tmp_path, swapped, "more.tokens"))["p"] < first["p"]
    assert len(list((store.path / "cache").iterdir())) == 1


def test_only_the_newest_classifiers_are_kept(tmp_path, monkeypatch):
    store = store_of(tmp_path, LINES[:300])
    first = best(store)
    (oldest,) = store.path.glob("cache/*/*-set-*")
    monkeypatch.setattr(classifier, "CACHE_BYTES", oldest.stat().st_size + 1)
    store.predict("the _ ran", choices="dog,storm")
    assert not oldest.exists()
    assert best(store) == pytest.approx(first)
    assert list(store.path.glob("cache/*/*-set-*")) == [oldest]


def test_closing_leaves_no_file_open(stores):
    psutil = pytest.importorskip("psutil")
    before = psutil.Process().open_files()
    with ngramcount.open(stores["tokens"].path) as store:
        best(store)
    assert {*psutil.Process().open_files()} <= {*before}


def test_a_damaged_cache_is_fitted_again(tmp_path):
    store = store_of(tmp_path, LINES[:300])
    first = best(store)
    for path in (store.path / "cache").glob("*/*"):
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert best(ngramcount.open(store.path)) == pytest.approx(first)


@pytest.mark.parametrize("has_home", [True, False])
def test_a_store_that_cannot_be_written_still_works(tmp_path, monkeypatch, has_home):
    store = store_of(tmp_path, LINES[:300])
    first = best(store)
    # A file in the folder's place stops even root.
    shutil.rmtree(store.path / "cache")
    (store.path / "cache").touch()
    monkeypatch.setenv(
        "XDG_CACHE_HOME", str(tmp_path / "home" if has_home else store.path / "cache")
    )
    assert best(store) == pytest.approx(first)
    assert bool(list(tmp_path.glob("home/ngramcount/*/*/*.npz"))) == has_home


@pytest.mark.parametrize(
    "listed", ["than/then", "than; then", "than|then", "{than,then}", '"than,then"']
)
def test_choices_as_people_type_them(stores, listed):
    text, store = "is taller _ the dog", stores["tokens"]
    clean = store.predict(text, "than,then", top=2)
    assert store.predict(text, listed, top=2) == store.predict(f"{text}\t{listed}", top=2) == clean


def test_words_without_commas_are_not_one_certain_choice(stores):
    with pytest.raises(ngramcount.UsageError, match="put commas between"):
        stores["tokens"].predict("is taller _ the dog", "than then")


def test_lines_from_the_shell(cli, stores):
    lines = "is taller _ the\nno blank\nit _ taller\tmaybe,may be\n"
    done = cli(
        "predict",
        stores["tokens"].path,
        "--choices",
        "than,then",
        "--method",
        "chain",
        "--json",
        stdin=lines,
    )
    rows = done._replace(status=0).rows
    assert done.status == 1
    assert [(row["line"], row["word"], "error" in row) for row in rows] == [
        (1, "than", False),
        (2, None, True),
        (3, "may be", False),
    ]


def test_a_word_that_was_never_seen_is_not_preferred(stores):
    rows = stores["tokens"].predict(["_", "zzz _"], "xyzzy,the")
    assert rows["word"].to_pylist() == ["the"] * 2


def test_a_marker_starts_a_sentence(stores):
    rows = stores["prose"].predict("_START_ _ the cat", "than,then", method="chain").to_pylist()
    assert (rows[0]["word"], rows[0]["level"]) == ("then", "P(C|B,D)")


def test_years_with_no_words_give_no_word(stores):
    assert stores["google"].predict("is _", years="1800:1801")["word"].to_pylist() == [None]


def test_cut_off_lists_are_not_taken_for_whole_counts(tmp_path):
    store = store_of(tmp_path, ["a\t90", "b\t50", "a b\t40"], "counts.tsv")
    assert store.predict("a _", "a,b")["word"].to_pylist() == ["b"]
    with pytest.raises(ngramcount.NgramError, match="cut off"):
        store.score("a b")
