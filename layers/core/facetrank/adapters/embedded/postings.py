"""An inverted index in four arrays. It serves terms, labels and filter values alike."""

from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property, lru_cache
from hashlib import blake2b
from itertools import count

import numpy as np
from numpy.typing import NDArray

from facetrank.adapters.embedded.arrays import Arrays
from facetrank.probe import Mask

_ROW_BITS = 32
_MOST_REPEATS = 255
# A long list is searched for the deleted rows, if that is sooner done than reading all of it.
_FIRST_SEARCHED, _READS_PER_SEARCH = 1_000, 30


def term_hash(term: str) -> bytes:
    """Terms are kept as 64-bit hashes, so that opening an index loads no dictionary."""
    return blake2b(term.encode(errors="surrogatepass"), digest_size=8).digest()


_query_hash = lru_cache(maxsize=4096)(term_hash)


class PostingsBuilder:
    """Collects the terms of rows, in any order."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = defaultdict(count().__next__)
        self._terms, self._rows, self._lengths = array("q"), array("q"), array("q")

    def add(self, row: int, terms: Collection[str]) -> None:
        """Note that a row has some terms, repeats included."""
        self._terms.extend(map(self._numbers.__getitem__, terms))
        self._rows.append(row)
        self._lengths.append(len(terms))

    def sorted_terms(self) -> list[str]:
        """The terms in the order that the arrays list them."""
        terms = list(self._numbers)
        return [terms[number] for number in np.argsort(_hashes(terms)).tolist()]

    def arrays(self) -> Arrays:
        """Sorted hashes; where each one's rows start; the rows; the term's count in each."""
        hashes, places = np.unique(_hashes(self._numbers), return_inverse=True)
        pairs = places[np.array(self._terms, np.int64)] << _ROW_BITS
        pairs |= np.repeat(np.array(self._rows, np.int64), np.array(self._lengths, np.int64))
        pairs, counts = np.unique(pairs, return_counts=True)
        return {
            "hashes": hashes,
            "at": np.searchsorted(pairs >> _ROW_BITS, np.arange(len(hashes) + 1)),
            "rows": pairs.astype(np.int32),
            "counts": np.minimum(counts, _MOST_REPEATS).astype(np.uint8),
        }


class Live:
    """The rows that are not deleted."""

    def __init__(self, mask: Mask) -> None:
        self._mask, self._deleted_count = mask, len(mask) - int(np.count_nonzero(mask))

    @cached_property
    def _deleted(self) -> NDArray[np.int32]:
        """Listed only when they are few: a caller's rights may leave out most of the rows."""
        return np.flatnonzero(~self._mask).astype(np.int32)

    def count(self, rows: NDArray[np.int32]) -> int:
        """How many of some rows, which are in rising order, are live."""
        if len(rows) < _FIRST_SEARCHED + _READS_PER_SEARCH * self._deleted_count:
            return int(np.count_nonzero(self._mask.take(rows)))
        found = rows.take(rows.searchsorted(self._deleted), mode="clip")
        return len(rows) - int(np.count_nonzero(found == self._deleted))


class Postings:
    """The arrays of a PostingsBuilder, for looking terms up."""

    def __init__(self, arrays: Arrays) -> None:
        self._hashes, self.at = arrays["hashes"], arrays["at"]
        self.rows: NDArray[np.int32] = arrays["rows"]
        self.counts: NDArray[np.uint8] = arrays["counts"]

    def find(self, terms: Iterable[str]) -> list[slice]:
        """Each term's part of `rows` and `counts`; it is empty for an unknown term."""
        hashes = np.frombuffer(b"".join(map(_query_hash, terms)), "<u8")
        starts = self.at.take(self._hashes.searchsorted(hashes)).tolist()
        ends = self.at.take(self._hashes.searchsorted(hashes, "right")).tolist()
        return list(map(slice, starts, ends))

    def frequencies(self, terms: Sequence[str], live: Live | None) -> list[int]:
        """How many rows have each term, among the live ones."""
        parts = self.find(terms)
        if live is None:
            return [part.stop - part.start for part in parts]
        return [live.count(self.rows[part]) if part.start < part.stop else 0 for part in parts]


def _hashes(terms: Iterable[str]) -> NDArray[np.uint64]:
    return np.frombuffer(b"".join(map(term_hash, terms)), "<u8")
