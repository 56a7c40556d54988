"""Random queries on every kind of store, against brute force."""

import random
from collections import Counter

import pyarrow.parquet as pq
import pytest
from query_oracle import (
    MARKERS,
    WORDS,
    YEARS,
    Corpus,
    count_sentences,
    lowered,
    random_counts,
    random_event,
    random_pattern,
    transformed,
    write_counts,
)

import ngramcount
from ngramcount.cli import main

CHOICES = {"affect", "effect"}
TINY_BUDGET = {"memory": "400KB", "jobs": 2}
KINDS = [
    "google", "google-runs", "google-lower", "google-years", "google-where", "counts",
    "counts-index", "text", "text-even", "text-runs-index", "text-lower", "text-containing",
    "text-where", "text-parts", "google-parts",
]  # fmt: skip


def google_corpus(kind, folder, rng):
    orders = {"google": (1, 2, 5), "google-where": (5,)}.get(kind, (3, 5))
    totals = {year: rng.randint(10**4, 10**5) for year in YEARS}
    totals_file = folder / "totalcounts-1"
    totals_file.write_text("\t".join(f"{year},{n},1,1" for year, n in totals.items()))
    options, change = {
        "google-lower": ({"lowercase": True}, {"change": lowered}),
        "google-parts": (TINY_BUDGET, {}),
        "google-years": ({"years": ":1999"}, {"keep": lambda _, year: year <= 1999}),
        "google-where": ({"where": "C in {affect,effect}"}, {"keep": lambda w, _: w[2] in CHOICES}),
    }.get(kind, ({}, {}))
    counts = {order: Counter() for order in orders}
    for run in range(3 if kind == "google-runs" else 1):
        added = {order: random_counts(rng, order, 1500, YEARS) for order in orders}
        files = [write_counts(folder / f"{run}-{order}.tsv", added[order]) for order in orders]
        files += [] if run else [totals_file]
        ngramcount.ingest(folder / "store", files, format="google", **options)
        counts = {order: counts[order] + added[order] for order in orders}
    if kind == "google-years":
        totals = {year: n for year, n in totals.items() if year <= 1999}
    store = ngramcount.open(folder / "store")
    return Corpus(store, transformed(counts, **change), WORDS, False, totals)


def counts_corpus(kind, folder, rng):
    counts = {order: random_counts(rng, order, 2000) for order in (2, 4)}
    files = [write_counts(folder / f"{order}.tsv", counts[order]) for order in counts]
    ngramcount.ingest(folder / "store", files, format="counts")
    store = ngramcount.open(folder / "store")
    if kind == "counts-index":
        store.index("dabc")
    return Corpus(store, counts, WORDS)


def text_corpus(kind, folder, rng):
    order = 4 if kind == "text-even" else 5
    options, change = {
        "text-lower": ({"lowercase": True}, {"change": lowered}),
        "text-parts": (TINY_BUDGET, {}),
        "text-where": ({"where": "C in {affect,effect}"}, {"keep": lambda w, _: w[2] in CHOICES}),
        "text-containing": (
            {"containing": "affect,effect"},
            {"keep": lambda words, _: len(words) == 1 or CHOICES & set(words)},
        ),
    }.get(kind, ({}, {}))
    sentences = []
    for run in range(2 if kind == "text-runs-index" else 1):
        added = [rng.choices(WORDS, k=rng.randint(1, 9)) for _ in range(300)]
        path = folder / f"{run}.txt"
        path.write_text("".join(" ".join(sentence) + "\n" for sentence in added), "utf-8")
        ngramcount.ingest(folder / "store", path, format="tokens", order=order, **options)
        sentences += added
    store = ngramcount.open(folder / "store")
    if kind == "text-runs-index":
        store.index("abdec")
    counts = count_sentences(sentences, order)
    counts = transformed({5: counts[5]} if kind == "text-where" else counts, **change)
    return Corpus(store, counts, [*WORDS, *MARKERS], complete="keep" not in change)


@pytest.fixture(scope="module", params=KINDS)
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def corpus(kind, tmp_path_factory):
    build = {"google": google_corpus, "counts": counts_corpus, "text": text_corpus}
    built = build[kind.partition("-")[0]](kind, tmp_path_factory.mktemp(kind), random.Random(kind))
    if kind.endswith("parts"):
        assert max(table["parts"] for table in built.store.info()["tables"]) > 4
    return built


