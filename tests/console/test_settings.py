from playwright.sync_api import expect

from tests.console.pages import configure, follow, press


def test_every_form_edits_one_draft_which_can_be_rolled_back(visit, engine):
    before = engine.config
    page = visit("settings")
    page.get_by_label("section: Threshold").fill("0.45")
    page.get_by_label("text: Weight").fill("2")
    press(page, "Remove tags")
    follow(page, "Scenes")
    page.get_by_label("Id of a new scene").fill("night")
    page.keyboard.press("Enter")
    page.get_by_role("region", name="night").get_by_label("title").fill("0.7")
    follow(page, "Trust")
    page.get_by_label("Blocked").fill("farm.example\nSpam.example")
    follow(page, "Channels")
    page.get_by_role("region", name="support").get_by_label("Web share").fill("0.5")
    follow(page, "Budgets")
    page.get_by_label("trial: For a session").fill("")
    page.reload()
    press(page, "Save")
    expect(page.get_by_role("alert")).to_have_text("Saved as version 2.")
    config = engine.config
    assert (list(config.by_code), config.weights) == (["section", "title", "text"], {"text": 2})
    assert config.by_code["section"].threshold == 0.45
    assert [(scene.scene_id, scene.weights) for scene in config.scenes] == [
        ("night", {"title": 0.7})
    ]
    assert config.web.trust.blocked == ["farm.example", "spam.example"]
    assert config.web.channels.support.web_share == 0.5
    assert config.spending.budgets.tiers["trial"].session is None

    follow(page, "History")
    expect(page.locator("ins", has_text="spam.example")).to_be_visible()
    page.get_by_role("button", name="Version 1").click()
    press(page, "Roll back to version 1")
    expect(page.get_by_role("dialog").locator("del", has_text="spam.example")).to_be_visible()
    press(page, "Roll back")
    expect(page.get_by_role("alert")).to_have_text("Saved as version 3.")
    assert engine.config == before


def test_a_refused_change_says_why_and_stays_in_the_form(visit, engine):
    page = visit("settings", {"part": "trust"}, refusals=[422])
    page.get_by_label("Blocked").fill("https://spam.example/page")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("is not a host")
    expect(page.get_by_label("Blocked")).to_have_value("https://spam.example/page")
    press(page, "Discard")
    expect(page.get_by_label("Blocked")).to_have_value("farm.example")
    assert engine.status().config_version == 1


def test_two_editors_do_not_overwrite_each_other(visit, engine):
    page = visit("settings", refusals=[412])
    page.get_by_label("title: Weight").fill("0.2")
    page.get_by_label("text: Weight").fill("0.8")
    configure(engine, weights={"title": 0.6}, min_score=0.1)
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("theirs stands")
    expect(page.get_by_role("row", name="weights.title")).to_have_text("weights.title0.60.2")
    assert engine.config.weights == {"title": 0.6}
    press(page, "Save")
    expect(page.get_by_text("Saved as version 3.")).to_be_visible()
    assert (engine.config.weights, engine.config.min_score) == ({"title": 0.6, "text": 0.8}, 0.1)


def test_only_what_can_go_is_offered_for_removal(visit, engine):
    scenes = [{"scene_id": name} for name in ("day", "night")]
    configure(engine, scenes=scenes, learning={"bandit": {"presets": ["day", "night"]}})
    page = visit("settings")
    follow(page, "Budgets")
    expect(page.get_by_label("trial: For a session")).to_be_visible()
    expect(page.get_by_role("button", name="Remove trial")).to_have_count(0)
    follow(page, "Scenes")
    press(page, "Remove night")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_have_text("Saved as version 3.")
    assert engine.config.learning.bandit.presets == ["day"]
