"""Kneser-Ney against KenLM's own scores, which scripts/make_kenlm_scores.py recorded."""

import json
import math
from pathlib import Path

import pytest
from toy_language import five_gram_store, sentences, store_of

import ngramcount
from ngramcount.language.sentences import sentences as split_sentences
from ngramcount.predict import adjusted_counts

HERE = Path(__file__).parent
KENLM = json.loads((HERE / "kenlm_scores.json").read_text())
with (HERE.parents[1] / "data" / "held-out.txt").open(encoding="utf-8") as prose:
    LINES = [" ".join(tokens) for tokens in split_sentences(prose)]
TRAINING = [line for number, line in enumerate(LINES) if number % 20]
TESTED = [*LINES[::20], *LINES[1:100:20]]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return store_of(tmp_path_factory.mktemp("addresses"), TRAINING)


def logps(store, texts=TESTED, **options):
    return store.score(texts, **options)["logp"].to_pylist()


@pytest.mark.parametrize("order", KENLM)
def test_sentence_scores_are_kenlms(store, order):
    assert logps(store, order=int(order)) == pytest.approx(KENLM[order], abs=1e-4)


def test_one_sentence_scores_as_in_a_batch(store):
    assert logps(store, TESTED[3]) == pytest.approx([KENLM["5"][3]], abs=1e-4)


def test_counts_in_any_form_give_the_same_model(store, tmp_path):
    store.export(tmp_path / "counts.txt")
    ngramcount.ingest(tmp_path / "from-srilm", tmp_path / "counts.txt")
    store_of(tmp_path, TRAINING[:900], "first.tokens")
    in_two_runs = store_of(tmp_path, TRAINING[900:], "second.tokens")
    for other in (ngramcount.open(tmp_path / "from-srilm"), in_two_runs):
        assert logps(other) == pytest.approx(KENLM["5"], abs=1e-4)


def test_perplexity_and_unknown_words(store, tmp_path):
    (tmp_path / "test.tokens").write_text("\n".join(TESTED), "utf-8")
    (row,) = store.evaluate(tmp_path / "test.tokens", perplexity=True).to_pylist()
    tokens, known = " ".join(TESTED).split(), set(" ".join(TRAINING).split())
    assert (row["tokens"], row["oov"]) == (len(tokens), sum(t not in known for t in tokens))
    assert row["perplexity"] == pytest.approx(
        10 ** (-sum(KENLM["5"]) / (len(tokens) + len(TESTED)))
    )
    assert store.score("zzz the qqq").select(["tokens", "oov"]).to_pylist() == [
        {"tokens": 3, "oov": 2}
    ]


def test_choices_rank_as_their_whole_sentences_do(store):
    before, after, choices = "We must do more", "we have done .", ["than", "then", "so that", "if"]
    whole = logps(store, [f"{before} {choice} {after}" for choice in choices])
    rows = store.predict(f"_START_ {before} _ {after} _END_", choices, method="kneser-ney", top=4)
    assert rows["word"].to_pylist() == sorted(choices, key=lambda c: -whole[choices.index(c)])


def test_next_words_have_their_true_probabilities(tmp_path):
    store = store_of(tmp_path, sentences(400))
    rows = store.predict("_START_ the cat _", top=1000, method="kneser-ney").to_pylist()
    assert len(rows) == len(set(" ".join(sentences(400)).split()))
    # The rest is for the end of the sentence and the unknown word.
    assert 0.98 < math.fsum(row["p"] for row in rows) < 1


def test_a_cut_off_store_is_refused(tmp_path):
    with pytest.raises(ngramcount.NgramError, match="cut off"):
        five_gram_store(tmp_path, sentences(300)).score("the cat ran .")


def test_fitting_a_range_of_words_at_a_time_changes_nothing(tmp_path, monkeypatch):
    for name in ("ROWS_A_STRETCH", "_ROWS_A_JOIN"):
        monkeypatch.setattr(adjusted_counts, name, 3000)
    in_many_parts = store_of(tmp_path, TRAINING, memory="5MB")
    assert in_many_parts.info()["tables"][0]["parts"] > 10
    assert logps(in_many_parts) == pytest.approx(KENLM["5"], abs=1e-4)
