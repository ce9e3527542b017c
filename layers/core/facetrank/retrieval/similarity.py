"""Measurements as similarities in 0..1, on scales that do not depend on the other hits."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from facetrank.fields import Floats
from facetrank.ports.index import Statistics
from facetrank.probe import (
    LabelSignal,
    Measurement,
    Passages,
    ScalarSignal,
    Signal,
    Terms,
    TextSignal,
)

BM25_K1 = 0.9
BM25_B = 0.4
OPENING_SHARE = 0.15

_USUAL_LENGTH = 160.0  # for web text, when the collection has none to compare with
_ZERO, _ONE = np.float32(0), np.float32(1)


def weigh_terms(weights: dict[str, float], statistics: Statistics) -> Terms:
    """Weigh a query's terms by rarity. Terms that no document has keep their share unclaimed."""
    count, shares = statistics.passages, {}
    for term, weight in weights.items():
        frequency = statistics.frequencies.get(term, 0)
        shares[term] = weight * math.log(1 + (count - frequency + 0.5) / (frequency + 0.5))
    total = sum(shares.values())
    shares = {term: share / total for term, share in shares.items()}
    return Terms(shares, statistics.average_length or _USUAL_LENGTH)


def bm25_parts(terms: Terms, shares: Floats, counts: NDArray[Any], lengths: NDArray[Any]) -> Floats:
    """What each occurrence of a term in a passage adds to BM25, out of a best total of 1."""
    parts: Floats = lengths * np.float32(BM25_K1 * BM25_B / terms.average_length)
    parts += np.float32(BM25_K1 * (1 - BM25_B))
    parts += counts
    np.divide(counts, parts, out=parts)
    parts *= shares
    return parts


def bm25(terms: Terms, passages: Sequence[Sequence[str]]) -> Floats:
    """BM25 of passages that are in no index, given as their terms."""
    tallies = map(Counter, passages)
    counts = np.array([[tally[term] for term in terms.shares] for tally in tallies], np.float32)
    counts = counts.reshape(len(passages), len(terms.shares))
    lengths = np.array([len(passage) for passage in passages], np.float32)[:, None]
    shares = np.array(list(terms.shares.values()), np.float32)
    parts = bm25_parts(terms, shares, counts, np.broadcast_to(lengths, counts.shape))
    totals: Floats = parts.sum(axis=1)
    return totals


def lexical(bm25: Floats) -> Floats:
    """BM25 nears 1 only by endless repetition; this lifts one mention of every term to 0.8."""
    lifted = np.float32(2) - bm25
    lifted *= bm25
    return lifted


def semantic(cosine: Floats, floor: float) -> Floats:
    """A cosine on a scale where unrelated text is 0 and the same text is 1."""
    return _clipped((cosine - np.float32(floor)) / np.float32(1 - floor))


def passage_similarity(signal: TextSignal, passages: Passages) -> Floats:
    """Each passage's blend of meaning and wording."""
    blend = lexical(passages.bm25)
    if passages.cosine is not None:
        blend *= np.float32(1 - signal.semantic)
        blend += np.float32(signal.semantic) * semantic(passages.cosine, signal.floor)
    return blend


def with_opening(best: Floats, first: Floats) -> Floats:
    """A text's value from its best passage's and its first's, which tells what it is about."""
    blend: Floats = best - np.float32(OPENING_SHARE) * (best - first)
    return blend


def text_parts(
    signal: TextSignal, passages: Passages, best: int, first: int
) -> tuple[float, float | None]:
    """The wording and the meaning that make up a similarity, given two passages' rows."""
    rows = [best, first]
    wording = float(with_opening(*lexical(passages.bm25[rows])))
    if passages.cosine is None:
        return wording, None
    return wording, float(with_opening(*semantic(passages.cosine[rows], signal.floor)))


def similarity(signal: Signal, measured: Measurement) -> Floats:
    """Each document's similarity on one dimension. An empty field scores 0."""
    if isinstance(measured, Passages):
        assert isinstance(signal, TextSignal)
        blend = passage_similarity(signal, measured)
        count = len(blend) - len(measured.owners)
        if not len(measured.owners):
            return blend
        best = blend[:count].copy()
        np.maximum.at(best, measured.owners, blend[count:])
        return with_opening(best, blend[:count])
    if isinstance(signal, ScalarSignal):
        with np.errstate(over="ignore"):
            halvings = np.abs(measured - signal.target) / signal.scale
        return np.fmax(np.exp2(-halvings), 0).astype(np.float32)
    values = measured.astype(np.float32, copy=False)
    if isinstance(signal, LabelSignal):
        if signal.inferred:
            return _clipped(values[0])
        mean: Floats = values[0] if len(values) == 1 else values.sum(0) / np.float32(len(values))
        return mean
    return _clipped(values)


def _clipped(values: Floats) -> Floats:
    return values.clip(_ZERO, _ONE)
