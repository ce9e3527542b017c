"""Vectors as 4-bit codes, which rank all rows by a weighted sum of cosines, approximately.

The weights are folded into the query, so the same codes serve any weights.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from facetrank.adapters.concurrency import on_all_cores
from facetrank.adapters.embedded.vectors import SCALE, Compact
from facetrank.fields import Floats
from facetrank.probe import Handles, Mask

SCANNED_FROM = 512  # fewer rows are scored sooner than scanned

_TRAINING_ROWS = 4_096
_TRAINING_ROUNDS = 8
_CODE_BITS = 4
_FEWEST_CODES = 64
_WIDER = 4
_SHARD_ROWS = 2**18  # so many take long enough to repay a thread of their own
_ROWS_PER_SPARE = 300  # keeping so few more of the best adds little to a pass


def build_scan(parts: Sequence[tuple[Compact, Handles]]) -> Iterator[NDArray[np.uint8]]:
    """Shards of codes for rows that each join one vector per dimension: (matrix, its rows)."""
    import faiss

    count, size = len(parts[0][1]), sum(matrix.shape[1] for matrix, _ in parts)
    floats_per_code = next((n for n in (4, 2) if size // n >= _FEWEST_CODES), 1)
    codes = -(-size // floats_per_code)
    index = faiss.IndexPQFastScan(
        codes * floats_per_code, codes, _CODE_BITS, faiss.METRIC_INNER_PRODUCT
    )

    def joined(picked: Handles) -> Floats:
        rows = np.hstack([matrix[rows[picked]] for matrix, rows in parts], dtype=np.float32)
        rows /= SCALE
        return np.pad(rows, ((0, 0), (0, index.d - size)))

    index.pq.cp.niter, index.pq.cp.min_points_per_centroid = _TRAINING_ROUNDS, 1
    index.train(joined(np.random.default_rng(0).permutation(count)[:_TRAINING_ROWS]))
    for shard in np.array_split(np.arange(count), math.ceil(count / _SHARD_ROWS)):
        for start in range(0, len(shard), _TRAINING_ROWS):
            index.add(joined(shard[start : start + _TRAINING_ROWS]))
        yield faiss.serialize_index(index)
        index.reset()


class Scan:
    """A segment's codes. `sizes` are those of its dimensions' vectors, in the order of joining."""

    def __init__(self, shards: Iterable[NDArray[np.uint8]], sizes: dict[str, int]) -> None:
        import faiss

        self._faiss: Any = faiss  # its stubs lack the constructors that its Python layer adds
        self._shards = [faiss.deserialize_index(shard) for shard in shards]
        *self._starts, self.count = accumulate((shard.ntotal for shard in self._shards), initial=0)
        ends = accumulate(sizes.values())
        self._slots = {c: slice(e - sizes[c], e) for c, e in zip(sizes, ends, strict=True)}

    def query(self, parts: dict[str, tuple[Floats, float]]) -> Floats:
        """The query for some dimensions' (vector, weight)."""
        query = np.zeros(self._shards[0].d, np.float32)
        for code, (vector, weight) in parts.items():
            np.multiply(vector, weight, out=query[self._slots[code]])
        return query[None]

    def best(self, query: Floats, count: int, among: Mask | None) -> tuple[Floats, Handles]:
        """The approximate sums and the rows of the best `count`, best first."""

        def in_shard(number: int) -> tuple[Floats, Handles]:
            shard, start, parameters = self._shards[number], self._starts[number], None
            if among is not None:
                bits = np.packbits(among[start : start + shard.ntotal], bitorder="little")
                parameters = self._faiss.SearchParameters(sel=self._faiss.IDSelectorBitmap(bits))
            (sums,), (rows,) = shard.search(query, count, params=parameters)
            found = rows >= 0  # the codes cannot always tell that many from the worst possible
            return sums[found], rows[found] + start

        if len(self._shards) == 1:
            return in_shard(0)
        shares = on_all_cores(in_shard, range(len(self._shards)))
        sums, rows = map(np.concatenate, zip(*shares, strict=True))
        best = (-sums).argsort(kind="stable")[:count]
        return sums[best], rows[best]


class Sweep:
    """One query's way down a scan. A pass over many rows keeps spares, to save the next pass."""

    def __init__(self, scan: Scan, parts: dict[str, tuple[Floats, float]]) -> None:
        self._scan, self._query = scan, scan.query(parts)
        self._spares = scan.count // _ROWS_PER_SPARE
        self._kept: tuple[Floats, Handles] | None = None

    def wider(self, count: int) -> int:
        """How many rows to take after `count`. Steps are small while they need no other pass."""
        return count * (2 if _WIDER * count <= self._spares else _WIDER)

    def best(self, count: int, among: Mask | None) -> tuple[Floats, Handles]:
        """As `Scan.best`. A row that one call leaves out of `among` stays out in later calls."""
        if self._kept and among is not None:
            sums, rows = self._kept
            if len(left := among[rows].nonzero()[0][:count]) == count:
                return sums[left], rows[left]
        sums, rows = self._kept = self._scan.best(self._query, max(count, self._spares), among)
        return sums[:count], rows[:count]
