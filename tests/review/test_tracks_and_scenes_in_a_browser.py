"""The tracks view and the scenes view in Chromium, by mouse and by keyboard."""

import pytest
from playwright.sync_api import expect

from loomcore.services.roles import Role
from tests.review.small import HOSTILE
from tests.review.test_in_a_browser import SELECTED, Bench, log_in
from tests.review.two_ways import BOIL, DRINK, GRIND, MILK, POUR, members, starts

pytestmark = [pytest.mark.browser, pytest.mark.django_db(transaction=True)]


@pytest.fixture
def bench(live_server, new_page, coffee, reviewer):
    def open(view, user=reviewer):
        page = new_page()
        log_in(page.context, live_server.url, user)
        page.goto(f"{live_server.url}/admin/scripts/{coffee.pk}/?view={view}")
        page.wait_for_selector("#view > *")
        return Bench(page, coffee)

    return open


def find(bench, attribute, value):
    return bench.page.locator(f'#view [data-{attribute}="{value}"]')


def test_tracks_by_mouse(bench):
    bench = bench("tracks")
    expect(find(bench, "track-card", "t1")).to_contain_text("Own events: grind beans, push the")
    find(bench, "member", 4).drag_to(find(bench, "track-handle", "t2"))
    expect(find(bench, "track-handle", "t2")).to_contain_text("5 of 8")
    find(bench, "member", 1).drag_to(find(bench, "track-card", ""))
    expect(find(bench, "track-card", "")).to_contain_text("1 sequence")
    find(bench, "track-handle", "t2").dblclick()
    bench.answer(HOSTILE)
    expect(find(bench, "track-handle", "t2")).to_contain_text(HOSTILE)
    assert members(bench.script) == {"t1": "23", "t2": "45678"}
    find(bench, "track-handle", "t1").drag_to(find(bench, "track-handle", "t2"))
    expect(find(bench, "track-card", "t1")).to_have_count(0)
    assert members(bench.script) == {"t2": "2345678"}


def test_tracks_by_keyboard(bench):
    bench = bench("events")
    bench.press("5", "l", "l", "j", "Shift+j", "m")
    bench.answer("push")
    expect(find(bench, "member", 7)).to_have_class(SELECTED)
    assert members(bench.script) == {"t1": "123456", "t2": "78"}
    bench.press("Escape", "a")
    expect(find(bench, "track-card", "")).to_contain_text("No tracks")
    bench.press("/")
    bench.page.keyboard.type("granules")
    bench.press("Enter")
    expect(bench.page.locator("#search")).not_to_be_focused()
    bench.press("f", "n")
    expect(bench.page.locator("[data-track-handle]")).to_contain_text("spoon in granules")
    assert list(members(bench.script).values()) == ["5678"]


def test_scenes_by_mouse_and_keyboard(bench):
    bench = bench("scenes")
    expect(bench.page.get_by_role("article", name="Loops")).to_contain_text("add milk to drink")
    find(bench, "scene-handle", "s3").drag_to(bench.event(MILK))
    expect(find(bench, "scene-card", "s3")).to_contain_text("2 events")
    bench.press("j", "j", "n")
    bench.answer("Enjoying")
    expect(bench.page.get_by_role("heading", name="4. Enjoying")).to_be_visible()
    bench.press("h", "x")
    expect(find(bench, "scene-card", "s3")).to_have_count(0)
    assert list(starts(bench.script).values()) == [BOIL, POUR, DRINK]
    bench.press("m")
    bench.answer("grind")
    expect(find(bench, "scene-card", "s2")).to_contain_text("grind beans")
    assert starts(bench.script)["s2"] == GRIND


def test_an_events_card_leads_to_its_track_and_scene(bench, person):
    bench = bench("events", person("guest", Role.READ_ONLY))
    card = bench.page.locator(f"article[data-event={GRIND}]")
    card.locator(".track-badge").click()
    expect(find(bench, "track-card", "t1")).to_have_class(SELECTED)
    bench.press("x", "2")
    card.locator(".scene-badge").click()
    expect(find(bench, "scene-card", "s1")).to_have_class(SELECTED)
    assert members(bench.script) == {"t1": "1234", "t2": "5678"}


def test_a_download_holds_the_picture_that_is_on_screen(bench):
    page = bench("graph").page

    def downloaded():
        page.get_by_text("Download", exact=True).click()
        with page.expect_download() as download:
            page.locator("a[data-download][href*='script.svg']").click()
        page.reload()
        svg = download.value.path().read_text()
        return svg.count('class="node'), "full graph" in svg

    expect(page.locator(".canvas .loop")).not_to_have_class(SELECTED)
    assert downloaded() == (7, False)
    page.get_by_label("Full graph").check()
    expect(page.get_by_label("Edges from")).to_be_visible()
    page.get_by_label("Events from").fill("5")
    expect(page.locator(".canvas .node")).to_have_count(4)
    assert downloaded() == (4, True)
