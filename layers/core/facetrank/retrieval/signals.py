"""What a query wants on each dimension, in the form that an index can measure."""

import math
from typing import get_args

import numpy as np

from facetrank.catalog import Collection
from facetrank.config.dimensions import Dimension
from facetrank.fields import DAY, Floats, as_key, as_scalar, as_vector, items
from facetrank.model.caller import Caller
from facetrank.model.request import MAX_QUERY_LENGTH
from facetrank.ports.embedder import Role
from facetrank.ports.index import Statistics, View
from facetrank.probe import LabelSignal, ScalarSignal, Signal, TextSignal, VectorSignal
from facetrank.retrieval.similarity import semantic, weigh_terms
from facetrank.text import Script, identifier_share, label_key, query_terms, script_term, word_pairs

MAX_WANTED_LABELS = 100

_MOST_PAIRS = 32
_NEAR_LABELS = 8
_NEAR_FROM = 0.35  # calibrated cosine at which two labels begin to mean the same
_NEAR_AT_BEST = 0.9
_DATE_SCALE_DAYS = 180
_NUMBER_SCALE = 0.25  # of the wanted value
_SCRIPT_TERMS = [script_term(script) for script in get_args(Script)]


class SignalMaker:
    """Makes the signals of one request. A text is read once, however many dimensions use it."""

    def __init__(
        self, collection: Collection, view: View, now: float, caller: Caller | None = None
    ) -> None:
        self._config, self._models = collection.config, collection.models
        self._view, self._now, self._tenant = view, now, caller.tenant if caller else None
        self._terms: dict[str, dict[str, float]] = {}
        self._vectors: dict[tuple[str, str, Role], Floats] = {}

    def wanted(self, dimension: Dimension, value: object) -> Signal:
        """The signal for a wanted value; ValueError if the dimension cannot take that value."""
        if dimension.kind == "vector":
            return self._vector(dimension, value)
        if dimension.kind == "label":
            return self._labels(dimension, [label_key(_text(item)) for item in items(value)])
        if dimension.kind == "text":
            text = _text(value)
            if (terms := self._terms.get(text)) is None:
                pairs = dict.fromkeys(
                    word_pairs(text)[:_MOST_PAIRS], self._config.ranking.word_pairs
                )
                terms = self._terms[text] = query_terms(text) | pairs
            statistics = self._view.statistics(dimension.code, [*terms, *_SCRIPT_TERMS])
            return self.text(text, terms, statistics, self._config.model_of(dimension))
        if dimension.kind == "date":
            target = self._now if value == "now" else as_scalar(value, "date")
            return ScalarSignal(target, (dimension.scale or _DATE_SCALE_DAYS) * DAY)
        target = as_scalar(value, "number")
        return ScalarSignal(target, dimension.scale or abs(target) * _NUMBER_SCALE or 1.0)

    def text(
        self, text: str, terms: dict[str, float], statistics: Statistics, model: str | None
    ) -> TextSignal:
        """A text signal. The model steps aside as far as it cannot read the query or the texts."""
        signal = TextSignal(weigh_terms(terms, statistics))
        if model is None:
            return signal
        calibration = self._models.calibration(model)
        legible = sum(statistics.frequencies.get(script_term(s), 0) for s in calibration.scripts)
        # Once half of a collection is legible, the model is as useful as it can be.
        collection = min(1, 2 * legible / statistics.passages) if statistics.passages else 1
        # Under a half, a model's view of the few words it knows is more noise than help.
        query = max(0, 2 * calibration.readable(text) - 1)
        ranking = self._config.ranking
        prose = 1 - ranking.identifiers * identifier_share(text)
        if share := (1 - ranking.lexical) * query * collection * prose:
            signal.vector = self._embed(model, text, "query")
            signal.semantic, signal.floor = share, calibration.floor
        return signal

    def near_query(self, dimension: Dimension, query: str) -> dict[str, float]:
        """The labels nearest in meaning to a whole query."""
        return self._near(dimension, query, "query")

    def _vector(self, dimension: Dimension, value: object) -> VectorSignal:
        if isinstance(value, str) and (model := self._config.model_of(dimension)):
            value = self._embed(model, _text(value), "query")
        vector = as_vector(value, dimension.size)
        length = math.sqrt(vector.dot(vector))
        if not length:
            raise ValueError("the vector is all zeros, so it has no direction; leave it out")
        return VectorSignal(vector / length)

    def _labels(self, dimension: Dimension, labels: list[str]) -> LabelSignal:
        if not 0 < len(labels) <= MAX_WANTED_LABELS:
            raise ValueError(f"give between 1 and {MAX_WANTED_LABELS} labels")
        near = {label: self._near(dimension, label, "document") for label in labels}
        return LabelSignal({label: near[label] | spellings(dimension, label) for label in labels})

    def _near(self, dimension: Dimension, text: str, role: Role) -> dict[str, float]:
        """The labels nearest in meaning. The vocabulary is embedded, not the documents."""
        model = self._config.model_of(dimension)
        if model is None or (calibration := self._models.calibration(model)).readable(text) < 1:
            return {}
        rows, labels, vectors = self._view.vocabulary(dimension.code)
        if not labels:
            return {}
        vector = vectors[rows[text]] if text in rows else self._embed(model, text, role)
        nearness = semantic(semantic(np.vecdot(vectors, vector), calibration.floor), _NEAR_FROM)
        near = np.flatnonzero(nearness)
        nearest = near[np.argsort(-nearness[near], kind="stable")[:_NEAR_LABELS]]
        return {
            labels[row]: _NEAR_AT_BEST * value
            for row, value in zip(nearest.tolist(), nearness[nearest].tolist(), strict=True)
            if calibration.readable(labels[row]) == 1
        }

    def _embed(self, model: str, text: str, role: Role) -> Floats:
        if (key := (model, text, role)) not in self._vectors:
            if self._config.spending.cache.enabled:
                self._vectors[key] = self._models.remembered(model, text, role, self._tenant)
            else:
                self._vectors[key] = self._models.embed(model, [text], role)[0]
        return self._vectors[key]


def _text(value: object) -> str:
    text = as_key(value).strip()
    if not 0 < len(text) <= MAX_QUERY_LENGTH:
        raise ValueError(f"give between 1 and {MAX_QUERY_LENGTH} characters")
    text.encode()  # half of a surrogate pair is a ValueError here, not a crash in the tokenizer
    return text


def spellings(dimension: Dimension, label: str) -> dict[str, float]:
    """A label and its aliases, which all match in full."""
    return dict.fromkeys(dimension.spellings.get(label, (label,)), 1.0)
