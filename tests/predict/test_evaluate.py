import csv
import math

import pytest
from scipy.stats import binomtest
from toy_language import as_prose, sentences, store_of

import ngramcount

CASES = ["a b _ d e\tx", "a b _ d q\ty", "q b _ q q\ty", "q q _ q q\ty"]
TEST_LINES = sentences(100, seed=9)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    counts = ["a b x d e\t3", "a b y d e\t1", "c b y c c\t5", "c c x c c\t9"]
    return store_of(tmp_path_factory.mktemp("tiny"), counts, "counts.tsv")


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    return store_of(tmp_path_factory.mktemp("toy"), sentences(1000))


def saved(folder, name, text):
    (folder / name).write_bytes(text.encode())
    return folder / name


def used_and_errors(row):
    return [(level["used"], level["errors"]) for level in row["levels"]]


def test_a_table_worked_out_by_hand(tiny, tmp_path):
    cases = saved(tmp_path, "cases.tsv", "\n".join(CASES))
    (row,) = tiny.evaluate(
        cases, "x,y", method="chain", mistakes=tmp_path / "wrong.csv"
    ).to_pylist()
    assert used_and_errors(row) == [(1, 0), (1, 1), (0, 0), (1, 0), (1, 1)]
    assert (row["cases"], row["errors"], row["baseline"]) == (4, 2, 0.75)
    assert row["bits"] == pytest.approx(-math.log2(4 / 6 * 2 / 6 * 7 / 11 * 7 / 20) / 4)
    assert (row["low"], row["high"]) == pytest.approx(
        tuple(binomtest(2, 4).proportion_ci(method="wilson"))
    )
    with (tmp_path / "wrong.csv").open() as wrong:
        assert [(r["line"], r["text"], r["word"]) for r in csv.DictReader(wrong)] == [
            ("2", "a b _ d q", "x"),
            ("4", "q q _ q q", "x"),
        ]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + "\r\n\r\n".join(CASES),
        "My cases\ntext\tright word\n" + "\n".join(CASES),
        "\n".join(" " + case.replace("\t", " \t ") + "\t" for case in CASES),
        "text;word\n" + "\n".join(CASES).replace("\t", ";") + "\n;\n",
        "\n".join('"' + case.replace("\t", '",') for case in CASES).replace(",y", ",Y"),
        "\n".join(CASES).replace("_", "___"),
        "\n".join(CASES).replace("\t", " | "),
        "\n".join("\t".join(case.split("\t")[::-1]) for case in CASES),
        "\n".join('"' + case.replace("\t", '"\t') for case in CASES),
        '"text"\t"word"\n' + "\n".join('"' + case.replace("\t", '"\t"') + '"' for case in CASES),
    ],
)
def test_cases_as_people_save_them(tiny, tmp_path, text):
    (row,) = tiny.evaluate(saved(tmp_path, "cases.txt", text), "x,y", method="chain").to_pylist()
    assert (row["cases"], row["errors"]) == (4, 2)


@pytest.mark.parametrize("bad", ["a b c d e\tx", "a _ _ d e\tx", "a b _ d e"])
def test_a_bad_case_names_its_line(tiny, tmp_path, bad):
    with pytest.raises(ngramcount.NgramError, match=r"cases.tsv, line 5"):
        tiny.evaluate(saved(tmp_path, "cases.tsv", "\n".join([*CASES, bad])), "x,y", method="chain")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("a b _ d e    x", "a TAB and the right word"),
        ("a b _, d\tx", "a space on each side"),
        ("7\ta b _ d e\tx", "not 3 columns"),
        ("a _ d,x\na , _ d,x", "quote a text that holds ','"),
    ],
)
def test_cases_are_never_taken_for_running_text(tiny, tmp_path, line, cause):
    with pytest.raises(ngramcount.NgramError, match=cause):
        tiny.evaluate(saved(tmp_path, "cases.txt", f"{line}\n" * 300), "x,y", method="chain")


@pytest.mark.parametrize("choices", ["Than,Then", "Than,then", "THAN,THEN", ["than", "then"]])
@pytest.mark.parametrize("name", ["test.txt", "cases.tsv"])
def test_choices_in_other_capitals(tmp_path, choices, name):
    store = store_of(tmp_path, as_prose(sentences(300)), "corpus.txt")
    cases = "is taller _ the dog\tthan\nran and _ it fell\tthen"
    test = saved(tmp_path, name, cases if name == "cases.tsv" else as_prose(TEST_LINES))
    found, clean = (store.evaluate(test, each, method="chain") for each in (choices, "than,then"))
    assert found.drop_columns("choices") == clean.drop_columns("choices")


def test_a_choice_that_the_store_lacks_is_named(toy, tmp_path):
    test = saved(tmp_path, "test.tokens", "\n".join(TEST_LINES))
    notes = toy.evaluate(test, "than,then,very common", method="chain").schema.metadata[b"notes"]
    assert notes == b"the store has no counts for 'very common'"


