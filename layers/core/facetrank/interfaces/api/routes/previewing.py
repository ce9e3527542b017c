"""Searches that nobody has committed to yet, such as those made while typing."""

from aws_lambda_powertools.event_handler import Request

from facetrank.arbitration.channels import policy_of
from facetrank.client.messages import Search
from facetrank.interfaces.api.operations import Operations, call_of
from facetrank.interfaces.api.problems import RefusalError
from facetrank.model.page import Page

operations = Operations()


@operations.add("POST", "/v1/search/preview", "reader")
def preview(request: Request, body: Search) -> Page:
    """Search the knowledge base alone. Nothing is logged, counted, spent or sent to review."""
    call = call_of(request)
    engine = call.backend.engine(body.collection)
    page = engine.preview(call.request_of(body))
    if policy_of(page.arbitration.channels, engine.config.web.channels).review == "always":
        raise RefusalError("forbidden", "your channel reviews every search; use /v1/search")
    return page
