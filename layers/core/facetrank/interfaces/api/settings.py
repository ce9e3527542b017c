"""A configuration that came over HTTP, which may not reach into the server's files."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import PurePath
from typing import Any

from facetrank.backend import Backend
from facetrank.config.collection import Config
from facetrank.config.loading import load_config
from facetrank.errors import ConfigError, EmbeddingError, NotFoundError
from facetrank.interfaces.api.problems import RefusalError

_NO_PATHS = (
    "config: a folder or file on the server, or a blocklist in its network, cannot be named over "
    "HTTP; run `facetrank config apply` on the store itself, without --remote"
)


def read_settings(settings: Mapping[str, Any], backend: Backend, collection: str) -> Config:
    """Check a configuration. It may keep paths that were set on the store, but add none."""
    config = load_config(settings)
    if new := _paths(config):
        try:
            history = backend.engine(collection).config_history()
        except NotFoundError:
            history = []
        if new.difference(*(_paths(entry.config) for entry in history)):
            raise ConfigError(_NO_PATHS)
    return config


@contextmanager
def trying_models() -> Iterator[None]:
    """A model that an admin has just named is theirs to correct, so they are told why it failed."""
    try:
        yield
    except EmbeddingError as error:
        raise RefusalError("unusable_model", str(error)) from error


def _paths(config: Config) -> set[PurePath]:
    """The places on the server's disk or in its network that a configuration names."""
    names = {config.embedding_model, *(d.embedding_model or "" for d in config.dimensions)}
    names |= {config.ranking.rerank.model} if config.ranking.rerank else set()
    paths = {PurePath(name) for name in names}
    paths |= {PurePath(name, options.file or "") for name, options in config.models.items()}
    lists = set(map(PurePath, config.safety.blocklists.local_sources()))
    return lists | {path for path in paths if path.is_absolute() or ".." in path.parts}
