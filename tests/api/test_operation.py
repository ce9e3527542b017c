"""Faults, logs, concurrency and the sample event."""

import json
import os
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest
from aws_lambda_powertools.event_handler import ApiGatewayResolver

from api.problems import detail, problem
from facetrank import EmbeddingError, FacetrankError, StoreError, UnavailableError
from facetrank.interfaces.api import lambda_handler, lanes
from support import texts

SAMPLE = json.loads((Path(__file__).parents[2] / "events" / "api.json").read_text())


def fail_with(error):
    def search(collection, request):
        raise error

    return search


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (UnavailableError("internal.example sleeps", 20), (503, "unavailable")),
        (StoreError("internal.example is full"), (500, "store_failed")),
        (EmbeddingError("internal.example refuses"), (502, "model_failed")),
        (FacetrankError("internal.example"), (500, "internal")),
        (KeyError("internal.example"), (500, "internal")),
    ],
)
def test_a_fault_is_logged_and_not_disclosed(api, backend, log, monkeypatch, error, expected):
    monkeypatch.setattr(backend, "search", fail_with(error))
    response = api.post("/v1/search", json={"query": "disk"})
    assert problem(response) == expected
    assert "internal.example" not in response.text
    assert response.headers.get("retry-after") == ("20" if expected[0] == 503 else None)
    (line,) = map(json.loads, log)
    assert (line["level"], line["error"]) == ("ERROR", type(error).__name__)
    assert line["request_id"] == response.json()["request_id"] == response.headers["x-request-id"]
    assert line["trace"][-1].endswith(" search")


def test_queries_documents_and_tokens_stay_out_of_the_log(api, engine, backend, log, monkeypatch):
    api.post("/v1/documents", json={"documents": texts(hush="hush")})
    api.get("/v1/documents?id=hush")
    api.get("/hush")
    api.post("/v1/search", json={"query": "hush"})
    api.post("/v1/search", json={"query": "hush", "scene": "hush"})
    monkeypatch.setattr(backend, "search", fail_with(ValueError("cannot parse hush")))
    api.post("/v1/search", json={"query": "hush"})
    assert [json.loads(line)["status"] for line in log] == [200, 200, 404, 200, 422, 500]
    assert "hush" not in "".join(log)
    assert api.headers["authorization"].split()[1] not in "".join(log)


def test_the_sample_event_is_answered(backend, engine):
    context = SimpleNamespace(get_remaining_time_in_millis=lambda: 29_000)
    reply = lambda_handler(backend)(SAMPLE, context)
    assert json.loads(reply["body"])["hits"][0]["id"] == "certificates"


def test_lambda_answers_503_before_it_would_be_killed(backend, monkeypatch):
    monkeypatch.setattr(backend, "search", lambda *_: threading.Event().wait())
    context = SimpleNamespace(get_remaining_time_in_millis=lambda: 3_100)
    reply = lambda_handler(backend)(SAMPLE, context)
    assert (reply["statusCode"], reply["headers"]["Retry-After"]) == (503, "10")


def test_lambda_refuses_an_answer_that_it_could_not_return(gateway, local, engine):
    engine.index({"id": n, "text": "large", "attachment": "x" * 2**20} for n in range(6))
    assert "ask for less" in detail(gateway.post("/v1/search", json={"query": "large"}))
    assert local.post("/v1/search", json={"query": "large"}).is_success


def test_concurrent_requests_keep_their_own_body_and_caller(local, engine, issuer, monkeypatch):
    # All of them are inside the resolver together, after it has been handed its event.
    together, resolve = threading.Barrier(8), ApiGatewayResolver._resolve

    def resolve_together(resolver):
        together.wait(60)
        return resolve(resolver)

    def seed(n):
        body = {"documents": texts(a=f"text {n}"), "collection": f"c{n}"}
        body["config"] = {"embedding_model": "none"}
        headers = issuer.header("admin" if n % 2 else "editor")
        return local.post("/v1/documents", json=body, headers=headers).status_code

    with monkeypatch.context() as patch, ThreadPoolExecutor(8) as pool:
        patch.setattr(ApiGatewayResolver, "_resolve", resolve_together)
        assert list(pool.map(seed, range(8))) == [403, 200] * 4
    for n in (1, 3, 5, 7):
        found = local.get(f"/v1/documents?id=a&collection=c{n}").json()
        assert found["fields"]["text"] == f"text {n}"


def test_a_full_server_sheds_load_and_recovers(local, backend, engine, monkeypatch):
    entered, gate, search = threading.Semaphore(0), threading.Event(), backend.search

    def held(collection, request):
        entered.release()
        gate.wait(60)
        return search(collection, request)

    def ask():
        return local.post("/v1/search", json={"query": "disk"})

    monkeypatch.setattr(lanes, "IN_HAND", 2)
    monkeypatch.setattr(backend, "search", held)
    with ThreadPoolExecutor(2) as pool:
        admitted = [pool.submit(ask) for _ in range(2)]
        assert all(entered.acquire(timeout=60) for _ in admitted)
        refused, health = ask(), local.get("/health")
        written = local.post("/v1/documents", json={"documents": [{"id": "new", "title": "New"}]})
        gate.set()
    assert (*problem(refused), refused.headers["retry-after"]) == (503, "unavailable", "1")
    answered = health, written, *(a.result() for a in admitted), ask()
    assert [reply.status_code for reply in answered] == [200] * 5


def test_a_body_of_unknown_length_is_cut_off_at_the_limit(local):
    chunks = (b" " * 2**20 for _ in range(6))
    assert problem(local.post("/v1/search", content=chunks)) == (413, "too_large")


def test_a_body_that_never_arrives_whole_is_not_acted_on(local, engine):
    head = f"Host: localhost\r\nAuthorization: {local.headers['authorization']}\r\n"
    request = f"POST /v1/documents/delete HTTP/1.1\r\n{head}Content-Length: 99\r\n\r\n"
    with socket.create_connection((local.base_url.host, local.base_url.port)) as connection:
        connection.sendall(request.encode() + b'{"ids": ["vpn"]}')
        connection.shutdown(socket.SHUT_WR)
        assert connection.recv(1) == b""
    assert local.get("/v1/documents?id=vpn").is_success


def test_a_trace_names_the_operation_and_holds_no_text(engine, home):
    script = (
        "import json, sys; from facetrank.backend import Backend;"
        "from facetrank.interfaces.api import lambda_handler;"
        "lambda_handler(Backend.open(sys.argv[1]))(json.loads(sys.argv[2]), None)"
    )
    with socket.socket(type=socket.SOCK_DGRAM) as daemon:
        daemon.bind(("127.0.0.1", 0))
        daemon.settimeout(60)
        on_lambda = {
            "LAMBDA_TASK_ROOT": str(home),
            "AWS_XRAY_DAEMON_ADDRESS": f"127.0.0.1:{daemon.getsockname()[1]}",
            "_X_AMZN_TRACE_ID": f"Root=1-{'a' * 8}-{'b' * 24};Parent={'c' * 16};Sampled=1",
        }
        command = [sys.executable, "-c", script, str(home), json.dumps(SAMPLE)]
        subprocess.run(command, env=os.environ | on_lambda, check=True)
        segment = daemon.recv(2**16).decode().splitlines()[1]
    assert json.loads(segment)["annotations"].items() >= {"operation": "search"}.items()
    assert "certificates" not in segment
