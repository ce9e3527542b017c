"""Whatever a parser is given, it gives a result or one of our errors.

Inputs are spliced from pieces that mean something to it. FACETRANK_TEST_EXAMPLES says how many.
"""

import base64
import json
import os
import time
from contextlib import suppress

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from facetrank import Engine, FacetrankError, Page
from facetrank.config.loading import load_config
from facetrank.ingest.sources import Source
from facetrank.interfaces.cli import arguments
from facetrank.learning.judgements import load_judgements
from support import TRUST, dimension

EXAMPLES = int(os.environ.get("FACETRANK_TEST_EXAMPLES", "60"))
fuzzed = settings(max_examples=EXAMPLES, phases=[Phase.generate])  # inputs are short as they are

ODD = [
    "\x00",
    "\ufeff",
    "\r",
    "\n",
    " ",
    "\t",
    "\u2028",
    "²",
    "٣",
    "İ",
    "证书",
    "😀",
    "\\",
    "-",
    ".",
]
NUMBERS = ["0", "-1", "1.5", "1,234", "1e999", "nan", "9" * 400, "0001-01-01", "9999-12-31", "50%"]
NUMBERS += ["2024-02-30", "31/12/2024", "2024-01-01T00:00:00+23:59", "$5", "0000", "v1.2.3"]
TABLE = ["id,text\n", "a;b\n", ",", ";", '"', '""', "sep=", "a.b", "a", "|"]
JSON = [
    "{",
    "}",
    "[",
    "]",
    ",",
    ":",
    '"id"',
    '"a.b"',
    "null",
    "NaN",
    '"\\ud800"',
    '{"a":',
    "[[",
]
MARKUP = [
    "---\n",
    "# ",
    "```",
    "title: ",
    "<h1>",
    "</p>",
    "<table>",
    "<td>",
    "<script>",
    "&#xd800;",
]
MARKUP += ["<title>", '<meta charset="x">', "[a](b)", "> " * 300, "+++\n", "{{<", "<div>" * 1500]
YAML = ["weights:", "dimensions:", "web:", "queries:", "query: ", "\n- ", "\n  ", "&a ", "*a", "? "]
YAML += ["!!binary ", "!!set ", "!!timestamp ", "<<: ", "{", "}", "[", "]", ": ", "~", "[["]
WORDS = ["under ", "over ", "between ", " and ", "since ", "before ", "last ", " days", " years"]
WORDS += [
    "price ",
    "not ",
    "lamp ",
    "kitchen",
    "cheapest ",
    "以下",
    "年",
    "最近",
    "万",
    "元",
    "k",
    '"',
]
OPTIONS = ["price", "room", "added", "=", "<=", ">", "!=", ",", ":", ".."]
URLS = ["https://", "http:", "docs.example", "xn--", "@", "[", "]", ":", "/", "#", "%", "a" * 70]


def spliced(pieces):
    piece = st.sampled_from(pieces) | st.sampled_from(NUMBERS + ODD) | st.text(max_size=3)
    return st.lists(piece, max_size=12).map("".join)


def encoded(pieces):
    encodings = st.sampled_from(["utf-8", "utf-8", "utf-16", "gb18030"])
    return st.builds(str.encode, spliced(pieces), encodings)


SCALARS = st.sampled_from(NUMBERS + ODD) | st.none() | st.booleans() | st.floats() | st.integers()
KEYS = st.sampled_from(["gt", "lte", "all", "any", "not", "", "a.b"])
VALUES = st.recursive(
    SCALARS | st.just(10**400),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=5,
)
FIELDS = st.dictionaries(st.sampled_from(["price", "room", "added", "text", "id"]), VALUES)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    kinds = {"text": "text", "room": "label", "price": "number", "added": "date"}
    dimensions = [dimension(code, kind) for code, kind in kinds.items()]
    config = {"embedding_model": "none", "dimensions": dimensions, "web": {"trust": TRUST}}
    with Engine.open(tmp_path_factory.mktemp("shop"), config=config) as engine:
        engine.index(
            {"id": n, "text": "a lamp", "room": "kitchen", "price": n, "added": f"202{n}-01-01"}
            for n in range(6)
        )
        yield engine


def check_search(engine, *query, **arguments):
    with suppress(FacetrankError):
        page = engine.search(*query, **arguments)
        assert all(
            0 <= hit.score <= 1 for hit in Page.model_validate_json(page.model_dump_json()).hits
        )


