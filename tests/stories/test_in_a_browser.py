import pytest
from playwright.sync_api import expect

from acquisition.services.scenarios import ensure_scenario
from tests.stories.tales import TEA_STORIES, chains, labels, put_mapping, store_stories
from tests.stories.test_outdated_labels import realign
from tests.support.data import run_jobs
from tests.support.network import intercept_once
from textmapping.models import Mapping

pytestmark = [pytest.mark.browser, pytest.mark.django_db(transaction=True)]
expect.set_options(timeout=60_000)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("#editor")).not_to_have_attribute("aria-busy", "true")


def choose(page, key, *answers):
    page.keyboard.press(key)
    for answer in answers:
        page.locator("dialog input").fill(answer)
        page.keyboard.press("Enter")
    press(page)


def selection(page):
    return "".join(page.locator("#story .selected").all_text_contents())


def test_every_edit_of_mentions_by_keyboard(story, owner_page, live_server):
    page = owner_page
    page.goto(f"{live_server.url}/admin/stories/{story.pk}/")
    expect(page.locator("#story .selected")).to_have_text("boiled")
    expect(page.locator("#story")).to_contain_text("<b>the cat</b>")
    expect(page.locator("#story .implied")).to_contain_text("pour the water")
    expect(page.locator("#script .leg")).to_have_count(1)

    press(page, "2", "Enter", "Shift+ArrowRight", "Shift+ArrowRight")
    assert selection(page) == "drank it up"
    expect(page.locator("#script .leg")).to_have_count(2)
    press(page, "ArrowLeft", "x", "j")
    choose(page, "t", "mug")
    choose(page, "a", "Then", "whole")
    expected = {"filled": "e3!", "boiled": "e2!", "Then": "evoking!", "drank it up": "e5!"}
    assert labels(story) == expected
    press(page, "z")
    assert "Then" not in labels(story)
    press(page, "Shift+Z", "l", "ArrowLeft")
    assert (labels(story), selection(page)) == (expected, "it")

    choose(page, "c", "wa", "only")
    assert chains(story) == [["the wa\u0301ter", "it"]]
    press(page, "Shift+Enter")
    expect(page.get_by_text("Every mention is confirmed.")).to_be_visible()


@pytest.mark.english
def test_mapping_from_the_list_and_correcting_entailment(tea, owner_page, live_server):
    page = owner_page
    store_stories(TEA_STORIES)
    page.goto(f"{live_server.url}/admin/acquisition/story/")
    page.get_by_role("button", name="Map making tea").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    run_jobs()
    expect(page.locator("#story-progress").get_by_text("Mapped", exact=True)).to_be_visible()
    expect(page.locator("#result_list").get_by_text("To review")).to_have_count(2)

    page.get_by_role("link", name="story_001", exact=True).click()
    page.locator("#story").get_by_text("filled").click()
    clause = page.locator("#clause-label")
    choose(page, "w", "fill", "no match")
    expect(clause).to_have_text("non-entailment ✓")
    choose(page, "p", "put")
    expect(page.locator("#inspector")).to_contain_text("fill → put")
    press(page, "e")
    expect(page.locator("#inspector .pair .label:not(.good)")).to_have_count(0)


def test_leaving_warns_while_corrections_wait_behind_a_slow_one(story, owner_page, live_server):
    page = owner_page
    page.goto(f"{live_server.url}/admin/stories/{story.pk}/")
    expect(page.locator("#story .selected")).to_have_text("boiled")
    held = []
    intercept_once(page, "**/edit/*", lambda route: held.append(route))
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    page.wait_for_function(
        "getComputedStyle(document.getElementById('editor'), '::after').content.includes('Work')"
    )
    with page.expect_event("dialog") as asked:
        page.evaluate("setTimeout(() => location.reload())")
    assert asked.value.type == "beforeunload"
    asked.value.dismiss()

    page.locator("#story").get_by_text("fed", exact=True).click()
    page.keyboard.press("x")
    held.pop().continue_()
    press(page)
    assert labels(story) == {"filled": "e1", "boiled": "e1!", "drank": "e5!"}


def test_slips_and_a_bad_network_change_nothing_twice(story, owner_page, live_server):
    page, other = owner_page, ensure_scenario("baking a cake")
    page.goto(f"{live_server.url}/admin/stories/{story.pk}/")
    page.get_by_role("button", name="Accept", exact=True).dblclick()
    press(page)
    assert [words for words, label in labels(story).items() if "!" in label] == ["boiled"]

    page.context.set_offline(True)
    page.keyboard.press("x")
    expect(page.locator("#notice")).to_contain_text("can't be reached")
    page.context.set_offline(False)
    press(page)
    expect(page.locator("#notice")).to_be_empty()
    intercept_once(page, "**/undo/*", lambda route: (route.fetch(), route.abort()))
    press(page, "z")
    assert (labels(story)["boiled"], labels(story)["drank"]) == ("e1!", "e5")

    page.get_by_text("Change", exact=True).click()
    page.get_by_label("Scenario").press("ArrowUp")
    expect(page.get_by_label("Scenario")).to_have_value(str(other.pk))
    assert Mapping.objects.get(story=story).story.scenario == story.scenario
    page.get_by_role("button", name="Move the story").click()
    expect(page.get_by_text("This story hasn't been mapped yet")).to_be_visible()
    story.refresh_from_db()
    assert story.scenario == other


def test_on_a_phone_the_text_is_wide_and_in_view_with_the_buttons(story, owner_page, live_server):
    page = owner_page
    page.set_viewport_size({"width": 390, "height": 700})
    page.goto(f"{live_server.url}/admin/stories/{story.pk}/")
    page.locator("#story").get_by_text("drank").click()
    assert page.locator("#story").bounding_box()["width"] > 340
    for part in ("#story", "#toolbar", "#inspector [aria-pressed=true]"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.95)


def test_a_label_whose_event_has_changed_is_found_and_settled(story, fix, owner_page, live_server):
    fix("retype", "drank", type="e3")
    realign(story.scenario, "e3", "get a tea bag", without=["Get a mug"])
    page = owner_page
    for one in (story, *store_stories({"other": story.text})):
        put_mapping(one)
    page.goto(f"{live_server.url}/admin/acquisition/story/")
    page.get_by_role("link", name="Look again at 1 story").click()
    expect(page.locator("#result_list .badge")).to_have_text(["Look again at 1"])
    page.get_by_role("link", name=story.key).click()
    expect(page.locator("#story .selected.outdated")).to_have_text("drank")
    expect(page.locator("#inspector")).to_contain_text("Confirmed as “get a mug”")
    press(page, "Shift+Enter")
    assert (labels(story)["boiled"], labels(story)["drank"]) == ("e1!", "e3")
    press(page, "Enter")
    expect(page.locator("#story .outdated")).to_have_count(0)
    assert labels(story)["drank"] == "e3!"
