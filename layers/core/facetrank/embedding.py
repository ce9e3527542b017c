"""Embedding models, each with a calibration that makes its cosines comparable to any other's."""

import threading
from collections.abc import Callable, Sequence
from hashlib import blake2b

import numpy as np
from pydantic import BaseModel

from facetrank.config.collection import Config
from facetrank.config.models import BEDROCK_PREFIX, ModelOptions
from facetrank.errors import EmbeddingError
from facetrank.fields import Floats
from facetrank.ports.embedder import Embedder, Role
from facetrank.recent import Recent
from facetrank.text import Script, scripts

OpenEmbedder = Callable[[str, ModelOptions], Embedder]

# Sentences that have nothing to do with each other. A model that finds them alike in one script,
# but not in another, cannot read the first.
_UNRELATED: dict[Script, list[str]] = {
    "latin": [
        "The bakery opens at seven every morning.",
        "A comet passed close to Jupiter last spring.",
        "She plays the violin in a small orchestra.",
        "Interest rates rose again this quarter.",
        "The goalkeeper saved two penalties.",
        "Replace the washer if the tap keeps dripping.",
    ],
    "unspaced": [
        "面包店每天早上七点开门。",
        "去年春天一颗彗星掠过木星。",
        "她在小乐团里拉小提琴。",
        "本季度利率再次上升。",
        "守门员扑出了两个点球。",
        "水龙头漏水就换垫圈。",
    ],
    "other": [
        "Пекарня открывается в семь утра.",
        "Весной комета прошла рядом с Юпитером.",
        "Она играет на скрипке в оркестре.",
        "Процентные ставки снова выросли.",
        "Вратарь отбил два пенальти.",
        "Замените прокладку, если кран течёт.",
    ],
}
_UNREADABLE_GAP = 0.3
_FINGERPRINT_SIZE = 32
_REMEMBERED = 4_096
_SAME_MODEL = 0.9  # processors round a quantised model's arithmetic differently


class Calibration(BaseModel):
    """What was measured of a model when a collection first used it."""

    floor: float  # the cosine of unrelated texts
    scripts: list[Script]
    size: int
    fingerprint: list[float]

    def readable(self, text: str) -> float:
        """The share of a text that the model can read."""
        return sum(share for script, share in scripts(text).items() if script in self.scripts)


def calibrate(embedder: Embedder) -> Calibration:
    """Measure a model on sentences that are unrelated to each other."""
    vectors = {script: embedder.embed(texts, "document") for script, texts in _UNRELATED.items()}
    floors = {}
    for script, matrix in vectors.items():
        cosines = (matrix @ matrix.T)[np.triu_indices(len(matrix), 1)]
        floors[script] = min(float(cosines.mean() + cosines.std()), 0.99)
    best = min(floors.values())
    readable = [s for s, floor in floors.items() if (floor - best) / (1 - best) < _UNREADABLE_GAP]
    sample = vectors["latin"][0]
    return Calibration(
        floor=round(max(best, 0), 2),
        scripts=readable,
        size=len(sample),
        fingerprint=[round(float(x), 5) for x in sample[:_FINGERPRINT_SIZE]],
    )


class Models:
    """The embedding models of one collection, each loaded when it is first needed."""

    def __init__(
        self, config: Config, calibrations: dict[str, Calibration], open_embedder: OpenEmbedder
    ) -> None:
        self.calibrations = dict(calibrations)
        self._options = config.models
        self._open = open_embedder
        self._loaded: dict[str, Embedder] = {}
        self._loading = threading.Lock()
        self._recent = Recent[Floats](_REMEMBERED)

    def calibration(self, name: str) -> Calibration:
        """A model's calibration; a model that is new to the collection is measured first."""
        if name not in self.calibrations:
            self._embedder(name)
        return self.calibrations[name]

    def embed(self, name: str, texts: Sequence[str], role: Role) -> Floats:
        """A unit vector per text."""
        return self._embedder(name).embed(texts, role)

    def remembered(self, name: str, text: str, role: Role, tenant: str | None) -> Floats:
        """A text's vector. The latest are kept, per tenant, so that speed betrays nobody's."""
        key = blake2b(repr((name, text, role, tenant)).encode(), digest_size=16).digest()
        return self._recent.get(key, lambda: self.embed(name, [text], role)[0])

    def digests(self, name: str, texts: Sequence[str]) -> list[bytes]:
        """The names under which the vectors of texts are stored."""
        model = f"{name}\0{self._options_of(name).identity()}\0"
        return [blake2b((model + text).encode(), digest_size=16).digest() for text in texts]

    def _options_of(self, name: str) -> ModelOptions:
        return self._options.get(name) or ModelOptions()

    def _embedder(self, name: str) -> Embedder:
        with self._loading:
            if name not in self._loaded:
                embedder = self._open(name, self._options_of(name))
                if name not in self.calibrations:
                    self.calibrations[name] = calibrate(embedder)
                # A Bedrock id names one version for good, which saves a cold start a call.
                elif not name.startswith(BEDROCK_PREFIX):
                    _check_same_model(name, embedder, self.calibrations[name])
                self._loaded[name] = embedder
            return self._loaded[name]


def _check_same_model(name: str, embedder: Embedder, calibration: Calibration) -> None:
    sample = embedder.embed(_UNRELATED["latin"][:1], "document")[0]
    now, then = sample[:_FINGERPRINT_SIZE], np.array(calibration.fingerprint)
    norms = np.linalg.norm(now) * np.linalg.norm(then)
    if len(sample) != calibration.size or now @ then < _SAME_MODEL * norms:
        raise EmbeddingError(
            f"the model {name!r} no longer gives the vectors that the collection was indexed "
            "with; restore the model, or embed everything again with `facetrank config rebuild`"
        )
