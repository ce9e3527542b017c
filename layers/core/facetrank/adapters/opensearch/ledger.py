"""An index's truth: each version of a document is a blob, and State names the live one.

A version has a random key that is never used again. Whatever OpenSearch finds under a key that
State does not name is deleted, superseded or half written, and is not served.
"""

import os
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel
from pydantic_core import from_json, to_json

from facetrank.adapters.concurrency import batched
from facetrank.adapters.opensearch.entries import Stored, pack, unpack
from facetrank.errors import StoreError, UnavailableError
from facetrank.ingest.documents import MAX_ID_BYTES
from facetrank.ports.index import Document
from facetrank.ports.store import FORMAT_VERSION, Blobs, Place, State, check_format

_PARTITIONS = 16  # one partition of DynamoDB takes only 1,000 writes a second
_BATCH = 100


class Head(BaseModel):
    """Which OpenSearch index is the copy, its k-NN fields, and when it was last written to."""

    copy_name: str
    format: int = FORMAT_VERSION
    sizes: dict[str, int] = {}
    written_at: float = 0.0
    is_changing: bool = False  # from a write's first change until it is published
    is_dropped: bool = False
    awaited: str | None = None  # until the new copy answers, the token of its definition


class Version(NamedTuple):
    """One version of a document. `entry` is its `_id` in OpenSearch, once that is known."""

    id: str
    origin: str
    digest: str
    key: str
    entry: str | None


class Note(BaseModel):
    """The versions that a batch was about to add or retire: per id, each one's key and entry."""

    at: float
    versions: dict[str, dict[str, str | None]]


def new_key() -> str:
    """A name that nothing has had before."""
    return os.urandom(10).hex()


