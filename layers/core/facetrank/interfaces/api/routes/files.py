"""Files read into batches of documents, and the assessment of stored ones."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from aws_lambda_powertools.event_handler import Request
from pydantic import Base64Bytes, BaseModel, Field
from pydantic_core import to_json

from facetrank.access.rights import disclosed
from facetrank.client.messages import DEFAULT_COLLECTION, InCollection
from facetrank.client.upload import Rows, Upload
from facetrank.config.collection import Config
from facetrank.errors import InputError, NotFoundError
from facetrank.ingest.assessment import assess
from facetrank.ingest.inference import infer
from facetrank.ingest.joining import join
from facetrank.ingest.sources import Source
from facetrank.ingest.sync import SyncOptions
from facetrank.interfaces.api.operations import Call, Operations, call_of
from facetrank.model.assessment import Assessment
from facetrank.model.indexing import IndexReport
from facetrank.model.page import Notice

ASSESSED_DOCUMENTS = 1_000

_BATCH = 100  # what a remote model embeds well within one request
_SETTLED = {"id_field", "title_field", "url_field", "access", "hidden_fields", "embedding_model"}
_UNSEARCHED = Notice(
    code="text_unsearched",
    message="The file's text is in fields that are no dimensions; add them, or it is hard to find.",
)

operations = Operations()


class File(InCollection):
    """A file's name, without a folder, and its content in base64."""

    name: str = Field(pattern=r"^[^./\\\x00-\x1f][^/\\\x00-\x1f]*$", max_length=200)
    content: Base64Bytes


class ReadyBatch(BaseModel):
    """A `body` for POST /v1/documents. It is text, so that a browser rounds none of its numbers."""

    documents: int
    body: str


class ReadFile(BaseModel):
    """A file's documents, all checked, in batches to be sent in order."""

    batches: list[ReadyBatch]
    notices: list[Notice]


@operations.add("POST", "/v1/files/read", "editor")
def read_file(request: Request, file: File) -> ReadFile:
    """Read a file as `facetrank index` does, with its name as the origin. Nothing is stored."""
    call, batches = call_of(request), list[ReadyBatch]()
    with _on_disk(file) as path:
        source = Source(path, file.name)
        config, seed = _configs(call, file.collection, source)
        if join(source, config, extending=False) != config:
            source.notices.append(_UNSEARCHED)

        def keep(rows: Rows) -> IndexReport:
            body = {"collection": file.collection, "origin": rows.origin}
            text = to_json(
                body | {"documents": rows.documents, "config": None if batches else seed}
            )
            batches.append(ReadyBatch(documents=len(rows.documents), body=text.decode()))
            return IndexReport()

        Upload(source, config, SyncOptions(), _BATCH).run(keep)
    notices = [Notice(code=n.code, message=_unplaced(n.message, path)) for n in source.notices]
    return ReadFile(batches=batches, notices=notices)


@operations.add("GET", "/v1/assessment", "admin")
def assess_collection(request: Request, collection: str = DEFAULT_COLLECTION) -> Assessment:
    """What each field is good for, judged by up to 1,000 of the stored documents."""
    engine = call_of(request).owned(collection, "the assessment")
    return assess(engine.sample(ASSESSED_DOCUMENTS), engine.config.model_dump(include=_SETTLED))


def _configs(call: Call, collection: str, source: Source) -> tuple[Config, dict[str, Any] | None]:
    """What to check the rows by; and for an admin's new collection, what all of them show."""
    with suppress(NotFoundError):
        return disclosed(call.backend.engine(collection).config, call.caller), None
    data = source.profile()
    config = infer(Config(), data) if data.rows else Config()
    seed = config.model_dump(mode="json", exclude_defaults=True)
    return config, seed if "admin" in call.bearer.roles else None


@contextmanager
def _on_disk(file: File) -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        path = Path(folder, file.name)
        try:
            path.write_bytes(file.content)
        except OSError as error:
            raise InputError(f"cannot keep the file: {error.strerror}; rename it") from error
        try:
            yield path
        except InputError as error:
            raise InputError(_unplaced(str(error), path)) from error


def _unplaced(message: str, path: Path) -> str:
    """A message without the server's temporary folder."""
    return message.replace(str(path), path.name)
