"""Titan and Cohere, through boto3, against the request and answer shapes that Bedrock documents."""

from urllib.parse import unquote

import numpy as np
import pytest

from facetrank import ConfigError, EmbeddingError
from facetrank.adapters.embedders import open_embedder
from facetrank.config.models import ModelOptions
from facetrank.errors import UnavailableError
from services.stand_ins import HANG_UP, reply, vector_of
from support import ids, near, texts, unit

TITAN = "bedrock:amazon.titan-embed-text-v2:0"
COHERE_3 = "bedrock:cohere.embed-multilingual-v3"
COHERE_4 = "bedrock:us.cohere.embed-v4:0"


def refusal(status, code):
    return reply({"message": "No."}, status, x_amzn_ErrorType=code)


def bedrock(request):
    body = request.body
    if "titan" in request.path:
        if not 0 < len(body["inputText"]) <= 50_000:
            return refusal(400, "ValidationException")
        vector = vector_of(body["inputText"], body.get("dimensions", 1024))
        return reply({"embedding": vector, "inputTextTokenCount": 1})
    is_4 = "v4" in request.path
    if len(body["texts"]) > 96 or (not is_4 and max(map(len, body["texts"])) > 2048):
        return refusal(400, "ValidationException")
    size = body.get("output_dimension", 1536) if is_4 else 1024
    vectors = [vector_of(text, size) for text in body["texts"]]
    return reply({"embeddings": {"float": vectors} if is_4 else vectors})


@pytest.fixture
def model(stub):
    stub.usual = bedrock
    return lambda name, **options: open_embedder(name, ModelOptions(**options))


def test_titan_is_asked_for_512_numbers_one_text_at_a_time(model, stub):
    words = [f"word{number}" for number in range(20)]
    vectors = model(TITAN).embed(words, "document")
    assert vectors.dtype == np.float32
    assert vectors == near(unit(np.array([vector_of(word, 512) for word in words])))
    assert len(stub.requests) == 20
    first = stub.requests[0]
    assert unquote(first.path) == "/model/amazon.titan-embed-text-v2:0/invoke"
    assert first.body | {"inputText": ""} == {"inputText": "", "dimensions": 512, "normalize": True}
    assert "/bedrock/aws4_request" in first.headers["Authorization"]


@pytest.mark.parametrize(
    ("name", "size", "settings"),
    [
        (COHERE_3, 1024, {"truncate": "END"}),
        (COHERE_4, 256, {"truncate": "RIGHT", "output_dimension": 256}),
    ],
)
def test_cohere_takes_96_texts_and_is_told_their_role(model, stub, name, size, settings):
    words, cohere = [f"word{number}" for number in range(100)], model(name, size=size)
    assert cohere.embed(words, "document") == near(
        unit(np.array([vector_of(word, size) for word in words]))
    )
    sent = sorted((len(r.body["texts"]), r.body["input_type"]) for r in stub.requests)
    assert sent == [(4, "search_document"), (96, "search_document")]
    cohere.embed(["why"], "query")
    assert stub.requests[-1].body == {"texts": ["why"], "input_type": "search_query", **settings}


def test_texts_are_fitted_to_each_models_limits(model, stub):
    model(TITAN, concurrency=1).embed(["字" * 60_000, ""], "document")
    model(COHERE_3).embed(["字" * 60_000], "document")
    long, empty, cohere = (request.body for request in stub.requests)
    assert (long["inputText"], empty["inputText"]) == ("字" * 2666, "-")
    assert cohere["texts"] == ["字" * 2048]


def test_passing_failures_are_waited_out(model, stub, pauses):
    stub.script = [refusal(429, "ThrottlingException"), refusal(408, "ModelTimeoutException")]
    stub.script += [HANG_UP, refusal(503, "ServiceUnavailableException")]
    assert model(TITAN).embed(["a"], "document").shape == (1, 512)
    assert len(pauses) == 4
    assert pauses == sorted(pauses)


@pytest.mark.parametrize(("role", "seconds"), [("query", 3), ("document", 75)])
def test_a_query_waits_less_than_a_document(model, stub, pauses, role, seconds):
    titan, stub.usual = model(TITAN), refusal(429, "ThrottlingException")
    with pytest.raises(UnavailableError, match="ThrottlingException"):
        titan.embed(["a"], role)
    assert seconds / 3 < sum(pauses) <= seconds


def test_a_refusal_is_not_tried_again(model, stub):
    stub.script = [refusal(403, "AccessDeniedException")]
    with pytest.raises(EmbeddingError, match=r"AccessDeniedException.*bedrock:InvokeModel"):
        model(TITAN).embed(["a"], "document")
    assert len(stub.requests) == 1


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("bedrock:amazon.titan-embed-text-v2", {}, "did you mean 'amazon.titan-embed-text-v2:0'"),
        (TITAN, {"size": 384}, "choose 256, 512, 1024"),
        (TITAN, {"url": "https://models.example"}, "no option `url`"),
        ("all-MiniLM-L6-v2", {"size": 256}, "no option `size`"),
    ],
)
def test_a_wrong_name_or_option_is_refused_before_any_call(model, name, options, message):
    with pytest.raises(ConfigError, match=message):
        model(name, **options)


def test_a_cold_search_makes_one_call(stub, open_engine):
    stub.usual = bedrock
    pets = texts(dog="the puppy barked", tax="file your return")
    open_engine({"embedding_model": TITAN}, embedders=open_embedder).index(pets)
    stub.requests.clear()
    assert ids(open_engine(embedders=open_embedder).search("puppy"))[0] == "dog"
    assert [request.body["inputText"] for request in stub.requests] == ["puppy"]
