"""Evaluation, the golden set, tuning and recalibration."""

from typing import Annotated

from aws_lambda_powertools.event_handler import Request
from aws_lambda_powertools.event_handler.openapi.params import Query

from facetrank.application.learner import Learner
from facetrank.client.learning import EvaluationBody, GoldenBody, TuningBody
from facetrank.client.messages import DEFAULT_COLLECTION, InCollection
from facetrank.interfaces.api.operations import Call, Operations, call_of
from facetrank.interfaces.api.settings import read_settings
from facetrank.learning.golden import MAX_STORED
from facetrank.model.evaluation import Evaluation, Proposal, Recalibration, Recalibrations
from facetrank.model.golden import GoldenChange, GoldenSet

operations = Operations()


def _learner(call: Call, collection: str, action: str) -> Learner:
    return call.owned(collection, action).learning


@operations.add("POST", "/v1/evaluations", "reviewer")
def evaluate(request: Request, body: EvaluationBody) -> Evaluation:
    """Search for judged queries as the caller, and measure the hits. Nothing is logged."""
    call, collection = call_of(request), body.collection
    if body.queries is None:
        call.require_owner(collection, "the stored golden set")
    if body.web or body.config is not None or body.against is not None:
        call.bearer.require("admin", "trying a configuration, or asking the web,")
        call.require_owner(collection, "trying a configuration")
    config, against = (
        None if settings is None else read_settings(settings, call.backend, collection)
        for settings in (body.config, body.against)
    )
    return call.backend.engine(collection).learning.evaluate(
        body.queries,
        config=config,
        against=against,
        minimum=body.minimum,
        web=body.web,
        caller=call.caller,
    )


@operations.add("GET", "/v1/golden", "reviewer")
def get_golden(request: Request, collection: str = DEFAULT_COLLECTION) -> GoldenSet:
    """The golden set that is stored with a collection."""
    return _learner(call_of(request), collection, "the stored golden set").golden()


@operations.add("POST", "/v1/golden", "reviewer")
def change_golden(request: Request, body: GoldenBody) -> GoldenChange:
    """Add queries to the golden set, replacing those of the same ids; or remove some."""
    call = call_of(request)
    learner = _learner(call, body.collection, "the stored golden set")
    return learner.change_golden(body.add, body.remove, caller=call.caller)


@operations.add("GET", "/v1/golden/draft", "admin")
def draft_golden(
    request: Request,
    limit: Annotated[int, Query(ge=1, le=MAX_STORED)] = 200,
    collection: str = DEFAULT_COLLECTION,
) -> GoldenSet:
    """A golden set to check, from reviewers' verdicts and the feedback in the log."""
    return _learner(call_of(request), collection, "drafting a golden set").draft_golden(limit)


@operations.add("POST", "/v1/tunings", "admin")
def tune(request: Request, body: TuningBody) -> Proposal:
    """Learn the ranking's settings, and propose them if they win on held-out queries."""
    call = call_of(request)
    learner = _learner(call, body.collection, "tuning")
    return learner.tune(body.queries, feedback=body.feedback, apply=body.apply, caller=call.caller)


@operations.add("GET", "/v1/recalibrations", "admin")
def list_recalibrations(request: Request, collection: str = DEFAULT_COLLECTION) -> Recalibrations:
    """The recorded recalibrations, newest first."""
    learner = _learner(call_of(request), collection, "recalibration")
    return Recalibrations(recalibrations=learner.recalibrations())


@operations.add("POST", "/v1/recalibrations", "admin")
def recalibrate(request: Request, body: InCollection) -> Recalibration:
    """Tune on the log now, apply a gain, and record the outcome."""
    call = call_of(request)
    return _learner(call, body.collection, "recalibration").recalibrate(caller=call.caller)


@operations.add("POST", "/v1/recalibrations/rollback", "admin")
def undo_recalibration(request: Request, body: InCollection) -> Recalibration:
    """Undo the latest recalibration that is in force. What was edited since then stays."""
    call = call_of(request)
    return _learner(call, body.collection, "recalibration").roll_back(caller=call.caller)
