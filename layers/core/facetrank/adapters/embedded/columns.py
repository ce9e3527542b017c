"""One dimension of a segment's documents as arrays: how it is built, and how it is measured."""

from abc import ABC, abstractmethod
from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from facetrank.adapters.embedded import arrays
from facetrank.adapters.embedded.arrays import Arrays, Strings
from facetrank.adapters.embedded.postings import Postings, PostingsBuilder
from facetrank.adapters.embedded.vectors import SCALE, Compact, compact
from facetrank.config.dimensions import Dimension
from facetrank.fields import Floats, as_scalar, as_text
from facetrank.probe import Handles, LabelSignal, Mask, Terms
from facetrank.retrieval.similarity import bm25_parts
from facetrank.retrieval.values import label_terms
from facetrank.text import Span, indexed_terms


class ColumnBuilder(ABC):
    """Collects one dimension of `count` documents, row by row."""

    def __init__(self, dimension: Dimension, count: int) -> None:
        self._dimension, self._count = dimension, count

    @abstractmethod
    def add(self, row: int, value: Any, spans: Sequence[Span], vectors: list[Floats]) -> None:
        """Take a document's value. Rows without one are left out."""

    @abstractmethod
    def arrays(self) -> Arrays:
        """The finished column."""


class _Matrix:
    """Compact vectors: a slot per document, zero when empty, then any number of further rows."""

    def __init__(self, slots: int) -> None:
        self._slots, self._size, self._data = slots, 0, bytearray()

    def put(self, row: int, vector: Floats) -> None:
        if not self._size:
            self._size, self._data = len(vector), bytearray(self._slots * len(vector) * 2)
        self._data[row * self._size * 2 : (row + 1) * self._size * 2] = compact(vector)

    def arrays(self) -> Arrays:
        if not self._size:
            return {}
        return {"vectors": np.frombuffer(self._data, np.int16).reshape(-1, self._size)}


class VectorBuilder(ColumnBuilder):
    """The caller's own vectors."""

    def __init__(self, dimension: Dimension, count: int) -> None:
        super().__init__(dimension, count)
        self._matrix = _Matrix(count)

    def add(self, row: int, value: Any, spans: Sequence[Span], vectors: list[Floats]) -> None:
        self._matrix.put(row, vectors[0])

    def arrays(self) -> Arrays:
        return self._matrix.arrays()


class ScalarBuilder(ColumnBuilder):
    """Numbers or times; NaN where there is none."""

    def __init__(self, dimension: Dimension, count: int) -> None:
        super().__init__(dimension, count)
        self._values = np.full(count, np.nan)

    def add(self, row: int, value: Any, spans: Sequence[Span], vectors: list[Floats]) -> None:
        self._values[row] = as_scalar(value, self._dimension.kind)

    def arrays(self) -> Arrays:
        return {"values": self._values}


class LabelBuilder(ColumnBuilder):
    """The documents of each label and of each term in one, and one vector per label."""

    def __init__(self, dimension: Dimension, count: int) -> None:
        super().__init__(dimension, count)
        self._postings, self._words = PostingsBuilder(), PostingsBuilder()
        self._vectors: dict[str, Floats] = {}

    def add(self, row: int, value: Any, spans: Sequence[Span], vectors: list[Floats]) -> None:
        labels = self._dimension.labels(value)
        self._postings.add(row, labels)
        self._words.add(row, [term for label in labels for term in label_terms(label)])
        self._vectors |= zip(labels, vectors, strict=False)

    def arrays(self) -> Arrays:
        labels, matrix = self._postings.sorted_terms() if self._vectors else [], _Matrix(0)
        for row, label in enumerate(labels):
            matrix.put(row, self._vectors[label])
        names = arrays.nested("labels", arrays.pack_strings(labels))
        words = arrays.nested("words", self._words.arrays())
        return self._postings.arrays() | names | words | matrix.arrays()


