"""Where collections and their records are kept."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from facetrank.config.collection import Config
from facetrank.errors import StoreError
from facetrank.ports.index import Index

FORMAT_VERSION = 1

Place = tuple[str, str]  # a partition and a key


def check_format(what: object, version: int) -> None:
    """Raise StoreError if a part of a store was written by a newer release."""
    if version > FORMAT_VERSION:
        raise StoreError(
            f"{what} has format {version}, and this release reads up to {FORMAT_VERSION}; "
            "upgrade facetrank"
        )


class Record(NamedTuple):
    """A value in the state store. Its version starts at 1 and rises with each write."""

    value: str
    version: int


class Listed(NamedTuple):
    """A record with its place and its expiry."""

    partition: str
    key: str
    value: str
    expires: float | None


class State(Protocol):
    """Small records under a partition and a key. `expires` is in epoch seconds."""

    def get(self, partition: str, key: str) -> Record | None:
        """A record, unless it is absent or expired."""

    def put(
        self, partition: str, key: str, value: str, *, version: int, expires: float | None = None
    ) -> int:
        """Replace the record of that version (0: none) and return the new one, or ConflictError."""

    def add(
        self, partition: str, key: str, amount: int, *, limit: int, expires: float | None = None
    ) -> int | None:
        """Add to a counter atomically and return it; None, and no change, if it would pass limit.

        The expiry is set when the counter starts.
        """

    def get_many(self, places: Sequence[Place]) -> dict[Place, str]:
        """The values of those records that exist."""

    def put_many(self, values: Mapping[Place, str | None], *, expires: float | None = None) -> None:
        """Set records whatever they held, each to version 1; None deletes one. Not atomic."""

    def everything(self) -> Iterator[Listed]:
        """Every live record, in no order. It reads the whole store, so only an export uses it."""

    def walk(self, partition: str) -> Iterator[tuple[str, Record]]:
        """As `list`, but read a page at a time, for a partition that may not fit in memory."""

    def list(self, partition: str) -> dict[str, Record]:
        """A partition's records, in the order of their keys."""

    def close(self) -> None:
        """Release what the state store holds open."""


class Blobs(Protocol):
    """Larger values under names such as `documents/default.1/ab12`."""

    def get_many(self, names: Sequence[str]) -> dict[str, bytes]:
        """Those of the blobs that exist."""

    def put_many(self, blobs: Mapping[str, bytes | None]) -> None:
        """Write blobs, each whole or not at all; None deletes one."""

    def names(self, prefix: str) -> Iterator[str]:
        """The names that start with a prefix, which is empty or ends in a slash."""


class Store(Protocol):
    """A place for collections. An index is named, so that a new one can be built beside it."""

    @property
    def location(self) -> str:
        """Where the store is, for messages."""

    @property
    def state(self) -> State:
        """The state store."""

    @property
    def blobs(self) -> Blobs:
        """The blob store."""

    def writing(self, collection: str) -> AbstractContextManager[object]:
        """Be the only writer of a collection."""

    def create_index(self, name: str, config: Config) -> Index:
        """Make an empty index."""

    def open_index(self, name: str, config: Config) -> Index:
        """Open an index that exists."""

    def drop_index(self, name: str) -> None:
        """Remove an index."""

    def close(self) -> None:
        """Release what the store holds open."""