def random_options(rng, kind, corpus):
    """The query's options, the oracle's, and the words to ask about."""
    has_word_filter = kind.endswith(("where", "containing"))
    ignore_case = not has_word_filter and rng.random() < 0.2
    years = (1990, rng.randint(1991, 1999)) if corpus.totals and rng.random() < 0.3 else None
    options = {"ignore_case": ignore_case, "years": years and "{}:{}".format(*years)}
    folds = ignore_case or kind.endswith("lower")
    words = sorted(set(lowered(corpus.words))) if folds else corpus.words
    return options, {"ignore_case": ignore_case, "years": years}, words


def test_prob(kind, corpus):
    rng, highest, matched = random.Random(1), max(corpus.counts), 0
    for _ in range(25):
        options, view, words = random_options(rng, kind, corpus)
        places = rng.sample(range(highest), rng.randint(1, 3))
        target_free = places[: rng.randint(0, 2)]
        given_free = places[2:] if rng.random() < 0.5 else []
        (target, is_hit), (given, is_given) = (
            random_event(rng, places, words, bool(corpus.totals)) for _ in "ab"
        )
        if target_free and rng.random() < 0.7:
            target, is_hit = "", lambda *_: True
        # Naming every place settles the order, whatever the events simplify to.
        given += "".join(f", {'ABCDE'[place]} != unseen" for place in places)
        sides = (
            ", ".join(filter(None, [*("ABCDE"[place] for place in free), event]))
            for free, event in ((target_free, target), (given_free, given))
        )
        query = "P({} | {})".format(*sides)
        order = min(n for n in corpus.counts if n > max(places) - min(places))
        shift = max(max(places) + 1 - order, 0)
        hits, totals = Counter(), Counter()
        for ngram, year, count in corpus.rows(order, **view):
            by_place = {place: ngram[place - shift] for place in places}
            if is_given(by_place, year):
                context = tuple(by_place[place] for place in given_free)
                totals[context] += count
                outcome = tuple(by_place[place] for place in target_free)
                hits[context, outcome] += count * is_hit(by_place, year)
        try:
            rows = corpus.store.prob(query, order=order, **options).to_pylist()
        except ngramcount.NgramError as error:
            assert "outside this store's filter" in str(error) and not +hits, query
            continue
        found = Counter()
        for row in rows:
            key = tuple(tuple(row["abcde"[p]] for p in free) for free in (given_free, target_free))
            assert key not in found, query
            found[key] = row["count"]
            assert row["total"] == totals[key[0]], query
            assert row["p"] == (row["count"] / row["total"] if row["total"] else None), query
            assert row["exact"] or not corpus.complete, query
        assert +found == +hits, query
        matched += bool(+hits)
    assert matched > 8


def matches(kind, corpus, slots, view):
    """The order, and a Counter of (phrase, year); or None for a pattern outside the filter."""
    order = min(n for n in corpus.counts if n >= len(slots))
    centred = (order - len(slots)) // 2
    offsets = sorted(range(order - len(slots) + 1), key=lambda offset: abs(offset - centred))
    if kind.endswith("where"):
        covering = [offset for offset in offsets if 0 <= 2 - offset < len(slots)]
        offsets = [o for o in covering if CHOICES & set(slots[2 - o] or ())]
        offsets += [o for o in covering if not slots[2 - o]]
    if kind.endswith("containing") and order > 1:
        offsets = offsets if any(not slot or CHOICES & set(slot) for slot in slots) else []
    if not offsets:
        return order, None
    found = Counter()
    for ngram, year, count in corpus.rows(order, **view):
        phrase = ngram[offsets[0] :][: len(slots)]
        if all(not slot or word in slot for word, slot in zip(phrase, slots, strict=True)):
            found[" ".join(phrase), year] += count
    return order, found


def added_up(found, key):
    sums = Counter()
    for pair, count in found.items():
        sums[pair[key]] += count
    return sums


