"""Synonyms, typos, identifiers, pins, superseded documents, and why one is absent."""

from facetrank.config.models import DEFAULT_MODEL
from support import all_pages, core, dimension, ids, notices, texts

TEXT = [dimension("text", "text")]


def test_a_synonym_scores_as_the_word_that_it_stands_for(indexed):
    rows = texts(a="kubernetes upgrade", b="single sign-on setup", c="恢复数据库", d="k8s upgrade")
    synonyms = [["k8s", "kubernetes"], ["sso", "single sign-on"], ["DB", "数据库"]]
    synonyms.append(["还原", "恢复"])
    engine = indexed(rows, dimensions=TEXT, searching={"synonyms": synonyms})
    page = engine.search("K8s upgrade", matches_only=True)
    assert (ids(page), page.hits[0].score) == (["a", "d"], page.hits[1].score)
    assert ids(engine.search("SSO setup", matches_only=True)) == ["b"]
    assert ids(engine.search("还原db", matches_only=True)) == ["c"]
    assert sorted(hit.id for hit in all_pages(engine, "k8s", top_k=1)) == list("abcd")


def test_typos_are_corrected_and_identifiers_are_not(indexed):
    rows = texts(a="Renew certificates", b="A full disk on node12", c="The house style")
    engine = indexed(rows, dimensions=TEXT)
    page = engine.search("renew certifcates", matches_only=True)
    assert ids(page) == ["a"]
    assert [(c.typed, c.corrected) for c in page.corrections] == [("certifcates", "certificates")]
    assert ids(engine.search("dsik"))[0] == "b"
    for query in ("node13", "DSIK", "dsik_usage", '"dsik"', "renew horse"):
        assert not engine.search(query).corrections
    assert not engine.search("dsik", typos=False).corrections


def test_an_exact_identifier_goes_before_a_better_match_of_the_other_words(indexed):
    words = "payment service fails at checkout"
    rows = texts(near=f"{words} ERR-7713", exact="see ERR-7731", zh="日志里出现ERR-5520时重启")
    rows += texts(zh_near="支付服务在结账时失败并报错ERR-5502", **{"KB-204": "unrelated"})
    engine = indexed(rows, dimensions=TEXT)
    page = engine.search(f"{words} ERR-7731", explain=True)
    assert ids(page)[:2] == ["exact", "near"]
    assert "exact identifier" in page.hits[0].explanation.notes[0]
    assert [hit.id for hit in all_pages(engine, f"{words} ERR-7731", top_k=1)] == ids(page)
    assert ids(engine.search("支付服务在结账时失败并报错ERR-5520"))[:2] == ["zh", "zh_near"]
    assert ids(engine.search("payment kb-204"))[0] == "KB-204"


def test_a_short_id_goes_before_the_documents_that_mention_it(indexed):
    rows = [{"id": name, "text": "a kettle"} for name in (404, "KET-1", "MUG-RED-L")]
    engine = indexed([*rows, *texts(note="error 404 on KET-1 and MUG-RED-L")], dimensions=TEXT)
    for query, first in {
        "404": "404",
        "see #404": "404",
        "error 404": "note",
        "error on ket-1": "KET-1",
        "MUG-RED-L": "MUG-RED-L",
    }.items():
        assert ids(engine.search(query, matches_only=True))[0] == first
    assert engine.search("404", where={"id": 404}).status == "ok"


def test_pins_go_first_and_superseded_documents_are_left_out(indexed):
    rows = [*texts(a="vpn setup", b="vpn faq", rules="remote work policy", new="tunnels")]
    rows.append({"id": "DOC-100", "text": "vpn setup, old", "superseded_by": "new"})
    pins = [{"queries": ["VPN"], "ids": ["rules", "missing", "b", "DOC-100"]}]
    engine = indexed(rows, dimensions=TEXT, searching={"pins": pins})
    page = engine.search("vpn setup", matches_only=True)
    assert (ids(page), page.total) == (["rules", "b", "a"], 3)
    assert ids(engine.search("vpn", where={"id": {"not": "rules"}}))[0] == "b"
    assert ids(engine.search("setup old", include_superseded=True))[0] == "DOC-100"
    assert ids(engine.search("DOC-100"))[0] == "new"


def test_a_named_document_is_accounted_for(indexed):
    rows = texts(a="red fox", b="red fox cub den", c="red hen", d="red fox, old")
    rows = [row | {"farm": "north", "legs": 4} for row in rows]
    rows[2]["legs"], rows[3]["superseded_by"] = 2, "a"
    engine = indexed(rows, dimensions=TEXT)
    second = engine.search("red fox", top_k=1).next_cursor
    for name, arguments, reason, told in [
        ("a", {}, "shown", "hit 1"),
        ("z", {}, "not_found", "no such"),
        ("c", {"where": {"legs": {"gt": 2}}}, "filtered", "legs is 2, which fails"),
        ("d", {}, "superseded", "by a"),
        ("c", {"sort": "legs"}, "no_match", "fox"),
        ("c", {"min_score": 0.5}, "under_min_score", "under 0.5"),
        ("b", {"group_by": "farm"}, "grouped", "a stands for"),
        ("c", {"top_k": 1}, "outranked", "place 3"),
        ("a", {"cursor": second}, "earlier_page", "place 1"),
    ]:
        found = engine.search("red fox", explain_id=name, **arguments).whereabouts
        assert found.reason == reason
        assert told in found.message


def test_the_coarse_thresholds_account_for_no_document_of_a_sorted_search(indexed):
    rows = [{"id": legs, "text": "red fox", "legs": legs} for legs in (2, 4)]
    dimensions = [*TEXT, core("legs", "number")]
    engine = indexed(rows, dimensions=dimensions, coarse={"dimensions": ["legs"]})
    asked = {"prefer": {"legs": 4}, "explain_id": "2"}
    assert engine.search("fox", **asked).whereabouts.reason == "filtered"
    page = engine.search("fox", sort="legs", **asked)
    assert (ids(page), page.whereabouts.reason, page.whereabouts.place) == (["2", "4"], "shown", 1)


def test_with_no_document_that_has_the_words_the_nearest_match(indexed):
    rows = texts(shoe="running shoes", tax="income tax return")
    engine = indexed(rows, dimensions=TEXT, embedding_model=DEFAULT_MODEL)
    page = engine.search("sneakers for running", matches_only=True)
    assert (ids(page), page.total) == (["shoe"], 1)
    assert "matched_by_meaning" in notices(page)