class Ledger:
    """The records and blobs of one index."""

    def __init__(self, state: State, blobs: Blobs, name: str) -> None:
        self._state, self._blobs = state, blobs
        self._head = f"index/{name}", "head"
        self._journal = f"index/{name}/journal"
        self._retired = f"index/{name}/retired"
        self._prefix = f"documents/{name}/"

    def find_head(self) -> Head | None:
        """The head, if anything of the index exists. One of a newer format is a StoreError."""
        if not (record := self._state.get(*self._head)):
            return None
        stored = from_json(record.value)
        check_format(self._head[0], stored.get("format", 1))
        return Head.model_validate(stored)

    def head(self) -> Head:
        """The head of an index that is in use."""
        head = self.find_head()
        if head is None or head.is_dropped:
            raise UnavailableError("the index was replaced or dropped meanwhile; try again", 1)
        return head

    def save_head(self, head: Head | None) -> None:
        """Replace or delete the head."""
        self._state.put_many({self._head: head.model_dump_json() if head else None})

    def versions(self, ids: Iterable[str]) -> dict[str, Version]:
        """The live versions of those ids that exist."""
        possible = (name for name in dict.fromkeys(ids) if 0 < len(name.encode()) <= MAX_ID_BYTES)
        found = self._state.get_many(list(map(self._place, possible)))
        return {name: Version(name, *from_json(value)) for (_, name), value in found.items()}

    def all_versions(self) -> Iterator[Version]:
        """Every live version."""
        self.head()
        for partition in self._partitions():
            for name, record in self._state.list(partition).items():
                yield Version(name, *from_json(record.value))

    def switch(self, versions: Mapping[str, Version | None]) -> None:
        """Make versions the live ones; None deletes the document."""
        self._state.put_many(
            {
                self._place(name): to_json(version[1:]).decode() if version else None
                for name, version in versions.items()
            }
        )

    def save(self, versions: Iterable[Stored]) -> None:
        """Keep versions under their keys."""
        self._blobs.put_many({self._prefix + stored.key: _blob(stored) for stored in versions})

    def load(self, keys: Iterable[str]) -> dict[str, Stored]:
        """Those of the versions that are still kept."""
        names = {self._prefix + key: key for key in keys}
        found = self._blobs.get_many(list(names))
        return {names[name]: _stored(names[name], blob) for name, blob in found.items()}

    def load_live(self, versions: Iterable[Version]) -> Iterator[Stored]:
        """Documents as they stand, though a writer may retire their versions meanwhile."""
        for batch in batched(versions, _BATCH):
            found = self.load(version.key for version in batch)
            yield from (found[version.key] for version in batch if version.key in found)
            if gone := [version for version in batch if version.key not in found]:
                newer = self.versions(version.id for version in gone)
                if lost := [version.id for version in gone if newer.get(version.id) == version]:
                    raise StoreError(
                        f"the document {lost[0]!r} is missing from {self._prefix}; restore it "
                        "from a backup, or delete it and index it again"
                    )
                yield from self.load_live(newer.values())

    def discard(self, keys: Iterable[str]) -> None:
        """Delete the blobs of versions."""
        self._blobs.put_many(dict.fromkeys(self._prefix + key for key in keys))

    def open_note(self, versions: Sequence[Version]) -> tuple[str, Note]:
        """Note the versions that a batch touches, for tidying up however far it gets."""
        name, note = new_key(), Note(at=time.time(), versions={})
        for version in versions:
            note.versions.setdefault(version.id, {})[version.key] = version.entry
        self._state.put_many({(self._journal, name): note.model_dump_json()})
        return name, note

    def notes(self) -> dict[str, Note]:
        """The notes of batches that have not been tidied up after."""
        records = self._state.list(self._journal)
        return {name: Note.model_validate_json(record.value) for name, record in records.items()}

    def close_note(self, name: str) -> None:
        """Forget a note."""
        self._state.put_many({(self._journal, name): None})

    def retire(self, name: str, keys: Iterable[str], seconds: float) -> None:
        """Remember a note's dead versions for as long as OpenSearch may still show them."""
        listed = to_json(list(keys)).decode()
        self._state.put_many({(self._retired, name): listed}, expires=time.time() + seconds)

    def retired(self) -> set[str]:
        """The keys of all versions that OpenSearch may show, though they are not live."""
        # The journal is read first, because a note is closed only after `retire`.
        noted = [own for note in self.notes().values() for own in note.versions.items()]
        live = {version.key for version in self.versions(name for name, _ in noted).values()}
        listed = (from_json(record.value) for record in self._state.list(self._retired).values())
        return {key for _, keys in noted for key in keys if key not in live}.union(*listed)

    def erase(self) -> None:
        """Delete all but the head."""
        for partition in (*self._partitions(), self._journal, self._retired):
            self._state.put_many({(partition, key): None for key in self._state.list(partition)})
        self._blobs.put_many(dict.fromkeys(self._blobs.names(self._prefix)))

    def _partitions(self) -> list[str]:
        return [f"{self._prefix}{number}" for number in range(_PARTITIONS)]

    def _place(self, name: str) -> Place:
        return f"{self._prefix}{zlib.crc32(name.encode()) % _PARTITIONS}", name


def _blob(stored: Stored) -> bytes:
    _, document, _, vectors = stored
    parts = [(code, digest) for code, digests in stored.parts.items() for digest in digests]
    listed = [(code, digest.hex(), len(vectors[digest])) for code, digest in parts]
    data = b"".join(vectors[digest].astype("<f4").tobytes() for _, digest in parts)
    return pack([document.id, document.origin, document.fields, document.layout, listed], data)


def _stored(key: str, blob: bytes) -> Stored:
    (*document, listed), data = unpack(blob)
    stored, numbers = Stored(key, Document(*document), {}, {}), np.frombuffer(data, "<f4")
    for code, name, size in listed:
        stored.parts.setdefault(code, []).append(part := bytes.fromhex(name))
        stored.vectors[part], numbers = np.split(numbers, [size])
    return stored
