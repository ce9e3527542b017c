"""Totals over the documents within a caller's rights."""

from collections.abc import Sequence

from facetrank.adapters.narrowing import remembered
from facetrank.adapters.opensearch.filtering import all_of, any_of, clause_of
from facetrank.adapters.opensearch.flavours import Json
from facetrank.adapters.opensearch.mapping import IS_LABEL, Mapping
from facetrank.adapters.opensearch.replica import Replica
from facetrank.adapters.opensearch.snapshot import Snapshot
from facetrank.probe import Condition


class _NarrowedReplica(Replica):
    """Its searches find the documents that meet conditions, and the entries of labels."""

    def __init__(self, whole: Replica, where: Sequence[Condition]) -> None:
        super().__init__(whole._cluster, whole._ledger, whole.head)
        self._scope = any_of([all_of(list(map(clause_of, where))), IS_LABEL])

    def search(self, searches: Sequence[Json]) -> list[Json]:
        return super().search(
            [
                search | {"query": all_of([search.get("query", {"match_all": {}}), self._scope])}
                for search in searches
            ]
        )


def narrowed(
    whole: Snapshot, mapping: Mapping, replica: Replica, where: Sequence[Condition]
) -> Snapshot:
    """The snapshot of the documents that meet conditions."""
    return remembered(
        whole, where, lambda: Snapshot(mapping, _NarrowedReplica(replica, where), whole)
    )
