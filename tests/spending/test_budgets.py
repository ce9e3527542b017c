"""Budgets of web text, as a caller meets them."""

import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest

from facetrank import Caller, Config, ConfigError, Engine, StoreError, hub
from facetrank.adapters.aws.state import DynamoState
from facetrank.config.loading import load_config
from facetrank.spending.tokens import tokenizer_file
from services.stand_ins import TABLE, mocked_aws
from spending.web import ANN, ANSWER, KNOWN, ROWS, UNKNOWN, settings, web_hits
from support import ids, notices, web_page


@cache
def tokenizer():
    return hub.encoder(tokenizer_file())


def handed_back(page):
    """The tokens of the web's text on a page, counted without the code under test."""
    own = ({hit.title, hit.snippet, hit.fields["text"]} for hit in web_hits(page))
    return sum(len(tokenizer()(text).ids) for distinct in own for text in distinct)


def drain(engine, **arguments):
    """The pages of a search that is repeated until it gets nothing from the web."""
    pages = []
    while not pages or web_hits(pages[-1]):
        assert len(pages) < 200
        pages.append(engine.search(UNKNOWN, **{"caller": ANN} | arguments))
    return pages


@pytest.mark.parametrize(
    ("tier", "limit"),
    [("VIP", 10_000), ("standard", 5_000), ("trial", 2_000), ("unheard-of", 5_000), (None, 5_000)],
)
def test_a_session_gets_its_tiers_tokens_and_no_more(build, tier, limit):
    left = limit
    for page in drain(build(), session="s", caller=Caller(user="ann", tier=tier)):
        left -= handed_back(page)
        assert (page.usage.web_tokens, page.usage.budget_left) == (handed_back(page), left)
    assert 0 <= left < 50


def test_a_low_budget_gets_fewer_pages_cut_to_what_matters(build, provider):
    pages = drain(build(), session="s")
    first_low = next(n for n, page in enumerate(pages) if "budget_low" in notices(page))
    before, low = pages[first_low - 1], pages[first_low]
    assert before.usage.budget_left < 1_500 <= pages[first_low - 2].usage.budget_left
    assert (len(web_hits(before)), len(web_hits(low))) == (5, 3)
    assert all(ANSWER in hit.snippet == hit.fields["text"] for hit in web_hits(low))
    assert low.usage.web_tokens <= 3 * 60 < before.usage.web_tokens
    assert len(provider.queries) == 1  # the full answer serves a low budget too


def test_a_spent_budget_leaves_the_knowledge_base_and_says_how_to_get_more(build, provider):
    engine = build()
    drain(engine, session="s")
    page = engine.search(KNOWN, web="always", session="s", caller=ANN)
    assert (ids(page), page.usage.cost, len(provider.queries)) == (["runbook", "disk"], 0, 1)
    assert "start a new session" in notices(page)["budget_exhausted"]
    assert not engine.search(KNOWN, session="s", caller=ANN).notices  # it did not need the web
    for session, caller in ("other", ANN), ("s", Caller(user="bob")):
        assert web_hits(engine.search(UNKNOWN, session=session, caller=caller))


def test_new_sessions_are_no_way_round_the_day(build, clock):
    engine = build(budgets={"tiers": {"standard": {"day": 1_200}}})
    pages = [engine.search(UNKNOWN, session=f"s{n}", caller=ANN) for n in range(12)]
    pages.append(engine.search(UNKNOWN, caller=ANN))
    assert 1_150 < sum(map(handed_back, pages)) <= 1_200
    assert "renews at midnight" in notices(pages[-1])["budget_exhausted"]
    assert web_hits(engine.search(UNKNOWN, caller=Caller(user="ann", tenant="another")))
    clock.wait(hours=12)
    assert web_hits(engine.search(UNKNOWN, caller=ANN))


def test_new_users_and_other_collections_are_no_way_round_the_deployments_day(
    build, indexed, provider
):
    budgets = {"deployment_day": 1_500}
    engines = build(budgets=budgets), indexed(ROWS, "other", **settings(provider, budgets=budgets))
    pages = [engines[n % 2].search(UNKNOWN, caller=Caller(user=f"u{n}")) for n in range(12)]
    assert 1_450 < sum(map(handed_back, pages)) <= 1_500
    assert "an admin can raise" in notices(pages[-1])["budget_exhausted"]
    assert web_hits(engines[0].search(UNKNOWN))  # the owner, with no session


