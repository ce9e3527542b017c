"""The caller comes from the verified token, and bounds every route."""

import pytest

from access.people import ACCESS, ROWS, row
from api.problems import problem
from facetrank import Caller
from facetrank.interfaces.api.access import ClaimNames, bearer_of


@pytest.fixture
def engine(backend):
    engine = backend.engine("default")
    engine.index(ROWS, config={"embedding_model": "none", "access": ACCESS})
    return engine


@pytest.fixture
def callers(backend, engine, monkeypatch):
    """The callers that searches have been run for."""
    seen, search = [], backend.search
    monkeypatch.setattr(backend, "search", lambda c, r: seen.append(r.caller) or search(c, r))
    return seen


def texts(response):
    return sorted(hit["fields"]["text"] for hit in response.json()["hits"])


def test_a_search_is_for_the_bearer_of_the_token(api, issuer, callers):
    token = issuer.header("editor", "executive", groups=["ops", "the board"], tenant="acme", tier=2)
    response = api.post("/v1/search", json={"query": "disk"}, headers=token)
    assert texts(response) == ["acme disk guide", "acme disk keys"]
    assert callers[0].model_copy(update={"ip": None}) == Caller(
        user="someone",
        groups=["ops", "the board"],
        tenant="acme",
        roles=["editor", "executive", "reader"],
        tier="2",
    )
    forged = {"query": "disk", "caller": {"is_owner": True}}
    assert api.post("/v1/search", json=forged, headers=token).status_code == 422


def test_the_address_is_that_of_the_connection(api, callers):
    api.post("/v1/search", json={"query": "disk"}, headers={"X-Forwarded-For": "192.0.2.9"})
    assert str(callers[0].ip) == "127.0.0.1"


def test_the_admin_token_is_the_owner_but_an_admin_is_not(local, issuer, engine):
    def search(**headers):
        return texts(local.post("/v1/search", json={"query": "disk"}, headers=headers))

    assert len(search()) == len(search(**issuer.header("store-owner"))) == len(ROWS)
    assert search(**issuer.header("admin", "owner")) == []
    assert search(**issuer.header("store-owner", tenant="bolt")) == ["bolt disk guide"]
    for unreadable in ("", ["acme", "bolt"], {}):
        assert search(**issuer.header("store-owner", tenant=unreadable)) == []


def test_claims_can_be_named(monkeypatch):
    monkeypatch.setenv("FACETRANK_TENANT_CLAIM", "custom:org")
    claims = {"sub": "a", "teams": "cn=ops,dc=x", "groups": ["hr"], "custom:org": 7, "tenant": "x"}
    caller = bearer_of(claims, ClaimNames.of(groups="teams")).caller
    assert (caller.groups, caller.tenant) == (("cn=ops,dc=x",), "7")


def test_documents_of_another_tenant_do_not_exist(api, issuer, engine):
    api.headers.update(issuer.header("editor", "ops", tenant="bolt"))
    assert api.get("/v1/documents?id=1").json()["fields"]["text"] == "bolt disk guide"
    assert problem(api.get("/v1/documents?id=2")) == (404, "no_such_document")
    assert api.get("/v1/documents/ids?origin=api").json()["ids"] == ["1"]
    assert api.get("/v1/status").json()["documents"] == 1
    assert api.delete("/v1/documents?id=2").json() == {"deleted": 0}
    for tenant, status in (("acme", 422), ("bolt", 200)):
        batch = {"documents": [row("2", tenant, "ops")], "replace": True}
        assert api.post("/v1/documents", json=batch).status_code == status
    assert engine.get("2", caller=Caller.owner("acme"))["text"] == "acme disk keys"
    api.headers.update(issuer.header("editor", "ops", tenant="acme"))
    taken = api.post("/v1/documents", json={"documents": [row("3", "acme", "ops")]})
    assert problem(taken) == (403, "forbidden")


def test_a_client_prunes_only_its_own_tenant(open_client, issuer, engine):
    client = open_client(issuer.token("editor", "ops", tenant="bolt"))
    report = client.index([{"id": "9", "text": "disk", "acl": "ops"}], prune=True)
    assert (report.added, report.deleted, engine.status().documents) == (1, 1, len(ROWS))
    report = open_client().index(ROWS, prune=True)
    assert (report.added, report.deleted, report.unchanged) == (1, 1, len(ROWS) - 1)


def test_pins_from_before_there_were_permissions_are_withheld_too(api, issuer, backend):
    engine = backend.engine("default")
    pins = {"pins": [{"queries": ["disk"], "ids": ["merger-plan"]}]}
    engine.index([row("1", "acme", "ops")], config={"embedding_model": "none", "searching": pins})
    engine.apply_config({"access": ACCESS})
    for path in ("/v1/config/versions", "/v1/config/diff"):
        assert "merger" in api.get(path, headers=issuer.header("store-owner")).text
        response = api.get(path, headers=issuer.header("reader", tenant="bolt"))
        assert response.is_success
        assert "merger" not in response.text


def test_only_the_owner_reads_or_changes_the_permissions(api, issuer, engine):
    pins = {"pins": [{"queries": ["disk"], "ids": ["merger-plan"]}]}
    engine.apply_config({"access": ACCESS | {"public_group": "anyone"}, "searching": pins})
    api.headers.update(issuer.header("admin", tenant="acme"))
    for path in ("status", "config", "config/versions", "config/diff"):
        response = api.get(f"/v1/{path}")
        assert response.is_success
        assert not any(name in response.text for name in ('"acl"', "anyone", "merger"))
    seed = {"collection": "new", "documents": ROWS, "config": {"access": ACCESS}}
    for method, path, body in [
        ("PUT", "config", {"access": None}),
        ("POST", "config/rollback", {"version": 1}),
        ("POST", "config/rebuild", {}),
        ("POST", "documents", seed),
    ]:
        assert problem(api.request(method, f"/v1/{path}", json=body)) == (403, "forbidden")
    owner = issuer.header("store-owner")
    assert api.put("/v1/config", json={"access": ACCESS}, headers=owner).json()["access"] == ACCESS
