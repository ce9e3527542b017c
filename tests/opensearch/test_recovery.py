"""Writes that fail midway, and a copy that is lost."""

import itertools
import json
import time

import pytest

from contracts.serverless import refusal
from facetrank import Config, ConflictError, Engine, InputError, StoreError, catalog
from facetrank.adapters.aws.blobs import S3Blobs
from facetrank.adapters.aws.state import DynamoState
from facetrank.adapters.embedded.blobs import FolderBlobs
from facetrank.adapters.embedded.state import SqliteState
from facetrank.adapters.opensearch import lease, writer
from facetrank.adapters.opensearch.cluster import Cluster, connect
from facetrank.adapters.opensearch.store import OpenSearchStore
from services.stand_ins import BUCKET, TABLE, mocked_aws
from support import RUNBOOK_CONFIG, RUNBOOKS, dimension, ids, near, scores, texts

self_run = pytest.mark.parametrize("flavour", ["self-run"])


def blobs(home):
    return [path for path in (home / "blobs").rglob("*") if path.is_file()]


def fail_at(patch, step):
    """Make one write fail, and all after it, as when a process is killed. Batches stop halfway."""
    steps = itertools.count()

    def wrap(owner, name, halve):
        original = getattr(owner, name)

        def write(self, *arguments, **options):
            if (number := next(steps)) < step:
                return original(self, *arguments, **options)
            if number == step:
                original(self, *halve(*arguments), **options)
            raise StoreError("killed")

        patch.setattr(owner, name, write)

    for owner in (SqliteState, FolderBlobs):
        wrap(owner, "put_many", lambda values: [dict(list(values.items())[: len(values) // 2])])
    wrap(Cluster, "bulk", lambda index, actions: [index, actions[: len(actions) // 2]])


@pytest.mark.parametrize("flavour", ["self-run", "classic"])
def test_a_write_may_stop_at_any_step_and_a_retry_heals_it(indexed, proxy, home, monkeypatch):
    monkeypatch.setattr(writer, "LAG_MARGIN", 0)  # the proxy does not lag
    engine, held = indexed(texts(a="fox 0", b="fox 0")), "fox 0"
    for step in itertools.count():
        wanted = f"fox {step + 1}"
        with pytest.MonkeyPatch.context() as patch:
            fail_at(patch, step)
            try:
                engine.index(texts(a=wanted, b=wanted))
                break
            except StoreError:
                pass
        served = {hit.id: hit.fields for hit in engine.search("fox").hits}
        assert served == {"a": engine.get("a"), "b": engine.get("b")}
        assert {fields["text"] for fields in served.values()} <= {held, wanted}

        engine.index(texts(a=wanted, b=wanted))
        assert [hit.fields["text"] for hit in engine.search("fox").hits] == [wanted] * 2
        assert proxy.count_versions() == len(blobs(home)) == 2
        held = wanted
    assert step >= 7


@self_run
def test_a_deletion_applies_though_the_server_is_down(indexed, proxy, home):
    engine = indexed(texts(a="fox", b="fox"))
    proxy.intercept = lambda call: refusal(503, "down")
    with pytest.raises(StoreError):
        engine.delete("a")
    proxy.intercept = lambda call: None
    assert (ids(engine.search("fox")), len(blobs(home))) == (["b"], 1)
    assert engine.delete("a") == 0
    assert proxy.count_versions() == engine.status().documents == 1


def test_a_lost_copy_is_reported_and_rebuilt_from_the_documents(indexed, proxy, home):
    rows = [{"id": "a", "text": "fox", "look": [3, 4]}, {"id": "b", "text": "hen", "look": [1, 0]}]
    dimensions = [dimension("text", "text"), dimension("look", "vector", size=2)]
    engine = indexed(rows, dimensions=dimensions)
    before = scores(engine.search("fox", prefer={"look": [1, 0]}))
    proxy.lose_indexes()
    for call in (lambda: engine.search("fox"), lambda: engine.index(texts(c="owl"))):
        with pytest.raises(StoreError, match="facetrank config rebuild"):
            call()
    assert engine.get("a") == rows[0]
    engine.rebuild()
    assert scores(engine.search("fox", prefer={"look": [1, 0]})) == near(before)
    assert len(blobs(home)) == 2


@self_run
def test_the_next_writer_drops_the_index_that_a_rebuild_left(indexed, proxy):
    engine = indexed(texts(a="fox"))
    proxy.intercept = lambda call: call.method == "DELETE" and refusal(503, "down")
    with pytest.raises(StoreError):
        engine.rebuild()
    proxy.intercept = lambda call: None
    assert (ids(engine.search("fox")), len(proxy.indexes)) == (["a"], 2)
    engine.index(texts(a="fox"))
    assert len(proxy.indexes) == 1


@self_run
def test_a_writer_whose_lease_ran_out_changes_nothing(indexed, proxy, monkeypatch):
    engine, clock = indexed(texts(a="fox")), time.time

    def stall(call):
        if call.operation == "_bulk":
            monkeypatch.setattr(time, "time", lambda: clock() + lease.SECONDS)

    proxy.intercept = stall
    with pytest.raises(ConflictError, match="ran out"):
        engine.index(texts(a="hen"))
    assert engine.get("a")["text"] == "fox"


@self_run
def test_a_lost_blob_is_named(indexed, home):
    engine = indexed(texts(a="fox"))
    blobs(home)[0].unlink()
    with pytest.raises(StoreError, match="the document 'a' is missing"):
        engine.get("a")


@self_run
def test_another_process_embeds_only_what_is_new(open_engine, watched_model):
    open_engine(RUNBOOK_CONFIG).index(RUNBOOKS)
    other = open_engine(embedders=watched_model.open)
    other.search("load the model")
    watched_model.texts.clear()
    other.index([RUNBOOKS[0] | {"id": "copy", "title": "A new title"}])
    assert watched_model.texts == ["A new title"]


@self_run
def test_a_document_that_is_too_large_is_named_before_it_is_sent(indexed, proxy, monkeypatch):
    engine = indexed(texts(a="fox"))
    monkeypatch.setattr(writer, "_MOST_BYTES", 2_000)
    with pytest.raises(InputError, match="the document 'long' is too large"):
        engine.index(texts(short="hen", long="hen " * 900))
    assert ids(engine.search("hen")) == ["a"]


@pytest.mark.parametrize("flavour", ["nextgen"])
def test_dynamodb_and_s3_serve_as_the_truth(proxy, monkeypatch):
    with mocked_aws(monkeypatch):
        cluster = connect(proxy.url, "nextgen")
        store = OpenSearchStore(cluster, DynamoState(TABLE), S3Blobs(BUCKET), "aws")
        with Engine(store, config={"embedding_model": "none"}) as engine:
            engine.index(texts(a="red fox", b="red hen"))
            engine.index(texts(a="blue fox"), prune=True)
            engine.rebuild()
            assert [hit.fields["text"] for hit in engine.search("red").hits] == ["blue fox"]
        assert len(list(S3Blobs(BUCKET).names("documents/"))) == 1


def test_an_index_of_a_newer_format_is_refused_untouched(stub, home):
    state, config = SqliteState(home / "state.db"), Config(embedding_model="none")
    catalog.save(state, "default", catalog.Entry(config=config, index="i", calibrations={}), 0)
    records = {
        ("index/i", "head"): json.dumps({"format": 99, "copies": []}),
        ("index/i/journal", "note"): json.dumps({"at": 0, "versions": {"a": {"key": None}}}),
    }
    state.put_many(records)
    store = OpenSearchStore(connect(stub.url, "self-run"), state, FolderBlobs(home / "blobs"), "")
    with Engine(store) as engine:
        for call in (
            lambda: engine.search("fox"),
            lambda: engine.index(texts(a="fox")),
            lambda: engine.delete("a"),
            engine.rebuild,
        ):
            with pytest.raises(StoreError, match=r"format 99.*upgrade facetrank"):
                call()
        kept = {r[:2]: r.value for r in state.everything() if r.partition.startswith("index/")}
    assert (kept, stub.calls, blobs(home)) == (records, [], [])
