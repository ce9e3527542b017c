"""The first stage: check a request, and settle its scene, signals, weights and filters."""

from dataclasses import dataclass, field
from typing import Any

from facetrank.access.rights import rights
from facetrank.catalog import Collection
from facetrank.config.collection import Config
from facetrank.config.models import NO_MODEL
from facetrank.config.ranking import Scene
from facetrank.errors import RequestError, unknown
from facetrank.model.findings import Findings
from facetrank.model.page import Notice
from facetrank.model.request import SearchRequest
from facetrank.model.understanding import Understanding, UnderstoodCondition
from facetrank.ports.index import Contents, View
from facetrank.probe import Condition, Probe, Signal
from facetrank.retrieval.filters import conditions
from facetrank.retrieval.first_pass import Ballot, FirstPass
from facetrank.retrieval.hints import Hinter, Hints
from facetrank.retrieval.readings import notice, read_conditions, without
from facetrank.retrieval.selection import interpreted
from facetrank.retrieval.signals import SignalMaker
from facetrank.retrieval.weights import choose_scene, choose_weights
from facetrank.text import versions


@dataclass(slots=True)
class Plan:
    """A request made ready to run.

    `probes` is `probe` once per group of origins, without the dimensions that the group lacks.
    """

    request: SearchRequest
    config: Config
    now: float
    scene: Scene | None
    probe: Probe
    probes: list[Probe]
    understood: Understanding = field(default_factory=Understanding)
    notices: list[Notice] = field(default_factory=list)
    findings: Findings = field(default_factory=Findings)

    @property
    def query(self) -> str:
        """The text of the query; it is empty if there is none."""
        return (self.request.query or "").strip()

    @property
    def candidates(self) -> int:
        """How many documents the coarse filter looks at, at the least."""
        return (self.request.coarse or self.config.coarse).candidates

    @property
    def min_score(self) -> float:
        """The least score that is shown."""
        return self.config.min_score if self.request.min_score is None else self.request.min_score


def make_plan(request: SearchRequest, collection: Collection, view: View, now: float) -> Plan:
    """Plan a request, or raise RequestError."""
    return _Planner(request, collection, view, now).plan()


