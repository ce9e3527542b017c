"""`engine.learning`, on a collection behind the HTTP API."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime

from pydantic import Field

from facetrank.client.connection import Connection, refuse_caller
from facetrank.client.messages import InCollection, Settings
from facetrank.config.collection import Config
from facetrank.config.loading import ConfigSource, load_config
from facetrank.errors import RequestError
from facetrank.learning.golden import MAX_STORED, NO_QUERIES
from facetrank.learning.judgements import Judgements, load_judgements
from facetrank.learning.report import gate, summarise
from facetrank.model.caller import Caller
from facetrank.model.deferred import Deferred
from facetrank.model.evaluation import Evaluation, Proposal, Recalibration, Recalibrations
from facetrank.model.feedback import Feedback, Forgotten, Receipt, SourceWeight, SourceWeights
from facetrank.model.golden import GoldenChange, GoldenQuery, GoldenSet
from facetrank.model.log import LoggedSearches, SearchRecord

_EVALUATED_AT_ONCE = 25


class FeedbackBody(Feedback, InCollection):
    """Feedback on a search of one collection."""


class Judged(InCollection, Deferred):
    """Judged queries. Without them, the stored golden set is meant."""

    queries: list[GoldenQuery] | None = Field(default=None, max_length=MAX_STORED)


class EvaluationBody(Judged):
    """A candidate `config` is compared with `against`; either defaults to the live one."""

    config: Settings | None = None
    against: Settings | None = None
    minimum: dict[str, float] | None = None
    web: bool = False


class TuningBody(Judged):
    """With `feedback`, tuning learns from the log. `apply` makes a proposal the next version."""

    feedback: bool = False
    apply: bool = False


class GoldenBody(InCollection, Deferred):
    """Queries to add or replace, and the ids of those to remove."""

    add: list[GoldenQuery] = Field(default=[], max_length=MAX_STORED)
    remove: list[str] = Field(default=[], max_length=MAX_STORED)


class RemoteLearner:
    """The methods of `Learner`. The caller is always the token's bearer."""

    def __init__(self, server: Connection, collection: str) -> None:
        self._server, self._in = server, {"collection": collection}

    def take(self, feedback: Feedback, caller: Caller | None = None) -> Receipt:
        """Send feedback, with the arguments of `Client.feedback` as one model."""
        refuse_caller(caller)
        return self._server.send("POST", "/v1/feedback", Receipt, feedback.model_dump() | self._in)

    def searches(
        self, since: datetime | None = None, until: datetime | None = None
    ) -> Iterator[SearchRecord]:
        """The logged searches from `since` up to `until`, newest first, with their feedback."""
        while True:
            times = {"since": since, "until": until}
            query = {name: at.astimezone().isoformat() for name, at in times.items() if at}
            page = self._server.read("/v1/log", LoggedSearches, **query, **self._in)
            yield from page.searches
            if (until := page.next) is None:
                return

    def forget(self, user: str) -> Forgotten:
        """Delete a user's searches and feedback, and take back their votes and reports."""
        return self._server.send("DELETE", "/v1/log", Forgotten, query={"user": user} | self._in)

    def sources(self) -> list[SourceWeight]:
        """The documents and hosts that have votes, the lowest weight first."""
        return self._server.read("/v1/votes", SourceWeights, **self._in).sources

    def reset_source(self, name: str) -> Forgotten:
        """Delete the votes on a document or a host."""
        return self._server.send("DELETE", "/v1/votes", Forgotten, query={"name": name} | self._in)

    def evaluate(
        self,
        judgements: Judgements | None = None,
        *,
        config: ConfigSource | None = None,
        against: ConfigSource | None = None,
        minimum: Mapping[str, float] | None = None,
        web: bool = False,
    ) -> Evaluation:
        """Search for judged queries and measure the hits, a few in each request."""
        queries = (self.golden() if judgements is None else load_judgements(judgements)).queries
        if not queries:
            raise RequestError(NO_QUERIES)
        settings = self._server.read("/v1/config", Config, **self._in).learning.evaluation
        least, results, baseline = gate(settings, minimum), [], []
        given = {
            name: load_config(source).model_dump(mode="json", exclude_unset=True)
            for name, source in (("config", config), ("against", against))
            if source is not None
        }
        for start in range(0, len(queries), _EVALUATED_AT_ONCE):
            body = {"queries": queries[start : start + _EVALUATED_AT_ONCE], "web": web, **given}
            part = self._server.send("POST", "/v1/evaluations", Evaluation, body | self._in)
            results += part.results
            baseline += part.baseline
        return summarise(results, baseline, settings, least)

    def golden(self) -> GoldenSet:
        """The stored golden set."""
        return self._server.read("/v1/golden", GoldenSet, **self._in)

    def change_golden(self, add: Judgements = (), remove: Iterable[str] = ()) -> GoldenChange:
        """Add queries to the stored golden set, replacing those of the same ids; or remove some."""
        removed = [remove] if isinstance(remove, str) else list(remove)
        body = {"add": load_judgements(add).queries, "remove": removed}
        return self._server.write("POST", "/v1/golden", GoldenChange, body | self._in)

    def draft_golden(self, limit: int = 200) -> GoldenSet:
        """A golden set to check, from reviewers' verdicts and the feedback in the log."""
        return self._server.read("/v1/golden/draft", GoldenSet, limit=str(limit), **self._in)

    def tune(
        self, judgements: Judgements | None = None, *, feedback: bool = False, apply: bool = False
    ) -> Proposal:
        """Learn the ranking's settings from judgements, or from the log's `feedback`."""
        queries = None if judgements is None else load_judgements(judgements).queries
        body = {"queries": queries, "feedback": feedback, "apply": apply}
        return self._server.write("POST", "/v1/tunings", Proposal, body | self._in)

    def recalibrate(self) -> Recalibration:
        """Tune on the log, apply a gain, and record the outcome."""
        return self._server.write("POST", "/v1/recalibrations", Recalibration, self._in)

    def recalibrations(self) -> list[Recalibration]:
        """The recorded recalibrations, newest first."""
        return self._server.read("/v1/recalibrations", Recalibrations, **self._in).recalibrations

    def roll_back(self) -> Recalibration:
        """Undo the latest recalibration that is in force."""
        return self._server.write("POST", "/v1/recalibrations/rollback", Recalibration, self._in)
