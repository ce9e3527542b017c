"""Connecting, signing, and what becomes of each failure. No server is needed."""

import threading
from base64 import b64encode
from contextlib import closing

import pytest
from pydantic import HttpUrl

from contracts.serverless import refusal
from facetrank.adapters.opensearch import cluster
from facetrank.adapters.opensearch.access import PASSWORD, USER, authentication
from facetrank.adapters.opensearch.cluster import connect
from facetrank.adapters.opensearch.flavours import flavour_of
from facetrank.errors import ConfigError, RequestError, StoreError, UnavailableError

FOUND = {"hits": {"hits": []}}


def answering(stub, *replies):
    """Give these replies in turn, and the last one from then on."""
    stub.intercept = lambda call: replies[min(len(stub.calls), len(replies)) - 1]


def search(stub, flavour="self-run", path=""):
    with closing(connect(stub.url + path, flavour)) as connected:
        return connected.search("i", [{}])


def bulk(stub, *names):
    with closing(connect(stub.url, "classic")) as connected:
        return connected.bulk("i", [({"index": {}}, {"name": name}) for name in names])


def items(*statuses):
    outcomes = [refusal(s, "why")[1] if s >= 400 else {"status": s} for s in statuses]
    return 200, {"items": [{"index": outcome} for outcome in outcomes]}


@pytest.mark.parametrize(
    ("host", "flavour", "scope"),
    [
        ("abc.eu-west-1.aoss.amazonaws.com", "classic", "eu-west-1/aoss"),
        ("abc.aoss.ap-southeast-2.on.aws", "nextgen", "ap-southeast-2/aoss"),
        ("search-docs-abc.us-gov-west-1.es.amazonaws.com", "self-run", "us-gov-west-1/es"),
    ],
)
def test_an_aws_host_tells_the_flavour_and_how_to_sign(host, flavour, scope):
    sign = authentication(HttpUrl(f"https://{host}"), flavour_of(host))
    assert flavour_of(host).name == flavour
    assert f"/{scope}/aws4_request" in sign("GET", f"https://{host}/i", b"")["Authorization"]


def test_any_other_host_gets_no_aws_credentials(stub):
    answering(stub, (200, {"responses": [FOUND]}))
    search(stub)
    assert "authorization" not in stub.calls[0].headers


def test_a_password_comes_from_the_environment_and_needs_tls_beyond_loopback(stub, monkeypatch):
    monkeypatch.setenv(USER, "ada")
    monkeypatch.setenv(PASSWORD, "s3:cret")
    answering(stub, (200, {"responses": [FOUND]}))
    search(stub)
    assert stub.calls[0].headers["authorization"] == f"Basic {b64encode(b'ada:s3:cret').decode()}"
    with pytest.raises(ConfigError, match="use an https URL"):
        authentication(HttpUrl("http://search.example"), flavour_of("search.example"))


@pytest.mark.parametrize(
    ("url", "flavour", "message"),
    [
        ("127.0.0.1:9200", None, "not valid"),
        ("http://ada:secret@127.0.0.1", None, f"set {USER}"),
        ("http://127.0.0.1", "next-gen", "did you mean 'nextgen'"),
    ],
)
def test_bad_settings_are_refused_without_showing_a_password(url, flavour, message):
    with pytest.raises(ConfigError, match=message) as raised:
        connect(url, flavour)
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize(("path", "prefix"), [("/", ""), ("/search/", "/search")])
def test_a_path_in_the_url_is_a_prefix(stub, path, prefix):
    with closing(connect(stub.url + path)) as connected:
        assert connected.connection.url_prefix == prefix


@pytest.mark.parametrize(
    ("reply", "calls", "retry_after"),
    [
        (refusal(429, "slow down"), 4, 5),
        (refusal(402, "maximum OCU capacity reached"), 4, 5),
        (refusal(503, "waking"), 1, 20),
        ((504, "Gateway Timeout"), 1, 20),
        ((None, None), 1, 20),
        ((200, {"responses": [refusal(429, "queue is full")[1]]}), 1, 5),
        ((200, {"responses": [FOUND | {"_shards": {"failed": 1}}]}), 1, 1),
        ((200, {"responses": [FOUND | {"timed_out": True}]}), 1, 1),
    ],
)
def test_a_passing_failure_says_when_to_try_again(stub, reply, calls, retry_after):
    answering(stub, reply)
    with pytest.raises(UnavailableError) as raised:
        search(stub, "nextgen")
    assert (len(stub.calls), raised.value.retry_after) == (calls, retry_after)


def test_a_collection_that_holds_the_request_is_taken_to_be_waking(stub, monkeypatch):
    monkeypatch.setattr(cluster, "SEARCH_SECONDS", 0.05)
    awake = threading.Event()
    stub.intercept = lambda call: awake.wait(30) and (None, None)
    with pytest.raises(UnavailableError, match="may be waking"):
        search(stub, "nextgen")
    awake.set()


def test_a_denial_is_repeated_while_policies_spread(stub):
    answering(stub, refusal(403, "no"), refusal(401, "no"), (200, {"responses": [FOUND]}))
    assert search(stub, "nextgen") == [FOUND]


@pytest.mark.parametrize(
    ("flavour", "reply", "kind", "message"),
    [
        ("classic", refusal(403, "no"), StoreError, "data-access policy"),
        ("self-run", (401, "Unauthorized"), StoreError, f"check {USER}"),
        ("self-run", refusal(400, "unknown setting [index.knn]"), StoreError, "no k-NN plugin"),
        ("self-run", (413, ""), RequestError, "too large"),
        (
            "self-run",
            (200, {"responses": [refusal(400, "bad\nquery")[1]]}),
            StoreError,
            "bad query",
        ),
        ("self-run", (200, {"hello": "world"}), StoreError, "does not answer as OpenSearch"),
    ],
)
def test_a_lasting_failure_names_its_cause(stub, flavour, reply, kind, message):
    answering(stub, reply)
    with pytest.raises(kind, match=message) as raised:
        search(stub, flavour)
    assert raised.type is kind


@pytest.mark.parametrize("status", [402, 429])
def test_only_the_throttled_items_of_a_bulk_are_sent_again(stub, status):
    answering(stub, items(201, status, 200), items(202))
    assert [outcome["status"] for outcome in bulk(stub, "a", "b", "c")] == [201, 202, 200]
    assert stub.calls[1].lines == [{"index": {}}, {"name": "b"}]


@pytest.mark.parametrize("reply", [items(201, 400), (None, None), refusal(503, "later")])
def test_a_bulk_that_may_have_been_carried_out_fails_and_is_not_repeated(stub, reply):
    answering(stub, reply)
    with pytest.raises(StoreError):
        bulk(stub, "a", "b")
    assert len(stub.calls) == 1


def test_a_bulk_is_cut_to_stay_under_the_size_limit(stub):
    stub.intercept = lambda call: items(*[201] * (len(call.lines) // 2))
    assert len(bulk(stub, *["x" * 2 * 2**20] * 5)) == 5
    assert [len(call.lines) // 2 for call in stub.calls] == [2, 2, 1]
