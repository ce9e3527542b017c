"""Who gets which channel, and what each lets the web do."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from facetrank import Caller, Config, ConfigError
from facetrank.arbitration import intent
from facetrank.arbitration.channels import WEB_TIERS, policy_of
from facetrank.config.channels import Channels
from facetrank.config.loading import load_config
from support import RUNBOOK_CONFIG, RUNBOOKS, TRUST, all_pages, ids, notices, web_page

DOCS, FORUM, OTHER = "https://docs.example/", "https://forum.example/", "https://other.example/"
OFFICIAL = [web_page(f"{DOCS}{n}", "certificate", n) for n in range(5)]
MIXED = [web_page(url, "certificate") for url in (DOCS, FORUM, OTHER)]


def web_ids(engine, role, pages, query="certificate", **arguments):
    page = engine.search(query, web_results=pages, caller=Caller(roles=[role]), **arguments)
    assert page.channel == role
    return [hit.id for hit in page.hits if hit.source == "web"]


@pytest.mark.parametrize(
    ("caller", "channel"),
    [
        (None, "default"),
        (Caller(roles=["reader"], ip="192.0.2.1"), "default"),
        (Caller(groups=["helpdesk"]), "support"),
        (Caller(ip="10.20.3.4"), "production"),
        (Caller(ip="::ffff:10.20.3.4"), "production"),
        (Caller(roles=["helpdesk"], ip="10.20.3.4"), "production"),
        (Caller(roles=["counsel"]), "legal"),
    ],
)
def test_the_channel_comes_from_roles_and_addresses(knowledge_base, caller, channel):
    channels = {
        "support": {"roles": ["helpdesk"]},
        "production": {"networks": ["10.20.0.0/16"]},
        "custom": {"legal": {"roles": ["counsel"]}},
    }
    assert knowledge_base(channels=channels).search("disk", caller=caller).channel == channel


def test_a_ticket_query_stays_inside_and_is_reviewed(knowledge_base, provider):
    engine, caller = knowledge_base(**provider.settings), Caller(roles=["ticket"])
    for arguments in ({"web": "always"}, {"web_results": MIXED}):
        page = engine.search("certificate", caller=caller, **arguments)
        assert (ids(page), page.review.reasons) == (["runbook", "unrelated"], ["channel"])
        assert "channel" in notices(page)["web_skipped"]
    assert not provider.requests


def test_production_reads_official_pages_only(knowledge_base):
    assert web_ids(knowledge_base(), "production", MIXED) == [DOCS]


def test_support_needs_two_trusted_sites_and_takes_three_in_ten(knowledge_base):
    engine = knowledge_base()
    assert web_ids(engine, "support", [*OFFICIAL, MIXED[2]]) == []
    assert web_ids(engine, "support", [*OFFICIAL, MIXED[1]]) == [f"{DOCS}{n}" for n in range(3)]


def test_operations_drops_even_an_official_page_that_is_flagged(knowledge_base):
    pages = [web_page(DOCS, "certificate: `sudo rm -rf /`"), *OFFICIAL]
    assert web_ids(knowledge_base(), "operations", pages, top_k=30) == [p["url"] for p in OFFICIAL]


def test_internal_knowledge_takes_only_recent_announcements(knowledge_base):
    pages = [web_page(f"{DOCS}{age}", "certificate", age) for age in (None, 31, 29)]
    assert web_ids(knowledge_base(), "internal", [*pages, MIXED[1]], top_k=50) == [f"{DOCS}29"]


def test_an_executive_gets_a_corroborated_page_with_an_urgent_review(knowledge_base):
    engine, caller = knowledge_base(), Caller(roles=["executive"])
    assert web_ids(engine, "executive", MIXED) == []
    pages = [*MIXED, web_page("https://kubernetes.io/a", "certificate", 9)]
    assert web_ids(engine, "executive", pages) == [DOCS]
    assert engine.search("certificate", web_results=pages, caller=caller).review.urgent


@pytest.mark.parametrize(("top_k", "count"), [(4, 0), (5, 1), (9, 1), (10, 2), (14, 2)])
def test_a_quota_is_rounded_down(knowledge_base, top_k, count):
    assert len(web_ids(knowledge_base(), "operations", OFFICIAL, top_k=top_k)) == count


def test_a_weak_knowledge_base_admits_one_trusted_page_at_its_own_rank(knowledge_base):
    engine, caller = knowledge_base(), Caller(roles=["operations"])
    pages = [web_page(url, "terraform") for url in (OTHER, FORUM, DOCS)]
    assert ids(engine.search("terraform", web_results=pages, caller=caller, top_k=1)) == [DOCS]
    assert web_ids(engine, "operations", pages[:1], "terraform", top_k=3) == []


def test_later_pages_do_not_bring_back_what_the_quota_dropped(indexed):
    engine = indexed(
        [{"id": n, "text": f"certificate {n}"} for n in range(12)], web={"trust": TRUST}
    )
    request = {"web_results": OFFICIAL, "caller": Caller(roles=["operations"]), "top_k": 5}
    sources = [hit.source for hit in all_pages(engine, "certificate", **request)]
    assert (sources.count("kb"), sources.count("web")) == (12, 1)


@given(st.lists(st.sampled_from(list(Channels().by_name)), min_size=2))
def test_one_more_channel_never_loosens_the_policy(names):
    def strictness(names):
        p = policy_of(names, Channels())
        tier, days = WEB_TIERS.index(p.least_tier), p.max_age_days or 1e9
        return -p.web_share, tier, p.trusted_sources, p.drop_flagged, -days, p.priority

    assert all(a >= b for a, b in zip(strictness(names), strictness(names[:-1]), strict=True))


def test_a_changed_channel_keeps_its_other_defaults_through_yaml(tmp_path):
    config = Config(web={"channels": {"support": {"web_share": 1, "networks": ["10.0.0.0/8"]}}})
    (tmp_path / "config.yaml").write_text(config.to_yaml())
    support = load_config(tmp_path / "config.yaml").web.channels.support
    assert (support, support.trusted_sources) == (config.web.channels.support, 2)


def test_a_custom_channel_cannot_hide_a_standard_one(knowledge_base):
    with pytest.raises(ConfigError, match="'ticket' is taken"):
        knowledge_base(channels={"custom": {"ticket": {}}})


def test_intent_tightens_a_channel_and_its_examples_are_embedded_once(
    indexed, open_engine, watched_model
):
    legal = {"examples": ["review this contract clause", "liability under the NDA"], "web_share": 0}
    channels = {"intent": {"enabled": True}, "custom": {"legal": legal}}
    indexed(RUNBOOKS, **RUNBOOK_CONFIG | {"web": {"channels": channels}}).search("warm up")
    engine = open_engine(embedders=watched_model.open)

    def channels_of(query, *roles):
        return engine.search(query, caller=Caller(roles=roles)).arbitration.channels

    assert channels_of("who is working on ticket 3391") == ["default", "ticket"]
    assert channels_of("这个工单谁在处理") == ["default", "ticket"]
    assert channels_of("liability clause in the contract") == ["default", "legal"]
    assert channels_of("how do volcanoes form") == ["default"]
    assert channels_of("how do volcanoes form", "ticket") == ["ticket"]
    assert channels_of("set up nginx logging", "ticket") == ["ticket", "operations"]
    assert legal["examples"][0] not in watched_model.texts


def test_intents_are_learnt_once_for_all_configurations_with_the_same_examples(
    indexed, monkeypatch
):
    channels = {"intent": {"enabled": True}}
    engine = indexed(RUNBOOKS, **RUNBOOK_CONFIG | {"web": {"channels": channels}})
    trained, train = [], intent.Classifier
    monkeypatch.setattr(intent, "Classifier", lambda *given: trained.append(1) or train(*given))
    for lexical in (0.2, 0.3, 0.4):
        engine.apply_config(engine.config.model_dump() | {"ranking": {"lexical": lexical}})
        assert engine.search("who is working on ticket 3391").arbitration.intent == "ticket"
    assert len(trained) == 1

    settings = engine.config.model_dump()
    settings["web"]["channels"]["custom"] = {"legal": {"examples": ["liability under the NDA"]}}
    engine.apply_config(settings)
    assert engine.search("liability under the NDA").arbitration.intent == "legal"
