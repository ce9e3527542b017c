"""Which of a segment's documents meet a probe's filters, and what those documents hold."""

from collections.abc import Sequence
from functools import reduce
from operator import and_, or_
from typing import Any

import numpy as np
from numpy.typing import NDArray

from facetrank.adapters.embedded.snapshot import LiveSegment
from facetrank.ports.index import Order
from facetrank.probe import Either, Handles, Labelled, Mask, Named, Probe, Worded

_NO_ROWS = np.empty(0, np.int64)


class Selector:
    """The probes of one request share most of their filters, so each is worked out once."""

    def __init__(self, part: LiveSegment) -> None:
        self._segment, self._live = part.segment, part.live
        self._masks: dict[int, tuple[object, Mask]] = {}  # the filter is kept, and so is its id

    def allowed(self, probe: Probe) -> Mask | None:
        """The live documents that pass the probe's filters; None for all of them."""
        segment = self._segment
        masks = [] if self._live is None else [self._live]
        masks += map(self._passing, (*probe.where, *probe.selection))
        if probe.origins is not None:
            masks.append(np.isin(segment.origin_names, probe.origins).take(segment.origins))
        return reduce(and_, masks) if masks else None

    def known(self, probe: Probe, terms: Sequence[str]) -> set[str]:
        """Those of the terms that a document has which passes the probe's filters."""
        allowed, found = self.allowed(probe), set[str]()
        for column in self._segment.worded.values():
            if not (terms := [term for term in terms if term not in found]):
                break
            for term, part in zip(terms, column.words.find(terms), strict=True):
                if part.start < part.stop and (
                    allowed is None or allowed[column.having(part)].any()
                ):
                    found.add(term)
        return found

    def values(self, probe: Probe, order: Order) -> tuple[NDArray[Any], NDArray[np.int32]]:
        """The values of the documents that pass, as numbers in the same order, with their rows."""
        segment, allowed = self._segment, self.allowed(probe)
        values: NDArray[Any]
        if order.kind == "text":
            values, rows = segment.values.places(order.field)
        else:
            values, rows = segment.filters.scalars(order.field, order.kind)
        if allowed is None:
            return values, rows
        kept = allowed.take(rows)
        return values[kept], rows[kept]

    def earliness(self, probe: Probe, order: Order) -> NDArray[np.float64]:
        """For every document, a number that is higher the earlier it stands in an order."""
        values, rows = self.values(probe, order)
        best = np.full(self._segment.count, -np.inf)
        np.maximum.at(best, rows.astype(np.intp), values * (1.0 if order.descending else -1.0))
        return best

    def _passing(self, test: Any) -> Mask:
        if id(test) not in self._masks:
            self._masks[id(test)] = test, self._tested(test)
        return self._masks[id(test)][1]

    def _tested(self, test: Any) -> Mask:
        segment = self._segment
        match test:
            case Either():
                some: Mask = reduce(or_, map(self._passing, test.options), self._mask([]))
                return ~some if test.negate else some
            case Worded():
                every: Mask = reduce(and_, map(self._with_term, test.terms), ~self._mask([]))
                return every
            case Labelled():
                postings = segment.labels[test.dimension].postings
                return self._mask([postings.rows[part] for part in postings.find(test.labels)])
            case Named():
                return self._mask([segment.rows_of(test.ids)])
        return segment.filters.passing(test)

    def _with_term(self, term: str) -> Mask:
        columns = self._segment.worded.values()
        return self._mask([column.having(*column.words.find([term])) for column in columns])

    def _mask(self, rows: Sequence[Handles | NDArray[np.int32]]) -> Mask:
        mask = np.zeros(self._segment.count, bool)
        mask[np.concatenate([_NO_ROWS, *rows])] = True
        return mask