def test_what_no_provider_gave_is_free(build, provider):
    engine, asker = build(), {"session": "s", "caller": ANN}
    supplied = engine.search(
        UNKNOWN, web_results=[web_page("https://docs.example/a", ANSWER)], **asker
    )
    assert (len(web_hits(supplied)), supplied.usage.web_tokens, supplied.usage.cost) == (1, 0, 0)
    provider.body = {"results": []}
    assert engine.search("nothing known", **asker).usage.budget_left == 5_000
    provider.status = 500
    assert "web_unavailable" in notices(engine.search(UNKNOWN, **asker))
    assert engine.search(KNOWN, **asker).usage.budget_left == 5_000


def test_a_cap_on_the_page_is_applied_before_the_charge(build):
    page = build().search(UNKNOWN, max_tokens=120, session="s", caller=ANN)
    assert 0 < handed_back(page) == 5_000 - page.usage.budget_left < page.usage.tokens <= 120
    assert "page_cut" in notices(page)


@pytest.mark.parametrize("method", ["get_many", "add"])
@pytest.mark.parametrize("is_cached", [False, True])
def test_a_budget_that_cannot_be_counted_gives_the_knowledge_base_alone(
    build, monkeypatch, method, is_cached
):
    engine, query = build(), f"{KNOWN} etcd key"
    if is_cached:
        assert web_hits(engine.search(query, web="always"))
    state = engine.resources.state
    usual = getattr(state, method)

    def failing(where, *arguments, **options):
        if "budgets/" in str(where):
            raise StoreError("throttled")
        return usual(where, *arguments, **options)

    monkeypatch.setattr(state, method, failing)
    page = engine.search(query, web="always", caller=ANN)
    assert ids(page) == ["runbook", "disk"]
    assert "cannot be counted" in notices(page)["web_unavailable"]


def test_setting_one_limit_lifts_no_other():
    tiers = {"Trial": {"session": 100}, "partner": {"day": None}}
    config = load_config({"spending": {"budgets": {"tiers": tiers}}})
    found = {name: (t.session, t.day) for name, t in config.spending.budgets.tiers.items()}
    assert found == {
        "vip": (10_000, 100_000),
        "standard": (5_000, 50_000),
        "trial": (100, 20_000),
        "partner": (5_000, None),
    }
    assert Config.model_validate(config.model_dump(exclude_defaults=True)) == config
    for wrong in {"tiers": {"vip": {"days": 1}}}, {"tiers": {"vip": 5}}, {"default_tier": "gold"}:
        with pytest.raises(ConfigError, match=r"spending\.budgets"):
            load_config({"spending": {"budgets": wrong}})


@pytest.fixture(params=["sqlite", "dynamodb"])
def two_engines(request, open_store, embedders, provider, monkeypatch):
    """Two engines that share nothing but the store, as two processes would."""
    with mocked_aws(monkeypatch):
        stores = open_store(), open_store()
        for store in stores if request.param == "dynamodb" else ():
            store.state = DynamoState(TABLE)
        config = settings(provider, {"timeout": 60}) | {"monitoring": {"enabled": False}}
        with (
            Engine(stores[0], embedders=embedders) as first,
            Engine(stores[1], embedders=embedders) as second,
        ):
            first.index(ROWS, config=config | {"learning": {"log": {"enabled": False}}})
            yield first, second


def test_200_searches_at_once_never_overspend(two_engines, provider):
    """Half of them ask what is cached, and so pay no deposit; each of the others needs a call."""
    start, asker = threading.Barrier(200), {"session": "s", "caller": ANN}
    for engine in two_engines:
        engine.search(UNKNOWN)

    def search(number):
        start.wait()
        query = UNKNOWN if number % 4 < 2 else f"{UNKNOWN} {number}"
        return two_engines[number % 2].search(query, **asker)

    with ThreadPoolExecutor(200) as pool:
        pages = list(pool.map(search, range(200)))
    spent = sum(map(handed_back, pages))
    assert 2_500 < spent <= 5_000
    assert two_engines[0].search(KNOWN, **asker).usage.budget_left == 5_000 - spent
    assert all(web_hits(page) or "budget_exhausted" in notices(page) for page in pages)
    assert len(provider.queries) == 1 + sum(page.usage.web_calls for page in pages) < 50


def test_a_search_that_breaks_while_asking_the_provider_gets_its_deposit_back(build, monkeypatch):
    def break_down(*_, **__):
        raise RuntimeError("a fault in the adapter")

    engine = build()
    before = engine.search(KNOWN, caller=ANN).usage.budget_left
    monkeypatch.setattr("facetrank.adapters.web.protection.Protected.search", break_down)
    with pytest.raises(RuntimeError):
        engine.search(UNKNOWN, caller=ANN)
    assert engine.search(KNOWN, caller=ANN).usage.budget_left == before > 0
