"""The periodic jobs, the alerts and the audit trail."""

from typing import Annotated

from aws_lambda_powertools.event_handler import Request
from aws_lambda_powertools.event_handler.openapi.params import Query

from facetrank.client.jobs import MAX_LISTED, JobOrder
from facetrank.client.messages import DEFAULT_COLLECTION
from facetrank.interfaces.api.operations import Operations, call_of
from facetrank.model.alerts import AlertList
from facetrank.model.audit import AuditList
from facetrank.model.jobs import JobList
from facetrank.scheduling import Jobs

operations = Operations()


@operations.add("GET", "/v1/jobs", "admin")
def list_jobs(request: Request, collection: str = DEFAULT_COLLECTION) -> JobList:
    """Every job, with its last run."""
    return _jobs(request, collection).list()


@operations.add("POST", "/v1/jobs/run", "admin")
def run_job(request: Request, body: JobOrder) -> JobList:
    """Run a job now or, with no name, all that are due."""
    return _jobs(request, body.collection).run(body.name)


@operations.add("GET", "/v1/alerts", "admin")
def list_alerts(
    request: Request,
    limit: Annotated[int, Query(ge=1, le=MAX_LISTED)] = 100,
    collection: str = DEFAULT_COLLECTION,
) -> AlertList:
    """The latest alerts."""
    return _jobs(request, collection).alerts(limit)


@operations.add("GET", "/v1/audit", "admin")
def list_audit(
    request: Request,
    limit: Annotated[int, Query(ge=1, le=MAX_LISTED)] = 100,
    collection: str = DEFAULT_COLLECTION,
) -> AuditList:
    """The latest entries of the audit trail."""
    return _jobs(request, collection).audit(limit)


def _jobs(request: Request, collection: str) -> Jobs:
    return Jobs(call_of(request).owned(collection, "seeing jobs, alerts and the audit trail"))
