"""Other embedded engines, set up for a weighted search over several vectors per row.

Each peer is a context manager that builds its index in a folder and yields one search per
setting. A search returns payloads too, because facetrank returns a document's fields.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import qdrant_edge as qe
from pymilvus import AnnSearchRequest, DataType, MilvusClient, WeightedRanker

Vectors = dict[str, np.ndarray]
Weights = dict[str, float]
Hits = list[tuple[int, dict[str, Any]]]
Payloads = list[dict[str, Any]]
Search = Callable[[Vectors, Weights], Hits]

TOP = 10
PER_FIELD = 100
BATCH = 1000
ON_ALL_CORES_FROM = 2**18
JOINED = "joined"

Codes = qe.ScalarQuantizationConfig | qe.TurboQuantQuantizationConfig
INT8 = qe.ScalarQuantizationConfig(qe.ScalarType.Int8, memory=qe.Memory.Pinned)
# Shorter codes leave less memory to read, and need more oversampling for the same recall.
TURBO = {
    n: qe.TurboQuantQuantizationConfig(
        bits=getattr(qe.TurboQuantBitSize, f"Bits{n}"), memory=qe.Memory.Pinned
    )
    for n in (1, 2, 4)
}


@contextmanager
def qdrant_scan(
    folder: Path,
    vectors: Vectors,
    payloads: Payloads,
    codes: Codes = INT8,
    oversampling: tuple[float, ...] = (1, 1.5, 2, 3),
) -> Iterator[dict[str, Search]]:
    """Qdrant Edge, scanning the quantized codes of one concatenated vector."""
    settings = {"no rescoring": _params(rescore=False)}
    settings |= {f"oversampling {n}": _params(oversampling=n) for n in oversampling}
    with _shard(folder, _join(vectors), payloads, codes, edges=0) as shard:
        yield {name: partial(_folded, shard, list(vectors), p) for name, p in settings.items()}


qdrant_scan_4bit = partial(qdrant_scan, codes=TURBO[4], oversampling=(1.5, 2, 3, 5))
qdrant_scan_2bit = partial(qdrant_scan, codes=TURBO[2], oversampling=(2, 3, 5, 10))
qdrant_scan_1bit = partial(qdrant_scan, codes=TURBO[1], oversampling=(3, 5, 10, 20))


@contextmanager
def qdrant_hnsw(
    folder: Path, vectors: Vectors, payloads: Payloads, codes: Codes = INT8
) -> Iterator[dict[str, Search]]:
    """Qdrant Edge, with an HNSW graph over one concatenated vector."""
    settings = {f"ef {ef}": _params(ef=ef, oversampling=3) for ef in (128, 512, 2048)}
    with _shard(folder, _join(vectors), payloads, codes) as shard:
        yield {name: partial(_folded, shard, list(vectors), p) for name, p in settings.items()}


@contextmanager
def qdrant_prefetch(
    folder: Path, vectors: Vectors, payloads: Payloads
) -> Iterator[dict[str, Search]]:
    """Qdrant Edge's usual recipe: a list per named vector, then a formula over their scores."""
    params, term = _params(ef=PER_FIELD, rescore=False), qe.Expression

    def search(query: Vectors, weights: Weights) -> Hits:
        lists = [
            qe.Prefetch(PER_FIELD, qe.Query.Nearest(query[name].tolist(), name), params=params)
            for name in weights
        ]
        terms = [
            term.Mult([term.Constant(weight), term.Variable(f"$score[{i}]")])
            for i, weight in enumerate(weights.values())
        ]
        formula = qe.Formula(term.Sum(terms))
        request = qe.QueryRequest(TOP, query=formula, prefetches=lists, with_payload=True)
        return _hits(shard.query(request))

    with _shard(folder, vectors, payloads) as shard:
        yield {f"prefetches of {PER_FIELD}": search}