@pytest.mark.parametrize(
    ("suffix", "pieces"),
    [("csv", TABLE), ("json", JSON), ("jsonl", JSON), ("md", MARKUP + YAML), ("html", MARKUP)],
    ids=lambda given: given if isinstance(given, str) else "",
)
@fuzzed
@given(st.data())
def test_files(tmp_path, suffix, pieces, data):
    (path := tmp_path / f"file.{suffix}").write_bytes(data.draw(encoded(pieces) | st.binary()))
    with suppress(FacetrankError):
        Source(path, None, {}).profile()


@fuzzed
@given(encoded(YAML))
def test_configurations(tmp_path, content):
    (path := tmp_path / "config.yaml").write_bytes(content)
    with suppress(FacetrankError):
        config = load_config(path)
        assert load_config(config.model_dump(mode="json")) == config


@fuzzed
@given(encoded(YAML + JSON + TABLE), st.sampled_from(["yaml", "json", "jsonl", "tsv"]))
def test_judgements(tmp_path, content, suffix):
    (path := tmp_path / f"golden.{suffix}").write_bytes(content)
    for qrels in (None, path):
        with suppress(FacetrankError):
            load_judgements(path, qrels)


@pytest.mark.parametrize(
    "value", ["!!timestamp x", "!!bool x", "!!int ''", '{"a":' * 600 + "1" + "}" * 600], ids=len
)
def test_yaml_that_pyyaml_stumbles_over_is_refused(tmp_path, indexed, value):
    (path := tmp_path / "odd.yaml").write_text(f"a: {value}")
    for read in (load_config, load_judgements):
        with pytest.raises(FacetrankError, match="not valid YAML"):
            read(path)
    (path := tmp_path / "odd.md").write_text(f"---\na: {value}\n---\nText")
    with pytest.raises(FacetrankError, match="front matter"):
        indexed(path)


@pytest.mark.parametrize("depth", [300, 2_000])
def test_deeply_nested_json_is_refused(tmp_path, indexed, depth):
    (path := tmp_path / "deep.json").write_text('{"a":' * depth + "1" + "}" * depth)
    with pytest.raises(FacetrankError):
        indexed(path)


@fuzzed
@given(spliced(WORDS))
def test_queries(shop, query):
    check_search(shop, query, facets=["price", "added"], explain=True)


@fuzzed
@given(FIELDS)
def test_filters_and_preferences(shop, fields):
    check_search(shop, "lamp", where=fields)
    check_search(shop, prefer=fields)


def test_a_long_run_of_digits_does_not_stall_a_search(shop):
    started = time.thread_time()
    with pytest.raises(FacetrankError, match="needs numbers"):
        shop.search("lamp", where={"price": {"lt": "1" * 30_000 + "x"}})
    assert time.thread_time() - started < 1


@fuzzed
@given(spliced(OPTIONS))
def test_options_of_the_command_line(shop, option):
    for name, parse in {
        "where": arguments.parse_where,
        "weights": arguments.parse_weights,
        "prefer": lambda given: arguments.parse_prefer(given, shop.config),
        "facets": lambda given: list(map(arguments.parse_facet, given)),
    }.items():
        with suppress(FacetrankError):
            check_search(shop, "lamp", **{name: parse([option])})


@fuzzed
@given(
    st.sampled_from([None, "price"]), st.sampled_from(["offset", "last", "now", "value"]), VALUES
)
def test_cursors(shop, sort, part, value):
    cursor = shop.search("lamp", top_k=2, sort=sort).next_cursor
    altered = json.loads(base64.urlsafe_b64decode(cursor + "==")) | {part: value}
    cursor = base64.urlsafe_b64encode(json.dumps(altered).encode()).decode()
    check_search(shop, "lamp", top_k=2, sort=sort, cursor=cursor)


@fuzzed
@given(spliced(URLS), spliced(["rm ", "-rf ", "`", "${IFS}", "&#", "lamp "]), spliced(NUMBERS))
def test_web_results(shop, url, text, published):
    pages = [
        {"url": address, "title": text, "text": text, "published": published, "score": published}
        for address in (url, f"https://{url}", "https://docs.example/")
    ]
    assert shop.search("lamp", web_results=pages).hits
