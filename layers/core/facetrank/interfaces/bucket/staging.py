"""Where the parts of a file wait for their turn."""

import json
from collections.abc import Iterable
from hashlib import sha256

from facetrank.adapters.concurrency import batched
from facetrank.ports.store import Blobs

_AT_ONCE = 16


class Staging:
    """One file's parts and ids. The bucket expires what a job that never ends leaves behind."""

    def __init__(self, blobs: Blobs, key: str) -> None:
        self._blobs = blobs
        self._prefix = f"spill/uploads/{sha256(key.encode()).hexdigest()}/"

    def put_parts(self, parts: Iterable[bytes]) -> int:
        """Store parts, and return how many there were."""
        named, count = ((f"{self._prefix}{n}", part) for n, part in enumerate(parts)), 0
        for some in batched(named, _AT_ONCE):
            self._blobs.put_many(dict(some))
            count += len(some)
        return count

    def put_ids(self, ids: Iterable[str]) -> None:
        """Store the ids that the file has."""
        self._blobs.put_many({f"{self._prefix}ids": json.dumps(list(ids)).encode()})

    def part(self, number: int) -> bytes | None:
        """A part, unless it has expired."""
        return self._get(str(number))

    def ids(self) -> set[str] | None:
        """The file's ids, unless they have expired."""
        blob = self._get("ids")
        return None if blob is None else set(json.loads(blob))

    def clear(self) -> None:
        """Remove everything."""
        self._blobs.put_many(dict.fromkeys(self._blobs.names(self._prefix)))

    def _get(self, name: str) -> bytes | None:
        return self._blobs.get_many([self._prefix + name]).get(self._prefix + name)
