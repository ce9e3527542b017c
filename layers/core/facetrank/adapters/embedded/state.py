"""The State port on SQLite."""

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from sqlite3 import Connection

from facetrank.adapters.embedded.database import Database
from facetrank.errors import ConflictError
from facetrank.ports.store import Listed, Place, Record

_SCHEMA = """
CREATE TABLE IF NOT EXISTS records (
    partition TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    version INTEGER NOT NULL,
    expires REAL,
    UNIQUE (partition, key)
);
CREATE INDEX IF NOT EXISTS records_by_expiry ON records (expires) WHERE expires IS NOT NULL;
"""
_LIVE = "partition = ? AND (expires IS NULL OR expires > ?)"


class SqliteState:
    """Records in one file, which the first write creates."""

    def __init__(self, path: Path) -> None:
        self._database = Database(path)
        self._exists = False

    def get(self, partition: str, key: str) -> Record | None:
        """A record, unless it is absent or expired."""
        if not self._is_there():
            return None
        sql = f"SELECT value, version FROM records WHERE {_LIVE} AND key = ?"
        rows = self._database.rows(sql, partition, time.time(), key)
        return Record(*rows[0]) if rows else None

    def put(
        self, partition: str, key: str, value: str, *, version: int, expires: float | None = None
    ) -> int:
        """Replace the record of that version (0: none) and return the new one, or ConflictError."""
        with self._transaction() as connection:
            old = _record(connection, partition, key)
            if (old.version if old else 0) != version:
                raise ConflictError(f"{partition}/{key} was changed by another writer; try again")
            row = (partition, key, value, version + 1, expires)
            connection.execute("REPLACE INTO records VALUES (?, ?, ?, ?, ?)", row)
        return version + 1

    def add(
        self, partition: str, key: str, amount: int, *, limit: int, expires: float | None = None
    ) -> int | None:
        """Add to a counter atomically and return it; None if it would pass the limit."""
        with self._transaction() as connection:
            old = _record(connection, partition, key)
            total = (int(old.value) if old else 0) + amount
            if total > limit:
                return None
            connection.execute(
                "INSERT INTO records VALUES (?, ?, ?, 1, ?) ON CONFLICT (partition, key) "
                "DO UPDATE SET value = excluded.value, version = version + 1",
                (partition, key, str(total), expires),
            )
        return total

    def get_many(self, places: Sequence[Place]) -> dict[Place, str]:
        """The values of those records that exist."""
        records = ((place, self.get(*place)) for place in places)
        return {place: record.value for place, record in records if record}

    def put_many(self, values: Mapping[Place, str | None], *, expires: float | None = None) -> None:
        """Set records whatever they held; None deletes one."""
        with self._transaction() as connection:
            connection.executemany("DELETE FROM records WHERE partition = ? AND key = ?", values)
            rows = ((*at, value, expires) for at, value in values.items() if value is not None)
            connection.executemany("INSERT INTO records VALUES (?, ?, ?, 1, ?)", rows)

    def everything(self) -> Iterator[Listed]:
        """Every live record."""
        if self._is_there():
            sql = "SELECT partition, key, value, expires FROM records WHERE ifnull(expires > ?, 1)"
            with self._database.connection() as connection:
                yield from map(Listed._make, connection.execute(sql, (time.time(),)))

    def list(self, partition: str) -> dict[str, Record]:
        """A partition's records, in the order of their keys."""
        return dict(self.walk(partition))

    def walk(self, partition: str) -> Iterator[tuple[str, Record]]:
        """The same, one by one."""
        if not self._is_there():
            return
        sql = f"SELECT key, value, version FROM records WHERE {_LIVE} ORDER BY key"
        with (
            self._database.connection() as connection,
            closing(connection.execute(sql, (partition, time.time()))) as rows,
        ):
            yield from ((key, Record(value, version)) for key, value, version in rows)

    def close(self) -> None:
        """Close the file."""
        self._database.close()

    def _is_there(self) -> bool:
        # The format version is set in the transaction that makes the table.
        if not self._exists and os.path.exists(self._database.path):  # noqa: PTH110 - never raises
            self._exists = self._database.rows("PRAGMA user_version") != [(0,)]
        return self._exists

    @contextmanager
    def _transaction(self) -> Iterator[Connection]:
        if not self._is_there():
            self._database.create(_SCHEMA)
        with self._database.connection() as connection:
            connection.execute("BEGIN IMMEDIATE")
            connection.execute("DELETE FROM records WHERE expires <= ?", (time.time(),))
            yield connection
            connection.commit()


def _record(connection: Connection, partition: str, key: str) -> Record | None:
    sql = "SELECT value, version FROM records WHERE partition = ? AND key = ?"
    row = connection.execute(sql, (partition, key)).fetchone()
    return Record(*row) if row else None
