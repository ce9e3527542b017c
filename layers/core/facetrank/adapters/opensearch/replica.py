"""The OpenSearch index that is the copy of a ledger."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from facetrank.adapters.concurrency import batched
from facetrank.adapters.opensearch.cluster import Cluster, MissingIndexError
from facetrank.adapters.opensearch.filtering import all_of
from facetrank.adapters.opensearch.flavours import Json
from facetrank.adapters.opensearch.ledger import Head, Ledger

PAGE = 1_000
TERMS_PER_SEARCH = 500

NO_FIELDS = {"_source": False, "stored_fields": "_none_", "track_total_hits": False}
NO_HITS: Json = {"size": 0, "track_total_hits": False}


def hits(response: Json) -> list[Json]:
    """The hits of one search."""
    found: list[Json] = response["hits"]["hits"]
    return found


class Replica:
    """Searches and changes the copy. `head` is as it was last read."""

    def __init__(self, cluster: Cluster, ledger: Ledger, head: Head | None = None) -> None:
        self.flavour = cluster.flavour
        self._cluster, self._ledger, self._head = cluster, ledger, head

    @property
    def head(self) -> Head:
        """The ledger's head, which is read when it is first needed."""
        if self._head is None:
            self._head = self._ledger.head()
        return self._head

    def search(self, searches: Sequence[Json]) -> list[Json]:
        """Run searches in one round trip."""
        with self._explaining_loss():
            return self._cluster.search(self.head.copy_name, searches) if searches else []

    def scan(self, clauses: list[Json], order: str, fields: list[str]) -> Iterator[Json]:
        """Every entry that matches, with some of its doc values. Serverless has no scroll."""
        search = NO_FIELDS | {"query": all_of(clauses), "docvalue_fields": fields, "size": PAGE}
        search["sort"] = [order]
        while True:
            page = hits(self.search([search])[0])
            yield from page
            if len(page) < PAGE:
                return
            search["search_after"] = page[-1]["sort"]

    def having(self, field: str, values: Iterable[str], fields: list[str]) -> Iterator[Json]:
        """The entries that have one of some values in a field that tells entries apart."""
        # A batch leaves room in its page, so that no second request is needed to see the end.
        for batch in batched(values, PAGE - 1):
            yield from self.scan([{"terms": {field: batch}}], field, fields)

    def counts(self, field: str, among: list[str] | None = None) -> dict[str, int]:
        """How many entries have each of a field's values; of those with one `among` some."""
        composite: Json = {"size": 10 * PAGE, "sources": [{"value": {"terms": {"field": field}}}]}
        search = NO_HITS | {"aggs": {"all": {"composite": composite}}}
        if among is not None:
            if not among:
                return {}
            search["query"] = {"terms": {field: among}}
        found: dict[str, int] = {}
        while True:
            page = self.search([search])[0]["aggregations"]["all"]
            found |= {bucket["key"]["value"]: bucket["doc_count"] for bucket in page["buckets"]}
            if len(page["buckets"]) < composite["size"]:
                return found
            composite["after"] = page["after_key"]

    def add(self, entries: Mapping[str, Json]) -> dict[str, str]:
        """Index entries by name, and return the `_id` of each. Classic chooses its own."""
        actions = [
            ({"index": {"_id": name} if self.flavour.takes_ids else {}}, entry)
            for name, entry in entries.items()
        ]
        outcomes = self._cluster.bulk(self.head.copy_name, actions)
        return {name: outcome["_id"] for name, outcome in zip(entries, outcomes, strict=True)}

    def remove(self, versions: Mapping[str, str | None]) -> bool:
        """Delete versions, given as keys with their `_id` if known. Were they all there?"""
        entries = [entry for entry in versions.values() if entry]
        try:
            if unknown := [key for key, entry in versions.items() if not entry]:
                search = {"query": {"terms": {"key": unknown}}, "_source": False, "size": PAGE}
                entries += [hit["_id"] for hit in hits(self.search([search])[0])]
            actions = [({"delete": {"_id": entry}},) for entry in entries]
            outcomes = self._cluster.bulk(self.head.copy_name, actions)
        except MissingIndexError:
            return True
        return sum(outcome.get("result") == "deleted" for outcome in outcomes) >= len(versions)

    def extend(self, fields: Json) -> None:
        """Add fields to the mapping."""
        self._cluster.extend(self.head.copy_name, fields)

    def refresh(self) -> None:
        """Make what was written searchable now, where that can be asked for."""
        if not self.flavour.is_serverless:
            with suppress(MissingIndexError):
                self._cluster.request("POST", f"/{self.head.copy_name}/_refresh")

    def check_exists(self) -> None:
        """A write to a lost index would make a new one, with a mapping that is guessed."""
        with self._explaining_loss():
            self._cluster.request("GET", f"/{self.head.copy_name}/_mapping")

    @contextmanager
    def _explaining_loss(self) -> Iterator[None]:
        try:
            yield
        except MissingIndexError as error:
            self._ledger.head()  # raises if the index was dropped on purpose
            raise MissingIndexError(
                f"the index {self.head.copy_name} is missing from {self._cluster.url}; restore "
                "it from the stored documents with `facetrank config rebuild`"
            ) from error
