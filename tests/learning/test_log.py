import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime

import pytest

from facetrank import Caller, NotFoundError, StoreError
from facetrank.backend import Backend
from facetrank.calls.searching import make_request
from facetrank.model.log import LoggedSearches, SearchRecord
from learning.users import PAGES, QUERY, TEXT, URL, react, score
from support import ids, web_page


def logged(engine, *times):
    return list(engine.learning.searches(*times))


def stored(engine):
    engine.learning.close()
    return " ".join(record.value for record in engine.resources.state.everything())


def test_a_record_has_the_query_the_raw_scores_and_what_was_shown(engine):
    pages = [PAGES[0] | {"score": 0.92}, web_page("https://farm.example/x", TEXT)]
    page = engine.search(QUERY, web_results=pages, session="s", caller=Caller(user="ann"))
    shown = [(hit.id, hit.score, hit.relevance) for hit in page.hits]
    page.hits.clear()

    [record] = logged(engine)
    assert (record.request_id, record.query, record.user) == (page.request_id, QUERY, "ann")
    assert [(hit.id, hit.score, hit.relevance) for hit in record.hits] == shown
    assert {page.url: page.provider_score for page in record.arbitration.web}[URL] == 0.92
    assert [ruling.action for ruling in record.arbitration.rulings] == ["dropped"]
    assert record.usage == page.usage


def test_secrets_addresses_and_web_text_are_never_stored(make):
    engine = make()
    engine.apply_config(engine.config.model_dump() | {"review": {"enabled": False}})
    caller, url = Caller(user="ann", ip="203.0.113.9"), f"{URL}?token=hunter3"
    page = engine.search(
        f"{QUERY} password=hunter2", web_results=[web_page(url, TEXT)], caller=caller
    )
    engine.feedback(page.request_id, "click", url, reason="my token: hunter4", caller=caller)
    engine.search(QUERY, where={"text": "api_key=hunter5"})

    everything = stored(engine)
    assert QUERY in everything
    assert not [leak for leak in ("hunter", "203.0.113.9", "small button") if leak in everything]
    assert [record.is_replayable for record in logged(engine)].count(False) == 1


def test_it_is_read_by_time_range_newest_first(engine, clock):
    times = []
    for query in ("one", "two", "three", "four"):
        times.append(datetime.fromtimestamp(clock.now, UTC))
        engine.search(query)
        clock.advance(0.03)
    assert [record.query for record in logged(engine, times[1], times[3])] == ["three", "two"]
    first = LoggedSearches.first(3, logged(engine))
    assert [record.query for record in logged(engine, None, first.next)] == ["one"]


def test_records_expire_and_a_shorter_retention_applies_to_old_ones(engine, clock):
    engine.search("zebra", caller=Caller(user="ann"))
    stored(engine)
    expiries = [r.expires for r in engine.resources.state.everything() if "log/" in r.partition]
    assert expiries == [pytest.approx(clock.now + 30 * 86_400, abs=3600)] * 3

    clock.advance(2)
    engine.apply_config(engine.config.model_dump() | {"learning": {"log": {"retention_days": 1}}})
    assert logged(engine) == []
    assert engine.learning.purge() == 1
    assert not [r for r in engine.resources.state.everything() if "log/" in r.partition]


def test_forgetting_a_user_deletes_their_searches_and_undoes_their_votes(engine):
    before = score(engine)
    react(engine, "ann", "rating", value=-1)
    react(engine, "ann", "report", URL, pages=PAGES)
    react(engine, "bob", "click")

    gone = engine.learning.forget("ann")
    assert (gone.searches, gone.votes) == (2, 1)
    assert {record.user for record in logged(engine)} == {None, "bob"}
    assert score(engine) == before


def test_a_tenant_forgets_only_its_own_user(engine):
    for tenant in ("a", "b"):
        react(engine, "ann", "adopt", tenant=tenant)
    engine.learning.forget("ann", caller=Caller(user="admin", tenant="a"))
    assert [record.tenant for record in logged(engine)] == ["b"]
    assert [source.tenant for source in engine.learning.sources()] == ["b"]


def test_it_can_be_switched_off(make):
    engine = make(log={"enabled": False})
    page = engine.search("zebra")
    assert "zebra" not in stored(engine)
    with pytest.raises(NotFoundError, match=r"learning\.log\.enabled"):
        engine.feedback(page.request_id, "rating", value=1)


def test_closing_writes_what_waits(engine, open_engine):
    engine.search(QUERY)
    engine.close()
    assert len(logged(open_engine())) == 1


def test_a_program_that_never_closes_its_engine_loses_nothing(engine, home):
    program = f"import facetrank; facetrank.Engine.open({str(home)!r}).search('zebra')"
    subprocess.run([sys.executable, "-c", program], check=True)
    assert [record.query for record in logged(engine)] == ["zebra"]


def test_on_lambda_a_search_run_elsewhere_is_stored_before_it_returns(
    engine, open_store, monkeypatch
):
    page = engine.search(QUERY).model_copy(update={"request_id": "elsewhere"})
    monkeypatch.setenv("AWS_LAMBDA_FUNCTION_NAME", "api")
    with closing(Backend(open_store(), run_search=lambda *_: page)) as backend:
        backend.search("default", make_request(query=QUERY))
        assert "elsewhere" in {record.key for record in backend.store.state.everything()}


def test_a_store_that_cannot_be_written_still_searches(make, monkeypatch, caplog):
    engine = make()

    def refuse(*_, **__):
        raise StoreError("the disk is read-only")

    for method in ("put", "put_many", "add"):
        monkeypatch.setattr(engine.resources.state, method, refuse)
    for _ in range(2):
        assert ids(engine.search(QUERY))[0] == "first"
        engine.learning.close()
    assert caplog.text.count("searches are not logged") == 1


def test_each_outage_of_the_store_is_warned_of(engine, monkeypatch, caplog):
    def refuse(*_, **__):
        raise StoreError("the disk is full")

    for _ in range(2):
        with monkeypatch.context() as outage:
            outage.setattr(engine.resources.state, "put_many", refuse)
            engine.search(QUERY)
            engine.learning.close()
        engine.search(QUERY)
        engine.learning.close()
    assert caplog.text.count("searches are not logged") == 2


def test_a_search_that_cannot_be_logged_takes_no_others_with_it(engine, monkeypatch):
    monkeypatch.setattr("facetrank.learning.batching.DELAY_SECONDS", 3600)
    engine.search("one")
    engine.search("two", caller=Caller(user="half a pair \ud83d"))
    engine.search("three")
    assert {record.query for record in logged(engine)} == {"one", "three"}


def test_reading_the_latest_search_builds_no_record_of_the_others(engine, clock, monkeypatch):
    for number in range(20):
        engine.search(f"router {number}")
        clock.now += 0.001
    built, build = [], SearchRecord.model_validate_json
    monkeypatch.setattr(SearchRecord, "model_validate_json", lambda v: built.append(v) or build(v))
    assert next(engine.learning.searches()).query == "router 19"
    assert len(built) == 1


def test_an_hour_too_busy_to_hold_is_read_whole_and_in_order(engine, clock, monkeypatch):
    monkeypatch.setattr("facetrank.learning.log._HELD_AT_ONCE", 3)
    for query in (queries := [f"router {number}" for number in range(20)]):
        engine.search(query)
        clock.now += 0.001
    assert [record.query for record in logged(engine)] == queries[::-1]
