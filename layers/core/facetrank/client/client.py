"""`Engine`'s methods, on a collection behind the HTTP API."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

from facetrank.calls.arbitrating import Arbitrating
from facetrank.calls.reacting import Reacting
from facetrank.calls.searching import Searcher
from facetrank.catalog import check_name
from facetrank.client import messages
from facetrank.client.arbitration import RemoteArbiter
from facetrank.client.connection import Connection, MissingDocumentError, refuse_caller
from facetrank.client.experiments import RemoteExperimenter
from facetrank.client.jobs import RemoteJobs
from facetrank.client.learning import RemoteLearner
from facetrank.client.monitoring import RemoteMonitor
from facetrank.client.reviews import RemoteReviews
from facetrank.client.safety import RemoteSafeguards
from facetrank.client.spending import RemoteAccountant
from facetrank.client.upload import Rows, Upload
from facetrank.config.collection import Config
from facetrank.config.loading import ConfigSource, load_config
from facetrank.errors import AccessError, ConfigError, ConflictError, NotFoundError, RequestError
from facetrank.fields import Fields, as_key
from facetrank.ingest.encoding import Progress
from facetrank.ingest.inference import infer
from facetrank.ingest.joining import join
from facetrank.ingest.notices import extended, first_notices
from facetrank.ingest.pruning import PRUNE_SKIPPED, left_behind
from facetrank.ingest.sources import Data, Source
from facetrank.ingest.sync import SyncOptions
from facetrank.model.indexing import IndexReport
from facetrank.model.page import Notice, Page
from facetrank.model.request import SearchRequest
from facetrank.model.status import ConfigVersion, Status


class Client(Searcher, Reacting, Arbitrating):
    """One collection of a server. It is safe to share between threads.

    `config` seeds a new collection, as for `Engine.open`. `timeout` limits the wait for each
    answer. A request is repeated for up to `patience` seconds while the server says that it is
    waking or busy. `batch_size` documents must be embedded within the server's own time limit.
    """

    def __init__(
        self,
        url: str,
        token: str,
        collection: str = messages.DEFAULT_COLLECTION,
        config: ConfigSource | None = None,
        *,
        timeout: float = 60,
        patience: float = 60,
        batch_size: int = 200,
    ) -> None:
        if not 1 <= batch_size <= messages.MAX_BATCH:
            raise ConfigError(f"batch_size is {batch_size}; choose 1 to {messages.MAX_BATCH}")
        self._collection, self._batch_size = check_name(collection), batch_size
        self._seed = None if config is None else load_config(config)
        self._server = Connection(url, token, timeout, patience)
        self.learning: RemoteLearner = RemoteLearner(self._server, self._collection)
        self.arbiter = RemoteArbiter(self._server, self._collection)
        self.reviews = RemoteReviews(self._server, self._collection)
        self.jobs = RemoteJobs(self._server, self._collection)
        self.safety = RemoteSafeguards(self._server, self._collection)
        self.spending = RemoteAccountant(self._server, self._collection)
        self.monitoring = RemoteMonitor(self._server, self._collection)
        self.experiments = RemoteExperimenter(self._server, self._collection)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connections."""
        self._server.close()

    def index(
        self,
        rows: Data,
        origin: str | None = None,
        prune: bool = False,
        *,
        config: ConfigSource | None = None,
        id_prefix: str = "",
        replace: bool = False,
        skip_bad_rows: bool = False,
        extend: bool = False,
        rename: Mapping[str, str] | None = None,
        confirm: bool = False,
        reading: Mapping[str, Any] | None = None,
        progress: Progress | None = None,
    ) -> IndexReport:
        """Add or replace documents, as `Engine.index` does. Files are read on this machine.

        Every row is checked before the first batch is sent. Only the server knows of an id that
        another origin holds, so that error may come when earlier batches have been written.
        """
        given = self._seed if config is None else load_config(config)
        source, seed = Source(rows, origin, reading, rename), given or Config()
        try:
            stored: Config | None = self.config
        except NotFoundError:
            stored = None
        if stored:
            complete, data = join(source, stored, extend), None
        else:
            data = source.profile()
            complete = infer(seed, data) if data.rows else seed
            source.identify(complete)
        options = SyncOptions(prune, replace, skip_bad_rows, id_prefix, progress)
        upload = Upload(source, complete, options, self._batch_size)
        may_prune = prune and stored and not upload.report.errors
        stale = left_behind(upload.origins, self.ids, upload.ids(), confirm) if may_prune else []
        if stored and complete != stored:
            upload.report.notices += self._extended(stored, complete, is_asked=extend)

        settings = None if given is None else _settings(given)
        # A server would infer from the first batch alone, so it is told what all the rows show.
        is_inferred_here = (
            data is not None
            and complete != seed
            and not (upload.is_one_batch() and complete == infer(seed, data.as_batch()))
        )
        if is_inferred_here:
            settings = _settings(complete)
            if "embedding_model" not in seed.model_fields_set:
                del settings["embedding_model"]  # the server has its own default
        flags = {"id_prefix": id_prefix, "replace": replace, "skip_bad_rows": skip_bad_rows}

        def send(batch: Rows) -> IndexReport:
            nonlocal settings
            body = self._body(documents=batch.documents, origin=batch.origin, config=settings)
            report = self._server.write("POST", "/v1/documents", IndexReport, body | flags)
            settings = self._seed = None
            if is_inferred_here:
                report.notices = []
            return report

        upload.run(send)
        if data and is_inferred_here:
            upload.report.notices += first_notices(seed, complete, data)
        if prune and upload.report.errors:
            upload.report.notices.append(PRUNE_SKIPPED)
        elif stale:
            upload.report.deleted = self.delete(stale)
        return upload.report

    def get(self, document_id: str | int) -> Fields | None:
        """A document's fields, or None if there is no such document."""
        query = {"collection": self._collection, "id": _keys([document_id])[0]}
        try:
            return self._server.read("/v1/documents", messages.StoredDocument, **query).fields
        except MissingDocumentError:
            return None

    def ids(self, origin: str) -> list[str]:
        """The ids of the documents that an origin holds."""
        query, found = {"collection": self._collection, "origin": origin}, []
        while True:
            page = self._server.read("/v1/documents/ids", messages.Ids, **query)
            found += page.ids
            if page.next is None:
                return found
            query["after"] = page.next

    def delete(self, ids: str | Iterable[str | int]) -> int:
        """Delete documents, and return how many of them existed."""
        keys, deleted = _keys([ids] if isinstance(ids, str | int) else ids), 0
        for start in range(0, len(keys) or 1, self._batch_size):
            body = self._body(ids=keys[start : start + self._batch_size])
            answer = self._server.write("POST", "/v1/documents/delete", messages.Deleted, body)
            deleted += answer.deleted
        return deleted

    def run(self, request: SearchRequest) -> Page:
        """Search, with the arguments of `search` as one model."""
        refuse_caller(request.caller)
        body = self._body(**request.model_dump(exclude_unset=True, exclude={"caller"}))
        return self._server.send("POST", "/v1/search", Page, body)

    @property
    def config(self) -> Config:
        """The stored configuration, with all that was inferred."""
        return self._server.read("/v1/config", Config, collection=self._collection)

    def apply_config(
        self,
        config: ConfigSource,
        *,
        if_version: int | None = None,
        progress: Progress | None = None,
    ) -> Config:
        """Replace the configuration. With `if_version`, only if that is still the current one.

        A server answers only when it has finished, so `progress` is not called.
        """
        headers = {} if if_version is None else {"If-Match": f'"{if_version}"'}
        body = _settings(load_config(config))
        return self._server.write(
            "PUT", "/v1/config", Config, body, headers, collection=self._collection
        )

    def config_history(self) -> list[ConfigVersion]:
        """Every version of the configuration, oldest first. Applying an old one rolls back."""
        path = "/v1/config/versions"
        return self._server.read(path, messages.Versions, collection=self._collection).versions

    def rebuild(self, *, progress: Progress | None = None) -> None:
        """Embed and index every document again. As in `apply_config`, `progress` is not called."""
        self._server.write("POST", "/v1/config/rebuild", Config, self._body())

    def status(self) -> Status:
        """What the collection holds, and how it is configured."""
        return self._server.read("/v1/status", Status, collection=self._collection)

    def collections(self) -> list[str]:
        """The names of all the server's collections."""
        return self._server.read("/v1/collections", messages.Collections).collections

    def _extended(self, stored: Config, config: Config, is_asked: bool) -> list[Notice]:
        """Add dimensions. That takes an admin, so it may fail if nobody asked for it."""
        try:
            if (now := self.status()).config != stored:
                raise ConflictError("the configuration has just been changed; run again")
            self.apply_config(config, if_version=now.config_version)
        except (AccessError, ConfigError):
            if is_asked:
                raise
            return []  # the server reports the fields that it does not search
        return list(extended(stored, config))

    def _body(self, **fields: object) -> dict[str, object]:
        return {"collection": self._collection, **fields}


def _settings(config: Config) -> dict[str, Any]:
    """What was given and no more, since what was left out is inherited or inferred."""
    return config.model_dump(mode="json", include=config.model_fields_set)


def _keys(ids: Iterable[str | int]) -> list[str]:
    try:
        return [as_key(document_id) for document_id in ids]
    except (TypeError, ValueError) as error:
        raise RequestError(f"ids are text or numbers: {error}") from error
