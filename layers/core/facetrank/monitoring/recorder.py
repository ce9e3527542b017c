"""Recording. A search only appends to a list; the sums are made and stored a moment later."""

import os
from collections.abc import Sequence

from facetrank.config.monitoring import Monitoring
from facetrank.learning.batching import Batcher
from facetrank.monitoring import emf
from facetrank.monitoring.labels import Lines
from facetrank.monitoring.ledger import MINUTE, Ledger, Minutes
from facetrank.monitoring.measures import MEASURES, Reading, Sample
from facetrank.monitoring.metrics import METRICS
from facetrank.monitoring.tally import Tally
from facetrank.resources import Resources

_CHARTED = {metric.of for metric in METRICS.values() if metric.statistic}

_Entry = tuple[float, Sample | Sequence[Reading], Monitoring]


class Recorder:
    """One process's part in a collection's metrics."""

    def __init__(self, resources: Resources, lines: Lines) -> None:
        self._resources, self._lines, self._ledger = resources, lines, Ledger(resources)
        self._batcher = Batcher(self._write, "metrics are not stored")
        self._writer, self._process = "", 0
        self._minutes: Minutes = {}

    def add(self, what: Sample | Sequence[Reading], settings: Monitoring) -> None:
        """Record a search, or some readings. A failure to store them is only a warning."""
        self._batcher.add((self._resources.clock(), what, settings))

    def flush(self) -> None:
        """Store what waits."""
        self._batcher.flush()

    def _write(self, waiting: list[_Entry]) -> None:
        if self._process != os.getpid():  # a forked process must not write as its parent
            self._writer, self._process, self._minutes = os.urandom(6).hex(), os.getpid(), {}
        changed: Minutes = {}
        for at, what, settings in waiting:
            readings = self._readings(what, settings) if isinstance(what, Sample) else what
            minute = int(at // MINUTE)
            if minute not in changed:
                changed[minute] = self._minutes.setdefault(minute, Tally())
            changed[minute].add(readings)
            if not self._batcher.defers:
                emf.emit((self._point(*r) for r in readings if r[0] in _CHARTED), at)
        self._minutes = {m: t for m, t in self._minutes.items() if m >= max(changed) - 1}
        self._ledger.write(self._writer, changed, settings)

    def _readings(self, sample: Sample, settings: Monitoring) -> list[Reading]:
        group = self._lines.labels(sample.line, sample.scene, settings) if sample.mix else ()
        return list(sample.readings(group))

    def _point(self, name: str, group: Sequence[str], amount: float) -> emf.Point:
        labels = dict(zip(MEASURES[name].labels, group, strict=True))
        dimensions = {emf.COLLECTION: self._resources.collection, **labels}
        return emf.Point(name, MEASURES[name].unit, dimensions, amount)
