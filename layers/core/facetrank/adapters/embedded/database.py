"""A SQLite file that many threads and processes can use."""

import sqlite3
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from facetrank.errors import StoreError, one_line
from facetrank.ports.store import FORMAT_VERSION, check_format

_BUSY_SECONDS = 30


class Database:
    """A pool of connections to one file. Only `create` makes the file."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self._idle: deque[sqlite3.Connection] = deque()
        self._closed = False

    def create(self, schema: str) -> None:
        """Make the file and its tables, unless they exist."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.touch()
        except OSError as error:
            raise self.failure(error) from error
        with self.connection() as connection:
            connection.executescript(
                f"PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; {schema}"
                f"PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
            )

    def acquire(self) -> sqlite3.Connection:
        """A connection for the caller alone, until `release`."""
        try:
            return self._idle.pop()
        except IndexError:
            return self._connect()

    def release(self, connection: sqlite3.Connection) -> None:
        """Take a connection back, and undo what it left uncommitted."""
        if connection.in_transaction:
            connection.rollback()
        self._idle.append(connection)
        if self._closed:
            self.close()

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        """A connection whose failures come out as StoreError."""
        connection = self.acquire()
        try:
            yield connection
        except (sqlite3.Error, OSError) as error:
            raise self.failure(error) from error
        finally:
            self.release(connection)

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        """The rows of one statement."""
        connection = self.acquire()
        try:
            return connection.execute(sql, parameters).fetchall()
        except sqlite3.Error as error:
            raise self.failure(error) from error
        finally:
            self.release(connection)

    def failure(self, error: Exception) -> StoreError:
        """An error of SQLite or the file system, as ours."""
        return StoreError(
            f"cannot use {self.path}: {one_line(error)}; check the free space and permissions, "
            "or restore a backup"
        )

    def close(self) -> None:
        """Close the idle connections now, and the others as they come back."""
        self._closed = True
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    def _connect(self) -> sqlite3.Connection:
        with ExitStack() as on_failure:
            try:
                connection = sqlite3.connect(
                    f"{self.path.as_uri()}?mode=rw",
                    uri=True,
                    timeout=_BUSY_SECONDS,
                    isolation_level=None,
                    check_same_thread=False,
                )
                on_failure.callback(connection.close)
                (version,) = connection.execute("PRAGMA user_version").fetchone()
                connection.executescript("PRAGMA synchronous = FULL; PRAGMA mmap_size = 1073741824")
            except sqlite3.Error as error:
                raise self.failure(error) from error
            check_format(self.path, version)
            on_failure.pop_all()
        return connection