@pytest.mark.parametrize("query", ["P(B | A, C)", "P(A | B)", "P(C=effect | B, A)", "P(A, C | B)"])
@pytest.mark.parametrize("smoothing", ["mle", "laplace"])
@pytest.mark.parametrize("kind", ["text-parts", "google-parts"], indirect=True)
def test_a_table_in_stretches_is_the_whole_table(
    kind, corpus, monkeypatch, tmp_path, query, smoothing
):
    whole = corpus.store.prob(query, smoothing=smoothing, explain=True)
    monkeypatch.setattr("ngramcount.query.inquiry.ROWS_A_STRETCH", 1)
    cut = corpus.store.prob(query, smoothing=smoothing, explain=True)
    assert cut.equals(whole) and corpus.store.prob(query, smoothing=smoothing, top=30) == whole[:30]
    if kind == "text-parts" or "| B" in query:
        queries = [table.schema.metadata[b"explanation"].count(b"sql:") for table in (cut, whole)]
        assert queries[0] > queries[1]
    arguments = [corpus.store.path, query, "--smoothing", smoothing, "-o", tmp_path / "p.parquet"]
    assert main.run(["prob", *map(str, arguments)]) == 0
    assert pq.read_table(tmp_path / "p.parquet").to_pylist() == whole.to_pylist()


def test_search_count_and_trend(kind, corpus):
    rng = random.Random(2)
    for _ in range(20):
        options, view, words = random_options(rng, kind, corpus)
        text, slots = random_pattern(rng, rng.randint(1, max(corpus.counts)), words)
        order, found = matches(kind, corpus, slots, view)
        if found is None:
            with pytest.raises(ngramcount.NgramError, match="outside this store's filter"):
                corpus.store.count(text, **options)
            continue
        (row,) = corpus.store.count(text, **options).to_pylist()
        assert (row["count"], row["order"]) == (found.total(), order), text
        if corpus.complete or order != len(slots):
            assert row["exact"] == (order == len(slots)), text

        rows = corpus.store.search(text, **options).to_pylist()
        ranked = sorted(added_up(found, 0).items(), key=lambda item: (-item[1], item[0]))
        assert [(row["ngram"], row["count"]) for row in rows] == ranked, text
        assert [row["share"] for row in rows] == [n / found.total() for _, n in ranked], text

        if corpus.totals:
            first, last = view["years"] or (0, 9999)
            by_year = added_up(found, 1)
            rows = corpus.store.trend(text, **options).to_pylist()
            assert [(row["year"], row["count"], row["share"]) for row in rows] == [
                (year, by_year[year], by_year[year] / tokens)
                for year, tokens in corpus.totals.items()
                if first <= year <= last
            ], text


def test_a_batch_of_counts(kind, corpus):
    rng = random.Random(3)
    # Enough words that the keys go to DuckDB as a table, not as a list.
    words = [*lowered(corpus.words), *lowered(corpus.words), *(f"w{n}" for n in range(40))]
    lengths = [rng.randint(1, max(corpus.counts)) for _ in range(60)]
    lengths += [max(corpus.counts)] * 40
    expected = []
    for length in lengths:
        text, slots = random_pattern(rng, length, words)
        if (found := matches(kind, corpus, slots, {})[1]) is not None:
            expected.append((text, found.total()))
    rows = corpus.store.count([text for text, _ in expected]).to_pylist()
    assert [(row["pattern"], row["count"]) for row in rows] == expected


def test_views(corpus):
    for order, counts in corpus.counts.items():
        rows = corpus.store.sql(f"from ngrams{order}").to_pylist()
        found = [(tuple(row.values())[:-1], row["count"]) for row in rows]
        assert sorted(found) == sorted(added_up(counts, 0).items())
    if corpus.totals:
        rows = corpus.store.sql("select [a,b,c,d,e] as words, year, count from ngram_years")
        found = [((tuple(row["words"]), row["year"]), row["count"]) for row in rows.to_pylist()]
        assert sorted(found) == sorted(corpus.counts[5].items())


def test_an_open_centre(kind, corpus):
    """No sort order serves it, so it has a route of its own."""
    order = max(corpus.counts)
    for (words, _), _ in random.Random(4).sample(sorted(corpus.counts[order].items()), 8):
        slots = [None if place == (order - 1) // 2 else [w] for place, w in enumerate(words)]
        text = " ".join(slot[0] if slot else "_" for slot in slots)
        rows = corpus.store.search(text).to_pylist()
        found = added_up(matches(kind, corpus, slots, {})[1], 0)
        assert {row["ngram"]: row["count"] for row in rows} == found