def test_utf16_without_its_mark_is_refused(toy, tmp_path):
    (tmp_path / "draft.txt").write_text("It is taller then the dog.", "utf-16-le")
    with pytest.raises(ngramcount.NgramError, match="--encoding"):
        toy.check(tmp_path / "draft.txt", "than,then")
    assert len(toy.check(tmp_path / "draft.txt", "than,then", encoding="utf-16-le")) == 1


def test_sets_and_methods_in_one_pass(toy, tmp_path):
    test = saved(tmp_path, "test.tokens", "\n".join(TEST_LINES))
    rows = toy.evaluate(
        test, ["than,then", ["maybe", "may be"]], method=["chain", "combined"]
    ).to_pylist()
    text = " ".join(TEST_LINES)
    sizes = text.count("than ") + text.count("then "), text.count("may")
    expected = zip((["than", "then"], ["maybe", "may be"], None), (*sizes, sum(sizes)), strict=True)
    assert [(row["choices"], row["method"], row["cases"], row["errors"]) for row in rows] == [
        (choices, method, cases, 0)
        for choices, cases in expected
        for method in ("chain", "combined")
    ]


def test_prose_is_spelled_as_a_store_of_tokens_is(toy, tmp_path):
    files = (
        saved(tmp_path, "test.tokens", "\n".join(TEST_LINES)),
        saved(tmp_path, "test.txt", as_prose(TEST_LINES)),
    )
    as_tokens, prose = (
        toy.evaluate(file, ["than,then", "its,it's"], method="chain") for file in files
    )
    assert prose == as_tokens


@pytest.mark.parametrize(
    "text",
    [
        "than,then\nits,it's",
        "\ufeff# mine\r\n\r\n than ; then;\r\nits;it's;",
        "than\tthen\nits\tit's",
        "My confusion sets\n- than, then # common\n- its, it's",
        "1. than vs then\n2. its vs. it's",
        "sep=;\nthan;then\nits;it's",
        'than then\n"its" "it\'s"',
    ],
)
def test_sets_files_as_people_save_them(toy, tmp_path, text):
    test, sets = (
        saved(tmp_path, "test.tokens", "\n".join(TEST_LINES)),
        saved(tmp_path, "sets.txt", text),
    )
    assert toy.evaluate(test, sets=sets, method="chain")["choices"].to_pylist() == [
        ["than", "then"],
        ["its", "it's"],
        None,
    ]


def test_a_set_of_one_names_its_line(toy, tmp_path):
    with pytest.raises(ngramcount.NgramError, match="line 3: expected two or more"):
        toy.evaluate(tmp_path, sets=saved(tmp_path, "sets.txt", "a,b\nc,d\ne\n"))


def test_a_text_without_the_choices_is_an_error(toy, tmp_path):
    with pytest.raises(ngramcount.NgramError, match="none of the choices occurs"):
        toy.evaluate(saved(tmp_path, "test.txt", "The cat ran."), "than,then")


def test_curve(tmp_path):
    corpus = saved(tmp_path, "corpus.txt", as_prose(sentences(600)))
    rows = ngramcount.curve(
        corpus, "cat,dog", method="chain,sumlm", points=3, plot=tmp_path / "c.svg"
    ).to_pylist()
    assert [row["method"] for row in rows] == ["chain", "sumlm"] * 3
    small, middle, large = (row["tokens"] for row in rows[::2])
    assert 2 < middle / small < 5 and 2 < large / middle < 5
    assert len({row["cases"] for row in rows}) == 1
    assert all(row["accuracy"] == pytest.approx(1 - row["errors"] / row["cases"]) for row in rows)
    assert "sumlm" in (tmp_path / "c.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("", [(131, 2), (198, 3), (162, 10), (189, 17), (45, 16)]),
        (' and D != "," and E != ","', [(131, 2), (178, 3), (151, 10), (220, 17), (45, 16)]),
    ],
)
def test_the_lectures_experiment(real, tmp_path, where, expected):
    ngramcount.ingest(
        tmp_path / "store", real / "lecture" / "aeffect-train.txt",
        format="counts", release=2009, lowercase=True, where="C in {affect,effect}" + where,
    )  # fmt: skip
    cases = real / "lecture" / "reuters-cases.tsv"
    chain, combined = (
        ngramcount.open(tmp_path / "store")
        .evaluate(cases, "affect,effect", method="chain,combined")
        .to_pylist()
    )
    assert used_and_errors(chain) == expected
    assert combined["errors"] < chain["errors"] == 48


def test_a_words_own_capital_does_not_give_it_away(tmp_path):
    store = store_of(tmp_path, "They saw me there. " * 9 + "Me and I went. " * 9, "corpus.txt")
    test = saved(tmp_path, "test.txt", "They saw I there.")
    assert store.evaluate(test, "I,me", method="chain")["errors"].to_pylist() == [1]
