"""The coarse filter over one segment.

A score has an exact part (labels, numbers, BM25), which is cheap for all documents, and a vector
part, which the scan only estimates. Each round scores the best by either, and so learns how far
the estimates err. A document stays in the running while its exact part, plus the most that its
vector part can still be, reaches the scores found so far. Easy queries end after one round; hard
ones widen the search instead of losing their winners.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from facetrank.adapters.embedded.reader import SegmentReader
from facetrank.adapters.embedded.scan import Sweep
from facetrank.fields import Floats
from facetrank.probe import Handles, Mask, Probe, Signal, TextSignal, VectorSignal
from facetrank.retrieval.scoring import Scores, combine, score

_EXPECTED_LOSSES = 0.1  # documents beyond the scan that may still be above the bound
_MARGINS = [1.5 + step / 4 for step in range(19)]  # in standard deviations of the scan's error
_MOST_CROWDING = 3
_SCANNED_PER_SCORED = 150  # rows that the scan covers in the time it takes to score one
_ROUNDING = 1e-6
_GROUPS_PER_ROW = 16


class Nomination:
    """Finds a segment's share of the best `depth` documents."""

    def __init__(self, reader: SegmentReader, probe: Probe, depth: int, found: Floats) -> None:
        """`found` are the scores from other segments, which this one's documents must reach."""
        self._reader, self._probe, self._depth = reader, probe, depth
        self._rows: list[Handles] = []
        self._scores = [found]

    def run(self, candidates: int) -> tuple[Handles, Floats]:
        """The rows that were scored, and their scores."""
        reader = self._reader
        allowed = reader.selector.allowed(self._probe)
        vectors, exact = _split(self._probe)
        if not vectors:
            return self._without_vectors(allowed)
        reach = max(candidates, 2 * self._depth)
        vectors = {code: part for code, part in vectors.items() if code in reader.segment.vectors}
        if not self._finish(allowed, reach, force=not vectors):
            assert reader.segment.scan
            self._rounds(Sweep(reader.segment.scan, vectors), exact, allowed, reach)
        if len(self._rows) == 1:
            return self._rows[0], self._scores[1]
        return np.concatenate(self._rows), np.concatenate(self._scores[1:])

    def _without_vectors(self, allowed: Mask | None) -> tuple[Handles, Floats]:
        totals = self._score_all(self._probe).total
        rows = best_rows(totals, allowed, self._depth)
        return rows, totals[rows]

    def _rounds(
        self, sweep: Sweep, exact_probe: Probe | None, running: Mask | None, reach: int
    ) -> None:
        segment = self._reader.segment
        exact = self._score_all(exact_probe) if exact_probe else None
        if exact and exact_probe and exact_probe.gate:
            running = (exact.total >= 0) if running is None else (exact.total >= 0) & running
            if self._finish(running, reach):
                return
        while True:
            rows, vector_bound = self._scan_round(sweep, exact, running, reach)
            if exact is None and vector_bound < self._bar():
                return
            running = np.ones(segment.count, bool) if running is None else running.copy()
            running[rows] = False
            if exact:
                bounds = self._bounds(exact, vector_bound)
                running &= bounds >= self._bar()
                if self._finish(running, reach):
                    return
                rows = best_rows(bounds, running, reach)
                self._score(rows)
                running[rows] = False
                running &= bounds >= self._bar()
            if self._finish(running, reach := sweep.wider(reach)):
                return

    def _scan_round(
        self, sweep: Sweep, exact: Scores | None, running: Mask | None, reach: int
    ) -> tuple[Handles, float]:
        """Score the scan's best. Return them, and a bound on the vector part of all the others."""
        segment = self._reader.segment
        owners, has_later = segment.scan_owners, len(segment.scan_owners) > segment.count
        if running is not None and has_later:
            running = np.concatenate([running, running.take(owners[segment.count :])])
        estimates, rows = sweep.best(reach, running)
        if not len(rows):
            return rows, math.inf
        count, last = len(rows), float(estimates[-1])
        thinning = (float(estimates[count // 2]) - last) / math.log(2)
        if has_later:
            rows, firsts = np.unique(owners[rows], return_index=True)
            estimates = estimates[firsts]
        errors = self._score(rows).weighted - estimates
        if exact:
            errors -= exact.weighted[rows]
        mean = float(errors.sum()) / len(rows)
        deviation = math.sqrt(max(float(errors.dot(errors)) / len(rows) - mean * mean, 0))
        return rows, max(last + mean + _margin(count, deviation, thinning), 0) + _ROUNDING

    def _bounds(self, exact: Scores, vector_bound: float) -> Floats:
        """The most that each document can score, given the penalty that it is known to draw."""
        bounds: Floats = exact.weighted + np.float32(vector_bound)
        if exact.penalty is not None:
            bounds *= exact.penalty
        return bounds

    def _finish(self, running: Mask | None, reach: int, force: bool = False) -> bool:
        """Score all that are still in the running, if that is cheaper than another scan."""
        segment = self._reader.segment
        count = segment.count if running is None else np.count_nonzero(running)
        few = count <= 2 * reach + len(segment.scan_owners) // _SCANNED_PER_SCORED
        if not (force or few or segment.scan is None):
            return False
        if count or not self._rows:
            self._score(np.arange(segment.count) if running is None else running.nonzero()[0])
        return True

    def _score(self, rows: Handles) -> Scores:
        scores = score(self._probe, self._reader.measure(self._probe, rows), len(rows))
        self._rows.append(rows)
        self._scores.append(scores.total)
        return scores

    def _score_all(self, probe: Probe) -> Scores:
        return combine(probe, self._reader.similarities(probe), self._reader.segment.count)

    def _bar(self) -> float:
        """The score that a document must reach to be among the best."""
        scores = np.concatenate(self._scores)
        if len(scores) < self._depth:
            return 0.0
        scores.partition(-self._depth)
        return float(scores[-self._depth])


def _margin(count: int, deviation: float, thinning: float) -> float:
    """How far above the scan's last estimate a row that it did not return may truly score.

    Errors are taken as normal, and rows as e times more numerous with each `thinning` further
    down. Where many rows crowd just under the last, as in data with no clusters, it is wide.
    """
    crowding = deviation / max(thinning, deviation / _MOST_CROWDING, _ROUNDING)
    for margin in _MARGINS:
        rising = math.exp(crowding * (crowding / 2 - margin)) * _normal_tail(margin - crowding)
        if count * (rising - _normal_tail(margin)) <= _EXPECTED_LOSSES:
            break
    return margin * deviation


def _normal_tail(deviations: float) -> float:
    return math.erfc(deviations / math.sqrt(2)) / 2


def _split(probe: Probe) -> tuple[dict[str, tuple[Floats, float]], Probe | None]:
    """A probe's vectors with their weights in the score, and a probe for the rest of the score."""
    vectors: dict[str, tuple[Floats, float]] = {}
    signals: dict[str, Signal] = {}
    weights: dict[str, float] = {}
    for code, signal in probe.signals.items():
        weight = probe.weights[code]
        if isinstance(signal, VectorSignal):
            vectors[code] = signal.vector, weight
        elif isinstance(signal, TextSignal) and signal.vector is not None:
            vectors[code] = signal.vector, weight * signal.semantic / (1 - signal.floor)
            signals[code], weights[code] = TextSignal(signal.terms), weight * (1 - signal.semantic)
        else:
            signals[code], weights[code] = signal, weight
    if not signals:
        return vectors, None
    thresholds = {code: least for code, least in probe.thresholds.items() if code not in vectors}
    gate = {code: least for code, least in probe.gate.items() if code not in vectors}
    if probe.combine == "union" and len(gate) < len(probe.gate):
        gate = {}  # any document may yet be admitted by a vector
    return vectors, replace(
        probe, signals=signals, weights=weights, thresholds=thresholds, gate=gate
    )


def best_rows(values: NDArray[Any], among: Mask | None, count: int) -> Handles:
    """The rows of the `count` highest values, with ties going to the lower row."""
    if among is not None:
        rows = among.nonzero()[0]
        return rows[best_rows(values[rows], None, count)]
    if len(values) <= count:
        return np.arange(len(values))
    # The best of each group give a floor for the cut, far sooner than a partition of all would.
    size = len(values) // (_GROUPS_PER_ROW * count)
    peaks = values[: len(values) - len(values) % size].reshape(size, -1).max(0) if size else values
    floor = np.partition(peaks, -count)[-count]
    above: Handles = (values > floor).nonzero()[0]
    if len(above) >= count:
        return above[best_rows(values[above], None, count)]
    return np.concatenate([above, (values == floor).nonzero()[0][: count - len(above)]])
