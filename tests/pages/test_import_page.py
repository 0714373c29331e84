import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from acquisition.models import Step
from tests.support.data import TEA

pytestmark = pytest.mark.browser


@pytest.fixture
def choose(owner_page, live_server):
    owner_page.goto(f"{live_server.url}/admin/import/")
    owner_page.get_by_label("Scenario").fill("making tea")

    def choose_file(content, name="a.csv"):
        data = content.encode() if isinstance(content, str) else content
        file = {"name": name, "mimeType": "text/plain", "buffer": data}
        owner_page.locator("[name=files]").set_input_files(file)
        return owner_page

    return choose_file


def press_import(page):
    page.get_by_role("button", name="Import").click()


def test_the_columns_can_be_corrected_in_the_preview(choose):
    page = choose('Who,"A ""B""","C\nD"\nsomeone@example.org,boil water,drink tea\n')
    expect(page.get_by_role("alert")).to_contain_text("no other clearly holds the steps")
    expect(page.get_by_role("alert")).not_to_contain_text("--")
    page.locator("#role-2").select_option("One step")
    expect(page.get_by_role("alert")).to_contain_text('"sequence" is missing')
    page.locator("#role-3").select_option("One step")
    expect(page.get_by_text("Would add 1 scenario, 1 sequence, 2 steps.")).to_be_visible()
    press_import(page)
    message = page.get_by_text("Added 1 scenario, 1 sequence, 2 steps.").locator("..")
    expect(message).to_contain_text('Not imported: "Who"')
    expect(message).to_contain_text("boil water > drink tea")


def test_columns_with_one_title_get_their_own_roles(choose):
    page = choose("Step 1,Step 2,Step 1,Step 2\nboil,pour,wait,board\n")
    for number in (3, 4):
        with page.expect_response("**/import/"):
            page.locator(f"#role-{number}").select_option("One step")
    expect(page.get_by_text("Would add")).to_be_visible()
    press_import(page)
    expect(page.get_by_text("Added")).to_be_visible()
    assert [step.text for step in Step.objects.all()] == ["wait", "board"]


def test_an_unclear_consent_waits_for_the_answer_that_gives_it(choose):
    page = choose("Consent,steps\n1,boil|pour\n2,heat|sip\n")
    expect(page.get_by_role("alert")).to_contain_text("asks for consent")
    page.get_by_role("checkbox", name="1").check()
    expect(
        page.get_by_text('Left out 1 row with no consent, by the column "Consent"')
    ).to_be_visible()
    press_import(page)
    expect(page.get_by_text("Added 1 scenario, 1 sequence, 2 steps.")).to_be_visible()


def test_pressing_import_settles_no_doubt(choose):
    page = choose("prompt,steps\nA,boil|pour\nB,wait|board\n")
    expect(page.get_by_role("alert")).to_contain_text("varies like a scenario")
    with page.expect_navigation():
        press_import(page)
    expect(page.get_by_role("alert")).to_contain_text("varies like a scenario")
    assert not Step.objects.exists()


def test_a_column_that_leaves_out_rows_can_be_ignored(choose):
    page = choose("Finished,steps\nTrue,boil|pour\nFalse,heat|sip\n")
    expect(page.get_by_text("Would add 1 scenario, 1 sequence")).to_be_visible()
    page.locator("#role-1").select_option("Not imported")
    expect(page.get_by_text("Would add 1 scenario, 2 sequences")).to_be_visible()


def test_an_encoding_can_be_named(choose):
    page = choose("Step 1;Step 2\nia o cană;toarnă apa".encode("cp1250"))
    expect(page.get_by_role("alert")).to_contain_text("encoding is unclear")
    page.get_by_label("Encoding").select_option("cp1250")
    expect(page.locator("li", has_text="toarnă apa")).to_be_visible()


def test_a_cut_network_hides_the_old_preview_until_it_is_renewed(choose):
    page = choose(TEA)
    expect(page.get_by_text("Would add")).to_be_visible()
    page.context.set_offline(True)
    page.get_by_label("Text files hold stories").check()
    expect(page.get_by_role("alert")).to_contain_text("can't be reached")
    expect(page.get_by_text("Would add")).to_be_hidden()
    page.context.set_offline(False)
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_text("Would add")).to_be_visible()
    expect(page.get_by_role("alert")).to_be_hidden()


def test_after_an_ended_session_one_logs_in_beside_and_goes_on(choose):
    Session.objects.all().delete()
    page = choose(TEA)
    expect(page.get_by_role("alert")).to_contain_text("Your session has ended")
    expect(page.locator("[type=password]")).to_have_count(0)
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Log in").click()
    opened.value.locator("[name=username]").fill("admin")
    opened.value.locator("[name=password]").fill("password")
    with opened.value.expect_navigation():
        opened.value.locator("[name=password]").press("Enter")
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_text("Would add")).to_be_visible()
    press_import(page)
    expect(page.get_by_text("Added")).to_be_visible()


def test_importing_only_stories_leads_to_them(choose):
    page = choose('{"id": "1", "text": "I boiled the water."}', "a.jsonl")
    press_import(page)
    expect(page.get_by_text("I boiled the water.")).to_be_visible()
