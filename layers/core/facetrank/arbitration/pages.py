"""Text that is in no index, scored by the same similarity as stored documents."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from facetrank.catalog import Collection
from facetrank.config.collection import Config
from facetrank.config.dimensions import Dimension
from facetrank.config.models import NO_MODEL
from facetrank.embedding import Models
from facetrank.fields import Fields, Floats
from facetrank.model.page import Source
from facetrank.model.web import WebResult
from facetrank.passages import split_passages
from facetrank.ports.index import Document, Statistics, View
from facetrank.probe import Measurements, Passages, Probe, Signal, TextSignal
from facetrank.retrieval.evidence import Evidence, weigh
from facetrank.retrieval.plan import Plan
from facetrank.retrieval.signals import SignalMaker
from facetrank.retrieval.similarity import bm25, semantic
from facetrank.text import query_terms, terms

SCORED_CHARACTERS = 20_000

# A web page, described as if it were a collection of its own.
PAGE = Config(
    title_field="title",
    url_field="url",
    date_field="published",
    dimensions=[Dimension(code="title", kind="text"), Dimension(code="text", kind="text")],
)


class Reader:
    """Scores titles and texts for one query. No passage is embedded twice."""

    def __init__(
        self,
        probe: Probe,
        model_of: dict[str, str | None],
        models: Models,
        passage_bytes: int,
        explain: bool,
        *,
        needs_title: bool = True,
    ) -> None:
        self.models, self._probe, self._model_of = models, probe, model_of
        self._passage_bytes, self._explain = passage_bytes, explain
        self._untitled = probe if needs_title else probe.only(["text"])
        self._vectors: dict[tuple[str, str], Floats] = {}

    @classmethod
    def of(cls, plan: Plan, collection: Collection, view: View) -> Self:
        """With the signals, term statistics and weights of the collection's own text."""
        probe, model_of = _page_probe(plan, collection, view)
        return cls(
            probe, model_of, collection.models, plan.config.passage_bytes, plan.request.explain
        )

    @property
    def model(self) -> str | None:
        """The model of the pages' texts."""
        return self._model_of["text"]

    def read(self, results: Sequence[WebResult]) -> list[Evidence]:
        """Score web pages."""
        documents = [self.document(r.url, r.model_dump(exclude_none=True)) for r in results]
        return self.weigh(documents, "web")

    def relevance_of(self, text: str) -> float:
        """The relevance of a text that has no title."""
        documents, probe = [self.document("", {"text": text})], self._probe.only(["text"])
        return next(
            weigh(documents, "web", probe, self._measured(documents), PAGE, False)
        ).relevance

    def meaning_of(self, text: str) -> float | None:
        """How near a text is to the query in meaning alone; None if no model has a say."""
        signal = self._probe.signals["text"]
        assert isinstance(signal, TextSignal)
        passages = _passages(self.document("", {"text": text}), "text")
        cosine = self._measure([passages], signal, "text").cosine
        return None if cosine is None else float(semantic(cosine, signal.floor).max())

    def vectors(self, document: Document) -> Floats | None:
        """The vectors of a text's passages, if scoring it has made them."""
        keys = [(self.model or "", passage) for passage in _passages(document, "text")]
        known = [self._vectors[key] for key in keys if key in self._vectors]
        return np.array(known) if len(known) == len(keys) else None

    def document(self, name: str, fields: Fields, origin: str = "web") -> Document:
        """Fields with a `title` and a `text`, cut into passages."""
        layout = {
            code: split_passages(fields[code][:SCORED_CHARACTERS], self._passage_bytes)
            for code in PAGE.by_code
            if fields.get(code, "").strip()
        }
        return Document(name, origin, fields, {code: s for code, s in layout.items() if s})

    def weigh(self, documents: Sequence[Document], source: Source) -> list[Evidence]:
        """Score documents made by `document`."""
        if not documents:
            return []
        measured = self._measured(documents)
        titled, untitled = (
            weigh(documents, source, probe, measured, PAGE, self._explain)
            for probe in (self._probe, self._untitled)
        )
        both = zip(titled, untitled, strict=True)
        return [whole if "title" in whole.document.layout else alone for whole, alone in both]

    def _measured(self, documents: Sequence[Document]) -> Measurements:
        return {
            code: self._measure([_passages(d, code) for d in documents], signal, code)
            for code, signal in self._probe.signals.items()
            if isinstance(signal, TextSignal)
        }

    def _measure(self, split: list[list[str]], signal: TextSignal, code: str) -> Passages:
        texts = [own[0] for own in split] + [passage for own in split for passage in own[1:]]
        owners = np.repeat(np.arange(len(split)), [len(own) - 1 for own in split])
        cosine = None
        if signal.vector is not None and (model := self._model_of[code]):
            cosine = np.zeros(len(texts), np.float32)
            if filled := [row for row, text in enumerate(texts) if text]:
                vectors = self._embed(model, [texts[row] for row in filled])
                cosine[filled] = np.vecdot(vectors, signal.vector)
        return Passages(bm25(signal.terms, [terms(text) for text in texts]), cosine, owners)

    def _embed(self, model: str, texts: list[str]) -> Floats:
        if new := [text for text in dict.fromkeys(texts) if (model, text) not in self._vectors]:
            keys = [(model, text) for text in new]
            self._vectors |= zip(keys, self.models.embed(model, new, "document"), strict=True)
        return np.array([self._vectors[model, text] for text in texts])


def _passages(document: Document, code: str) -> list[str]:
    """An empty field is one empty passage."""
    spans = document.layout.get(code)
    return [document.fields[code][start:end] for start, end in spans] if spans else [""]


def _page_probe(
    plan: Plan, collection: Collection, view: View
) -> tuple[Probe, dict[str, str | None]]:
    """A page's title stands for the title dimension; its text for all other text dimensions."""
    config = plan.config
    texts = {code: s for code, s in plan.probe.signals.items() if isinstance(s, TextSignal)}
    signals: dict[str, Signal] = {}
    weights: dict[str, float] = {}
    models: dict[str, str | None] = {}
    if not texts:
        model = None if config.embedding_model == NO_MODEL else config.embedding_model
        maker = SignalMaker(collection, view, plan.now, plan.request.caller)
        nothing = Statistics(0, 0, {})
        signals["text"] = maker.text(plan.query, query_terms(plan.query), nothing, model)
        weights["text"], models["text"] = 1.0, model
    total = sum(plan.probe.weights[code] for code in texts)
    # The dimension with the longest passages comes last, and so lends its statistics.
    for code in sorted(texts, key=lambda code: texts[code].terms.average_length):
        dimension = config.by_code[code]
        part = "title" if dimension.source == config.title_field and len(texts) > 1 else "text"
        signals[part], models[part] = texts[code], config.model_of(dimension)
        weights[part] = weights.get(part, 0) + plan.probe.weights[code] / total
    return Probe(signals, weights, {}, 1.0, {}, "union", []), models
