"""What all models behind a service share: limits, batches, backoff and a check of each answer."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple, TypeVar

import numpy as np
from pydantic import BaseModel, ValidationError

from facetrank.adapters.concurrency import backoff, batched_by_size, in_parallel
from facetrank.config.models import ModelOptions
from facetrank.errors import EmbeddingError, UnavailableError, first_problem
from facetrank.fields import Floats
from facetrank.ports.embedder import Role

Answer = TypeVar("Answer", bound=BaseModel)

_QUERY_RETRY_SECONDS = 3  # someone is waiting
_FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 30
_BLANK = "-"  # services refuse an empty text


class Limits(NamedTuple):
    """What a service takes in one call. Bytes stand in for tokens, each of which has a byte."""

    texts: int
    text_bytes: int
    call_bytes: int
    text_characters: int | None = None


class HostedEmbedder(ABC):
    """Spreads texts over calls. A subclass makes one call."""

    def __init__(self, name: str, options: ModelOptions, limits: Limits, size: int | None) -> None:
        self._name, self._options, self._limits, self._size = name, options, limits, size

    def embed(self, texts: Sequence[str], role: Role) -> Floats:
        """A unit vector per text."""
        prefix = self._options.query_prefix if role == "query" else self._options.document_prefix
        calls = list(self._batches([self._fitted(prefix + text) for text in texts]))
        answers = in_parallel(
            lambda batch: self._patiently(batch, role), calls, self._options.concurrency
        )
        return self._unit([vector for answer in answers for vector in answer])

    @abstractmethod
    def _call(self, texts: list[str], role: Role) -> list[list[float]]:
        """The service's vectors in the order of the texts, or UnavailableError to try again."""

    def _parsed(self, shape: type[Answer], body: bytes) -> Answer:
        try:
            return shape.model_validate_json(body)
        except ValidationError as error:
            raise self._wrong(f"no vectors ({first_problem(error)})") from error

    def _wrong(self, what: str) -> EmbeddingError:
        return EmbeddingError(
            f"the model {self._name!r} gave {what}; check its name and its options in `models`"
        )

    def _fitted(self, text: str) -> str:
        start = text[: self._limits.text_characters].encode(errors="replace")
        text = start[: self._limits.text_bytes].decode(errors="ignore")
        return text if text.strip() else _BLANK

    def _batches(self, texts: list[str]) -> Iterator[list[str]]:
        most = min(self._limits.texts, self._options.batch_size or self._limits.texts)
        return batched_by_size(texts, lambda t: len(t.encode()), self._limits.call_bytes, most)

    def _patiently(self, texts: list[str], role: Role) -> list[list[float]]:
        patience = self._options.retry_seconds
        if role == "query":
            patience = min(patience, _QUERY_RETRY_SECONDS)
        deadline, failures = time.monotonic() + patience, count(1)
        while True:
            try:
                vectors = self._call(texts, role)
            except UnavailableError as error:
                extra = min(backoff(next(failures), _FIRST_PAUSE), _LONGEST_PAUSE)
                if time.monotonic() + error.retry_after + extra > deadline:
                    raise
                time.sleep(error.retry_after + extra)
            else:
                if len(vectors) != len(texts):
                    raise self._wrong(f"{len(vectors)} vectors for {len(texts)} texts")
                return vectors

    def _unit(self, vectors: list[list[float]]) -> Floats:
        if not vectors:
            return np.empty((0, self._size or 0), np.float32)
        size = self._size or len(vectors[0])
        if others := {len(vector) for vector in vectors} - {size}:
            raise self._wrong(f"a vector of {min(others)} numbers, not {size}")
        matrix = np.array(vectors)
        with np.errstate(over="ignore"):
            lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
        if not np.all((lengths > 0) & np.isfinite(lengths)):
            raise self._wrong("NaN or zeros")
        self._size = size
        unit: Floats = (matrix / lengths).astype(np.float32)
        return unit
