"""Feedback, the votes that it casts, and the query log."""

from datetime import UTC, datetime
from typing import Annotated

from aws_lambda_powertools.event_handler import Request
from aws_lambda_powertools.event_handler.openapi.params import Query

from facetrank.application.learner import Learner
from facetrank.client.learning import FeedbackBody
from facetrank.client.messages import DEFAULT_COLLECTION
from facetrank.interfaces.api.operations import Call, Operations, call_of
from facetrank.model.feedback import Forgotten, Receipt, SourceWeights
from facetrank.model.log import LoggedSearches

operations = Operations()


def overseen(call: Call, collection: str) -> Learner:
    """For what holds the searches of other users, who may have seen more than the caller."""
    return call.owned(collection, "what draws on the query log").learning


@operations.add("POST", "/v1/feedback", "reader")
def give_feedback(request: Request, body: FeedbackBody) -> Receipt:
    """Say what became of a hit of one's own search. Repeating it changes nothing."""
    call = call_of(request)
    return call.backend.engine(body.collection).learning.take(body, call.caller)


@operations.add("GET", "/v1/votes", "admin")
def list_votes(request: Request, collection: str = DEFAULT_COLLECTION) -> SourceWeights:
    """The documents and hosts that have votes, the lowest weight first."""
    call = call_of(request)
    return SourceWeights(sources=overseen(call, collection).sources(caller=call.caller))


@operations.add("DELETE", "/v1/votes", "admin")
def reset_votes(request: Request, name: str, collection: str = DEFAULT_COLLECTION) -> Forgotten:
    """Delete the votes on a document or a host."""
    call = call_of(request)
    return overseen(call, collection).reset_source(name, caller=call.caller)


@operations.add("GET", "/v1/log", "admin")
def read_log(
    request: Request,
    since: datetime | None = None,
    until: datetime | None = None,
    limit: Annotated[int, Query(ge=1, le=500)] = 200,
    collection: str = DEFAULT_COLLECTION,
) -> LoggedSearches:
    """The logged searches with their feedback, newest first. A time with no zone is in UTC."""
    call = call_of(request)
    times = (at and at.replace(tzinfo=at.tzinfo or UTC) for at in (since, until))
    records = overseen(call, collection).searches(*times, caller=call.caller)
    return LoggedSearches.first(limit, records)


@operations.add("DELETE", "/v1/log", "reader")
def forget_user(request: Request, user: str, collection: str = DEFAULT_COLLECTION) -> Forgotten:
    """Delete a user's searches, feedback and votes. Only an admin may name another user."""
    call = call_of(request)
    if user != call.caller.user:
        call.bearer.require("admin", "forgetting another user")
    return call.backend.engine(collection).learning.forget(user, caller=call.caller)
