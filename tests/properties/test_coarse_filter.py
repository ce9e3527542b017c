"""The coarse filter keeps the winners, on the first page and on later ones."""

import itertools

import numpy as np
import pytest

from facetrank.adapters.embedded import arrays, scan
from facetrank.config.models import DEFAULT_MODEL
from properties.corpus import CONFIG, random_request, random_row
from support import all_pages, core, dimension, ids, scores


def recall(engine, requests):
    found = wanted = 0
    for request in requests:
        best = set(ids(engine.search(**request, exhaustive=True)))
        found += len(best & set(ids(engine.search(**request))))
        wanted += len(best)
    return found / wanted


def test_recall_under_any_mix_of_dimensions_weights_and_filters(indexed):
    random = np.random.default_rng(5)
    engine = indexed([random_row(random, name) for name in range(4_000)], **CONFIG)
    assert recall(engine, [random_request(random) for _ in range(150)]) >= 0.99
    narrow = engine.search(prefer={"look": random.normal(size=32)})
    assert narrow.usage.candidates < 2_000, "scoring most documents would make this test empty"


def test_a_segment_that_is_laid_out_as_a_huge_one_finds_the_same(indexed, monkeypatch):
    random = np.random.default_rng(6)
    rows = [random_row(random, name) for name in range(4_000)]
    requests = [random_request(random) for _ in range(100)]
    usual = indexed(rows, **CONFIG)
    expected = [scores(usual.search(**request, exhaustive=True)) for request in requests]
    monkeypatch.setattr(scan, "_SHARD_ROWS", 1_001)
    monkeypatch.setattr(scan, "_ROWS_PER_SPARE", 4)
    monkeypatch.setattr(arrays, "_MOST_MAPPED", 0)
    huge = indexed(rows, "huge", **CONFIG)
    assert [scores(huge.search(**request, exhaustive=True)) for request in requests] == expected
    assert recall(huge, requests) >= 0.99
    assert huge.search(prefer={"look": random.normal(size=32)}).usage.candidates < 2_000


def test_recall_on_embedded_text_with_labels(indexed):
    things = ["printer", "router", "laptop", "database", "phone", "camera", "kettle", "boiler"]
    faults = ["is slow", "will not start", "overheats", "is noisy", "leaks", "lost its settings"]
    times = ["at night", "after an update", "in winter", "under load", "since the move"]
    rows = [
        {"id": n, "site": f"site {n % 7}", "title": f"{t} {when}", "text": f"The {t} {f} {when}."}
        for n, (_, t, f, when) in enumerate(itertools.product(range(4), things, faults, times))
    ]
    dimensions = [core("site", "label"), dimension("title", "text"), dimension("text", "text")]
    engine = indexed(rows, embedding_model=DEFAULT_MODEL, dimensions=dimensions)
    queries = ["sluggish computer", "water on the floor", "router too hot", "upgrade broke it"]
    options = [{}, {"prefer": {"site": "site 3"}}, {"where": {"site": {"not": "site 1"}}}]
    assert recall(engine, [{"query": q} | option for q in queries for option in options]) >= 0.99


@pytest.mark.parametrize("seed", range(2))
def test_pages_join_up_to_the_one_page_result(indexed, seed):
    random = np.random.default_rng(seed)
    engine = indexed([random_row(random, name) for name in range(600)], **CONFIG)
    engine.index([random_row(random, name) for name in range(590, 620)])
    for _ in range(10):
        request, size = random_request(random), int(random.integers(30, 120))
        paged = all_pages(engine, **request, top_k=size)
        assert [hit.id for hit in paged] == ids(engine.search(**request, top_k=1_000))
