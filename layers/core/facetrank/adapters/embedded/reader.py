"""One request's access to one segment: how its documents measure."""

from typing import Any

import numpy as np

from facetrank.adapters.embedded.selecting import Selector
from facetrank.adapters.embedded.snapshot import LiveSegment
from facetrank.adapters.embedded.vectors import cosines
from facetrank.fields import Floats
from facetrank.probe import (
    Handles,
    LabelSignal,
    Measurement,
    Measurements,
    Passages,
    Probe,
    ScalarSignal,
    Signal,
    TextSignal,
    VectorSignal,
)
from facetrank.retrieval.similarity import similarity


class SegmentReader:
    """BM25 and label matches come for all documents at once, so they are kept for the request."""

    def __init__(self, part: LiveSegment) -> None:
        self.segment, self.selector = part.segment, Selector(part)
        self._for_all: dict[Any, Floats] = {}
        self._similarities: dict[Any, Floats] = {}

    def similarities(self, probe: Probe) -> dict[str, Floats]:
        """Every document's similarities, for a probe with no vectors."""
        found = {}
        for code, signal in probe.signals.items():
            key = signal.terms if isinstance(signal, TextSignal) else signal
            if key not in self._similarities:
                self._similarities[key] = similarity(signal, self._measure(code, signal, None))
            found[code] = self._similarities[key]
        return found

    def measure(self, probe: Probe, rows: Handles) -> Measurements:
        """Measure some documents."""
        return {code: self._measure(code, signal, rows) for code, signal in probe.signals.items()}

    def _measure(self, code: str, signal: Signal, rows: Handles | None) -> Measurement:
        segment = self.segment
        match signal:
            case VectorSignal():
                assert rows is not None
                return self._cosines(code, rows, signal.vector)
            case TextSignal():
                return self._passages(code, signal, rows)
            case LabelSignal():
                if signal not in self._for_all:
                    self._for_all[signal] = segment.labels[code].best_matches(signal, segment.count)
                best = self._for_all[signal]
                return best if rows is None else best.take(rows, axis=1)
            case ScalarSignal():
                return segment.scalars[code] if rows is None else segment.scalars[code][rows]

    def _passages(self, code: str, signal: TextSignal, rows: Handles | None) -> Passages:
        column = self.segment.texts[code]
        if signal.terms not in self._for_all:
            self._for_all[signal.terms] = column.bm25(signal.terms)
        bm25 = self._for_all[signal.terms]
        if rows is None:
            return Passages(bm25, None, column.owners)
        passages, owners = column.passages(rows)
        cosine = None if signal.vector is None else self._cosines(code, passages, signal.vector)
        return Passages(bm25[passages], cosine, owners)

    def _cosines(self, code: str, rows: Handles, vector: Floats) -> Floats:
        matrix = self.segment.vectors.get(code)
        return np.zeros(len(rows), np.float32) if matrix is None else cosines(matrix, rows, vector)
