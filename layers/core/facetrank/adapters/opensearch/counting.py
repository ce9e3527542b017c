"""Counts and orders of the documents that pass a probe, without any version that is retired."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from facetrank.adapters.concurrency import batched
from facetrank.adapters.opensearch.filtering import all_of, none_of
from facetrank.adapters.opensearch.flavours import Json
from facetrank.adapters.opensearch.ledger import Ledger
from facetrank.adapters.opensearch.mapping import IS_DOCUMENT, Mapping, token
from facetrank.adapters.opensearch.replica import (
    NO_FIELDS,
    NO_HITS,
    TERMS_PER_SEARCH,
    Replica,
    hits,
)
from facetrank.adapters.opensearch.selecting import filters, with_words
from facetrank.ports.index import Order
from facetrank.probe import Probe

_KEYS_PER_CLAUSE = 50_000  # OpenSearch takes 65,536


class Counting:
    """Aggregations for one request."""

    def __init__(self, mapping: Mapping, ledger: Ledger, replica: Replica) -> None:
        self._mapping, self._ledger, self._replica = mapping, ledger, replica

    def count(self, probes: Sequence[Probe]) -> list[int]:
        """How many documents pass each probe."""
        searches = [self._search(probe) | {"track_total_hits": True} for probe in probes]
        return [response["hits"]["total"]["value"] for response in self._replica.search(searches)]

    def known(self, probe: Probe, terms: Sequence[str]) -> set[str]:
        """Those of the terms that some document has."""
        searches = [
            self._search(probe, with_words(batch))
            | {"aggs": {"each": {"filters": {"filters": [with_words([t]) for t in batch]}}}}
            for batch in batched(terms, TERMS_PER_SEARCH)
        ]
        responses = self._replica.search(searches)
        buckets = [b for response in responses for b in response["aggregations"]["each"]["buckets"]]
        return {term for term, bucket in zip(terms, buckets, strict=True) if bucket["doc_count"]}

    def tally(self, probe: Probe, field: str, limit: int) -> dict[str, int]:
        """How many documents have each of a field's commonest values."""
        found = self._over(probe, field, {"terms": {"field": "cells.text", "size": limit}})
        return {b["key"].partition("\0")[2]: b["doc_count"] for b in found["buckets"]}

    def extent(self, probe: Probe, order: Order) -> tuple[float, float] | None:
        """The least and the greatest of a field's numbers or dates."""
        found = self._over(probe, order.field, {"stats": {"field": f"cells.{order.kind}"}})
        return (found["min"], found["max"]) if found["count"] else None

    def first(self, probe: Probe, order: Order, count: int) -> list[Json]:
        """The first hits of an order, each with its value, id and key. Some may be retired."""
        by_value = {
            "order": "desc" if order.descending else "asc",
            "nested": {"path": "cells", "filter": _of_field(order.field)},
        }
        sort = [{f"cells.{order.kind}": by_value}, {"id": "asc"}, {"key": "asc"}]
        query = all_of([IS_DOCUMENT, *filters(self._mapping, probe)])
        search = NO_FIELDS | {"query": query, "size": count, "sort": sort}
        return hits(self._replica.search([search])[0])

    def _over(self, probe: Probe, field: str, aggregation: Json) -> Any:
        own = {"filter": _of_field(field), "aggs": {"found": aggregation}}
        cells = {"cells": {"nested": {"path": "cells"}, "aggs": {"own": own}}}
        (response,) = self._replica.search([self._search(probe) | {"aggs": cells}])
        return response["aggregations"]["cells"]["own"]["found"]

    def _search(self, probe: Probe, *more: Json) -> Json:
        clauses = [IS_DOCUMENT, *filters(self._mapping, probe), *self._not_retired, *more]
        return NO_HITS | {"query": all_of(clauses)}

    @cached_property
    def _not_retired(self) -> list[Json]:
        batches = batched(sorted(self._ledger.retired()), _KEYS_PER_CLAUSE)
        return [none_of({"terms": {"key": keys}}) for keys in batches]


def _of_field(field: str) -> Json:
    return {"term": {"cells.field": token(field)}}
