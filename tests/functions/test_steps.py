"""A search taken step by step, through JSON, gives the page that one process gives."""

import json
import runpy
from pathlib import Path

import pytest

from facetrank import RequestError, UnavailableError
from facetrank.application.envelope import Steps
from facetrank.interfaces.functions import deployment
from facetrank.interfaces.functions.payloads import WHOLE_BYTES, pack
from facetrank.model.request import MAX_QUERY_LENGTH, MAX_TOP_K, MAX_WEB_RESULTS
from support import RUNBOOK_CONFIG, dimension, ids, texts, web_page

ROOT = Path(__file__).parents[2]
FORUM = web_page("https://forum.example/1", "Delete the expired K8s certificate folder.", None)


def comparable(page):
    return page.model_dump(exclude={"request_id", "usage", "next_cursor"})


@pytest.mark.parametrize(
    "arguments",
    [
        {"query": "expired certificate", "explain": True},
        {"query": "恢复备份", "top_k": 2},
        {"query": "kubernetes disk", "prefer": {"tags": ["storage", "tls"]}, "explain": True},
        {"prefer": {"section": "database"}, "where": {"updated": {"gte": "2001-01-01"}}},
        {"where": {"section": {"not": "network"}}},
        {"query": "certificate", "prefer": {"section": "network"}, "exhaustive": True},
        {"prefer": {"section": "database"}, "coarse": {"dimensions": ["section"]}},
        {"query": "K8s certificate expired", "web_results": [FORUM], "explain": True},
        {"query": "certificate", "web": "always"},
        {
            "query": "recent certificate",
            "web_results": [FORUM],
            "caller": {"roles": ["production"]},
        },
    ],
)
def test_the_steps_give_the_same_page_as_the_engine(runbooks, run_steps, arguments):
    runbooks.index([{"id": "note", "text": "The disk alert is noisy."}], origin="notes")
    expected, page = runbooks.search(**arguments), run_steps(arguments)
    assert page.hits
    assert comparable(page) == comparable(expected)
    assert bool(page.next_cursor) == bool(expected.next_cursor)


def test_a_cursor_from_the_steps_leads_to_the_next_page(runbooks, run_steps):
    request = {"query": "restart the node", "top_k": 2}
    second = run_steps(request | {"cursor": run_steps(request).next_cursor})
    assert ids(second) == ids(runbooks.search("restart the node"))[2:4]


@pytest.mark.parametrize("task", ["fine_ranking", "arbitration"])
def test_a_document_deleted_on_the_way_is_replaced_by_the_next(runbooks, run_steps, task):
    first, *others = ids(runbooks.search("expired certificate"))
    request = {"query": "expired certificate", "top_k": 2}
    page = run_steps(request, before={task: lambda: runbooks.delete(first)})
    assert ids(page) == others[:2]
    assert page.next_cursor


def test_a_search_keeps_the_configuration_that_it_began_with(runbooks, run_steps):
    def hide_everything():
        runbooks.apply_config(RUNBOOK_CONFIG | {"min_score": 1})

    assert run_steps({"query": "disk"}, before={"coarse_filter": hide_everything}).hits
    assert not run_steps({"query": "disk"}).hits


def test_a_search_whose_index_is_replaced_asks_to_be_repeated(runbooks, run_steps):
    def drop_the_labels():
        runbooks.apply_config({"dimensions": [dimension("text", "text")]})

    with pytest.raises(UnavailableError, match="replaced"):
        run_steps({"query": "disk"}, before={"coarse_filter": drop_the_labels})


def test_the_largest_request_stays_under_the_payload_limit(indexed, run_steps, blobs):
    words = "".join(chr(0x4E00 + number) for number in range(MAX_QUERY_LENGTH))
    indexed(texts(**{f"{n:0500}": words[n : n + 50] for n in range(MAX_TOP_K + 100)}))
    pages = [
        web_page(f"https://docs.example/{n}", words[2000 + 60 * n :][:60] + " filler" * n * 9)
        for n in range(MAX_WEB_RESULTS)
    ]
    request = {"query": words, "top_k": MAX_TOP_K, "web_results": pages, "explain": True}
    page = run_steps(pack(json.dumps(request).encode(), blobs, WHOLE_BYTES))
    assert len(page.hits) == MAX_TOP_K


@pytest.mark.parametrize(
    ("event", "error", "cause"),
    [
        ({}, "RequestError", "query is empty"),
        ("disk", "RequestError", "must be an object"),
        ({"query": "disk", "topk": 3}, "RequestError", "topk"),
        ({"query": "disk", "collection": "defualt"}, "NotFoundError", "did you mean 'default'"),
    ],
)
def test_a_callers_mistake_is_refused_and_does_not_fail(runbooks, states, event, error, cause):
    refused = states().plan(event)["refused"]
    assert refused["error"] == error
    assert cause in refused["message"]


@pytest.mark.parametrize("step", ["coarse_filter", "fine_ranking", "arbitration"])
def test_a_mistake_that_a_later_step_finds_is_refused_too(runbooks, states, monkeypatch, step):
    def refuse(*arguments):
        raise RequestError("too many conditions")

    monkeypatch.setattr(Steps, step, refuse)
    event = states().fine_ranking(states().coarse_filter(states().plan({"query": "full disk"})))
    assert event["call_web"] is False
    refused = {"error": "RequestError", "message": "too many conditions"}
    assert states().arbitration({"envelope": event["envelope"]}) == {"refused": refused}


def test_a_crashed_web_function_leaves_the_stored_hits_and_a_notice(runbooks, states):
    event = states().fine_ranking(states().coarse_filter(states().plan({"query": "full disk"})))
    page = states().arbitration(event | {"web": {"Error": "Boom", "Cause": "secret trace"}})
    assert page["hits"][0]["id"] == "disk"
    assert [notice["code"] for notice in page["notices"]] == ["web_unavailable"]
    assert "secret" not in json.dumps(page)


@pytest.fixture
def run_sample(open_engine, states, monkeypatch):
    """Runs a function's handler on its sample event, over the example knowledge base."""
    engine = open_engine(ROOT / "examples/config.yaml")
    engine.index(ROOT / "examples/runbooks.jsonl")
    monkeypatch.setattr(deployment, "states", states)

    def run(name):
        handler = runpy.run_path(ROOT / "functions" / name / "handler.py")["handler"]
        return handler(json.loads((ROOT / "events" / f"{name}.json").read_bytes()), None)

    return run


def test_each_sample_event_runs_and_leads_to_the_runbook(run_sample):
    best = "renew-cluster-certificates"
    assert run_sample("plan")["envelope"]["request"]["query"] == "K8s certificate expired"
    assert best in run_sample("coarse_filter")["envelope"]["candidates"][0]
    assert run_sample("fine_ranking")["envelope"]["ranked"][0][1] == best
    assert "no provider is configured" in run_sample("web_search")["failure"]
    page = run_sample("arbitration")
    assert page["hits"][0]["id"] == best
    assert [ruling["code"] for ruling in page["arbitration"]["rulings"]] == ["risky"]
