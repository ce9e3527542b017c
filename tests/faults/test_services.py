"""Services that hang, die or answer garbage give one of our errors, and leave nothing broken."""

import json
from contextlib import closing

import pytest

from facetrank import FacetrankError, StoreError
from facetrank.adapters.aws.clients import make_client
from facetrank.adapters.aws.state import DynamoState
from facetrank.adapters.embedders import bedrock, open_embedder, openai
from facetrank.adapters.opensearch import cluster
from services.stand_ins import vector_of
from support import ids, notices, texts

PATIENCE = 0.2
GARBAGE = [(200, b"<html>Sign in to this network</html>"), (200, b'{"a": [1, '), (200, b"\xff\x00")]
WRONG_SHAPES = [(200, b"{}"), (200, b"[]"), (200, b"null")]
FAULTS = ["hangs", "dies", "dies midway", (429, b""), (500, b"<h1>Oops</h1>"), *GARBAGE]


def embeddings(body):
    asked = json.loads(body)
    if "inputText" in asked:
        answer = {"embedding": vector_of(asked["inputText"], asked["dimensions"])}
    else:
        vectors = (vector_of(text, 64) for text in asked["input"])
        answer = {"data": [{"index": i, "embedding": v} for i, v in enumerate(vectors)]}
    return 200, json.dumps(answer).encode()


@pytest.mark.parametrize(
    ("model", "more_faults"),
    [("openai:any", ["trickles"]), ("bedrock:amazon.titan-embed-text-v2:0", [])],
)
def test_an_embedder_that_fails_writes_nothing_and_is_not_remembered(
    open_engine, service, monkeypatch, model, more_faults
):
    monkeypatch.setenv("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", service.url)
    monkeypatch.setattr(bedrock, "_TIMEOUT_SECONDS", 2)
    monkeypatch.setitem(openai._SECONDS, "query", 1)
    monkeypatch.setitem(openai._SECONDS, "document", 1)
    options = {"retry_seconds": 0} | ({"url": service.url} if "openai" in model else {})
    config = {"embedding_model": model, "models": {model: options}}
    engine, service.answer = open_engine(config, embedders=open_embedder), embeddings
    engine.index(texts(lamp="a desk lamp with a green shade", pot="a clay pot for herbs"))
    for fault in [*FAULTS, *WRONG_SHAPES, *more_faults]:
        service.fails_with(fault)
        with pytest.raises(FacetrankError):
            engine.search("green lamp")
        if fault not in ("hangs", "trickles"):
            with pytest.raises(FacetrankError):
                engine.index(texts(lamp="replaced", new="added"))
    service.answer = embeddings
    assert ids(engine.search("green lamp"))[0] == "lamp"
    assert (engine.get("new"), engine.status().documents) == (None, 2)


@pytest.mark.parametrize("fault", ["trickles", "dies", "dies midway"])
def test_a_provider_that_trickles_or_dies_costs_only_the_web(indexed, service, fault):
    web = {"provider": "searxng", "url": service.url, "timeout": PATIENCE}
    service.fails_with(fault)
    page = indexed(texts(lamp="a desk lamp"), web=web).search("lamp", web="always")
    assert ids(page) == ["lamp"]
    assert "web_unavailable" in notices(page)


@pytest.mark.parametrize("fault", FAULTS, ids=str)
def test_dynamodb_never_passes_a_fault_for_a_write_or_an_absent_record(service, monkeypatch, fault):
    monkeypatch.setenv("AWS_ENDPOINT_URL_DYNAMODB", service.url)
    service.fails_with(fault)
    with closing(DynamoState("state", make_client("dynamodb", timeout=PATIENCE, attempts=1))) as s:
        for call in (
            lambda: s.get("p", "k"),
            lambda: s.get_many([("p", "k")]),
            lambda: s.put("p", "k", "v", version=0),
            lambda: s.put_many({("p", "k"): "v"}),
            lambda: s.add("p", "k", 1, limit=9),
            lambda: s.list("p"),
        ):
            with pytest.raises(StoreError):
                call()


@pytest.mark.parametrize(
    "fault",
    [
        *FAULTS,
        *WRONG_SHAPES,
        (200, b'{"responses": [], "items": []}'),
        (200, b'{"responses": [{}], "items": [{}]}'),
        (200, b'{"responses": [1], "items": [1]}'),
    ],
    ids=str,
)
def test_opensearch_never_passes_a_fault_for_an_answer(service, monkeypatch, fault):
    monkeypatch.setattr(cluster, "PAUSES", ())
    monkeypatch.setattr(cluster, "SEARCH_SECONDS", PATIENCE)
    monkeypatch.setattr(cluster, "WRITE_SECONDS", PATIENCE)
    service.fails_with(fault)
    with closing(cluster.connect(service.url)) as connected:
        with pytest.raises(StoreError):
            connected.search("index", [{"size": 1}])
        with pytest.raises(StoreError):
            connected.bulk("index", [({"index": {}}, {"id": "a"})])