class _Planner:
    """Takes the conditions out of a query, reads the rest as text, then infers labels from it."""

    def __init__(
        self, request: SearchRequest, collection: Collection, view: View, now: float
    ) -> None:
        self._request, self._view, self._now = request, view, now
        self._config = config = collection.config
        self._query, self._prefer = (request.query or "").strip(), request.prefer or {}
        _check(request, config, self._query)
        self._scene = scene = choose_scene(config, request.scene, self._query)
        self._chosen = config.weights | (scene.weights if scene else {}) | (request.weights or {})
        self._contents = view.contents()
        self._where = rights(config.access, request.caller) + self._filters(request.where or {})
        self._maker = SignalMaker(collection, view, now, request.caller)
        self._first_pass = FirstPass(config, view, request.exhaustive)
        self._understood = Understanding()
        self._notices: list[Notice] = []

    def plan(self) -> Plan:
        understands = bool(self._query) and self._request.understand
        text = self._without_conditions() if understands else self._query
        signals = self._signals(text)
        hints = self._hints(text, signals) if understands and text else {}
        probe = self._probe(signals, hints)
        return Plan(
            self._request,
            self._config,
            self._now,
            self._scene,
            probe,
            _by_origin(probe, self._contents),
            self._understood,
            self._notices,
        )

    def _filters(self, where: dict[str, Any]) -> list[Condition]:
        if not where:
            return []
        numeric = [dimension.source for dimension in self._config.of_kind("number")]
        return conditions(where, self._contents.fields, numeric)

    def _without_conditions(self) -> str:
        """The query, less the phrases that have become filters."""
        query, config = self._query, self._config
        taken = {*(self._request.where or ()), *(config.by_code[c].source for c in self._prefer)}
        found = read_conditions(query, config, self._contents.fields, taken, self._now)
        signals = self._signals(without(query, found)) if found else {}
        applied = []
        for reading in found:
            phrase = query[reading.start : reading.end].strip()
            where = {reading.field: reading.bounds}
            filters = self._filters(where)
            probe = self._probe(signals, {})
            objection = self._first_pass.objection(probe, filters, query, reading)
            if not objection:
                applied.append(reading)
                self._where += filters
            condition = UnderstoodCondition(phrase=phrase, where=where, applied=not objection)
            self._understood.conditions.append(condition)
            self._notices.append(notice(phrase, reading, objection))
        return without(query, applied) if applied else query

    def _signals(self, text: str) -> dict[str, Signal]:
        """The signals for what was asked outright."""
        config, prefer = self._config, self._prefer
        wanted = dict(prefer)
        if text:
            readers = config.of_kind("text") + [
                d for d in config.of_kind("vector") if d.embedding_model
            ]
            # With no text to search, the query can only be meant as a label.
            readers = readers or ([] if prefer else config.of_kind("label"))
            if not readers and not prefer:
                raise RequestError(
                    "no dimension of this collection takes a text query; use `prefer`, or give a "
                    "vector dimension its `embedding_model`"
                )
            wanted = {dimension.code: text for dimension in readers} | wanted

        signals: dict[str, Signal] = {}
        for code, value in wanted.items():
            try:
                signals[code] = self._maker.wanted(config.by_code[code], value)
            except ValueError as error:
                place = f"prefer.{code}" if code in prefer else f"query, on {code}"
                raise RequestError(f"{place}: {error}") from error
        return signals

    def _hints(self, text: str, signals: dict[str, Signal]) -> dict[str, Hints]:
        """Inferred labels. A caller who says what to `prefer` gets only those that are named."""
        config, understood = self._config, self._understood
        understood.versions = sorted(versions(text))
        in_use = [d for d in config.of_kind("label") if self._chosen.get(d.code, 1)]
        unasked = [d for d in in_use if d.code not in signals]
        if not unasked:
            return {}
        # Labels with no meaning to embed, such as ids and people, are no subjects.
        subjects = [] if self._prefer else [d for d in unasked if d.embedding_model != NO_MODEL]
        ballot = Ballot([], 0)
        if subjects and config.ranking.hit_labels and any(self._chosen.get(c, 1) for c in signals):
            ballot = self._first_pass.ballot(self._probe(signals, {}))
        hinter = Hinter(text, config, self._view, self._maker)
        found = {d.code: hinter.hints(d, ballot if d in subjects else None) for d in unasked}
        hints = {code: own for code, own in found.items() if own}
        understood.labels = [label for own in hints.values() for label in own.labels]
        return hints

    def _probe(self, asked: dict[str, Signal], hints: dict[str, Hints]) -> Probe:
        config, request = self._config, self._request
        # One order of summing, so that the order of declaration cannot move a score's last digit.
        signals = dict(sorted((asked | {code: own.signal for code, own in hints.items()}).items()))
        confidence = {code: own.confidence for code, own in hints.items()}
        weights = choose_weights(config, self._chosen, signals, self._prefer, confidence)
        thresholds = {
            code: config.by_code[code].threshold
            for code in weights
            if config.by_code[code].type == "core" and code not in hints
        }
        coarse = request.coarse or config.coarse
        gated = [] if request.exhaustive else coarse.dimensions
        probe = Probe(
            signals={code: signals[code] for code in weights},
            weights=weights,
            thresholds=thresholds,
            penalty=config.ranking.penalty,
            gate={code: thresholds[code] for code in gated if code in thresholds},
            combine=coarse.combine,
            where=list(self._where),
        )
        return interpreted(probe, config, self._contents.fields)


def _check(request: SearchRequest, config: Config, query: str) -> None:
    if not (query or request.prefer or request.where or request.counts_matches):
        raise RequestError("the query is empty; give some text, or `prefer` or `where`")
    for place, codes in (("prefer", request.prefer), ("weights", request.weights)):
        for code in codes or ():
            if code not in config.by_code:
                raise RequestError(f"{place}: {unknown('dimension', code, config.by_code)}")
    if request.coarse:
        try:
            config.check_coarse(request.coarse)
        except ValueError as error:
            raise RequestError(str(error)) from error


def _by_origin(probe: Probe, contents: Contents) -> list[Probe]:
    """A dimension that a whole origin lacks is renormalised away for that origin."""
    groups: dict[tuple[str, ...], list[str]] = {}
    for origin, filled in contents.filled.items():
        groups.setdefault(tuple(filter(filled.get, probe.signals)), []).append(origin)
    if all(len(codes) == len(probe.signals) for codes in groups):
        return [probe]
    probes = [probe.only(list(codes)) for codes in groups]
    for narrowed, origins in zip(probes, groups.values(), strict=True):
        narrowed.origins = origins
    return probes
