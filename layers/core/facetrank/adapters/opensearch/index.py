"""The Index port on a ledger and its copy in OpenSearch."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress

from facetrank.adapters.concurrency import batched
from facetrank.adapters.opensearch.cluster import POLL_SECONDS, Cluster, MissingIndexError
from facetrank.adapters.opensearch.entries import read_label
from facetrank.adapters.opensearch.filtering import all_of
from facetrank.adapters.opensearch.ledger import Ledger
from facetrank.adapters.opensearch.mapping import IS_DOCUMENT, IS_LABEL, Mapping
from facetrank.adapters.opensearch.replica import NO_FIELDS, PAGE, Replica, hits
from facetrank.adapters.opensearch.snapshot import Snapshot
from facetrank.adapters.opensearch.view import OpenSearchView
from facetrank.adapters.opensearch.writer import LAG_MARGIN, Writer
from facetrank.errors import UnavailableError
from facetrank.fields import Floats, lookup
from facetrank.ports.index import Changes, Document, Revision


class OpenSearchIndex:
    """Searches go to the copy. All else reads the ledger, so it neither lags nor needs the copy."""

    def __init__(
        self, cluster: Cluster, ledger: Ledger, mapping: Mapping, check_lease: Callable[[], None]
    ) -> None:
        self._cluster, self._ledger, self._mapping = cluster, ledger, mapping
        self._check_lease = check_lease
        self._snapshot: Snapshot | None = None
        self._recent: dict[bytes, Floats] = {}

    def view(self) -> AbstractContextManager[OpenSearchView]:
        """Open the index for searching."""
        view = OpenSearchView(self._mapping, self._ledger, self._replica(), self._snapshot_of)
        return nullcontext(view)

    def edition(self) -> str | None:
        """The time of the last write, once that has ended and the copy shows it."""
        replica = self._replica()
        head = replica.head
        if head.is_changing or time.time() < head.written_at + LAG_MARGIN * replica.flavour.lag:
            return None
        return f"{head.copy_name} {head.written_at!r}"

    def write(self, batches: Iterable[Changes]) -> None:
        """Apply changes durably. If it fails, each document is either old or new."""
        writer = Writer(self._mapping, self._ledger, self._replica(), self._check_lease)
        self._recent = writer.recent
        try:
            writer.run(batches)
        finally:
            self._recent = {}

    def settle(self) -> None:
        """Wait until the copy shows as many versions as are live."""
        replica = self._replica()
        if lag := replica.flavour.lag:
            wanted = sum(1 for _ in self._ledger.all_versions())
            count = {"query": IS_DOCUMENT, "size": 0, "track_total_hits": True}
            deadline = time.monotonic() + LAG_MARGIN * lag
            while replica.search([count])[0]["hits"]["total"]["value"] < wanted:
                if time.monotonic() > deadline:
                    raise UnavailableError("OpenSearch does not show the new index yet; try again")
                time.sleep(POLL_SECONDS)

    def revisions(self, ids: Sequence[str]) -> dict[str, Revision]:
        """The revisions of those ids that exist."""
        versions = self._ledger.versions(ids)
        return {name: Revision(v.origin, bytes.fromhex(v.digest)) for name, v in versions.items()}

    def vectors(self, digests: Sequence[bytes]) -> dict[bytes, Floats]:
        """Vectors that are stored already. One that the copy does not show is embedded again."""
        recent, replica = self._recent, self._replica()
        found = {digest: recent[digest] for digest in digests if digest in recent}
        with suppress(MissingIndexError):
            for batch in batched((digest for digest in digests if digest not in found), PAGE):
                found |= self._stored_vectors(replica, batch)
        return found

    def ids(self, origin: str | None) -> list[str]:
        """The ids that an origin holds, or all of them."""
        return sorted(v.id for v in self._ledger.all_versions() if origin in (None, v.origin))

    def documents(self, ids: Sequence[str] | None = None) -> Iterator[Document]:
        """Some or all documents, whole."""
        ledger = self._ledger
        versions = ledger.all_versions() if ids is None else ledger.versions(ids).values()
        for _, document, parts, vectors in ledger.load_live(versions):
            for dimension in self._mapping.config.of_kind("vector"):
                if dimension.code in parts and lookup(document.fields, dimension.source) is None:
                    document.fields[dimension.source] = vectors[parts[dimension.code][0]].tolist()
            yield document

    def close(self) -> None:
        """Forget the totals. The connections belong to the store."""
        self._snapshot = None

    def _replica(self) -> Replica:
        return Replica(self._cluster, self._ledger)

    def _snapshot_of(self, replica: Replica) -> Snapshot:
        snapshot = self._snapshot
        if snapshot is None or not snapshot.is_current(replica.head):
            snapshot = self._snapshot = Snapshot(self._mapping, replica, snapshot)
        return snapshot

    def _stored_vectors(self, replica: Replica, digests: list[bytes]) -> dict[bytes, Floats]:
        """A label's vector is in its entry. A passage's is in the blob of any document with it."""
        names = [digest.hex() for digest in digests]
        wanted = {"terms": {"parts": names}}
        one_key = {"holder": {"terms": {"field": "key", "size": 1, "execution_hint": "map"}}}
        each = {"field": "parts", "include": names, "size": PAGE, "execution_hint": "map"}
        of_labels = {"query": all_of([wanted, IS_LABEL]), "size": PAGE}
        of_passages = {"query": all_of([wanted, IS_DOCUMENT]), "size": 0}
        labels, passages = replica.search(
            [
                NO_FIELDS | of_labels | {"docvalue_fields": ["parts", "body"]},
                NO_FIELDS | of_passages | {"aggs": {"parts": {"terms": each, "aggs": one_key}}},
            ]
        )
        found = {bytes.fromhex(h["fields"]["parts"][0]): read_label(h)[1] for h in hits(labels)}
        buckets = passages["aggregations"]["parts"]["buckets"]
        keys = {bucket["holder"]["buckets"][0]["key"] for bucket in buckets}
        for stored in self._ledger.load(keys).values():
            found |= stored.vectors
        return {digest: found[digest] for digest in digests if digest in found}
