"""Which channel a query sounds like, learnt from example queries.

Kernel ridge regression on wording and meaning: a few hundred examples train in milliseconds.
"""

import math
import threading
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from hashlib import blake2b
from importlib.resources import files

import numpy as np

from facetrank.arbitration.channels import DEFAULT
from facetrank.config.channels import Channels
from facetrank.config.collection import Config
from facetrank.config.models import NO_MODEL
from facetrank.embedding import Models
from facetrank.errors import StoreError
from facetrank.fields import Floats
from facetrank.recent import Recent
from facetrank.resources import Resources
from facetrank.text import terms

_RIDGE = 1.0
_REMEMBERED = 4  # an experiment's arms take turns, and so do the candidates of an evaluation
_MEANING = 2.0  # beside the wording's 1
_DIGITS = str.maketrans("123456789", "0" * 9)  # one ticket number is like any other


class Classifier:
    """Trained on `examples`, which map queries to channels, and on their vectors, if any."""

    def __init__(self, examples: Mapping[str, str], vectors: Floats | None) -> None:
        self._vectors, self._channels = vectors, sorted(set(examples.values()))
        features = [_features(example) for example in examples]
        counts = Counter(term for own in features for term in own)
        self._rarity = {term: math.log(1 + len(examples) / n) for term, n in counts.items()}
        self._postings: dict[str, dict[int, float]] = defaultdict(dict)
        for row, own in enumerate(features):
            for term, weight in self._weighted(own).items():
                self._postings[term][row] = weight
        self._size = len(examples)
        kernel = np.array([self._shared_wording(own) for own in features])
        if vectors is not None:
            kernel += _MEANING * vectors @ vectors.T
        labels = np.array([[own == c for c in self._channels] for own in examples.values()], float)
        self._weights = np.linalg.solve(kernel + _RIDGE * np.eye(self._size), labels)

    def classify(self, query: str, vector: Floats | None) -> tuple[str, float]:
        """The likeliest channel, and a confidence from about 0 to about 1."""
        nearness = self._shared_wording(_features(query))
        if self._vectors is not None and vector is not None and vector.any():
            nearness += _MEANING * self._vectors @ vector
        else:
            nearness *= _MEANING  # the wording has to speak for the meaning too
        scores = nearness @ self._weights
        return self._channels[scores.argmax()], float(scores.max())

    def _weighted(self, features: set[str]) -> dict[str, float]:
        weights = {term: self._rarity[term] for term in sorted(features) if term in self._rarity}
        # Unknown words make a query less like every example.
        unknown = (len(features) - len(weights)) * min(weights.values(), default=1) ** 2
        length = math.sqrt(sum(weight**2 for weight in weights.values()) + unknown)
        return {term: weight / length for term, weight in weights.items()}

    def _shared_wording(self, features: set[str]) -> Floats:
        shared = np.zeros(self._size, np.float32)
        for term, weight in self._weighted(features).items():
            rows = self._postings[term]
            shared[list(rows)] += weight * np.fromiter(rows.values(), np.float32)
        return shared


class Intents:
    """A collection's classifier. The examples' vectors are stored, so one process embeds them."""

    def __init__(self, resources: Resources | None) -> None:
        self._resources = resources
        self._trained = Recent[Classifier](_REMEMBERED)
        self._training = threading.Lock()

    def of(self, query: str, config: Config, models: Models) -> str | None:
        """The channel that a query belongs to, unless it is ordinary or intents are not read."""
        if not (config.web.channels.intent.enabled and query):
            return None
        model = None if config.embedding_model == NO_MODEL else config.embedding_model
        classifier = self._classifier(config.web.channels, models, model)
        vector = _embed([query], models, model)[0] if model else None
        channel, confidence = classifier.classify(query, vector)
        is_sure = confidence >= config.web.channels.intent.least_confidence
        return channel if is_sure and channel != DEFAULT else None

    def _classifier(self, channels: Channels, models: Models, model: str | None) -> Classifier:
        """One serves every configuration that has the same examples and the same model."""
        own = tuple((name, *channel.examples) for name, channel in channels.by_name.items())
        reader = model and (*models.digests(model, [""]), *models.calibration(model).fingerprint)
        key = channels.intent.starter_examples, own, reader

        def train() -> Classifier:
            examples = examples_of(channels)
            vectors = self._vectors([*examples], models, model) if model else None
            return Classifier(examples, vectors)

        with self._training:
            return self._trained.get(key, train)

    def _vectors(self, texts: list[str], models: Models, model: str) -> Floats:
        if self._resources is None:
            return _embed(texts, models, model)
        identity = models.calibration(model).model_dump_json().encode()
        digest = blake2b(b"".join([identity, *models.digests(model, texts)]), digest_size=16)
        name = f"{self._resources.partition('intents')}/{digest.hexdigest()}"
        for stored in self._resources.blobs.get_many([name]).values():
            return np.frombuffer(stored, "<f4").reshape(len(texts), -1)
        vectors = _embed(texts, models, model)
        with suppress(StoreError):  # a read-only store embeds them in every process
            self._resources.blobs.put_many({name: vectors.astype("<f4").tobytes()})
        return vectors


def examples_of(channels: Channels) -> dict[str, str]:
    """Example queries with their channels. The ordinary ones always count, as the contrast."""
    examples = {
        query: channel
        for channel, queries in _starter().items()
        if channels.intent.starter_examples or channel == DEFAULT
        for query in queries
    }
    return examples | {q: name for name, own in channels.by_name.items() for q in own.examples}


def _starter() -> dict[str, list[str]]:
    import yaml

    text = files(__package__).joinpath("intents.yaml").read_text("utf-8")
    examples: dict[str, list[str]] = yaml.safe_load(text)
    return examples


def _features(text: str) -> set[str]:
    return set(terms(text.translate(_DIGITS)))


def _embed(texts: Sequence[str], models: Models, model: str) -> Floats:
    """A text that the model cannot read gets no direction, so its wording alone counts."""
    calibration = models.calibration(model)
    vectors = np.zeros((len(texts), calibration.size), np.float32)
    if rows := [row for row, text in enumerate(texts) if calibration.readable(text) > 0.5]:
        vectors[rows] = models.embed(model, [texts[row] for row in rows], "query")
    return vectors
