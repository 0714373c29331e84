"""The pages in Chromium."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from acquisition.contributors.entries import story_length
from acquisition.models import Assignment, Step
from acquisition.quality.flags import flag_keys
from benchmarks.campaign_chatbots import pasted_steps
from tests.campaigns.abroad import JAPANESE_STORY
from tests.campaigns.crowd import STEPS, Person, campaign_of, choice_campaign

pytestmark = [pytest.mark.browser, pytest.mark.django_db(transaction=True)]

PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
TALE = (
    "Yesterday afternoon I filled the kettle, waited patiently until it whistled, and poured the "
    "boiling water over some peppermint leaves in my grandmother's favourite porcelain teapot."
)
PASTE = """(field, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    const options = {clipboardData, bubbles: true, cancelable: true};
    field.dispatchEvent(new ClipboardEvent("paste", options));
}"""


@pytest.fixture
def start(live_server, new_page):
    violations = []

    def start(campaign, **options):
        page = new_page(**options)
        page.on("console", lambda m: "Content Security" in m.text and violations.append(m.text))
        page.goto(f"{live_server.url}{urlsplit(campaign.link).path}?PROLIFIC_PID=ann")
        page.get_by_role("button", name="I agree").click()
        page.wait_for_url("**/1/")
        return page

    yield start
    assert not violations


def write_steps(page, steps=STEPS):
    page.get_by_label("Step 1", exact=True).click()
    for step in steps:
        page.keyboard.insert_text(step)
        page.keyboard.press("Enter")


def shown_steps(page):
    return page.locator("[name=step]").evaluate_all("all => all.map(f => f.value).filter(Boolean)")


def stored_steps():
    return list(Step.objects.values_list("text", flat=True))


@pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "phone"])
@pytest.mark.parametrize("task", ["steps", "story", "link", "pair"])
def test_each_task_from_link_to_finish(start, task, device):
    is_choice = task in ("link", "pair")
    campaign = choice_campaign(task, attention_checks=1) if is_choice else campaign_of(task)
    page = start(campaign, **device)
    for assignment in Assignment.objects.order_by("number"):
        page.wait_for_url(f"**/{assignment.number}/")
        if task == "steps":
            write_steps(page)
        elif task == "story":
            page.get_by_label("Your story").fill("I made some tea 🍵. " * 30)
            expect(page.locator("#count")).to_contain_text("Words: 150")
        else:
            page.locator("[name=choice]").nth(1).check()
        if assignment.attention_word:
            page.get_by_label(campaign.wording.say(assignment.attention_word), exact=True).check()
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
        page.get_by_role("button", name="Send").click()
    expect(page.locator("#completion-code")).to_have_text(campaign.completion_code)
    assert {one.place for one in Assignment.objects.all()} == {"filled"}


def test_steps_are_pasted_inserted_moved_and_removed_by_keyboard(start):
    page = start(campaign_of())
    pasted = "1. Boil\r\n2) Pour\n\n- Stir\n1.5 cups of milk"
    page.get_by_label("Step 1", exact=True).evaluate(PASTE, pasted)
    assert shown_steps(page) == ["Boil", "Pour", "Stir", "1.5 cups of milk"] == pasted_steps(pasted)
    for key in ["Alt+ArrowUp", "ArrowUp", "Enter", "x", "Backspace", "Backspace", "Enter", "y"]:
        page.keyboard.press(key)
    page.get_by_role("button", name="Send").press("Enter")
    page.wait_for_selector("#completion-code")
    assert stored_steps() == ["Boil", "Pour", "y", "1.5 cups of milk", "Stir"]
    assert Assignment.objects.get().pasted == len(pasted)


def test_steps_move_by_touch(start):
    page = start(campaign_of(), **PHONE)
    write_steps(page, "abc")
    page.get_by_label("Step 3", exact=True).tap()
    for name in ("Move up", "Move up", "Move down"):
        page.get_by_role("button", name=name).tap()
    assert shown_steps(page) == ["a", "c", "b"]
    expect(page.get_by_label("Step 2", exact=True)).to_be_focused()


def test_a_draft_survives_a_reload_the_back_button_and_a_lost_connection(start):
    page = start(campaign_of())
    write_steps(page, STEPS[:3])
    page.reload()
    assert shown_steps(page) == STEPS[:3]
    page.go_back()  # The link leads straight back to the task.
    page.wait_for_url("**/1/")
    assert shown_steps(page) == STEPS[:3]
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_text("at least 5 steps")).to_be_focused()

    page.context.set_offline(True)
    for number in (4, 5):
        page.get_by_label(f"Step {number}", exact=True).fill(STEPS[number - 1])
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_text("No connection")).to_be_visible()
    page.context.set_offline(False)
    page.wait_for_selector("#completion-code")
    assert stored_steps() == STEPS
    assert page.evaluate("localStorage.length") == 0
    page.go_back()
    expect(page.get_by_role("heading")).to_have_text("This answer is stored")


@pytest.mark.parametrize("then", ["online", "reload", "wait"])
def test_a_draft_that_missed_the_server_reaches_it_without_more_typing(start, then):
    page = start(campaign_of())
    page.clock.install()
    page.route("**/draft/", lambda route: route.abort())
    with page.expect_event("requestfailed"):
        write_steps(page, STEPS[:3])
        page.clock.fast_forward(2_000)
    expect(page.locator("#saved")).to_be_empty()
    page.unroute("**/draft/")
    if then == "online":
        page.context.set_offline(True)
        page.context.set_offline(False)
    elif then == "reload":
        page.reload()
    else:
        page.clock.fast_forward(10_000)
    expect(page.locator("#saved")).to_have_text("Draft saved.")
    assert list(filter(None, Assignment.objects.get().draft["step"])) == STEPS[:3]


def test_without_javascript_enter_sends_nothing_and_a_draft_can_be_saved(start):
    page = start(campaign_of(), java_script_enabled=False, **PHONE)
    for number, step in enumerate(STEPS, 1):
        page.get_by_label(f"Step {number}", exact=True).fill(step)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Save a draft").click()
    expect(page.get_by_text("Draft saved.")).to_be_in_viewport()
    assert stored_steps() == []
    page.get_by_role("button", name="Send").click()
    page.wait_for_selector("#completion-code")
    assert stored_steps() == STEPS


def test_a_mistake_goes_once_the_answer_changes(start):
    page = start(campaign_of())
    write_steps(page, STEPS[:3])
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_text("You have 3")).to_be_visible()
    page.get_by_label("Step 4", exact=True).fill(STEPS[3])
    expect(page.get_by_text("You have 3")).to_be_hidden()
    page.reload()
    assert shown_steps(page) == STEPS[:4]
    expect(page.get_by_text("You have 3")).to_be_hidden()


def test_a_changed_choice_counts_once_it_is_sent_and_the_page_says_so(start):
    page = start(choice_campaign())
    page.get_by_label("same action").check()
    expect(page.locator("#saved")).to_have_text("Draft saved.")
    page.get_by_role("button", name="Send").click()
    page.get_by_role("link", name="Previous task").click()
    page.wait_for_url("**/1/")
    page.get_by_label("neither").check()
    expect(page.locator("#saved")).to_have_text("Your change counts once you send it.")
    page.get_by_role("button", name="Send").click()
    page.wait_for_url("**/2/")
    assert Assignment.objects.get(number=1).label == "either"


def test_a_replaced_tab_says_so_and_gives_its_text_back(start):
    page = start(campaign := campaign_of())
    Person(campaign, SESSION_ID="second")
    write_steps(page)
    expect(page.get_by_text("opened again in another tab")).to_be_visible()
    expect(page.locator("#saved")).to_be_empty()
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_label("what you wrote")).to_have_value("\n".join(STEPS))
    assert page.evaluate("localStorage.length") == 0


def by_keys(page, word):
    page.keyboard.type(word)


def by_swiping(page, word):
    page.keyboard.insert_text(word)


def by_input_method(page, word):
    session = page.context.new_cdp_session(page)
    session.send("Input.imeSetComposition", {"text": "x", "selectionStart": 1, "selectionEnd": 1})
    session.send("Input.insertText", {"text": word})


def by_script(page, word):
    page.evaluate(
        """word => {
            document.activeElement.value += word;
            const options = {bubbles: true, inputType: "insertText"};
            document.activeElement.dispatchEvent(new InputEvent("input", options));
        }""",
        word,
    )


def is_typed():
    answer = Assignment.objects.get()
    return not flag_keys(len(answer.story.text), answer.key_presses)


@pytest.mark.parametrize("write", [by_keys, by_swiping, by_input_method, by_script])
def test_every_way_of_typing_is_counted_and_a_script_is_not(start, write):
    page = start(campaign_of("story", min_words=20))
    page.get_by_label("Your story").click()
    for word in TALE.split():
        write(page, f"{word} ")
    page.get_by_role("button", name="Send").click()
    page.wait_for_selector("#completion-code")
    assert is_typed() == (write != by_script)


@pytest.mark.parametrize("scripts", [(True, True), (True, False), (False, True), (False, False)])
def test_the_count_follows_a_draft_through_a_reload_and_to_a_second_device(
    start, new_page, scripts
):
    page = start(campaign_of("story", min_words=20), java_script_enabled=scripts[0])
    half = len(TALE) if scripts[1] else 3
    page.get_by_label("Your story").press_sequentially(TALE[:half])
    if scripts[0]:
        page.reload()
        page.get_by_label("Your story").press("Space")
    else:
        page.get_by_role("button", name="Save a draft").click()
    expect(page.locator("#saved")).to_have_text("Draft saved.")
    second = new_page(java_script_enabled=scripts[1])
    second.goto(page.url)
    second.get_by_label("Your story").press("Control+End")
    second.keyboard.type(TALE[half:])
    second.get_by_role("button", name="Send").click()
    second.wait_for_selector("#completion-code")
    assert is_typed()
    assert (Assignment.objects.get().key_presses is not None) == scripts[1]


def test_the_queue_works_by_keyboard(owner_page, live_server):
    campaign = campaign_of()
    for name in "abcd":
        Person(campaign, name).finish()
    owner_page.goto(f"{live_server.url}/admin/campaigns/{campaign.pk}/answers/")
    for key in "eekaxjxe":
        owner_page.keyboard.press(key)
    expect(owner_page.locator("#queue-status")).to_have_text("Excluded 2.")
    expect(owner_page.get_by_role("link", name="Excluded (3)")).to_be_visible()
    included = Assignment.objects.order_by("id").values_list("sequence__included", flat=True)
    assert list(included) == [False, True, False, False]


def test_the_enter_that_ends_a_composition_adds_no_step(start):
    page = start(campaign_of())
    (first := page.get_by_label("Step 1", exact=True)).click()
    keyboard = page.context.new_cdp_session(page)
    for typed in ("y", "ゆ"):
        ends = {"selectionStart": 1, "selectionEnd": 1}
        keyboard.send("Input.imeSetComposition", {"text": typed, **ends})
    enter = {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229}
    keyboard.send("Input.dispatchKeyEvent", enter)
    page.keyboard.insert_text("湯")
    keyboard.send("Input.dispatchKeyEvent", enter)  # Safari sends it after the composition.
    expect(first).to_be_focused()
    expect(page.locator("[name=presses]")).to_have_value("3")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Step 2", exact=True)).to_be_focused()
    assert shown_steps(page) == ["湯"]


def test_the_page_counts_words_as_the_server_does(start):
    page = start(campaign_of("story"))
    for text in (JAPANESE_STORY, "我用 iPhone 订了2个披萨。", "ฉันต้มน้ำชงชา", "Tee für zwei"):
        page.get_by_label("Your story").fill(text)
        expect(page.locator("#count")).to_contain_text(f"Words: {story_length(text)} ")
