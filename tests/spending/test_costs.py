"""The price of a search, and the reports that add prices up."""

from datetime import UTC, datetime

import pytest

from facetrank import Caller, ConfigError, RequestError, alerts
from facetrank.scheduling import Jobs
from spending.web import ANN, KNOWN, UNKNOWN, change, web_hits
from support import notices

DEAR = {"prices": {"web_call": 1, "token": 0}, "cache": {"enabled": False}}


def spend(engine, line, calls, query=UNKNOWN):
    caller = Caller(user=line, business_line=line)
    return [engine.search(query, caller=caller) for _ in range(calls)]


def sent(engine, kind):
    return [alert.message for alert in alerts.recent(engine.resources) if alert.kind == kind]


def run(engine, job):
    (status,) = Jobs(engine).run(job).jobs
    assert status.state == "ok", status.outcome


def test_a_search_costs_its_call_and_its_web_tokens(build):
    engine = build()
    paid, cached, inside = (engine.search(query).usage for query in (UNKNOWN, UNKNOWN, KNOWN))
    assert paid.web_tokens == cached.web_tokens > 0
    assert paid.cost == pytest.approx(0.01 + 0.0001 * paid.web_tokens)
    assert cached.cost == pytest.approx(paid.cost - 0.01)
    assert (inside.cost, inside.web_tokens, inside.tokens > 0) == (0, 0, True)
    change(engine, spending={"prices": {"providers": {"searxng": 0.5}, "token": 0}})
    assert engine.search(f"{UNKNOWN} again").usage.cost == 0.5


def test_a_day_adds_up_by_business_line(build):
    engine = build()
    pages = spend(engine, "sales", 1) + spend(engine, "support", 3) + [engine.search(KNOWN)]
    report = engine.spending.daily()
    assert [(n.business_line, n.searches, n.cached, n.web_calls) for n in report.lines] == [
        ("support", 3, 3, 0),
        ("sales", 1, 0, 1),
        ("default", 1, 0, 0),
    ]
    assert report.total.cost == pytest.approx(sum(page.usage.cost for page in pages))
    assert (str(report.day), report.is_complete, report.usual) == ("2031-03-10", False, None)


def test_unusual_growth_is_one_alert_and_a_steady_cost_is_none(build, clock):
    engine = build(**DEAR)
    for sales in (3, 4, 2, 7):
        assert not sent(engine, "cost.growth")
        spend(engine, "sales", sales)
        spend(engine, "support", 3)
        clock.wait(days=1)
        run(engine, "daily-cost")
    run(engine, "daily-cost")
    (message,) = sent(engine, "cost.growth")
    assert "The line sales cost $7.00 on 2031-03-13, against a usual $3.00" in message
    report = engine.spending.daily("2031-03-13")
    assert [line.is_unusual for line in report.lines] == [True, False]
    assert report.is_complete


def test_a_months_totals_outlast_the_log(build, clock):
    engine = build(**DEAR)
    for month, day in (3, 1), (3, 20), (4, 1):
        clock.go_to(datetime(2031, month, day, 1, tzinfo=UTC))
        spend(engine, "sales", 2)
        run(engine, "daily-cost")
    for _ in range(2):
        run(engine, "monthly-cost")
    (message,) = sent(engine, "cost.monthly")
    assert message.startswith("2031-03 cost $4.00")
    clock.wait(days=100)
    report = engine.spending.monthly("2031-03")
    assert (report.is_complete, report.total.cost, report.examined) == (True, 4, 0)
    assert (report.unanswered, report.unused) == ([], [])
    assert engine.spending.daily("2031-03-20").usual is None
    assert not engine.spending.monthly("2031-04").is_complete  # no job ran while it was logged


def test_waste_is_named_and_the_proposed_rule_stops_it(build, provider):
    engine = build(**DEAR)
    for number in range(6):
        engine.search(f"canteen menu week{number}", caller=ANN)  # the web has nothing to the point
        page = engine.search(UNKNOWN, caller=ANN)
        engine.feedback(page.request_id, "click", page.hits[0].id, caller=ANN)
    report = engine.spending.monthly()
    assert [(p.phrase, p.searches, p.cost) for p in report.wasteful] == [("canteen menu", 6, 6)]
    assert (report.kb_only, report.saving) == (["canteen menu"], 6)

    change(engine, spending={"kb_only": report.kb_only})
    page = engine.search("the Canteens menu for May", caller=ANN)
    assert (page.usage.cost, list(notices(page))) == (0, ["kb_only"])
    assert web_hits(engine.search(UNKNOWN))
    assert engine.spending.monthly().kb_only == []


def test_an_outage_is_no_reason_for_a_rule(build, provider):
    engine, provider.status = build(web={"breaker": {"failures": 99}}, **DEAR), 500
    spend(engine, "sales", 6)
    report = engine.spending.monthly()
    assert (report.total.cost, report.wasteful) == (6, [])


def test_a_proposed_rule_is_a_valid_one(build):
    engine = build(**DEAR)
    spend(engine, "sales", 5, " ".join(f"word{n}" for n in range(60)))
    (rule,) = engine.spending.monthly().kb_only
    change(engine, spending={"kb_only": [rule]})


def test_unanswered_questions_are_listed_until_their_user_is_forgotten(build):
    engine = build()
    for user, query in ("a", UNKNOWN), ("b", UNKNOWN.upper()), ("c", "my salary"), ("c", KNOWN):
        engine.search(query, caller=Caller(user=user))
    gaps = engine.spending.monthly().unanswered
    assert [(gap.query.lower(), gap.users) for gap in gaps] == [(UNKNOWN, 2), ("my salary", 1)]
    engine.learning.forget("c")
    assert "salary" not in engine.spending.monthly().model_dump_json()


def test_rules_and_components_that_no_search_met_are_listed(build):
    scenes = [{"scene_id": name, "weights": {"text": 1}} for name in ("used", "idle")]
    engine = build(config={"scenes": scenes}, kb_only=["payroll", "holiday"])
    for query in UNKNOWN, UNKNOWN, "payroll date":
        engine.search(query, scene="used")
    assert {(entry.setting, entry.name) for entry in engine.spending.monthly().unused} == {
        ("scenes", "idle"),
        ("spending.kb_only", "holiday"),
        ("web.trust.blocked", "farm.example"),
        ("components", "feedback"),
        ("components", "review"),
    }


def test_a_report_that_cannot_be_made_says_why(build):
    engine = build()
    for day in "2031-02-30", "20310310", "yesterday", "9999-12-31":
        with pytest.raises(RequestError, match="day: not valid"):
            engine.spending.daily(day)
    with pytest.raises(RequestError, match="month: not valid"):
        engine.spending.monthly("2031-13")
    change(engine, learning={"log": {"enabled": False}})
    with pytest.raises(ConfigError, match=r"learning\.log\.enabled"):
        engine.spending.daily()
    assert engine.spending.watch_growth() is engine.spending.announce_month() is None


def test_a_month_of_countless_wordings_keeps_the_commonest(build, monkeypatch):
    monkeypatch.setattr("facetrank.spending.waste._MOST_WORDINGS", 4)
    engine = build()
    for number in range(10):
        engine.search(f"zebra{number}", web="never")
        engine.search(UNKNOWN, web="never")
    commonest, *others = engine.spending.monthly().unanswered
    assert (commonest.query, commonest.searches) == (UNKNOWN, 10)
    assert len(others) < 4
