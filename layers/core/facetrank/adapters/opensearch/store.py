"""The Store port on OpenSearch, with State and Blobs as the truth."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from facetrank import catalog
from facetrank.adapters.embedded.blobs import FolderBlobs
from facetrank.adapters.embedded.state import SqliteState
from facetrank.adapters.opensearch.cluster import Cluster, connect
from facetrank.adapters.opensearch.index import OpenSearchIndex
from facetrank.adapters.opensearch.lease import Lease
from facetrank.adapters.opensearch.ledger import Head, Ledger, new_key
from facetrank.adapters.opensearch.mapping import Mapping, token
from facetrank.adapters.opensearch.replica import Replica
from facetrank.adapters.opensearch.writer import heal
from facetrank.config.collection import Config
from facetrank.errors import UnavailableError
from facetrank.ports.store import Blobs, State

_SUFFIX_LENGTH = 8


class OpenSearchStore:
    """Several stores may share a cluster: the name of each copy ends in random letters."""

    def __init__(self, cluster: Cluster, state: State, blobs: Blobs, location: str) -> None:
        self.location, self.state, self.blobs = location, state, blobs
        self._cluster = cluster
        self._leases: dict[str, Lease] = {}

    @contextmanager
    def writing(self, collection: str) -> Iterator[None]:
        """Be the only writer of a collection, and first tidy up after any that stopped midway."""
        with Lease(self.state, collection) as lease:
            self._leases[collection] = lease
            try:
                with suppress(UnavailableError):  # leftovers are never served, so they can wait
                    self._tidy(collection, lease)
                yield
            finally:
                self._leases.pop(collection, None)

    def create_index(self, name: str, config: Config) -> OpenSearchIndex:
        """Make an empty index, in place of what an interrupted run left under that name.

        If that run only gave up waiting for the same copy to appear, this one waits on.
        """
        ledger, definition = self._ledger(name), Mapping(config).definition(self._cluster.flavour)
        head, awaited = ledger.find_head(), token(json.dumps(definition))
        if head is None or head.is_dropped or head.awaited != awaited:
            self.drop_index(name)
            copy_name = f"facetrank-{name.replace('.', '-')}-{new_key()[:_SUFFIX_LENGTH]}"
            # The head comes first, so that nothing is made that a later drop would not find.
            ledger.save_head(head := Head(copy_name=copy_name, awaited=awaited))
        self._cluster.create(head.copy_name, definition)
        ledger.save_head(Head(copy_name=head.copy_name))
        return self.open_index(name, config)

    def open_index(self, name: str, config: Config) -> OpenSearchIndex:
        """Open an index that exists."""
        check_lease = partial(self._check_lease, name)
        return OpenSearchIndex(self._cluster, self._ledger(name), Mapping(config), check_lease)

    def drop_index(self, name: str) -> None:
        """Remove an index: its documents, and their copy."""
        ledger = self._ledger(name)
        if head := ledger.find_head():
            self._check_lease(name)  # the name may be the next writer's by now
            ledger.save_head(head.model_copy(update={"is_dropped": True}))
            try:
                self._cluster.drop(head.copy_name)
            finally:
                ledger.erase()
            ledger.save_head(None)

    def close(self) -> None:
        """Close the connections and the state store."""
        self._cluster.close()
        self.state.close()

    def _tidy(self, collection: str, lease: Lease) -> None:
        if record := self.state.get(catalog.COLLECTIONS, collection):
            live = catalog.live_entry(self.state, collection, record).index
            ledger = self._ledger(live)
            ledger.find_head()  # refuses a newer format before anything is changed
            heal(ledger, Replica(self._cluster, ledger), lease.check)
            before = catalog.past_entry(self.state, collection, record.version - 1)
            if before and before.index != live:  # a rebuild may have stopped short of dropping it
                self.drop_index(before.index)

    def _ledger(self, name: str) -> Ledger:
        return Ledger(self.state, self.blobs, name)

    def _check_lease(self, index: str) -> None:
        if lease := self._leases.get(index.partition(".")[0]):
            lease.check()


class LocalStore(OpenSearchStore):
    """A store with its truth in a folder, and its copy on the OpenSearch at a URL."""

    def __init__(self, home: Path, url: str) -> None:
        folder = home.expanduser().absolute()
        state, blobs = SqliteState(folder / "state.db"), FolderBlobs(folder / "blobs")
        super().__init__(connect(url), state, blobs, str(home))
        self._url = url

    @contextmanager
    def writing(self, collection: str) -> Iterator[None]:
        """Be the only writer. The store remembers the URL that it was last written through."""
        with super().writing(collection):
            self.state.put_many({catalog.OPENSEARCH_URL: self._url})
            yield
