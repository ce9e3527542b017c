"""The Index port on a folder: `documents.db`, and the segment files derived from it."""

import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

import numpy as np

from facetrank.adapters.embedded import tables
from facetrank.adapters.embedded.database import Database
from facetrank.adapters.embedded.merging import Extent, segments_to_keep
from facetrank.adapters.embedded.segment import Segment
from facetrank.adapters.embedded.snapshot import LiveSegment, Snapshot
from facetrank.adapters.embedded.view import EmbeddedView
from facetrank.config.collection import Config
from facetrank.fields import Floats, lookup
from facetrank.ports.index import Changes, Document, Revision

_LAST_KEY = 2**63 - 1
_WRITE_CACHE_KIB = 32_768
_BATCHES_PER_COMMIT = 64


class EmbeddedIndex:
    """A write is one transaction: readers see all of it or none, and a failure leaves nothing.

    A new index's first write is the exception. It has no readers yet, and is dropped if that fails.
    """

    def __init__(self, folder: Path, config: Config) -> None:
        self._folder, self._config = folder, config
        self._database = Database(folder / "documents.db")
        self._snapshot = Snapshot(-1, {})
        self._loading = threading.Lock()
        self._writer = threading.local()
        self._is_new = False

    def create(self) -> None:
        """Make the tables."""
        self._database.create(tables.SCHEMA)
        self._is_new = True

    @contextmanager
    def view(self) -> Iterator[EmbeddedView]:
        """Open the index for searching, as it stands now."""
        with self._database.connection() as connection:
            connection.execute("BEGIN")
            (version,) = connection.execute("SELECT number FROM version").fetchone()
            snapshot = self._snapshot
            if snapshot.version != version:
                snapshot = self._load(connection, version)
            yield EmbeddedView(connection, snapshot)

    def edition(self) -> str:
        """The number of the last write."""
        return str(self._database.rows("SELECT number FROM version")[0][0])

    def write(self, batches: Iterable[Changes]) -> None:
        """Apply changes durably."""
        is_new, self._is_new = self._is_new, False
        with self._database.connection() as connection:
            connection.executescript(f"PRAGMA cache_size = -{_WRITE_CACHE_KIB}; BEGIN IMMEDIATE")
            self._writer.connection = connection
            try:
                released: set[int] = set()
                for number, changes in enumerate(batches, 1):
                    released |= tables.apply(connection, changes)
                    # Each read searches the write-ahead log, which only a commit can empty.
                    if is_new and number % _BATCHES_PER_COMMIT == 0:
                        connection.commit()
                        connection.execute("BEGIN IMMEDIATE")
            finally:
                self._writer.connection = None
            tables.drop_unused(connection, released)
            self._renew_segments(connection)
            names = {name for (name,) in connection.execute("SELECT name FROM segments")}
            connection.commit()
            connection.execute("PRAGMA shrink_memory")
        for path in self._folder.glob("*.segment*"):
            if path.name not in names:
                with suppress(OSError):  # Windows keeps a mapped file; a later write removes it
                    path.unlink()

    def settle(self) -> None:
        """A write can be found as soon as it returns."""

    def revisions(self, ids: Sequence[str]) -> dict[str, Revision]:
        """The revisions of those ids that exist."""
        sql = "SELECT id, origin, digest FROM documents WHERE id IN ({})"
        with self._connection() as connection:
            return {row[0]: Revision(*row[1:]) for row in tables.select_in(connection, sql, ids)}

    def vectors(self, digests: Sequence[bytes]) -> dict[bytes, Floats]:
        """Vectors that are stored already."""
        with self._connection() as connection:
            return tables.stored_vectors(connection, digests)

    def ids(self, origin: str | None) -> list[str]:
        """The ids that an origin holds, or all of them."""
        if origin is None:
            rows = self._database.rows("SELECT id FROM documents")
        else:
            rows = self._database.rows("SELECT id FROM documents WHERE origin = ?", origin)
        return [document_id for (document_id,) in rows]

    def documents(self, ids: Sequence[str] | None = None) -> Iterator[Document]:
        """Some or all documents, whole."""
        own_vectors = self._config.of_kind("vector")
        with self._database.connection() as connection:
            connection.execute("BEGIN")
            if ids is None:
                keys = tables.keys_between(connection, 0, _LAST_KEY)
            else:
                keys = tables.keys_of(connection, ids)
            for document, vectors in tables.with_vectors(connection, keys):
                for dimension in own_vectors:
                    is_apart = lookup(document.fields, dimension.source) is None
                    if is_apart and dimension.code in vectors:
                        document.fields[dimension.source] = vectors[dimension.code][0].tolist()
                yield document

    def close(self) -> None:
        """Close the database, and let go of the mapped files."""
        self._database.close()
        self._snapshot = Snapshot(-1, {})

    def _connection(self) -> AbstractContextManager[sqlite3.Connection]:
        """Within a write, the connection that sees its batches so far."""
        writer = getattr(self._writer, "connection", None)
        return nullcontext(writer) if writer else self._database.connection()

    def _renew_segments(self, connection: sqlite3.Connection) -> None:
        segments = connection.execute(
            "SELECT last, size, (SELECT total(size) FROM tombstones WHERE key BETWEEN first AND "
            "last) FROM segments ORDER BY first"
        ).fetchall()
        lasts = [0, *(last for last, _, _ in segments)]
        summary = "SELECT total(size), max(key) FROM documents WHERE key > ?"
        added, _ = connection.execute(summary, (lasts[-1],)).fetchone()
        kept_to = lasts[segments_to_keep([Extent(*row[1:]) for row in segments], added)]
        connection.execute("DELETE FROM segments WHERE first > ?", (kept_to,))
        connection.execute("DELETE FROM tombstones WHERE key > ?", (kept_to,))
        connection.execute("UPDATE version SET number = number + 1")
        size, last = connection.execute(summary, (kept_to,)).fetchone()
        if size:
            name = f"{kept_to + 1}-{last}-{os.urandom(4).hex()}.segment"
            Segment.build(connection, self._config, kept_to + 1, last).save(self._folder / name)
            sql = "INSERT INTO segments VALUES (?, ?, ?, ?)"
            connection.execute(sql, (kept_to + 1, last, size, name))

    def _load(self, connection: sqlite3.Connection, version: int) -> Snapshot:
        with self._loading:
            if self._snapshot.version == version:
                return self._snapshot
            segments = {}
            rows = connection.execute("SELECT first, last, name FROM segments ORDER BY first")
            for first, last, name in rows.fetchall():
                sql = "SELECT key FROM tombstones WHERE key BETWEEN ? AND ?"
                deleted = np.array(connection.execute(sql, (first, last)).fetchall(), np.int64)
                part = self._snapshot.by_name.get(name)
                if part is None or part.deleted != len(deleted):
                    segment = part.segment if part else self._segment(connection, first, last, name)
                    part = LiveSegment(segment, deleted.ravel())
                segments[name] = part
            snapshot = Snapshot(version, segments)
            if version > self._snapshot.version:
                self._snapshot = snapshot
            return snapshot

    def _segment(self, connection: sqlite3.Connection, first: int, last: int, name: str) -> Segment:
        try:
            return Segment.load(self._folder / name)
        except (OSError, ValueError):
            segment = Segment.build(connection, self._config, first, last)
            with suppress(OSError):  # a store that cannot be written to can still be searched
                segment.save(self._folder / name)
                return Segment.load(self._folder / name)  # mapped, it leaves the heap
            return segment
