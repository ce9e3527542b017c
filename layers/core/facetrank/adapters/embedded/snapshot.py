"""One version of an index: its segments less their deleted documents, and their totals."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from facetrank.adapters.embedded.postings import Live
from facetrank.adapters.embedded.segment import Segment
from facetrank.fields import Floats
from facetrank.ports.index import Contents, Statistics, Vocabulary
from facetrank.probe import Handles, Mask


class LiveSegment:
    """A segment with a mask of the documents that are not deleted; None when none is."""

    def __init__(self, segment: Segment, deleted: Handles) -> None:
        self.segment, self.deleted = segment, len(deleted)
        self.live: Mask | None = ~np.isin(segment.keys, deleted) if len(deleted) else None

    @cached_property
    def passages(self) -> dict[str, tuple[Live | None, int, int]]:
        """Per dimension: which passages are live, how many, and their total length.

        On a label dimension each document counts as one.
        """
        documents, count = None, self.segment.count
        if self.live is not None:  # a rebuilt segment lacks the rows that were deleted by then
            documents, count = Live(self.live), int(np.count_nonzero(self.live))
        found = dict.fromkeys(self.segment.labels, (documents, count, 0))
        for code, column in self.segment.texts.items():
            exists = np.concatenate([self.segment.filled[code], np.ones(len(column.owners), bool)])
            live = None
            if self.live is not None:
                mask = np.concatenate([self.live, self.live[column.owners]])
                live, exists = Live(mask), exists & mask
            length = int(column.lengths.sum(where=exists, dtype=np.float64))
            found[code] = live, int(np.count_nonzero(exists)), length
        return found

    @cached_property
    def counts(self) -> dict[str | None, Counter[str]]:
        """Live documents per origin: all under None, and those with a value per dimension."""
        whole = self.segment.counts
        if self.live is None:
            return whole
        deleted = self.segment.count_among(np.flatnonzero(~self.live))
        return {code: counts - deleted[code] for code, counts in whole.items()}


class Snapshot:
    """One version of an index. It never changes, so all threads share it."""

    def __init__(self, version: int, segments: dict[str, LiveSegment]) -> None:
        self.version, self.by_name = version, segments
        self.segments = list(segments.values())
        self.starts: list[int] = np.cumsum([0, *(s.segment.count for s in self.segments)]).tolist()
        self._vocabularies: dict[str, Vocabulary] = {}

    @cached_property
    def contents(self) -> Contents:
        """What the index holds."""
        origins = sum((part.counts[None] for part in self.segments), Counter[str]())
        filled: dict[str, dict[str, int]] = {origin: Counter() for origin in origins}
        fields: dict[str, set[str]] = defaultdict(set)
        for part in self.segments:
            for code in part.segment.filled:
                for origin, count in part.counts[code].items():
                    filled[origin][code] += count
            for field, kinds in part.segment.filters.ranges.items():
                fields[field].update(kinds)
        return Contents(dict(sorted(origins.items())), filled, dict(fields))

    def statistics(self, dimension: str, terms: Sequence[str]) -> Statistics:
        """Term statistics of a text dimension, over its live passages."""
        passages, length, frequencies = 0, 0, dict.fromkeys(terms, 0)
        for part in self.segments:
            live, count, total = part.passages[dimension]
            passages, length = passages + count, length + total
            found = part.segment.worded[dimension].postings.frequencies(terms, live)
            for term, frequency in zip(terms, found, strict=True):
                frequencies[term] += frequency
        return Statistics(passages, length / passages if passages else 0, frequencies)

    def labels_in_use(self, dimension: str, labels: Sequence[str]) -> list[str]:
        """Those of the labels that some live document has."""
        frequencies = self.statistics(dimension, labels).frequencies
        return [label for label in labels if frequencies[label]]

    def vocabulary(self, dimension: str) -> Vocabulary:
        """The embedded labels of a dimension, in alphabetical order."""
        if dimension not in self._vocabularies:
            vectors: dict[str, Floats] = {}
            for part in self.segments:
                vectors |= part.segment.labels[dimension].vocabulary(part.live)
            labels = sorted(vectors)
            self._vocabularies[dimension] = Vocabulary(
                {label: row for row, label in enumerate(labels)},
                labels,
                np.array([vectors[label] for label in labels], np.float32),
            )
        return self._vocabularies[dimension]
