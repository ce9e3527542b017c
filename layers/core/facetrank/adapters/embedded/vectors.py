"""Vectors as 16-bit integers, for true cosines."""

import numpy as np
from numpy.typing import NDArray

from facetrank.fields import Floats
from facetrank.probe import Handles

Compact = NDArray[np.int16]

SCALE = 32_767

_CHUNK = 2_048


def compact(vector: Floats) -> bytes:
    """A vector's direction in 16-bit integers, which keep a cosine to about 0.00002."""
    length = float(vector.dot(vector)) ** 0.5
    return np.rint(vector * (SCALE / length if length else 0)).astype(np.int16).tobytes()


def cosines(matrix: Compact, rows: Handles, vector: Floats) -> Floats:
    """Cosines of some rows with a unit vector. Equal rows give equal results, to the last bit."""
    if len(rows) > _CHUNK:
        chunks = np.array_split(rows, len(rows) // _CHUNK + 1)
        return np.concatenate([cosines(matrix, chunk, vector) for chunk in chunks])
    dots: Floats = np.vecdot(matrix.take(rows, axis=0).astype(np.float32), vector)
    dots *= np.float32(1 / SCALE)
    return dots
