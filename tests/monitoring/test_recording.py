"""Where a search's figures go, and when."""

import json
import threading
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from facetrank import Caller, RequestError, StoreError
from facetrank.learning import batching
from facetrank.monitoring.tally import Tally
from support import days_ago, web_page
from tests.monitoring.site import Site

WRITTEN = {"log", "metrics"}


def overall(site, metric, minutes=60):
    (series,) = (s for s in site.engine.monitoring.overview(minutes).series if s.metric == metric)
    return series.overall


def overheard(monkeypatch, engine):
    """Gives each write from now on, as its topic and its thread."""
    state, writes = engine.resources.state, []
    put_many = state.put_many

    def noting(values, **options):
        put_many(values, **options)
        writes.extend((place[0].partition("/")[0], threading.current_thread()) for place in values)

    monkeypatch.setattr(state, "put_many", noting)
    return writes


def test_locally_a_search_leaves_its_writes_to_other_threads(site, monkeypatch, capsys):
    writes, before = overheard(monkeypatch, site.engine), set(threading.enumerate())
    site.search("restart the service", 3, web="never")
    for thread in set(threading.enumerate()) - before:
        thread.join()
    assert {topic for topic, _ in writes} == WRITTEN
    assert threading.current_thread() not in {thread for _, thread in writes}
    assert not capsys.readouterr().out


def test_on_lambda_all_is_written_when_a_search_returns(site, open_engine, monkeypatch, capsys):
    monkeypatch.setenv("AWS_LAMBDA_FUNCTION_NAME", "my-search-api")
    engine = open_engine()
    writes, before = overheard(monkeypatch, engine), set(threading.enumerate())
    engine.search("restart the service", web="never")
    assert {topic for topic, _ in writes} == WRITTEN
    assert set(threading.enumerate()) <= before
    first, *_ = lines = list(map(json.loads, capsys.readouterr().out.splitlines()))
    assert first.items() >= {"deployment": "my-search", "collection": "default"}.items()
    assert first["searches"] == 1
    assert "restart" not in str(lines)


def test_closing_an_engine_stores_what_waits(site, open_engine, monkeypatch):
    monkeypatch.setattr(batching, "DELAY_SECONDS", 3600)
    with closing(Site(open_engine(), None).engine) as other:
        other.resources.clock = lambda: site.now
        other.search("disk", web="never")
        assert overall(site, "searches") == 0
    assert overall(site, "searches") == 1


def test_no_more_than_so_many_searches_wait_to_be_counted(site, open_engine, monkeypatch):
    monkeypatch.setattr(batching, "DELAY_SECONDS", 3600)
    monkeypatch.setattr(batching, "_MOST_WAITING", 3)
    with closing(open_engine()) as other:
        other.resources.clock = lambda: site.now
        for _ in range(4):
            other.search("disk", web="never")
        assert overall(site, "searches") == 3


def test_processes_add_up_before_and_after_their_minutes_are_closed(site, open_engine):
    others = [open_engine() for _ in range(2)]
    for minute in range(1, 6):
        for engine in others:
            engine.resources.clock = lambda: site.now
            engine.search("disk", web="never")
            engine.monitoring.close()
        site.wait()
        assert overall(site, "searches") == 2 * minute
        assert site.engine.monitoring.scrape().total.cell("searches").total == 2 * minute
    assert overall(site, "cache_hit_rate") == 0.8


def test_a_store_that_refuses_metrics_fails_no_search(site, monkeypatch, caplog):
    def refuse(*arguments, **options):
        raise StoreError("the disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(site.engine.resources.state, "put_many", refuse)
        for _ in range(2):
            assert site.engine.search("disk", web="never").hits
            site.engine.monitoring.close()
    assert caplog.text.count("metrics are not stored") == 1
    site.engine.search("disk", web="never")
    assert overall(site, "searches") == 3


def test_stages_web_calls_and_their_failures_are_counted(site):
    site.balanced(3)
    site.provider.status = 500
    site.balanced(1)
    assert (overall(site, "web_calls"), overall(site, "web_failures")) == (4, 1)
    assert 0 < overall(site, "web_latency_share") < 1
    stages = {s.labels.get("stage") for s in site.engine.monitoring.overview().series}
    assert stages == {None, "plan", "coarse_filter", "fine_ranking", "arbitration"}


def test_a_case_is_overdue_from_its_deadline_until_its_verdict(site):
    page = web_page("https://unknown.example", "Bake bread.", score=0.99, published=days_ago(1))
    case = site.engine.search("renew the vpn profile", web_results=[page]).review
    counts = []
    for minutes in 11, 5, 0, 5:
        site.wait(minutes) if minutes else site.engine.reviews.decide(case.id, "kb")
        counts.append(overall(site, "overdue_reviews"))
    assert counts == [0, 1, 1, 0]


@pytest.mark.parametrize(
    ("settings", "labels"),
    [
        ({"most_lines": 2}, {"a", "b", "(other)"}),
        ({"business_lines": ["c"]}, {"c", "(other)"}),
    ],
)
def test_tokens_cannot_make_labels_without_bound(open_site, settings, labels):
    site = open_site(monitoring=settings)
    for line in "x" * 65, "new\nline", "a", "b", "c", "d":
        site.balanced(1, caller=Caller(user="u", business_line=line))
    series = site.engine.monitoring.overview().series
    assert {s.labels["business_line"] for s in series if s.metric == "kb_share"} == labels


@pytest.mark.parametrize(("minutes", "step"), [(0, None), (1441, None), (5, 6), (5, 0)])
def test_an_overview_beyond_the_limits_is_refused(site, minutes, step):
    with pytest.raises(RequestError, match="1 to 1440 minutes"):
        site.engine.monitoring.overview(minutes, step)


@given(st.lists(st.lists(st.floats(0.02, 1e6), min_size=1), min_size=1), st.integers(1, 100))
def test_a_percentile_of_stored_parts_is_the_true_one_rounded_up(parts, percent):
    def stored(amounts):
        tally = Tally()
        tally.add(("latency", (), amount) for amount in amounts)
        return Tally.loads(tally.dumps())

    amounts = sorted(amount for part in parts for amount in part)
    true = amounts[-(-len(amounts) * percent // 100) - 1]
    found = Tally.merged(map(stored, parts)).cell("latency").percentile(percent)
    assert true * (1 - 1e-9) <= found <= true * 1.1
