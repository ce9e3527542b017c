"""Arbitration on a server."""

from facetrank.client.connection import Connection, refuse_caller
from facetrank.client.messages import InCollection
from facetrank.model.page import Page
from facetrank.model.results import ArbitrateArguments, ArbitrateRequest


class Lists(ArbitrateArguments, InCollection):
    """Results to arbitrate under a collection's configuration."""


class RemoteArbiter:
    """Arbitrates under one collection of a server."""

    def __init__(self, server: Connection, collection: str) -> None:
        self._server, self._collection = server, collection

    def run(self, request: ArbitrateRequest) -> Page:
        """Arbitrate."""
        refuse_caller(request.caller)
        body = request.model_dump(exclude={"caller"}) | {"collection": self._collection}
        return self._server.send("POST", "/v1/arbitrate", Page, body)
