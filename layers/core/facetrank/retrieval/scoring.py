"""The score: a weighted sum of similarities, and one penalty for a weak core dimension."""

import math
from collections.abc import Mapping
from functools import reduce
from operator import iadd, iand
from typing import Any, NamedTuple

import numpy as np

from facetrank.errors import RequestError, unknown
from facetrank.fields import Floats
from facetrank.probe import Mask, Measurements, Probe, TextSignal
from facetrank.retrieval.similarity import similarity

NOT_ADMITTED = np.float32(-1)


class Scores(NamedTuple):
    """Documents' scores, with the steps that led to them."""

    similarities: dict[str, Floats]
    weighted: Floats
    penalty: Floats | None  # the factor: 1 where no core dimension is weak
    total: Floats


def calculate_adjusted_score(
    similarities: Mapping[str, float],
    weights: Mapping[str, float],
    core_thresholds: Mapping[str, float] | None = None,
    penalty: float = 0.85,
) -> float:
    """Score one document from its similarity on each dimension that the query uses.

    The weights are renormalised over those dimensions. If any of them is under its entry in
    `core_thresholds`, the sum is multiplied by `penalty`, once.
    """
    for code, value in similarities.items():
        if code not in weights:
            raise RequestError(f"weights: {unknown('dimension', code, weights)}")
        if not 0 <= value <= 1 or not 0 <= weights[code] < math.inf:
            raise RequestError(f"{code}: give a similarity in 0..1 and a weight of 0 or more")
    if not 0 <= penalty <= 1:
        raise RequestError("penalty: give a factor in 0..1")
    used = normalised({code: float(weights[code]) for code in similarities})
    thresholds = {code: value for code, value in (core_thresholds or {}).items() if code in used}
    return float(_adjusted(similarities, used, thresholds, penalty)[-1])


def normalised(weights: dict[str, float]) -> dict[str, float]:
    """Weights that add up to 1. A dimension of weight zero is not used."""
    total = sum(weights.values())
    if total <= 0:
        raise RequestError(
            f"weights: those of the dimensions in use ({', '.join(weights)}) add up to zero; "
            "make one positive"
        )
    return {code: weight / total for code, weight in weights.items() if weight}


def score(probe: Probe, measurements: Measurements, count: int) -> Scores:
    """Score `count` documents. One that the gate turns away gets NOT_ADMITTED."""
    similarities = {
        code: similarity(signal, measurements[code]) for code, signal in probe.signals.items()
    }
    return combine(probe, similarities, count)


def combine(probe: Probe, similarities: dict[str, Floats], count: int) -> Scores:
    """`score`, given the similarities."""
    if not probe.signals:
        # A bare filter is met in full. An origin that lacks every wanted dimension is no match.
        flat = np.full(count, probe.origins is None, np.float32)
        return Scores({}, flat, None, flat)
    weighted, penalty, total = _adjusted(
        similarities, probe.weights, probe.thresholds, probe.penalty
    )
    if probe.gate:
        total = np.where(_admitted(probe, similarities), total, NOT_ADMITTED)
    return Scores(similarities, weighted, penalty, total)


def text_relevance(probe: Probe, scores: Scores) -> Floats:
    """The score on the text dimensions alone, which is all that a web page can be compared on."""
    codes = [code for code, signal in probe.signals.items() if isinstance(signal, TextSignal)]
    if not codes:
        return scores.total
    if len(codes) == len(probe.signals):
        return scores.weighted
    weighted: Floats = _adjusted(scores.similarities, probe.only(codes).weights, {}, 1)[0]
    return weighted


def _adjusted(
    similarities: Mapping[str, Any],
    weights: Mapping[str, float],
    thresholds: Mapping[str, float],
    penalty: float,
) -> tuple[Any, Any, Any]:
    """The sum, the penalty's factor and their product; for single values or arrays."""
    # Term by term, not a matrix product, whose rounding varies by row and would break ties.
    weighted = reduce(iadd, (similarities[code] * weight for code, weight in weights.items()))
    if not thresholds:
        return weighted, None, weighted
    strong = reduce(iand, (similarities[code] >= least for code, least in thresholds.items()))
    factor = np.maximum(strong, penalty, dtype=np.result_type(weighted))
    return weighted, factor, weighted * factor


def _admitted(probe: Probe, similarities: dict[str, Floats]) -> Mask:
    join = np.logical_or if probe.combine == "union" else np.logical_and
    return reduce(join, [similarities[code] >= least for code, least in probe.gate.items()])
