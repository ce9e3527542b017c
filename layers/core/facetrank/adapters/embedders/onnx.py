"""A sentence embedding model in ONNX form, from the Hugging Face hub or a folder."""

import os
from collections.abc import Sequence
from pathlib import Path

# The library reads this once, as it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import numpy as np
import onnxruntime

from facetrank import hub
from facetrank.adapters.concurrency import on_all_cores
from facetrank.adapters.embedders.pytorch import INSTALL
from facetrank.config.models import DEFAULT_MODEL, ModelOptions
from facetrank.errors import EmbeddingError, one_line
from facetrank.fields import Floats
from facetrank.ports.embedder import Role

_DEFAULT_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_MODEL_FILES = (
    "onnx/model_quantized.onnx",
    "onnx/model.onnx",
    "model_quantized.onnx",
    "model.onnx",
)
_LOG_FATAL_ONLY = 4


class NoExportError(EmbeddingError):
    """A model's ONNX files cannot be had."""


class OnnxEmbedder:
    """Embeds one text per run, on as many threads as there are cores.

    That is faster than padded batches. It is also repeatable: a quantised model scales its
    activations per batch, so in a batch a text's vector would depend on its neighbours.
    """

    def __init__(self, name: str, options: ModelOptions) -> None:
        self._name, self._options = name, options
        tokenizer = _find(name, [hub.TOKENIZER])
        model = _find(name, [options.file] if options.file else _MODEL_FILES)
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = 1
        settings.log_severity_level = _LOG_FATAL_ONLY  # errors are raised; do not print them too
        try:
            onnxruntime.disable_telemetry_events()
            self._tokenize = hub.encoder(tokenizer, options.max_tokens)
            self._session = onnxruntime.InferenceSession(model, settings, ["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise EmbeddingError(
                f"cannot load the model {name!r}: {one_line(error)}; fetch its files again"
            ) from error
        self._inputs = [node.name for node in self._session.get_inputs()]
        outputs = [node.name for node in self._session.get_outputs()]
        self._output = ["sentence_embedding" if "sentence_embedding" in outputs else outputs[0]]

    def embed(self, texts: Sequence[str], role: Role) -> Floats:
        """A unit vector per text."""
        prefix = self._options.query_prefix if role == "query" else self._options.document_prefix
        return np.stack(on_all_cores(self._embed_one, [prefix + text for text in texts]))

    def _embed_one(self, text: str) -> Floats:
        try:
            ids = np.array([self._tokenize(text).ids], np.int64)
            feed = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
            states = self._session.run(self._output, {n: feed[n] for n in self._inputs})[0][0]
        except Exception as error:
            raise EmbeddingError(
                f"the model {self._name!r} failed: {one_line(error)}; check that it is a sentence "
                "embedding model, and its `max_tokens`"
            ) from error
        if states.ndim == 2:
            states = states[0] if self._options.pooling == "cls" else states.sum(axis=0)
        vector: Floats = states.astype(np.float32, copy=False)
        length = float(vector.dot(vector)) ** 0.5
        if not 0 < length < np.inf:
            raise EmbeddingError(f"the model {self._name!r} gave NaN or zeros; try another `file`")
        return vector / np.float32(length)


def _find(name: str, files: Sequence[str]) -> str:
    try:
        return hub.find(_DEFAULT_REPOSITORY if name == DEFAULT_MODEL else name, files)
    except FileNotFoundError as error:
        if Path(name).is_absolute():
            remedy = f"; export the model to ONNX there, or run {INSTALL}"
        else:
            other = "" if name == DEFAULT_MODEL else f"; if it has no ONNX export, run {INSTALL}"
            remedy = f", or set `embedding_model` to a folder{other}"
        raise NoExportError(f"{error}{remedy}") from error
