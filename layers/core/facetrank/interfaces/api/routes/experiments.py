"""Experiments, and their reports."""

from aws_lambda_powertools.event_handler import Request

from facetrank.application.experimenter import Experimenter
from facetrank.client.experiments import DesignBody
from facetrank.client.messages import DEFAULT_COLLECTION, InCollection
from facetrank.config.variants import varied_settings
from facetrank.interfaces.api.operations import Call, Operations, call_of
from facetrank.interfaces.api.settings import read_settings, trying_models
from facetrank.model.experiments import Experiment, ExperimentList, ExperimentReport

operations = Operations()


def _experimenter(call: Call, collection: str) -> Experimenter:
    return call.owned(collection, "an experiment").experiments


@operations.add("GET", "/v1/experiments", "admin")
def list_experiments(request: Request, collection: str = DEFAULT_COLLECTION) -> ExperimentList:
    """The experiments, newest first."""
    return ExperimentList(experiments=_experimenter(call_of(request), collection).list())


@operations.add("POST", "/v1/experiments", "admin")
def start_experiment(request: Request, body: DesignBody) -> Experiment:
    """Compare the live configuration with a variant; with none, hybrid search with KB-only."""
    call, collection = call_of(request), body.collection
    experiments, live = _experimenter(call, collection), call.backend.engine(collection).config
    read_settings(varied_settings(live, body.variant or {}), call.backend, collection)
    with trying_models():
        return experiments.start(
            body.name, body.variant, mode=body.mode, days=body.days, caller=call.caller
        )


@operations.add("POST", "/v1/experiments/stop", "admin")
def stop_experiment(request: Request, body: InCollection) -> Experiment:
    """End the running experiment."""
    call = call_of(request)
    return _experimenter(call, body.collection).stop(caller=call.caller)


@operations.add("GET", "/v1/reports/experiment", "admin")
def report_experiment(
    request: Request,
    name: str | None = None,
    weekly: bool = False,
    collection: str = DEFAULT_COLLECTION,
) -> ExperimentReport:
    """Analyse an experiment, by default the latest; or read its last `weekly` report."""
    return _experimenter(call_of(request), collection).report(name, weekly=weekly)
