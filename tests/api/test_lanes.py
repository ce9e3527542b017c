"""Requests take turns to compute, but none is held up for good by those before it."""

import asyncio
import threading
import time
from contextlib import closing
from types import SimpleNamespace

import httpx
import pytest

from facetrank.interfaces.api import lanes
from facetrank.interfaces.api.asgi import Application
from facetrank.interfaces.api.service import Outcome


def run_all(call, count):
    async def together(lane):
        return await asyncio.gather(*(lane.run(call, number) for number in range(count)))

    with closing(lanes.Lane()) as lane:
        return asyncio.run(together(lane))


@pytest.mark.parametrize("clock", [lambda: 0.0, time.monotonic], ids=["idle", "busy"])
def test_requests_that_wait_make_way(monkeypatch, clock):
    monkeypatch.setattr(time, "process_time", clock)
    meeting = threading.Barrier(6, timeout=60)
    assert sorted(run_all(lambda _: meeting.wait(), 6)) == list(range(6))


def test_two_at_most_compute_at_a_time(monkeypatch):
    monkeypatch.setattr(time, "process_time", time.monotonic)
    monkeypatch.setattr(lanes, "_TICKS_PER_TURN", 10**6)
    running = set()

    def crowd(number):
        running.add(number)
        time.sleep(0.01)
        count = len(running)
        running.remove(number)
        return count

    assert max(run_all(crowd, 12)) <= 2


def test_the_health_check_passes_writers_that_hang():
    checked = threading.Event()

    def handle(event, context):
        if event["rawPath"] == "/health":
            checked.set()
        status = 200 if checked.wait(20) else 500
        return Outcome({"statusCode": status, "headers": {}, "body": ""}, "any")

    async def together(application):
        async with httpx.AsyncClient(transport=httpx.ASGITransport(application)) as client:
            writes = [client.post("http://localhost/v1/documents") for _ in range(40)]
            return await asyncio.gather(*writes, client.get("http://localhost/health"))

    with closing(Application(SimpleNamespace(handle=handle), [], False)) as application:
        assert {reply.status_code for reply in asyncio.run(together(application))} == {200}


@pytest.mark.parametrize(
    ("has_peers", "at_once", "closes"), [(True, 20, True), (True, 2, False), (False, 20, False)]
)
def test_a_worker_that_is_behind_its_peers_lets_clients_go(has_peers, at_once, closes):
    meeting = threading.Barrier(at_once, timeout=60)

    def handle(event, context):
        meeting.wait()
        return Outcome({"statusCode": 200, "headers": {}, "body": ""}, "search")

    async def together(application):
        async with httpx.AsyncClient(transport=httpx.ASGITransport(application)) as client:
            searches = (client.post("http://localhost/v1/search") for _ in range(at_once))
            return await asyncio.gather(*searches)

    with closing(Application(SimpleNamespace(handle=handle), [], has_peers)) as application:
        replies = asyncio.run(together(application))
    assert any(reply.headers.get("connection") == "close" for reply in replies) == closes
