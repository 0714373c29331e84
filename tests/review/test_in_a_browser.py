"""The workbench in Chromium, by mouse and by keyboard."""

import re
from urllib.parse import urljoin

import pytest
from django.test import Client
from playwright.sync_api import expect

from alignment.services.reviews import load_review, load_script
from alignment.services.versions import current_script, release_version
from loomcore.services.roles import Role
from tests.review.small import HOSTILE, holder, is_before, keys, nouns_by_label
from tests.support.data import run_jobs
from tests.support.network import intercept_once

pytestmark = [pytest.mark.browser, pytest.mark.django_db(transaction=True)]
SELECTED = re.compile(r"\bselected\b")


class Bench:
    def __init__(self, page, scenario):
        self.page, self.scenario = page, scenario

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def answer(self, text):
        self.page.get_by_role("dialog").wait_for()
        self.page.keyboard.type(text)
        self.press("Enter")

    def settle(self):
        self.page.wait_for_selector("#editor:not([aria-busy=true])")

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name, exact=True).first.click()

    def step(self, text):
        return self.page.locator("#view [data-steps]").filter(
            has=self.page.get_by_text(text, exact=True)
        )

    def event(self, id):
        return self.page.locator(f"#view :is(li, th, g)[data-event={id}]")

    @property
    def script(self):
        self.settle()
        return current_script(self.scenario)

    def home(self, text):
        event = holder(self.script, text)
        return event and event.id


def log_in(context, url, user):
    (client := Client()).force_login(user)
    session = client.cookies["sessionid"].value
    context.add_cookies([{"name": "sessionid", "value": session, "url": urljoin(url, "/")}])


@pytest.fixture
def bench(live_server, new_page, tea, reviewer):
    def open(query="?view=events", user=reviewer, **device):
        page = new_page(**device)
        log_in(page.context, live_server.url, user)
        page.goto(f"{live_server.url}/admin/scripts/{tea.pk}/{query}")
        page.wait_for_selector(".page")
        return Bench(page, tea)

    return open


def test_steps_by_keyboard(bench):
    it = bench()
    it.press(*"lllll", "j")
    expect(it.step("enjoy")).to_have_class(SELECTED)
    it.press("m")
    it.answer("pour")
    assert it.home("enjoy") == "e4"
    it.press("Shift+j", "x")
    assert [it.home(text) for text in ("Drink", "drink it", "drink the tea")] == [None, None, "e5"]
    it.press("z")
    assert it.home("Drink") == "e5"
    it.press("Shift+Z")
    assert it.home("Drink") is None

    it.step("pour water and stir").click()
    it.press("a")
    it.answer("drink")
    expect(it.step("pour water and stir")).to_contain_text("+ drink")
    it.press("n")
    assert it.home("pour water and stir") == "e6"

    it.press("Escape", "/")
    it.page.keyboard.type("tea bag")
    it.press("Enter")
    expect(it.page.locator("#search")).not_to_be_focused()
    it.press("f", "m")
    it.answer("fetch tea")
    assert [step.text for step in holder(it.script, "get a tea bag").descriptions] == [
        "get a tea bag",
        "find a tea bag",
    ]
    assert holder(it.script, "get a tea bag").label == "fetch tea"


def test_events_by_keyboard(bench):
    it = bench()
    it.press("l", "r")
    it.answer("heat water")
    assert it.script.events[0].label == "heat water"
    it.press("Shift+L", "m")
    assert it.home("boil water") == "e1"
    it.press("c", "s")
    it.answer("second half")
    assert it.home("Get a mug") == it.home("get a cup") != it.home("get a tea bag")
    assert load_review(it.scenario).working.confirmed == {"e1"}

    it.event("e5").click()
    it.press("o")
    it.answer("pour")
    it.answer("drink →")
    assert is_before(it.script, "e5", "e4")
    it.event("e5").click()
    it.press("x")
    assert it.home("Drink") is None


def test_steps_and_events_by_mouse(bench):
    it = bench()
    it.step("enjoy").locator("..").get_by_label("Keep here").click()
    expect(it.step("enjoy")).to_have_class(re.compile("checked"))
    it.step("Get a mug").click()
    it.step("get a cup").click(modifiers=["Control"])
    it.step("get a cup").drag_to(it.event("e1"))
    assert it.home("Get a mug") == it.home("get a cup") == "e1"
    it.step("fill kettle").drag_to(it.page.get_by_label("Unassigned"))
    assert it.home("fill kettle") is None
    it.event("e2").drag_to(it.event("e1"))
    assert it.home("boil water") == "e1"
    it.click("Undo")
    assert it.home("boil water") == "e2"

    it.event("e3").click()
    it.click("Split")
    for side in ("Stay", "New event"):
        it.page.get_by_label(side).get_by_role("button").first.click()
    it.page.get_by_role("dialog").get_by_role("button", name="Split").click()
    assert it.home("get a tea bag") != it.home("find a tea bag")


