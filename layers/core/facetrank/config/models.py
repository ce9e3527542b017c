"""Embedding models, as the configuration names them."""

import os
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    HttpUrl,
    model_validator,
)

from facetrank.config.base import LOOPBACK, KeyReference, Section

DEFAULT_MODEL = "all-MiniLM-L6-v2"
NO_MODEL = "none"
BEDROCK_PREFIX = "bedrock:"
OPENAI_PREFIX = "openai:"


def _model_name(name: str) -> str:
    """A folder is kept by its absolute path, so that the store opens from anywhere."""
    # Unlike those of Path, these functions never raise, whatever the name.
    is_folder = name.startswith((".", "~", "/")) or os.path.isfile(f"{name}/tokenizer.json")  # noqa: PTH113
    return str(Path(os.path.expanduser(name)).absolute()) if is_folder else name  # noqa: PTH111


ModelName = Annotated[str, Field(min_length=1, max_length=250), AfterValidator(_model_name)]


class ModelOptions(Section):
    """What an embedding model's card asks of its users, and how its service is reached."""

    runtime: Literal["onnx", "torch"] | None = None  # by default ONNX, if the model has an export
    file: str | None = None
    pooling: Literal["mean", "cls"] = "mean"
    max_tokens: int = Field(default=512, ge=8)
    query_prefix: str = ""
    document_prefix: str = ""
    size: int | None = Field(default=None, ge=1, le=16_384)
    url: HttpUrl | None = None
    key: KeyReference | None = None
    batch_size: int | None = Field(default=None, ge=1, le=2048)
    concurrency: int = Field(default=8, ge=1, le=16)
    retry_seconds: float = Field(default=75, ge=0, le=3600)  # quotas are mostly by the minute

    def identity(self) -> str:
        """The options that shape the vectors. The others can change without a rebuild."""
        transport = {"url", "key", "batch_size", "concurrency", "retry_seconds"}
        return self.model_dump_json(exclude_defaults=True, exclude=transport)

    @model_validator(mode="after")
    def _check_url(self) -> Self:
        if self.url and (self.url.username or self.url.password or self.url.query):
            raise ValueError("url must not hold a password or a query; name the key with `key`")
        if self.key and self.url and self.url.scheme == "http" and self.url.host not in LOOPBACK:
            raise ValueError("the key would cross the network unencrypted; use an https url")
        return self
