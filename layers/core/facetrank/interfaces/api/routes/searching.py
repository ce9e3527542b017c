"""Searching, and what there is to search."""

from typing import Literal

from aws_lambda_powertools.event_handler import Request
from pydantic import BaseModel

from facetrank.client.messages import DEFAULT_COLLECTION, Collections, Search
from facetrank.interfaces.api.operations import Operations, call_of
from facetrank.model.page import Page
from facetrank.model.status import Status

operations = Operations()


class Health(BaseModel):
    """A sign of life."""

    status: Literal["ok"] = "ok"


@operations.add("POST", "/v1/search", "reader")
def search(request: Request, body: Search) -> Page:
    """Find the documents and web pages to read for a query."""
    call = call_of(request)
    return call.backend.search(body.collection, call.request_of(body))


@operations.add("GET", "/v1/status", "reader")
def status(request: Request, collection: str = DEFAULT_COLLECTION) -> Status:
    """What a collection holds, and how it is configured."""
    call = call_of(request)
    return call.backend.engine(collection).status(caller=call.caller)


@operations.add("GET", "/v1/collections", "reader")
def list_collections(request: Request) -> Collections:
    """The names of the collections."""
    return Collections(collections=call_of(request).backend.collections())


@operations.add("GET", "/health", None)
def health() -> Health:
    """Whether the API is up. It touches no store, so it wakes none."""
    return Health()
