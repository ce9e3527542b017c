"""The tasks of the search state machine: each reads its event, takes one step and answers."""

from collections.abc import Callable

from pydantic import TypeAdapter, ValidationError

from facetrank.application.envelope import Envelope, Steps
from facetrank.arbitration.trail import WebAnswer
from facetrank.backend import Backend
from facetrank.errors import ConfigError, NotFoundError, RequestError, first_problem
from facetrank.interfaces.functions.payloads import WHOLE_BYTES, Json, pack, unpack
from facetrank.model.caller import Caller
from facetrank.model.request import SearchRequest
from facetrank.ports.store import Blobs

# The caller's mistakes. They end a run successfully, so that a failed run is always our fault.
REFUSALS = (RequestError, NotFoundError, ConfigError)

_ANSWER = TypeAdapter(WebAnswer)


class Input(SearchRequest):
    """What starts a run."""

    collection: str = "default"


class States:
    """The five tasks. A refusal after `plan` travels to the end in place of the envelope."""

    def __init__(self, backend: Backend, blobs: Blobs) -> None:
        self._backend, self._blobs = backend, blobs

    def plan(self, event: Json) -> Json:
        """From a request to an envelope, or to a refusal."""
        try:
            collection, request = self._request(event)
            envelope = self._backend.engine(collection).steps.plan(request)
        except REFUSALS as error:
            return _refusal(error)
        return self._passed_on(envelope)

    def coarse_filter(self, event: Json) -> Json:
        """Add the candidates."""
        return self._advanced(event, Steps.coarse_filter)

    def fine_ranking(self, event: Json) -> Json:
        """Rank the candidates. `call_web` turns true if they are weak."""
        return self._advanced(event, Steps.fine_ranking)

    def web_search(self, event: Json) -> Json:
        """The provider's answer."""
        steps, envelope = self._opened(event)
        return pack(_ANSWER.dump_json(steps.web_search(envelope)), self._blobs)

    def arbitration(self, event: Json) -> Json:
        """The page, or a refusal."""
        if "refused" in event["envelope"]:
            return dict(event["envelope"])
        answer = None
        if "Error" in event.get("web", {}):  # what a Catch leaves; its cause is for the logs only
            answer = WebAnswer(failure="the web search failed or ran out of time")
        elif "web" in event:
            answer = _ANSWER.validate_json(unpack(event["web"], self._blobs))
        try:
            steps, envelope = self._opened(event)
            page = steps.arbitration(envelope, answer)
        except REFUSALS as error:
            return _refusal(error)
        return pack(page.model_dump_json().encode(), self._blobs, WHOLE_BYTES)

    def _request(self, event: Json) -> tuple[str, SearchRequest]:
        if not isinstance(event, dict):
            raise RequestError('the input must be an object, such as {"query": "disk full"}')
        try:
            given = dict(Input.model_validate_json(unpack(event, self._blobs)))
        except ValidationError as error:
            raise RequestError(first_problem(error)) from error
        given["caller"] = given["caller"] or Caller()  # a run that names nobody is anonymous
        return given.pop("collection"), SearchRequest(**given)

    def _advanced(self, event: Json, step: Callable[[Steps, Envelope], Envelope]) -> Json:
        if "refused" in event["envelope"]:
            return event
        try:
            return self._passed_on(step(*self._opened(event)))
        except REFUSALS as error:  # such as more conditions than OpenSearch takes
            return {"envelope": _refusal(error), "call_web": False}

    def _opened(self, event: Json) -> tuple[Steps, Envelope]:
        envelope = Envelope.model_validate_json(unpack(event["envelope"], self._blobs))
        return self._backend.engine(envelope.collection).steps, envelope

    def _passed_on(self, envelope: Envelope) -> Json:
        return {
            "envelope": pack(envelope.model_dump_json().encode(), self._blobs),
            "call_web": envelope.trail.web_query is not None,
        }


def _refusal(error: Exception) -> Json:
    return {"refused": {"error": type(error).__name__, "message": str(error)}}
