"""Metrics, alarms and the check of a configuration."""

from typing import Annotated

from aws_lambda_powertools.event_handler import Request, Response
from aws_lambda_powertools.event_handler.openapi.params import Query

from facetrank.client.messages import DEFAULT_COLLECTION
from facetrank.engine import Engine
from facetrank.interfaces.api.operations import Operations, call_of
from facetrank.model.monitoring import MAX_MINUTES, ConfigCheck, Overview
from facetrank.monitoring.complexity import check_config
from facetrank.monitoring.prometheus import CONTENT_TYPE, exposition

operations = Operations()


@operations.add("GET", "/v1/metrics", "admin")
def read_metrics(
    request: Request,
    minutes: Annotated[int, Query(ge=1, le=MAX_MINUTES)] = 60,
    step: Annotated[int | None, Query(ge=1, le=MAX_MINUTES)] = None,
    collection: str = DEFAULT_COLLECTION,
) -> Overview:
    """Recent time series, the states of the alarms, and the responses in force."""
    return _engine(request, collection).monitoring.overview(minutes, step)


@operations.add("GET", "/metrics", "admin")
def scrape_metrics(request: Request, collection: str | None = None) -> Response[str]:
    """The metrics of one collection or of all, in Prometheus's text format."""
    names = [collection] if collection else call_of(request).backend.collections()
    text = exposition(_engine(request, name).monitoring.scrape() for name in names)
    return Response(200, CONTENT_TYPE, text)


@operations.add("GET", "/v1/config/check", "admin")
def check_stored_config(request: Request, collection: str = DEFAULT_COLLECTION) -> ConfigCheck:
    """The complexity of the configuration."""
    return check_config(_engine(request, collection).config)


def _engine(request: Request, collection: str) -> Engine:
    return call_of(request).owned(collection, "monitoring a collection")
