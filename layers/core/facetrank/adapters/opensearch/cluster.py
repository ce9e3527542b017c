"""An OpenSearch endpoint: the few requests that facetrank makes, and their failures as ours."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from http import HTTPStatus
from typing import Any

from pydantic import HttpUrl, ValidationError
from pydantic_core import from_json, to_json

from facetrank.adapters.concurrency import batched_by_size
from facetrank.adapters.opensearch.access import PASSWORD, USER, authentication
from facetrank.adapters.opensearch.flavours import FLAVOURS, Flavour, Json, flavour_of
from facetrank.errors import (
    ConfigError,
    FacetrankError,
    RequestError,
    StoreError,
    UnavailableError,
    needs_extra,
    one_line,
    unknown,
)

FLAVOUR = "FACETRANK_OPENSEARCH_FLAVOUR"

BULK_BYTES = 5 * 2**20
PAUSES = (0.2, 0.6, 1.8)  # seconds before each repeat of a refused request
# A collection takes 10-30 s to wake. A search gives up in time for its caller to say so.
SEARCH_SECONDS = 8.0
WRITE_SECONDS = 25.0
# On Serverless, a new index, field or policy reaches the nodes one by one within this time.
SPREADING_SECONDS = 60.0
POLL_SECONDS = 1.0

_WAKING_SECONDS = 20
_THROTTLED_SECONDS = 5
_CONNECTIONS = 16
_LINES = "application/x-ndjson"
_NOT_SPREAD = ("index_not_found", "strict_dynamic_mapping")
_DENIED = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
# Serverless answers 402 when a collection has all the OCUs that it may have.
_THROTTLED = (HTTPStatus.PAYMENT_REQUIRED, HTTPStatus.TOO_MANY_REQUESTS)
_DOWN = (HTTPStatus.BAD_GATEWAY, HTTPStatus.SERVICE_UNAVAILABLE, HTTPStatus.GATEWAY_TIMEOUT)


class MissingIndexError(StoreError):
    """The index is not on the server."""


class IndexExistsError(StoreError):
    """The index is on the server already."""


def connect(url: str, flavour: str | None = None) -> "Cluster":
    """The cluster at a URL. The flavour defaults to the environment's, else to the host's."""
    try:
        address = HttpUrl(url)
    except ValidationError as error:
        raise ConfigError(
            "the OpenSearch URL is not valid; write it as in http://127.0.0.1:9200"
        ) from error
    if address.username or address.password:
        raise ConfigError(f"the OpenSearch URL must not hold a password; set {USER} and {PASSWORD}")
    name = flavour or os.environ.get(FLAVOUR)
    if name and name not in FLAVOURS:
        raise ConfigError(unknown("OpenSearch flavour", name, FLAVOURS))
    return Cluster(address, FLAVOURS[name] if name else flavour_of(address.host or ""))


class Cluster:
    """Only what was certainly not carried out is repeated, so nothing is ever written twice."""

    def __init__(self, url: HttpUrl, flavour: Flavour) -> None:
        with needs_extra("aws"):
            from opensearchpy import TransportError, Urllib3HttpConnection

        self.url, self.flavour = str(url).rstrip("/"), flavour
        self._transport_error = TransportError
        self._spreading: dict[str, float] = {}  # by index, until when
        self.connection = Urllib3HttpConnection(
            host=(url.host or "").strip("[]"),
            port=url.port,
            url_prefix=(url.path or "").strip("/"),
            use_ssl=url.scheme == "https",
            http_auth=authentication(url, flavour),
            pool_maxsize=_CONNECTIONS,
        )

    def search(self, index: str, searches: Sequence[Json]) -> list[Json]:
        """Run searches in one round trip. If any fails, even in part, so does the call."""
        body = b"".join(b"{}\n" + to_json(search) + b"\n" for search in searches)
        # Serverless lists `_msearch` under GET only.
        while True:
            reply = self._send("GET", f"/{index}/_msearch", body, SEARCH_SECONDS, _LINES)
            responses = self._listed(reply, "responses", len(searches), {"hits", "error"})
            if (failed := next((r for r in responses if "error" in r), None)) is None:
                break
            time.sleep(self._pause(index, failed.get("status", 0), failed["error"], []))
        for response in responses:
            if response.get("timed_out") or response.get("_shards", {}).get("failed"):
                raise UnavailableError("OpenSearch answered only in part; try again", 1)
        return responses

    def bulk(self, index: str, actions: Sequence[Sequence[Json]]) -> list[Json]:
        """Carry out actions, each given as its lines, and return each one's outcome."""
        lines = [b"".join(to_json(line) + b"\n" for line in action) for action in actions]
        parts = batched_by_size(lines, len, BULK_BYTES)
        return [outcome for part in parts for outcome in self._bulk(index, part)]

    def request(self, method: str, path: str, body: Json | None = None) -> None:
        """Make a request that manages an index."""
        self._send(method, path, to_json(body) if body else None, WRITE_SECONDS)

    def create(self, index: str, definition: Json) -> None:
        """Make an index, unless an earlier try did, and wait until it answers."""
        self._expect_delay(index)
        with suppress(IndexExistsError):
            self.request("PUT", f"/{index}", definition)
        if self.flavour.is_serverless:
            self.request("GET", f"/{index}/_mapping")

    def extend(self, index: str, fields: Json) -> None:
        """Add fields to an index's mapping."""
        self._expect_delay(index)
        self.request("PUT", f"/{index}/_mapping", fields)

    def drop(self, index: str) -> None:
        """Delete an index, if it is there."""
        with suppress(MissingIndexError):
            self.request("DELETE", f"/{index}")
        self._spreading.pop(index, None)

    def close(self) -> None:
        """Close the connections."""
        self.connection.close()

    def _bulk(self, index: str, actions: list[bytes]) -> list[Json]:
        outcomes: dict[int, Json] = {}
        waiting, pauses = list(range(len(actions))), list(PAUSES)
        while True:
            body = b"".join(actions[place] for place in waiting)
            reply = self._send("POST", f"/{index}/_bulk", body, WRITE_SECONDS, _LINES)
            items = self._listed(reply, "items", len(waiting), {"index", "delete"})
            for place, item in zip(waiting, items, strict=True):
                (outcomes[place],) = item.values()
            waiting = [place for place in waiting if "error" in outcomes[place]]
            if not waiting:
                return list(outcomes.values())
            failed = (outcomes[place] for place in waiting)
            time.sleep(max(self._pause(index, f["status"], f["error"], pauses) for f in failed))
            del pauses[:1]

    def _send(
        self,
        method: str,
        path: str,
        body: bytes | None,
        seconds: float,
        media: str = "application/json",
    ) -> object:
        headers, pauses = {"content-type": media}, list(PAUSES)
        while True:
            try:
                _, _, text = self.connection.perform_request(
                    method, path, body=body, timeout=seconds, headers=headers
                )
                return from_json(text)
            except self._transport_error as error:
                if not isinstance(status := error.status_code, int):
                    raise self._unreachable(error.info) from error
                cause = error.info.get("error") if isinstance(error.info, dict) else None
                pause = self._pause(path.split("/")[1], status, cause or error.error, pauses)
            except (TypeError, ValueError) as error:
                raise self._impostor() from error
            time.sleep(pause)
            del pauses[:1]

    def _listed(self, reply: object, name: str, count: int, keys: set[str]) -> list[Json]:
        """A reply's list, which must answer each part of the request under one of the keys."""
        parts = reply.get(name) if isinstance(reply, dict) else None
        if not isinstance(parts, list) or len(parts) != count:
            raise self._impostor()
        if not all(isinstance(part, dict) and keys & part.keys() for part in parts):
            raise self._impostor()
        return parts

    def _impostor(self) -> StoreError:
        return StoreError(f"{self.url} does not answer as OpenSearch; check it")

    def _expect_delay(self, index: str) -> None:
        if self.flavour.is_serverless:
            self._spreading[index] = time.monotonic() + SPREADING_SECONDS

    def _pause(self, index: str, status: int, error: object, pauses: list[float]) -> float:
        """The seconds until a refused request is repeated. If it is not, its failure is raised."""
        is_denied = self.flavour.is_serverless and status in _DENIED  # the policy may be new
        is_unknown = any(kind in _reason(error) for kind in _NOT_SPREAD)
        if (is_denied or is_unknown) and time.monotonic() < self._spreading.get(index, 0):
            return POLL_SECONDS
        if pauses and (is_denied or status in _THROTTLED):
            return pauses[0]
        raise self._failure(status, error)

    def _unreachable(self, cause: Any) -> UnavailableError:
        remedy = "it may be waking, so" if self.flavour.is_serverless else "check it and"
        return UnavailableError(
            f"OpenSearch at {self.url} did not answer ({one_line(cause)}); {remedy} try again",
            _WAKING_SECONDS,
        )

    def _failure(self, status: int, error: object) -> FacetrankError:
        reason = one_line(Exception(_reason(error) or status))
        if status in _THROTTLED:
            message = f"OpenSearch is throttling ({reason}); try again"
            return UnavailableError(message, _THROTTLED_SECONDS)
        if status in _DOWN:
            return self._unreachable(Exception(f"status {status}"))
        if status in _DENIED:
            serverless = "grant aoss:APIAccessAll, and name the role in the data-access policy"
            remedy = serverless if self.flavour.is_serverless else f"check {USER} and {PASSWORD}"
            return StoreError(f"OpenSearch denied access ({reason}); {remedy}")
        if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
            return RequestError("a document or search is too large for OpenSearch; split it")
        if "index_not_found" in reason:
            return MissingIndexError("the OpenSearch index is missing; rebuild it")
        if "resource_already_exists" in reason:
            return IndexExistsError("the OpenSearch index exists already")
        if "too_many" in reason and "clauses" in reason:
            return RequestError("the search has too many conditions for OpenSearch; use fewer")
        if "unknown setting [index.knn]" in reason:
            return StoreError(f"{self.url} has no k-NN plugin; install opensearch-knn")
        return StoreError(
            f"OpenSearch refused a request ({reason}); if it is not {self.flavour.name}, "
            f"set {FLAVOUR}"
        )


def _reason(error: object) -> str:
    """The innermost cause in an error's body."""
    if not isinstance(error, dict):
        return str(error)
    if inner := error.get("caused_by") or next(iter(error.get("root_cause", ())), None):
        return _reason(inner)
    return f"{error.get('type')}: {error.get('reason')}"