class TextBuilder(ColumnBuilder):
    """Passages. A document's first one has the document's row; later ones follow all of those."""

    def __init__(self, dimension: Dimension, count: int) -> None:
        super().__init__(dimension, count)
        self._postings, self._matrix = PostingsBuilder(), _Matrix(count)
        self._lengths, self._owners = array("f", bytes(4 * count)), array("q")

    def add(self, row: int, value: Any, spans: Sequence[Span], vectors: list[Floats]) -> None:
        text = as_text(value)
        for position, (start, end) in enumerate(spans):
            terms, length = indexed_terms(text[start:end])
            passage = len(self._lengths) if position else row
            self._lengths[passage : passage + 1] = array("f", [length])
            if position:
                self._owners.append(row)
            self._postings.add(passage, terms)
            if vectors:
                self._matrix.put(passage, vectors[position])

    def arrays(self) -> Arrays:
        owners = np.array(self._owners, np.int64)
        return {
            **self._postings.arrays(),
            **self._matrix.arrays(),
            "lengths": np.array(self._lengths, np.float32),
            "owners": owners,
            "later_at": owners.searchsorted(np.arange(self._count + 1)),
        }


BUILDERS: dict[str | None, type[ColumnBuilder]] = {
    "text": TextBuilder,
    "label": LabelBuilder,
    "number": ScalarBuilder,
    "date": ScalarBuilder,
    "vector": VectorBuilder,
}


class TextColumn:
    """What TextBuilder made."""

    def __init__(self, column: Arrays) -> None:
        self.postings = self.words = Postings(column)
        self.lengths: Floats = column["lengths"]
        self.owners: Handles = column["owners"]
        self._later_at: Handles = column["later_at"]

    def bm25(self, terms: Terms) -> Floats:
        """Every passage's BM25."""
        scores = np.zeros(len(self.lengths), np.float32)
        if parts := self.postings.find(terms.shares):
            rows = np.concatenate([self.postings.rows[part] for part in parts], dtype=np.intp)
            counts = np.concatenate([self.postings.counts[p] for p in parts], dtype=np.float32)
            shares = np.array(list(terms.shares.values()), np.float32)
            shares = shares.repeat([part.stop - part.start for part in parts])
            np.add.at(scores, rows, bm25_parts(terms, shares, counts, self.lengths.take(rows)))
        return scores

    def having(self, part: slice) -> Handles:
        """The documents of a term's part of the postings, once for each passage."""
        rows, count = self.postings.rows[part].astype(np.int64), len(self._later_at) - 1
        later = rows.searchsorted(count)
        rows[later:] = self.owners[rows[later:] - count]
        return rows

    def passages(self, rows: Handles) -> tuple[Handles, Handles]:
        """The passages of some documents, and each later one's owner as a position among them."""
        if not len(self.owners):
            return rows, self.owners
        starts = self._later_at[rows]
        counts = self._later_at[rows + 1] - starts
        owners = np.arange(len(rows)).repeat(counts)
        first_later = len(self._later_at) - 1 + starts - (counts.cumsum() - counts)
        return np.concatenate([rows, first_later[owners] + np.arange(len(owners))]), owners


class LabelColumn:
    """What LabelBuilder made."""

    def __init__(self, column: Arrays) -> None:
        self.postings = Postings(column)
        self.words = Postings(arrays.part(column, "words"))
        self._labels = Strings(arrays.part(column, "labels"))
        self._vectors: Compact | None = column.get("vectors")

    def having(self, part: slice) -> NDArray[np.int32]:
        """The documents of a term's part of `words`."""
        return self.words.rows[part]

    def best_matches(self, signal: LabelSignal, count: int) -> Floats:
        """For each wanted label, every document's best match; for inferred ones, their sum."""
        if signal.inferred:
            sums = np.zeros(count, np.float32)
            hints = [hint for matches in signal.matches.values() for hint in matches.items()]
            parts = self.postings.find(label for label, _ in hints)
            for (_, value), part in zip(hints, parts, strict=True):
                np.add.at(sums, self.postings.rows[part].astype(np.intp), np.float32(value))
            return sums[None]
        best = np.zeros((len(signal.matches), count), np.float32)
        for values, matches in zip(best, signal.matches.values(), strict=True):
            rising = sorted(matches, key=matches.__getitem__)
            for label, part in zip(rising, self.postings.find(rising), strict=True):
                values[self.postings.rows[part].astype(np.intp)] = matches[label]
        return best

    def vocabulary(self, live: Mask | None) -> dict[str, Floats]:
        """The embedded labels that some live document has."""
        if self._vectors is None:
            return {}
        rows = np.arange(self._vectors.shape[0])
        if live is not None:
            rows = rows[np.logical_or.reduceat(live[self.postings.rows], self.postings.at[:-1])]
        vectors = self._vectors.take(rows, axis=0) / np.float32(SCALE)
        return dict(zip(self._labels.take(rows.tolist()), vectors, strict=True))
