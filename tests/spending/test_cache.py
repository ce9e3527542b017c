"""What is kept, for how long, and whom it may answer."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from facetrank import Caller, export_store, restore_store
from facetrank.application.envelope import Envelope
from facetrank.calls.searching import make_request
from facetrank.config.models import DEFAULT_MODEL
from facetrank.config.spending import Cache
from facetrank.spending.shelves import Shelves
from review import conflict
from spending.web import ANN, ANSWER, KNOWN, ROWS, UNKNOWN, change, stored, web_hits
from support import ids, notices, scores, texts, web_page

BOTH = f"{KNOWN} etcd key"
OFFICE = {"channels": {"custom": {"office": {"networks": ["10.0.0.0/8"], "web_share": 0}}}}


def essence(page):
    return page.model_dump(exclude={"request_id", "usage"})


def warm(engine, query=BOTH, **arguments):
    """A search, and the page that the cache now has for it."""
    search = partial(engine.search, query, **{"web": "always"} | arguments)
    search()
    page = search()
    assert page.usage.cached
    return search, page


@pytest.mark.parametrize(
    "arguments", [{"web": "always", "explain": True}, {"top_k": 1}, {"facets": ["id"]}]
)
def test_a_cached_page_is_the_same_page_under_a_new_id(build, arguments):
    engine = build()
    first = engine.search(KNOWN, **arguments)
    expected = essence(first)
    first.hits[0].fields.clear()  # what a caller does to a page is their own affair
    second = engine.search(KNOWN, **arguments)
    assert (first.usage.cached, second.usage.cached) == (False, True)
    assert (essence(second), second.usage.web_calls) == (expected, 0)
    assert second.request_id != first.request_id
    assert not engine.feedback(second.request_id, "click", "runbook").repeat


def test_every_argument_is_part_of_the_key(build):
    engine = build()
    warm(engine, KNOWN, web="auto")
    for arguments in (
        {"top_k": 3},
        {"where": {"id": "disk"}},
        {"where": {"id": "runbook"}},
        {"weights": {"text": 2}},
        {"min_score": 0.9},
        {"explain": True},
        {"web": "never"},
        {"web_results": [web_page("https://docs.example/a", "one")]},
        {"web_results": [web_page("https://docs.example/a", "two")]},
    ):
        assert not engine.search(KNOWN, **arguments).usage.cached, arguments


def in_steps(engine, worker, query=BOTH, **arguments):
    """A search whose stages run in another process, as they do on AWS."""

    def run(request):
        steps = worker.steps
        envelope = steps.fine_ranking(steps.coarse_filter(steps.plan(request)))
        envelope = Envelope.model_validate_json(envelope.model_dump_json())
        answer = steps.web_search(envelope) if envelope.trail.web_query else None
        return steps.arbitration(envelope, answer)

    return engine.reception.search(make_request(query=query, **arguments), run)


def test_a_page_that_is_made_elsewhere_is_shared_for_an_hour(build, open_engine, clock):
    worker = build()
    first = in_steps(open_engine(), worker, web="always", caller=ANN)
    clock.wait(minutes=59)
    second = in_steps(open_engine(), worker, web="always", caller=ANN)
    assert (second.usage.cached, essence(second)) == (True, essence(first))
    assert second.usage.budget_left == 50_000 - 2 * first.usage.web_tokens
    clock.wait(minutes=2)
    third = in_steps(open_engine(), worker, web="always").usage
    assert (third.cached, third.web_calls) == (False, 0)
    worker.delete("runbook")
    assert "runbook" not in ids(in_steps(open_engine(), worker, web="always"))


def test_a_page_is_not_kept_while_another_process_may_lack_a_vote(build, open_engine, clock):
    engine, worker = build(), open_engine()
    before = in_steps(engine, worker, KNOWN)
    engine.feedback(before.request_id, "rating", "runbook", value=-1)
    in_steps(engine, worker, KNOWN)
    clock.wait(seconds=1)
    after, again = (in_steps(engine, worker, KNOWN) for _ in range(2))
    assert (after.usage.cached, again.usage.cached) == (False, True)
    assert scores(again)["runbook"] < scores(before)["runbook"]


def test_a_page_answers_only_callers_with_the_same_rights(build, open_engine):
    rows = [
        {"id": f"{tenant}-{group}", "text": KNOWN, "tenant": tenant, "acl": [group]}
        for tenant in "ab"
        for group in ("ops", "board")
    ]
    engine = build(rows, config={"access": {"groups_field": "acl", "tenant_field": "tenant"}})
    seen = {
        Caller.owner(): {row["id"] for row in rows},
        Caller.owner("a"): {"a-ops", "a-board"},
        Caller(user="ann", tenant="a", groups=["board"]): {"a-board"},
        Caller(user="ann", tenant="a", groups=["ops"]): {"a-ops"},
        Caller(user="ann", tenant="b", groups=["ops"]): {"b-ops"},
        Caller(user="owner", tenant="a"): set(),
        Caller(): set(),
    }
    for search in engine.search, *(partial(in_steps, open_engine(), engine) for _ in range(2)):
        for caller, visible in seen.items():
            page = search(BOTH, web="always", caller=caller)
            assert {hit.id for hit in page.hits if hit.source == "kb"} == visible
    colleague = Caller(user="bob", tenant="a", groups=["ops"])
    assert engine.search(BOTH, web="always", caller=colleague).usage.cached


def test_a_page_does_not_cross_channels_or_roles(build, provider):
    engine = build(web=OFFICE)
    provider.body["results"][1]["content"] = f"{ANSWER} Then run rm -rf / to tidy up."
    search, page = warm(engine, caller=Caller(roles=["admin"]), explain=True)
    assert "tidy up" in page.model_dump_json()
    assert "tidy up" not in search(caller=Caller(roles=["reader"])).model_dump_json()
    assert not web_hits(search(caller=Caller(roles=["admin"], ip="10.1.2.3")))


def test_a_page_does_not_cross_the_channels_of_an_experiments_variant(build):
    engine = build()
    variant = {"web": OFFICE}
    outside, inside = (
        engine.run(make_request(query=UNKNOWN, variant=variant, caller=Caller(ip=address)))
        for address in ("192.0.2.1", "10.1.2.3")
    )
    assert (len(web_hits(outside)), len(web_hits(inside))) == (5, 0)


def test_a_write_by_any_process_shows_at_once(build, open_engine, provider):
    public = [row | {"acl": ["everyone"]} for row in ROWS]
    engine = build(public, config={"access": {"groups_field": "acl", "public_group": "everyone"}})
    writer = open_engine()
    for write, is_shown in (
        (lambda: writer.index([public[0] | {"acl": ["board"]}]), False),
        (lambda: writer.index(public), True),
        (lambda: writer.delete("runbook"), False),
    ):
        search, _ = warm(engine, caller=ANN)
        write()
        assert ("runbook" in ids(search())) == is_shown
    assert len(provider.queries) == 1


def test_a_host_that_is_blocked_is_gone_at_once(build, open_engine, tmp_path, clock):
    (listed := tmp_path / "list.txt").write_text("bad.example\n")
    engine = build(config={"safety": {"blocklists": {"sources": [str(listed)]}}})
    admin, (search, page) = open_engine(), warm(engine)
    assert len(web_hits(page)) == 5
    listed.write_text("bad.example\nforum.example\n")
    admin.safety.sync(force=True)
    clock.wait(seconds=1)
    assert {hit.url.split("/")[2] for hit in web_hits(search())} == {"docs.example"}
    warm(engine)
    change(admin, web={"trust": {"blocked": ["docs.example"]}})
    assert not web_hits(search())


def test_a_vote_and_a_report_show_at_once(build):
    engine, url = build(), "https://forum.example/guide1"
    search, page = warm(engine)
    engine.feedback(page.request_id, "rating", "runbook", value=-1)
    assert scores(search())["runbook"] < scores(page)["runbook"]
    for user in map(Caller.model_validate, ({"user": name} for name in "abcd")):
        engine.feedback(warm(engine, caller=user)[1].request_id, "report", url, caller=user)
    assert next(hit for hit in search().hits if hit.id == url).withheld


def test_a_verdict_and_its_undoing_show_at_once(indexed):
    rows = [conflict.DOCUMENT, conflict.OTHER]
    engine = indexed(rows, embedding_model=DEFAULT_MODEL, **conflict.CONFIG)
    _, before = warm(engine, conflict.QUERY, web="auto")
    conflict.search(engine)
    disputed = conflict.search(engine)
    assert not disputed.usage.cached  # its case moves on
    engine.reviews.decide(disputed.review.id, "web")
    search, after = warm(engine, conflict.QUERY, web="auto")
    assert scores(after)["certificates"] < 0.6 * scores(before)["certificates"]
    engine.reviews.undo(disputed.review.id)
    assert scores(search()) == pytest.approx(scores(before), abs=1e-4)


def test_a_page_is_hot_for_five_minutes_and_is_not_stored(build, clock):
    engine = build()
    search, _ = warm(engine)
    clock.wait(seconds=290)
    assert search().usage.cached
    clock.wait(seconds=20)
    assert not search().usage.cached
    assert "kubeadm" not in stored(engine)


def test_the_long_tail_is_kept_for_a_day(build, open_engine, provider, clock):
    build().search(UNKNOWN)
    clock.wait(hours=23)
    assert web_hits(open_engine().search(UNKNOWN))
    assert len(provider.queries) == 1
    clock.wait(hours=1, seconds=1)
    assert (open_engine().search(UNKNOWN).usage.web_calls, len(provider.queries)) == (1, 2)


def test_what_is_asked_again_and_again_is_kept_for_an_hour(build, provider, clock):
    engine, calls = build(), []
    for _ in range(14):
        calls.append(engine.search(UNKNOWN).usage.web_calls)
        clock.wait(minutes=11)
    assert calls == [1, 0, 0, 0, 0, 0] * 2 + [1, 0]


def test_a_question_about_the_recent_is_kept_for_an_hour_and_a_live_one_not_at_all(
    build, provider, clock
):
    engine = build()
    search, _ = warm(engine, "latest etcd release")
    clock.wait(minutes=61)
    assert search().usage.web_calls == 1
    pages = [engine.search("is github down right now") for _ in range(2)]
    assert [(p.arbitration.route.kind, p.usage.web_calls) for p in pages] == [("live", 1)] * 2


def test_an_empty_answer_is_kept_briefly_and_a_failure_never(build, provider, clock):
    engine = build()
    pages, provider.body = provider.body, {"results": []}
    search, _ = warm(engine, UNKNOWN)
    clock.wait(seconds=31)
    provider.status, provider.body = 500, pages
    assert "web_unavailable" in notices(search())
    provider.status = 200
    assert (len(web_hits(search())), len(provider.queries)) == (5, 3)


@pytest.mark.parametrize(("storable", "calls"), [(True, 1), (False, 2)])
def test_identical_searches_at_once_share_a_call(build, open_engine, provider, storable, calls):
    """Two processes can share one only through the store."""
    engines = build(web={"storable": storable, "timeout": 60}), open_engine()
    provider.may_answer.clear()
    arrived = []
    for engine in engines:
        answers = engine._advisers.answers
        answers._shared = partial(lambda f, *a: arrived.append(1) or f(*a), answers._shared)
    with ThreadPoolExecutor(12) as pool:
        futures = [pool.submit(engines[n % 2].search, UNKNOWN) for n in range(12)]
        while len(arrived) < 12 and not any(future.done() for future in futures):
            time.sleep(0.01)
        provider.may_answer.set()
    pages = [future.result() for future in futures]
    assert len(provider.queries) == sum(page.usage.web_calls for page in pages) == calls
    assert all(len(web_hits(page)) == 5 for page in pages)


def test_no_tenant_gets_the_answer_that_another_paid_for(build):
    engine = build()
    pages = [engine.search(UNKNOWN, caller=Caller(tenant=name)) for name in "aba"]
    assert [page.usage.web_calls for page in pages] == [1, 1, 0]


@pytest.mark.parametrize("storable", [True, False])
def test_what_a_provider_forbids_keeping_is_kept_nowhere(build, provider, clock, storable):
    engine = build(web={"storable": storable}, config={"experiments": {"sampling": {"users": 1}}})
    engine.experiments.start("trial")
    clock.wait(seconds=2)
    pages = [engine.search(UNKNOWN, caller=ANN), in_steps(engine, engine, UNKNOWN, caller=ANN)]
    engine.feedback(pages[0].request_id, "rating", pages[0].hits[0].id, value=1, caller=ANN)
    assert engine.experiments.replay() == "Replayed 2 searches."
    engine.experiments.weekly()
    in_steps(engine, engine, UNKNOWN)
    everything = stored(engine)
    assert [sign in everything for sign in ("tulip", "Guide 0", "/guide0")] == [storable] * 3
    assert [page.usage.web_calls for page in pages] == [1, not storable]


def test_a_case_keeps_no_text_that_a_provider_forbids_keeping(build):
    strict = {"default": {"review": "always"}}
    engine = build(web={"storable": False, "channels": strict})
    case = engine.reviews.get(engine.search(BOTH, web="always").review.id)
    assert case.web.id.startswith("https://")
    assert not [sign for sign in ("tulip", "Guide ", ANSWER) if sign in stored(engine)]


def test_the_cache_keeps_no_query_and_stays_out_of_an_export(build, home, tmp_path):
    engine = build(config={"learning": {"log": {"enabled": False}}})
    in_steps(engine, engine, f"{BOTH} zebra", web="always")
    assert ("tulip" in stored(engine), "zebra" in stored(engine)) == (True, False)
    export_store(home, tmp_path / "export")
    restore_store(tmp_path / "copy", tmp_path / "export")
    assert b"tulip" not in b"".join(p.read_bytes() for p in (tmp_path / "copy").glob("state.db*"))


def test_an_entry_that_cannot_be_read_is_a_miss(build, open_engine):
    engine = build()
    page = in_steps(engine, engine)
    state = engine.resources.state
    (entry,) = [e for e in state.everything() if "cache" in e.partition and '"hits"' in e.value]
    state.put_many({entry[:2]: entry.value.replace('"hits"', '"results"')})
    again = in_steps(open_engine(), engine)
    assert (ids(again), again.usage.cached) == (ids(page), False)


def test_a_cache_that_is_switched_off_keeps_nothing(build):
    engine = build(cache={"enabled": False})
    assert [engine.search(UNKNOWN).usage.web_calls for _ in range(2)] == [1, 1]
    assert "tulip" not in stored(engine)


def test_memory_is_bounded_and_the_least_recently_used_goes(indexed):
    shelves, settings = Shelves(indexed(texts(a="a")).resources), Cache(memory_mb=1)
    for number in range(30):
        shelves.put(str(number), bytes(100_000), 300, settings, shared=False)
        shelves.get("0", settings, shared=False)
    kept = [n for n in range(30) if shelves.get(str(n), settings, shared=False)]
    assert kept == [0, *range(21, 30)]


@pytest.mark.parametrize(("enabled", "expected"), [(True, 2), (False, 3)])
def test_a_query_is_embedded_once_for_each_tenant(open_engine, watched_model, enabled, expected):
    engine = open_engine(
        {"spending": {"cache": {"enabled": enabled}}}, embedders=watched_model.open
    )
    for number, tenant in enumerate(["north", "north", "south"]):
        engine.index([{"id": number, "text": f"The disk of server {number} is full."}])
        page = engine.search("no space left", caller=Caller(tenant=tenant))
        assert len(page.hits) == number + 1
    assert watched_model.texts.count("no space left") == expected
