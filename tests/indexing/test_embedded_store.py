"""The files of the embedded store: absent, damaged, or from a newer release."""

import sqlite3
from contextlib import closing

import pytest

from facetrank import Engine, NotFoundError, StoreError
from facetrank.adapters.embedded import arrays
from support import dimension, scores, texts

DAMAGE = {
    "emptied": lambda data: b"",
    "cut short": lambda data: data[: len(data) // 2],
    "zeroed": lambda data: bytes(len(data)),
    "start lost": lambda data: data[64:],
    "key garbled": lambda data: data.replace(b'"layout"', b'"lay0ut"'),
    "type garbled": lambda data: data.replace(b'"<i8"', b'"<?8"'),
    "one byte left": lambda data: data[:1],
}


@pytest.fixture
def expected(home):
    """Makes a closed store, and gives the scores that it answers with."""
    with Engine.open(home, config={"embedding_model": "none"}) as engine:
        engine.index(texts(a="red apple", b="green apple pie", c="cherry"))
    return search(home)


def search(home):
    with Engine.open(home) as engine:
        return scores(engine.search("apple"))


def files(home):
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}


@pytest.mark.parametrize(("method", "argument"), [("search", "a"), ("get", "a"), ("delete", "a")])
def test_only_indexing_creates_a_store(home, method, argument):
    with Engine.open(home) as engine, pytest.raises(NotFoundError, match="no store at"):
        getattr(engine, method)(argument)
    assert not home.exists()


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_segment_is_rebuilt(home, expected, damage):
    (segment,) = home.rglob("*.segment")
    intact = segment.read_bytes()
    segment.write_bytes(DAMAGE[damage](intact))
    assert segment.read_bytes() != intact
    assert search(home) == expected
    assert segment.read_bytes() == intact


def test_a_segment_of_another_layout_is_rebuilt(home, expected):
    (segment,) = home.rglob("*.segment")
    arrays.save(segment, {}, {"layout": "0"})
    assert search(home) == expected


def test_a_lost_segment_is_rebuilt(home, expected):
    (segment,) = home.rglob("*.segment")
    segment.unlink()
    assert search(home) == expected


def test_a_segment_that_is_rebuilt_after_deletions_scores_as_before(home):
    dimensions = [dimension("text", "text"), dimension("tags", "label")]
    tags = [["apple"], ["apple"], ["pear"], ["plum"], ["plum"]]
    rows = [{"id": n, "text": "apple" + " pie" * n, "tags": tags[n % 5]} for n in range(20)]
    with Engine.open(home, config={"embedding_model": "none", "dimensions": dimensions}) as engine:
        engine.index(rows)
        engine.delete(["0", "1", "2", "3"])
    before = search(home)
    (segment,) = home.rglob("*.segment")
    segment.unlink()
    assert search(home) == before


@pytest.mark.parametrize("name", ["state.db", "documents.db"])
def test_a_newer_format_is_refused_untouched(home, expected, name):
    with closing(sqlite3.connect(newer := next(home.rglob(name)))) as database:
        database.execute("PRAGMA user_version = 99")
    before = files(newer.parent)  # a state.db that is understood logs the failed search
    with pytest.raises(StoreError, match=r"format 99.*upgrade facetrank"):
        search(home)
    with pytest.raises(StoreError, match="format 99"), Engine.open(home) as engine:
        engine.index(texts(d="date"))
    assert files(newer.parent) == before


@pytest.mark.parametrize("name", ["state.db", "documents.db"])
def test_a_damaged_database_is_named(home, expected, name):
    next(home.rglob(name)).write_bytes(b"not a database " * 100)
    with pytest.raises(StoreError, match=f"{name}.*restore a backup"):
        search(home)


def test_a_file_cannot_be_a_store(home):
    home.write_text("mine")
    with Engine.open(home, config={"embedding_model": "none"}) as engine, pytest.raises(StoreError):
        engine.index(texts(a="apple"))
    assert home.read_text() == "mine"


def test_a_store_can_be_moved(home, expected, tmp_path):
    assert search(home.rename(tmp_path / "what? 100% #moved")) == expected


def test_replaced_segments_and_indexes_are_removed(home, expected):
    with Engine.open(home) as engine:
        engine.rebuild()
        engine.index(texts(d="date"))
    assert len(list(home.rglob("*.segment"))) == len(list(home.rglob("documents.db"))) == 1


def test_a_long_first_write_that_fails_leaves_no_collection(home, monkeypatch):
    monkeypatch.setattr("facetrank.adapters.embedded.index._BATCHES_PER_COMMIT", 1)
    rows = [{"id": n, "text": f"row {n}"} for n in range(400)]

    def fail_late(done, total):
        if done > 300:
            raise KeyboardInterrupt

    with Engine.open(home, config={"embedding_model": "none"}) as engine:
        with pytest.raises(KeyboardInterrupt):
            engine.index(rows, progress=fail_late)
        with pytest.raises(NotFoundError):
            engine.status()
        assert engine.index(rows).added == engine.status().documents == 400
        with pytest.raises(KeyboardInterrupt):
            engine.index([row | {"text": "changed"} for row in rows], progress=fail_late)
        assert engine.get(0)["text"] == "row 0"