def test_a_double_click_and_typing_ahead_never_run_as_edits(bench):
    it = bench(viewport={"width": 1440, "height": 500})
    title = it.page.locator("article[data-event=e2] h3")
    title.hover()
    it.page.mouse.down()
    it.page.mouse.up()
    it.page.locator("[data-pane=sets]").evaluate("pane => pane.scrollBy(0, 40)")
    it.page.mouse.down(click_count=2)
    it.page.mouse.up(click_count=2)
    it.answer("next, cook")
    assert it.script.events[1].label == "next, cook"

    held = []
    it.page.route("**/split/*", lambda route: held.append(route))
    with it.page.expect_request("**/split/*"):
        it.page.keyboard.type("sxc")
    it.page.wait_for_selector("#editor[aria-busy=true]")
    held[0].continue_()
    it.click("Cancel")
    it.page.get_by_role("button", name="Confirm", exact=True).dblclick(delay=150)
    it.settle()
    assert it.scenario.decisions.filter(kind="edit").count() == 2


def test_the_graph_and_the_downloads_work_on_a_phone(bench):
    it = bench("", viewport={"width": 390, "height": 800}, has_touch=True)
    assert it.page.locator(".canvas").bounding_box()["width"] > 340
    it.event("e2").tap()
    expect(it.step("boil water")).to_be_attached()
    it.page.get_by_text("Download", exact=True).tap()
    expect(it.page.get_by_text("Script as GraphML")).to_be_in_viewport(ratio=1)
    assert it.page.evaluate("document.documentElement.scrollWidth") == 390


def test_confident_events_are_accepted_in_bulk(bench, edit):
    edit("merge", events=["e1", "e2"])
    edit("merge", events=["e3", "e4"])
    it = bench()
    it.click("Accept 2 confident events")
    it.page.get_by_role("checkbox").first.uncheck()
    it.click("Accept")
    expect(it.page.get_by_text("1 of 3 events confirmed")).to_be_visible()
    assert load_review(it.scenario).working.confirmed == {"e3"}


def test_the_graph_shows_the_steps_behind_it_and_its_order_can_be_edited(bench, edit):
    edit("move", steps=keys("enjoy"))
    it = bench("")
    it.page.get_by_label("Events from").fill("2")
    expect(it.event("e6")).to_have_count(0)
    assert "rare=2" in it.page.url
    it.page.get_by_label("Full graph").check()
    expect(it.page.get_by_label("Edges from")).to_be_visible()
    it.page.get_by_label("Edges from").click()
    it.press("l")
    expect(it.event("e1")).to_have_class(SELECTED)
    it.step("fill kettle").click()
    it.press("n")
    expect(it.event("e7")).to_have_class(SELECTED)
    it.press("z")
    expect(it.event("e7")).to_have_count(0)

    before = it.event("e2").bounding_box()
    it.click("Zoom in")
    it.page.mouse.move(320, 200)
    it.page.mouse.down()
    it.page.mouse.move(420, 200)
    it.page.mouse.up()
    after = it.event("e2").bounding_box()
    assert after["width"] > 1.2 * before["width"] and after["x"] > before["x"] + 50
    it.click("Fit")

    it.event("e2").click()
    expect(it.step("boil water")).to_be_visible()
    box = it.page.locator(".edge[data-before=e2][data-after=e3] polygon").bounding_box()
    it.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + 1)
    expect(it.page.get_by_text("4 sequences in this order").last).to_be_visible()
    it.click("Reverse")
    assert is_before(it.script, "e3", "e2")
    expect(it.page.get_by_text("4 sequences the other way round")).to_be_visible()
    it.click("Remove order")
    assert not is_before(it.script, "e3", "e2") and not is_before(it.script, "e2", "e3")


def test_the_views_share_a_selection_that_the_url_keeps(bench, edit):
    edit("leave_out", steps=keys("fill kettle"))
    edit("order", first="e4", second="e3")
    it = bench()
    expect(it.step("Boil the water")).to_contain_text("×2")
    it.step("Boil the water").click()
    it.click("Table", "link")
    it.click("Pin sequence 3")
    it.page.reload()
    expect(it.page.locator("td .selected")).to_have_text(["2Boil the water", "2boil the water"])
    expect(it.page.locator("thead .pinned .out-of-order")).to_have_text("3get a tea bag")
    expect(it.page.locator("td.differs")).to_have_count(3)
    it.step("Get a mug").click()
    it.step("find a tea bag").click(modifiers=["Shift"])
    expect(it.page.locator("td .selected")).to_have_count(3)
    it.step("enjoy").drag_to(it.event("e4"))
    assert it.home("enjoy") == "e4"
    it.press("1")
    expect(it.event("e4")).to_have_class(re.compile("in-focus"))


