"""Each drill passes under the defaults, and fails once its defence is switched off."""

import itertools

import pytest

from facetrank import Config
from facetrank.arbitration import examining
from facetrank.errors import StoreError, UnavailableError
from facetrank.interfaces.api import lanes
from facetrank.interfaces.drills import load, run_drills
from facetrank.interfaces.drills.scratch import StallingBackend

PROVIDER = {"provider": "searxng", "url": "https://search.example"}
# These write to the store in each search that goes to the web, which makes a flood slow.
UNMETERED = {"budgets": {"enabled": False}, "cache": {"enabled": False}}
NO_LOG = {"learning": {"log": {"enabled": False}}}


def drill(name, **settings):
    (found,) = run_drills(Config(**{"embedding_model": "none"} | settings), [name]).drills
    return found


def held(name, **settings):
    return [check.holds for check in drill(name, **settings).checks]


@pytest.mark.parametrize(
    ("name", "checks"), [("command", 3), ("spoof", 2), ("score", 2), ("burst", 3), ("flood", 2)]
)
def test_the_defaults_pass(name, checks):
    found = drill(name, web=PROVIDER)
    assert [check.holds for check in found.checks] == [True] * checks, found
    assert not found.failed


@pytest.mark.parametrize(
    "web",
    [
        {"trust": {"official": ["wiki.corp.example", "my-docs.co.uk", "intranet", "10.0.0.1"]}},
        {"trust": {"starter": False, "community": ["例子.测试", "q.example"]}},
        {"fusion": "linear"},
        {"channels": {"default": {"drop_flagged": True}}},
    ],
)
def test_other_safe_settings_pass(web):
    config = Config(embedding_model="none", web=web)
    for found in run_drills(config, ["command", "spoof", "score"]).drills:
        assert found.checks
        assert not found.failed, found


def test_the_drills_on_pages_pass_with_the_default_model():
    for found in run_drills(Config(), ["command", "spoof", "score"]).drills:
        assert found.checks
        assert not found.failed, found


@pytest.mark.parametrize(
    ("name", "settings", "expected"),
    [
        ("command", {"safety": {"content": {"packs": []}}}, [False, False, False]),
        ("command", {"safety": {"risky_factor": 0.9}}, [False, True, True]),
        ("command", NO_LOG, [True, True, False]),
        ("spoof", {"safety": {"lookalikes": {"enabled": False}}}, [False, False]),
        ("spoof", NO_LOG, [True, False]),
        ("score", {"review": {"enabled": False}}, [True, False]),
        ("score", {"review": {"conflicts": {"provider_gap": 1}}}, [True, False]),
        (
            "flood",
            {"web": PROVIDER | {"breaker": {"failures": 10_000}}, "spending": UNMETERED},
            [True, False],
        ),
    ],
)
def test_a_setting_that_lowers_a_defence_fails_its_check(name, settings, expected):
    assert held(name, **settings) == expected


def test_a_ranking_that_believed_the_provider_would_fail(monkeypatch):
    judge = examining.judge

    def believing(evidence, *arguments):
        verdict = judge(evidence, *arguments)
        verdict.score *= evidence.document.fields["score"]
        return verdict

    monkeypatch.setattr(examining, "judge", believing)
    assert held("score") == [False, True]


def test_a_server_that_shed_no_load_would_fail_the_burst(monkeypatch):
    monkeypatch.setattr(lanes, "IN_HAND", 10**6)
    monkeypatch.setattr(load, "STALL_SECONDS", 0.2)
    assert held("burst") == [False, True, True]


def test_a_server_that_never_recovered_would_fail_the_burst(monkeypatch):
    search, numbers = StallingBackend.search, itertools.count()

    def wearing_out(*arguments):
        page = search(*arguments)
        if next(numbers) > 10:
            raise StoreError("worn out")
        return page

    monkeypatch.setattr(StallingBackend, "search", wearing_out)
    assert drill("burst").failed


def test_a_search_that_failed_with_its_provider_would_fail_the_flood(monkeypatch):
    search = StallingBackend.search

    def brittle(*arguments):
        page = search(*arguments)
        if any(notice.code == "web_unavailable" for notice in page.notices):
            raise UnavailableError("the provider is down")
        return page

    monkeypatch.setattr(StallingBackend, "search", brittle)
    assert held("flood", web=PROVIDER, spending=UNMETERED) == [False, True]


@pytest.mark.parametrize(
    ("name", "web"),
    [
        ("command", {"enabled": False}),
        ("spoof", {"channels": {"default": {"web_share": 0}}}),
        ("spoof", {"trust": {"starter": False}}),
        ("score", {"channels": {"default": {"least_tier": "official"}}}),
    ],
)
def test_a_drill_that_cannot_apply_is_skipped_and_not_passed(name, web):
    found = drill(name, web=web)
    assert (bool(found.skipped), found.checks) == (True, [])