@contextmanager
def milvus_hybrid(
    folder: Path, vectors: Vectors, payloads: Payloads
) -> Iterator[dict[str, Search]]:
    """Milvus Lite's hybrid search: a list per vector field, merged by `WeightedRanker`."""
    # Read once, on import. Large buffers give one segment and no compaction during the timing.
    for buffer in ("MEMTABLE_MEMORY", "WAL_SIZE"):
        os.environ.setdefault(f"MILVUS_LITE_{buffer}_LIMIT_BYTES", str(2**33))
    from milvus_lite.server_manager import server_manager_instance

    params = {"metric_type": "IP", "params": {"ef": PER_FIELD}}

    def search(query: Vectors, weights: Weights) -> Hits:
        lists = [AnnSearchRequest([query[name]], name, params, PER_FIELD) for name in weights]
        # Normalising would bend each score, so the result would not be the weighted sum.
        ranker = WeightedRanker(*weights.values(), norm_score=False)
        hits = client.hybrid_search("rows", lists, ranker, TOP, output_fields=["payload"])[0]
        return [(hit["id"], hit["entity"]["payload"]) for hit in hits]

    schema, indexes = MilvusClient.create_schema(), MilvusClient.prepare_index_params()
    schema.add_field("id", DataType.INT64, is_primary=True)
    schema.add_field("payload", DataType.JSON)
    for name, matrix in vectors.items():
        schema.add_field(name, DataType.FLOAT_VECTOR, dim=matrix.shape[1])
        indexes.add_index(name, index_type="HNSW", metric_type="IP")

    folder.mkdir(parents=True, exist_ok=True)
    path = str(folder / "milvus.db")
    try:
        with closing(MilvusClient(path)) as client:
            client.create_collection("rows", schema=schema)
            for batch in _batches(vectors, payloads):
                client.insert("rows", [{"id": i, "payload": p, **v} for i, v, p in batch])
            # Rows that are not flushed stay outside the index.
            client.flush("rows")
            client.create_index("rows", indexes)
            client.load_collection("rows")
            yield {f"{PER_FIELD} per field": search}
    finally:
        # The in-process server outlives its client, and would disturb the next peer's timing.
        server_manager_instance.release_server(path)


@contextmanager
def _shard(
    folder: Path, vectors: Vectors, payloads: Payloads, codes: Codes = INT8, edges: int = 16
) -> Iterator[qe.EdgeShard]:
    """A fully optimised shard, held in memory. With no `edges` it has no HNSW graph."""
    # A segment is searched by one thread. Many rows get one for each core, as they do in facetrank.
    segments = os.cpu_count() if len(payloads) > ON_ALL_CORES_FROM else 1
    share = -(-len(payloads) // (segments * BATCH))
    largest = sum(matrix.nbytes for matrix in vectors.values()) // 1024 * 1.2 // segments
    config = qe.EdgeConfig(
        {name: qe.EdgeVectorParams(m.shape[1], qe.Distance.Dot) for name, m in vectors.items()},
        hnsw_config=qe.HnswIndexConfig(m=edges, ef_construct=100, full_scan_threshold=10),
        quantization_config=codes,
        # Sizes are in KB. A segment under the indexing threshold gets neither codes nor a graph.
        optimizers=qe.EdgeOptimizersConfig(
            default_segment_number=segments, max_segment_size=int(largest), indexing_threshold=1
        ),
        max_search_threads=segments,
        payload_memory=qe.Memory.Cached,
        wal_enabled=False,
    )
    if not folder.exists():
        folder.mkdir(parents=True)
        with closing(qe.EdgeShard.create(str(folder), config)) as shard:
            for number, batch in enumerate(_batches(vectors, payloads), 1):
                shard.update(qe.UpdateOperation.upsert_points([qe.Point(*row) for row in batch]))
                if number % share == 0:
                    shard.optimize()
            shard.optimize()
            shard.flush()
    with closing(qe.EdgeShard.load(str(folder), config)) as shard:
        if shard.info().indexed_vectors_count < len(payloads) * len(vectors):
            raise RuntimeError(f"Qdrant left vectors outside its index: {shard.info()}")
        yield shard


def _params(
    ef: int | None = None, rescore: bool = True, oversampling: float | None = None
) -> qe.SearchParams:
    codes = qe.QuantizationSearchParams(rescore=rescore, oversampling=oversampling)
    return qe.SearchParams(hnsw_ef=ef, quantization=codes)


def _join(vectors: Vectors) -> Vectors:
    return {JOINED: np.hstack(list(vectors.values()))}


def _folded(
    shard: qe.EdgeShard, order: list[str], params: qe.SearchParams, query: Vectors, weights: Weights
) -> Hits:
    """With each part of the query scaled by its weight, one dot product is the weighted sum."""
    vector = np.concatenate([query[name] * weights[name] for name in order])
    # A list converts faster than an array, and `search` has less overhead than `query`.
    nearest = qe.Query.Nearest(vector.tolist(), JOINED)
    return _hits(shard.search(qe.SearchRequest(nearest, TOP, params=params, with_payload=True)))


def _hits(points: list[qe.ScoredPoint]) -> Hits:
    return [(int(point.id), point.payload or {}) for point in points]


def _batches(
    vectors: Vectors, payloads: Payloads
) -> Iterator[list[tuple[int, dict[str, Any], dict[str, Any]]]]:
    """(row, vectors, payload) in batches: as Python floats, all rows at once take gigabytes."""
    for start in range(0, len(payloads), BATCH):
        yield [
            (row, {name: matrix[row].tolist() for name, matrix in vectors.items()}, payload)
            for row, payload in enumerate(payloads[start : start + BATCH], start)
        ]