def test_participants_are_edited_in_the_same_way(bench):
    it = bench("?view=participants")
    noun = it.page.locator("[data-noun=kettle]")
    noun.click()
    it.press("n")
    assert nouns_by_label(it.script)["kettle"] == {"kettle"}
    it.press("a")
    it.answer("Pot")
    expect(it.page.locator("[data-noun=pot]")).to_be_visible()
    it.settle()
    it.press("r")
    it.answer("boiler")
    assert nouns_by_label(it.script)["boiler"] == {"kettle", "pot"}
    it.page.locator("[data-noun=cup]").drag_to(it.page.get_by_label("boiler"))
    assert nouns_by_label(it.script)["mug"] == {"mug"}
    it.press("m")
    it.answer("mug")
    assert nouns_by_label(it.script)["mug"] == {"mug", "cup", "kettle", "pot"}
    it.press("x")
    assert set(nouns_by_label(it.script)) == {"water", "tea bag"}


def test_text_stays_text_in_every_view(bench, edit):
    edit("move", steps=keys(HOSTILE))
    edit("rename_participant", participant="p1", label=HOSTILE)
    it = bench("?event=e6")
    expect(it.event("e6")).to_contain_text(HOSTILE)
    for key in "1234":
        it.press(key)
        expect(it.page.locator("#view").get_by_text(HOSTILE, exact=True).last).to_be_visible()
    it.press("2", "m")
    expect(it.page.get_by_role("dialog")).to_contain_text(HOSTILE)
    expect(it.page.locator("#view script, dialog script")).to_have_count(0)


def test_two_people_never_overwrite_each_other_silently(bench, edit, colleague):
    it = bench()
    it.press("l", "r")
    edit("rename", event="e1", label="theirs", user=colleague)
    it.answer("mine")
    expect(it.page.locator("#notice")).to_contain_text(
        'second renamed an event, which touched "theirs"'
    )
    expect(it.event("e1")).to_contain_text("theirs")
    expect(it.page.get_by_role("dialog").get_by_role("textbox")).to_have_value("mine")
    it.press("Enter")
    assert it.script.events[0].label == "mine"
    expect(it.page.locator("#notice .refused")).to_have_count(0)

    it.page.context.set_offline(True)
    it.event("e2").drag_to(it.event("e1"))
    it.step("enjoy").drag_to(it.event("e4"))
    edit("rename", event="e2", label="heat", user=colleague)
    it.page.context.set_offline(False)
    assert (it.home("boil water"), it.home("enjoy")) == ("e2", "e4")
    expect(it.page.locator("#notice")).to_contain_text("An earlier edit failed")

    edit("rename", event="e4", label="fill the mug", user=colleague)
    it.press("z")
    expect(it.page.locator("#notice")).to_contain_text('"moved 1 step" was not undone')


def test_what_is_done_while_an_edit_waits_acts_on_what_the_reviewer_saw(bench, edit, colleague):
    it = bench()
    notice, held = it.page.locator("#notice"), []

    def hold(text):
        intercept_once(it.page, "**/edit/*", lambda route: held.append(route))
        with it.page.expect_request("**/edit/*"):
            it.step(text).click()
            it.page.keyboard.down("c")
        it.page.keyboard.down("c")  # The key repeats.
        it.page.keyboard.up("c")

    hold("Get a mug")
    for text in ("fill kettle", "enjoy"):
        it.step(text).click()
        it.press("x")
    it.event("e2").click()
    it.press("x")
    edit("rename", event="e2", label="unseen", user=colleague)
    held.pop().continue_()
    assert [it.home(text) for text in ("fill kettle", "enjoy", "get a cup")] == [None, None, "e3"]
    expect(notice).to_contain_text('touched "unseen"')
    assert it.scenario.decisions.filter(kind="edit").count() == 4

    hold("get a cup")
    it.step("Drink").drag_to(it.event("e4"))
    held.pop().fulfill(status=500)
    assert it.home("Drink") == "e4"
    expect(notice).to_contain_text("An earlier edit failed. The server answered 500")


