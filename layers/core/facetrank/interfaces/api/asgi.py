"""HTTP requests as the events that API Gateway would make of them, answered on threads."""

from base64 import b64encode
from collections.abc import Iterable
from itertools import cycle
from typing import Any
from uuid import uuid4

from aws_lambda_powertools.utilities.typing import LambdaContext
from uvicorn._types import ASGIReceiveCallable, ASGISendCallable, HTTPScope

from facetrank.client.messages import MAX_BODY_BYTES
from facetrank.errors import UnavailableError
from facetrank.interfaces.api.lanes import Lane
from facetrank.interfaces.api.problems import RefusalError, Reply, problem_reply
from facetrank.interfaces.api.service import Service

_KEPT_PER_CLOSED = 7
_SEARCHES = ("/v1/search", "/v1/arbitrate")
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")


class _LocalContext(LambdaContext):
    @staticmethod
    def get_remaining_time_in_millis() -> int:
        """How long a request that died with its server keeps its Idempotency-Key."""
        return 15 * 60_000


class Application:
    """An ASGI application that answers to the names of loopback and to `hosts`.

    If it `has_peers` on its socket, it closes some connections when it is behind. Their clients
    connect anew, and so the load evens out.
    """

    def __init__(self, service: Service, hosts: Iterable[str], has_peers: bool) -> None:
        self._service = service
        self._lets_go = cycle([has_peers] + [False] * _KEPT_PER_CLOSED)
        self._hosts = {_name(host) for host in (*_LOOPBACK_NAMES, *hosts)}
        # A flood of one kind must not keep out the others, least of all the health check.
        self._lanes = {kind: Lane() for kind in ("search", "health", "other")}

    async def __call__(
        self, scope: HTTPScope, receive: ASGIReceiveCallable, send: ASGISendCallable
    ) -> None:
        event = _event(scope)
        request_id = event["requestContext"]["requestId"]
        # A web page can point its own name at this machine, but the Host header gives it away.
        if _name(event["headers"].get("host", "")) not in self._hosts:
            message = "the server does not answer to this Host; start it with --allow-host NAME"
            await _send(send, problem_reply(RefusalError("wrong_host", message), request_id))
        elif (body := await _receive(receive)) is not None:
            event |= {"body": b64encode(body).decode(), "isBase64Encoded": True}
            await _send(send, await self._answer(event, request_id))

    def close(self) -> None:
        """Finish the requests that run."""
        for lane in self._lanes.values():
            lane.close()

    async def _answer(self, event: dict[str, Any], request_id: str) -> Reply:
        lane = self._lanes[_kind(event["rawPath"])]
        if lane.is_full:
            return problem_reply(UnavailableError("the server is full", retry_after=1), request_id)
        reply = (await lane.run(self._service.handle, event, _LocalContext())).reply
        if lane.is_behind and next(self._lets_go):
            reply["headers"]["Connection"] = "close"
        return reply


def _kind(path: str) -> str:
    return "search" if path.startswith(_SEARCHES) else "health" if path == "/health" else "other"


def _name(host: str) -> str:
    """A host without its port, or the brackets of an IPv6 address."""
    name, _, port = host.rpartition(":")
    has_port = port.isdecimal() and (":" not in name or name.endswith("]"))
    return (name if has_port else host).removeprefix("[").removesuffix("]").lower()


def _event(scope: HTTPScope) -> dict[str, Any]:
    headers: dict[str, str] = {}
    for raw_name, raw_value in scope["headers"]:
        name, value = raw_name.decode("latin-1"), raw_value.decode("latin-1")
        headers[name] = f"{headers[name]},{value}" if name in headers else value
    return {
        "version": "2.0",
        "rawPath": scope["path"],
        "rawQueryString": scope["query_string"].decode(errors="replace"),
        "headers": headers,
        "requestContext": {
            "stage": "$default",
            "requestId": uuid4().hex,
            "http": {"method": scope["method"], "sourceIp": (scope.get("client") or [None])[0]},
        },
    }


async def _receive(receive: ASGIReceiveCallable) -> bytearray | None:
    """The body, or enough of it to show that it is too long. None if the caller has gone."""
    body = bytearray()
    while (message := await receive())["type"] == "http.request":
        body += message["body"]
        if not message["more_body"] or len(body) > MAX_BODY_BYTES:
            return body
    return None


async def _send(send: ASGISendCallable, reply: Reply) -> None:
    body = reply["body"].encode()
    headers = reply["headers"] | {"Content-Length": str(len(body))}
    encoded = [(name.lower().encode(), value.encode()) for name, value in headers.items()]
    await send({"type": "http.response.start", "status": reply["statusCode"], "headers": encoded})
    await send({"type": "http.response.body", "body": body})
