"""Writing, in an order that is safe to stop at any point.

A batch is noted in the journal; its versions go to Blobs and OpenSearch beside the old ones; State
switches to them; and last, whichever versions State does not name are removed. If a writer stops,
the next one takes that last step from the journal.
"""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from pydantic_core import to_json

from facetrank.adapters.concurrency import batched
from facetrank.adapters.opensearch.entries import Stored, document_entry, label_entry
from facetrank.adapters.opensearch.flavours import Json
from facetrank.adapters.opensearch.ledger import Ledger, Note, Version, new_key
from facetrank.adapters.opensearch.mapping import Mapping, token
from facetrank.adapters.opensearch.replica import Replica
from facetrank.errors import FacetrankError, InputError
from facetrank.fields import Floats, lookup
from facetrank.ports.index import Changes, Upsert

Label = tuple[str, bytes]  # with the digest of its vector

LAG_MARGIN = 3  # times the usual lag, after which every write is taken to be searchable

_BATCH = 128  # a note of this many ids fits in one record
_REMEMBERED_VECTORS = 30_000
_REFRESH_SECONDS = 30  # of a server of one's own, in the midst of a write
_MOST_NESTED = 10_000  # OpenSearch's limit, on passages and fields together
_MOST_BYTES = 10_000_000  # of an entry, which must fit in one request


class Writer:
    """One write. `recent` has its latest vectors, which OpenSearch may not show yet."""

    def __init__(
        self, mapping: Mapping, ledger: Ledger, replica: Replica, check_lease: Callable[[], None]
    ) -> None:
        self._mapping, self._ledger, self._replica = mapping, ledger, replica
        self._check_lease = check_lease
        self.recent: dict[bytes, Floats] = {}
        self._known_labels: set[str] = set()
        self._is_checked = False

    def run(self, batches: Iterable[Changes]) -> None:
        """Apply changes. Small batches are joined, since each takes several round trips."""
        try:
            waiting: dict[str, Upsert | None] = {}
            for changes in batches:
                for digest, vector in changes.vectors.items():
                    self.recent.pop(digest, None)
                    self.recent[digest] = vector
                waiting |= dict.fromkeys(changes.deletes)
                waiting |= {upsert.document.id: upsert for upsert in changes.upserts}
                if len(waiting) >= _BATCH:
                    self._flush(waiting)
            self._flush(waiting)
        except BaseException:
            with suppress(FacetrankError):
                self._publish()
            raise
        self._publish()

    def _publish(self) -> None:
        self._check_lease()
        publish(self._ledger, self._replica)

    def _flush(self, waiting: dict[str, Upsert | None]) -> None:
        for batch in batched(waiting.items(), _BATCH):
            self._apply(dict(batch))
        waiting.clear()
        for digest in list(self.recent)[:-_REMEMBERED_VECTORS]:
            del self.recent[digest]

    def _apply(self, changes: dict[str, Upsert | None]) -> None:
        ledger, replica = self._ledger, self._replica
        upserts = {new_key(): upsert for upsert in changes.values() if upsert}
        old = ledger.versions(changes)
        takes_ids = replica.flavour.takes_ids
        new = [
            Version(u.document.id, u.document.origin, u.digest.hex(), k, k if takes_ids else None)
            for k, u in upserts.items()
        ]
        self._check_lease()
        if not replica.head.is_changing:
            replica.head.is_changing = True
            ledger.save_head(replica.head)
        name, note = ledger.open_note([*old.values(), *new])
        entries = self._add(upserts) if upserts else {}
        self._check_lease()
        live = {version.id: version._replace(entry=entries[version.key]) for version in new}
        ledger.switch(dict.fromkeys(changes) | live)
        _tidy(ledger, replica, name, note, live)

    def _add(self, upserts: dict[str, Upsert]) -> dict[str, str]:
        """Store versions that are not live yet, and return their `_id` by key."""
        if not self._is_checked:
            self._replica.check_exists()
            self._is_checked = True
        versions: list[Stored] = []
        labels: dict[str, Label] = {}
        sizes: dict[str, int] = {}
        for key, upsert in upserts.items():
            versions.append(stored := Stored(key, upsert.document, {}, self.recent))
            for code, digests in upsert.parts.items():
                dimension = self._mapping.config.by_code[code]
                if dimension.kind == "label":
                    names = dimension.labels(lookup(upsert.document.fields, dimension.source))
                    for name, digest in zip(names, digests, strict=True):
                        labels[token(code, name)] = name, digest
                elif digests:
                    stored.parts[code], sizes[code] = digests, len(self.recent[digests[0]])
        entries = {stored.key: _checked_entry(self._mapping, stored) for stored in versions}
        self._map_vectors(sizes)
        self._ledger.save(versions)
        return self._replica.add(self._label_entries(labels) | entries)

    def _map_vectors(self, sizes: dict[str, int]) -> None:
        head = self._replica.head
        if new := {code: size for code, size in sizes.items() if code not in head.sizes}:
            self._replica.extend(self._mapping.vector_fields(new, self._replica.flavour))
            head.sizes |= new
            self._ledger.save_head(head)

    def _label_entries(self, labels: dict[str, Label]) -> dict[str, Json]:
        """The entries of those labels, given by their tokens, that the index lacks."""
        unseen = labels.keys() - self._known_labels
        self._known_labels |= unseen
        unseen -= {hit["sort"][0] for hit in self._replica.having("label", unseen, [])}
        return {t: label_entry(t, *labels[t], self.recent[labels[t][1]]) for t in unseen}


def heal(ledger: Ledger, replica: Replica, check_lease: Callable[[], None]) -> None:
    """Tidy up after writers that stopped midway. Only the holder of the lease may."""
    if notes := ledger.notes():
        for name, note in notes.items():
            check_lease()
            replica.refresh()
            _tidy(ledger, replica, name, note, ledger.versions(note.versions))
        publish(ledger, replica)


def publish(ledger: Ledger, replica: Replica) -> None:
    """Make writes searchable, and tell readers that their statistics are out of date."""
    replica.refresh()
    replica.head.written_at, replica.head.is_changing = time.time(), False
    ledger.save_head(replica.head.model_copy())


def _checked_entry(mapping: Mapping, stored: Stored) -> Json:
    entry = document_entry(mapping, stored)
    nested = len(entry["cells"]) + sum(map(len, stored.document.layout.values()))
    if nested > _MOST_NESTED or len(to_json(entry)) > _MOST_BYTES:
        raise InputError(
            f"the document {stored.document.id!r} is too large for OpenSearch; split it up"
        )
    return entry


def _tidy(
    ledger: Ledger, replica: Replica, name: str, note: Note, live: dict[str, Version]
) -> None:
    """Remove those of a note's versions that are not live."""
    keys = {version.key for version in live.values()}
    dead = {k: entry for own in note.versions.values() for k, entry in own.items() if k not in keys}
    ledger.discard(dead)
    if dead:
        ledger.retire(name, dead, LAG_MARGIN * (replica.flavour.lag or _REFRESH_SECONDS))
    # An entry that was not found may still be on its way, so the note is kept for a while.
    if replica.remove(dead) or time.time() - note.at >= LAG_MARGIN * replica.flavour.lag:
        ledger.close_note(name)