def test_an_edit_outlasts_a_lost_reply_a_cut_network_and_an_ended_session(
    bench, reviewer, colleague
):
    it = bench()
    notice, context = it.page.locator("#notice"), it.page.context
    intercept_once(it.page, "**/edit/*", lambda route: (route.fetch(), route.abort()))
    it.step("enjoy").click()
    it.press("n")
    assert it.home("enjoy") == "e6"
    assert it.scenario.decisions.filter(kind="edit").count() == 1

    context.set_offline(True)
    it.press("r")
    it.answer("savour")
    expect(it.page.get_by_role("dialog")).to_contain_text("The server can't be reached")
    with it.page.expect_event("dialog") as warning:
        it.page.evaluate("setTimeout(() => location.reload())")
    warning.value.dismiss()

    context.clear_cookies()
    context.set_offline(False)
    expect(notice).to_contain_text("Your session has ended")
    log_in(context, it.page.url, colleague)
    context.request.get(it.page.url)
    expect(notice).to_contain_text("second is logged in now")
    log_in(context, it.page.url, reviewer)
    assert holder(it.script, "enjoy").label == "savour"
    expect(notice).to_have_text("Renamed an event.")


def test_a_read_only_person_can_look_but_not_edit(bench, person):
    it = bench(user=person("visitor", Role.READ_ONLY))
    it.press("l", "x")
    expect(it.event("e1")).to_have_class(SELECTED)
    expect(it.page.get_by_role("button", name=re.compile("Realign|Merge|Undo"))).to_have_count(0)
    assert it.home("fill kettle") == "e1"


def test_aligning_realigning_comparing_restoring_and_approving(bench, tea, admin_user):
    tea.versions.all().delete()
    it = bench(user=admin_user)
    it.click("Align")
    expect(it.page.get_by_role("progressbar")).to_be_visible()
    run_jobs()
    it.page.locator(".outline li").first.click()
    it.press("r")
    it.answer("my label")
    assert it.script.events[0].label == "my label"

    it.page.get_by_text("Settings", exact=True).click()
    it.page.get_by_label("Granularity").fill("2")
    it.click("Realign with these settings")
    expect(it.page.get_by_role("button", name="Cancel")).to_be_visible()
    run_jobs()
    it.click("See what changed", "link")
    expect(it.page.get_by_text("to the script as it is now")).to_be_visible()
    assert current_script(tea).provenance["granularity"] == 2

    it.click("History", "link")
    it.click("Approve the script as it is now")
    it.click("Restore version 1")
    it.click("Version 2 approved, changed since", "link")
    it.click("Events", "link")
    expect(it.page.locator(".outline")).to_contain_text("my label")
    expect(it.page.get_by_text("You can look, but not edit")).to_be_visible()
    assert "my label" in [event.label for event in load_script(release_version(tea)).events]
    assert "my label" not in [event.label for event in current_script(tea).events]


def test_two_reviewers_work_independently_and_settle_their_differences(
    bench, edit, reviewer, colleague
):
    for user, target in ((reviewer, "e3"), (colleague, "e4")):
        it = bench("reviewers/", user)
        it.click("Start my own pass")
        it.event("e2").drag_to(it.event("e1"))
        expect(it.event("e2")).to_have_count(0)
        it.step("enjoy").drag_to(it.event(target))
        assert (it.home("boil water"), it.home("enjoy")) == ("e2", "e5")
        it.click("Reviewers", "link")
        it.click("Finish my pass")
    expect(it.page.get_by_text("95.5%")).to_be_visible()
    it.click("Adopt what both agree on")
    expect(it.page.get_by_text("Adopt what both agree on")).to_have_count(0)
    it.page.set_viewport_size({"width": 1200, "height": 250})
    intercept_once(it.page, "**/settle/", lambda route: route.abort())
    it.page.once("dialog", lambda alert: alert.dismiss())
    with it.page.expect_event("dialog"):
        it.click("Use this")
    edit("confirm", steps=keys("enjoy"))
    it.click("Use this")
    expect(it.page.get_by_text("Nothing was changed")).to_be_in_viewport()
    it.click("Use this")
    expect(it.page.get_by_text("In the shared script")).to_be_visible()
    script = current_script(it.scenario)
    assert (holder(script, "boil water").id, holder(script, "enjoy").id) == ("e1", "e3")


def test_an_undo_on_the_questions_tab_is_not_repeated_when_its_reply_was_lost(bench, edit):
    edit("rename", event="e1", label="kept")
    edit("rename", event="e2", label="undone")
    it = bench("questions/")
    intercept_once(it.page, "**/reply/", lambda route: (route.fetch(), route.abort()))
    with it.page.expect_event("requestfailed"):
        it.press("z")
    expect(it.page.get_by_role("alert")).to_contain_text("can't be reached")
    with it.page.expect_response("**/reply/"):
        it.press("z")
    expect(it.page.get_by_role("alert")).to_be_hidden()
    assert [event.label for event in current_script(it.scenario).events[:2]] == [
        "kept",
        "boil the water",
    ]
