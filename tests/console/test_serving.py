"""The console's files and routes, without a browser: locally, and through the Lambda handler."""

import re
from base64 import b64encode
from importlib.resources import files
from typing import get_args
from urllib.parse import urljoin

import pytest

from facetrank.model.review import Reason

STATIC = files("facetrank.interfaces.console") / "static"
REFERENCE = re.compile(r'(?:href=|src=|from |import\()"([./][^"]+)"')


def read_file(api, name, content, **options):
    body = {"name": name, "content": b64encode(content.encode()).decode()}
    return api.post("/v1/files/read", json=body, **options)


def test_the_page_and_all_that_it_loads_need_no_token(api):
    del api.headers["Authorization"]
    page = api.get("/")
    assert page.headers["cache-control"] == "no-store"
    assert page.headers["content-security-policy"].startswith(
        "default-src 'none'; script-src 'self';"
    )
    waiting, seen = REFERENCE.findall(page.text), set()
    while waiting:
        seen.add(path := waiting.pop())
        reply = api.get(path)
        assert (reply.status_code, "immutable" in reply.headers["cache-control"]) == (200, True)
        waiting += {urljoin(path, name) for name in REFERENCE.findall(reply.text)} - seen
    assert any(path.endswith("/core/chinese.js") for path in seen)
    assert api.get("/console/main.js").status_code == 404


def test_every_text_has_its_chinese_with_the_same_placeholders():
    sources = "".join(file.read_text("utf-8") for file in STATIC.rglob("*.js"))
    entry = re.compile(r'^  "?([^"\n]+?)"?:\s+"([^"]+)",$', re.MULTILINE)
    chinese = dict(entry.findall((STATIC / "core/chinese.js").read_text("utf-8")))
    assert set(re.findall(r'\bt\(\s*"([^"]+)"', sources)) == chinese.keys()
    for english, translation in chinese.items():
        assert set(re.findall(r"{\w+}", english)) == set(re.findall(r"{\w+}", translation))


def test_every_reason_for_a_review_has_its_wording():
    source = (STATIC / "reviews/case.js").read_text("utf-8")
    assert set(get_args(Reason)) <= set(re.findall(r"^  (\w+): t\(", source, re.MULTILINE))


def test_a_preview_ranks_as_a_search_does_and_leaves_no_trace(api, engine):
    body = {"query": "expired certificate", "explain": True}
    preview = api.post("/v1/search/preview", json=body).json()
    assert list(engine.learning.searches()) == []
    assert preview["hits"] == api.post("/v1/search", json=body).json()["hits"]


def test_reading_a_file_stores_nothing_and_needs_an_editor(api, engine, issuer):
    content = "id,title,text\nnew,Toner,Order it monthly\n"
    (batch,) = read_file(api, "more.csv", content).json()["batches"]
    assert engine.get("new") is None
    api.post("/v1/documents", content=batch["body"], headers={"Content-Type": "application/json"})
    assert engine.get("new")["title"] == "Toner"
    assert read_file(api, "more.csv", content, headers=issuer.header("reader")).status_code == 403


@pytest.mark.parametrize("name", ["../a.csv", "/a.csv", "a\\b.csv", ".csv", ""])
def test_a_file_name_is_never_a_path(local, engine, name):
    assert read_file(local, name, "id\n1\n").status_code == 422
