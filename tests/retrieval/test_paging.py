"""Cursors, with ties and with writes between pages."""

import pytest

from facetrank import RequestError
from support import all_pages, dimension, ids

NEAREST = {"prefer": {"rank": 0}, "top_k": 5}


def rows(ranks):
    return [{"id": f"{rank:03}", "rank": rank} for rank in ranks]


@pytest.fixture(params=[{}, {"trust": {"levels": {"kb": 0.9}}}], ids=["plain", "reweighed"])
def engine(request, indexed):
    """Documents 100 to 129, which rank in that order."""
    dimensions = [dimension("rank", "number", scale=100)]
    return indexed(rows(range(100, 130)), dimensions=dimensions, web=request.param)


def ranks_from(engine, cursor, **arguments):
    return [hit.fields["rank"] for hit in all_pages(engine, cursor=cursor, **NEAREST | arguments)]


def test_ties_break_by_id_across_pages_and_writes(indexed):
    names = [f"{number:03}" for number in range(300)]
    engine = indexed([{"id": name, "text": "same"} for name in reversed(names) if name[-1] != "3"])
    engine.index([{"id": name, "text": "same"} for name in names[3::10]])
    assert [hit.id for hit in all_pages(engine, "same", top_k=40)] == names


def test_a_full_last_page_has_no_cursor(engine):
    assert engine.search(**NEAREST | {"top_k": 30}).next_cursor is None


def test_paging_ends_at_min_score(engine):
    least = engine.search(**NEAREST | {"top_k": 12}).hits[-1].score
    assert ranks_from(engine, None, min_score=least) == list(range(100, 112))


def test_documents_added_ahead_of_the_cursor_repeat_and_hide_nothing(engine):
    cursor = engine.search(**NEAREST).next_cursor
    engine.index(rows([*range(60), 130]))
    assert ranks_from(engine, cursor) == list(range(105, 131))


@pytest.mark.parametrize("deleted", [["100", "101"], ["104"]])
def test_deleting_hits_that_were_shown_skips_nothing(engine, deleted):
    cursor = engine.search(**NEAREST).next_cursor
    engine.delete(deleted)
    assert ranks_from(engine, cursor) == list(range(105, 130))


@pytest.mark.parametrize("new_rank", [0, 107.5])
def test_editing_the_last_hit_shown_repeats_and_hides_no_other(engine, new_rank):
    cursor = engine.search(**NEAREST).next_cursor
    engine.index({"id": "104", "rank": new_rank})
    assert [rank for rank in ranks_from(engine, cursor) if rank != new_rank] == [*range(105, 130)]


def test_a_cursor_works_in_another_engine_and_with_another_page_size(engine, open_engine):
    cursor = engine.search(**NEAREST).next_cursor
    assert ids(open_engine().search(**NEAREST | {"top_k": 2}, cursor=cursor)) == ["105", "106"]


def test_a_cursor_belongs_to_its_search(engine):
    with pytest.raises(RequestError, match="another search"):
        engine.search(prefer={"rank": 1}, cursor=engine.search(**NEAREST).next_cursor)


@pytest.mark.parametrize("cursor", ["", "junk", "e30=", "证书"])
def test_a_garbled_cursor_is_an_error(engine, cursor):
    with pytest.raises(RequestError, match="cursor: not valid"):
        engine.search(**NEAREST, cursor=cursor)


def test_labels_that_begin_with_a_number_can_be_paged(indexed):
    engine = indexed(
        [{"id": "a", "size": "large"}, {"id": "b", "size": 1.5}, {"id": "c", "size": "s"}]
    )
    hits = all_pages(engine, prefer={"size": [1.5, "large"]}, top_k=1)
    assert [hit.id for hit in hits] == ["a", "b", "c"]


def test_a_cursor_holds_whether_an_argument_is_empty_or_left_out(indexed):
    engine = indexed([{"id": name, "text": "the disk is full"} for name in "abc"])
    cursor = engine.search("disk", top_k=1).next_cursor
    page = engine.search("disk", top_k=1, cursor=cursor, prefer={}, where={}, weights={}, facets=[])
    assert ids(page) == ["b"]
