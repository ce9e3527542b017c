"""An index's totals, from aggregations. They are kept until the index may have changed."""

import time
from collections import Counter
from collections.abc import Sequence

import numpy as np
from pydantic_core import from_json

from facetrank.adapters.concurrency import batched
from facetrank.adapters.embedded.vectors import SCALE, compact
from facetrank.adapters.opensearch.entries import read_label
from facetrank.adapters.opensearch.flavours import Json
from facetrank.adapters.opensearch.ledger import Head
from facetrank.adapters.opensearch.mapping import Mapping, token
from facetrank.adapters.opensearch.replica import NO_HITS, TERMS_PER_SEARCH, Replica
from facetrank.adapters.opensearch.writer import LAG_MARGIN
from facetrank.fields import Floats
from facetrank.ports.index import Contents, Statistics, Vocabulary

Labels = dict[str, tuple[str, Floats]]  # by token

_SECONDS = 300  # a long write, or one that was killed, changes the index before the head
_SECONDS_WHILE_LAGGING = 2
_REMEMBERED_TERMS = 100_000


class Snapshot:
    """Each total is asked for when it is first needed. All threads share it."""

    def __init__(self, mapping: Mapping, replica: Replica, earlier: "Snapshot | None") -> None:
        self._mapping, self._replica = mapping, replica
        now = time.time()
        self.lags = now < replica.head.written_at + LAG_MARGIN * replica.flavour.lag
        self._expires = now + (_SECONDS_WHILE_LAGGING if self.lags else _SECONDS)
        self._contents: Contents | None = None
        self._sizes: dict[str, tuple[int, float]] = {}
        self._frequencies: dict[str, dict[str, int]] = {}
        self._in_use: dict[str, dict[str, int]] = {}
        self._vocabularies: dict[str, Vocabulary] = {}
        # A label's vector never changes within an index.
        is_same = earlier and earlier._replica.head.copy_name == replica.head.copy_name
        self._labels: Labels = earlier._labels if earlier and is_same else {}

    def is_current(self, head: Head) -> bool:
        """Whether it still describes the index that has this head."""
        is_small = len(self._frequencies) < _REMEMBERED_TERMS
        return head == self._replica.head and time.time() < self._expires and is_small

    def contents(self) -> Contents:
        """What the index holds."""
        if self._contents is None or not self._contents.origins:  # the first may show any moment
            fields: dict[str, set[str]] = {}
            contents = Contents({}, {}, fields)
            for fact, count in self._replica.counts("facts").items():
                kind, name, *details = from_json(fact)
                if kind == "field":
                    fields.setdefault(name, set()).update(details)
                    continue
                filled = contents.filled.setdefault(name, Counter())
                if kind == "filled":
                    filled[details[0]] = count
                else:
                    contents.origins[name] = count
            self._contents = contents
        return self._contents

    def statistics(self, dimension: str, terms: Sequence[str]) -> Statistics:
        """Term statistics of a text dimension.

        They are fetched for all text dimensions at once, since a query is asked of each in turn.
        """
        if not self._mapping.is_text(dimension):
            documents = sum(self.contents().origins.values())
            return Statistics(documents, 0, self._label_counts(dimension, terms))
        codes = [text.code for text in self._mapping.config.of_kind("text")]
        new = [term for term in dict.fromkeys(terms) if term not in self._frequencies]
        groups = [(code, batch) for batch in batched(new, TERMS_PER_SEARCH) for code in codes]
        unsized = [] if self._sizes else codes
        responses = self._replica.search(
            [self._count_terms(*group) for group in groups] + list(map(self._add_up, unsized))
        )
        passages = [response["aggregations"]["passages"] for response in responses]
        frequencies: dict[str, dict[str, int]] = {term: {} for term in new}
        for (code, batch), found in zip(groups, passages, strict=False):
            for term, bucket in zip(batch, found["terms"]["buckets"], strict=True):
                frequencies[term][code] = bucket["doc_count"]
        self._frequencies |= frequencies
        self._sizes |= {
            code: (found["doc_count"], found["length"]["value"] or 0)
            for code, found in zip(unsized, passages[len(groups) :], strict=True)
        }
        own = {term: self._frequencies[term][dimension] for term in terms}
        return Statistics(*self._sizes[dimension], own)

    def labels_in_use(self, dimension: str, labels: Sequence[str]) -> list[str]:
        """Those of the labels that some document has."""
        return [label for label, count in self._label_counts(dimension, labels).items() if count]

    def _label_counts(self, dimension: str, labels: Sequence[str]) -> dict[str, int]:
        config = self._mapping.config
        if config.model_of(config.by_code[dimension]):
            in_use = self._tokens(dimension)
        else:  # labels that are not embedded may be as many as the documents
            asked = [token(dimension, label) for label in labels]
            in_use = self._replica.counts(self._mapping.field(dimension), asked)
        return {label: in_use.get(token(dimension, label), 0) for label in labels}

    def vocabulary(self, dimension: str) -> Vocabulary:
        """The embedded labels of a dimension, in alphabetical order."""
        if dimension not in self._vocabularies:
            in_use = self._tokens(dimension)
            missing = [name for name in in_use if name not in self._labels]
            for hit in self._replica.having("label", missing, ["body"]):
                self._labels[hit["sort"][0]] = read_label(hit)
            vectors = dict(self._labels[name] for name in in_use if name in self._labels)
            labels = sorted(vectors)
            # Rounded as in the embedded index, so that near ties between labels go the same way.
            rows = [np.frombuffer(compact(vectors[label]), np.int16) for label in labels]
            self._vocabularies[dimension] = Vocabulary(
                {label: row for row, label in enumerate(labels)},
                labels,
                np.array(rows, np.float32) / np.float32(SCALE),
            )
        return self._vocabularies[dimension]

    def _tokens(self, dimension: str) -> dict[str, int]:
        if dimension not in self._in_use:
            self._in_use[dimension] = self._replica.counts(self._mapping.field(dimension))
        return self._in_use[dimension]

    def _count_terms(self, code: str, terms: list[str]) -> Json:
        path = self._mapping.field(code)
        query = {"nested": {"path": path, "query": {"terms": {f"{path}.terms": terms}}}}
        each = {"filters": {"filters": [{"term": {f"{path}.terms": term}} for term in terms]}}
        return NO_HITS | {"query": query} | _over_passages(path, {"terms": each})

    def _add_up(self, code: str) -> Json:
        path = self._mapping.field(code)
        return NO_HITS | _over_passages(path, {"length": {"avg": {"field": f"{path}.length"}}})


def _over_passages(path: str, aggregations: Json) -> Json:
    return {"aggs": {"passages": {"nested": {"path": path}, "aggs": aggregations}}}
