import pytest
from lxml import html

from acquisition.models import Sequence, Story
from loomcore.jobs.queue import cancel
from loomcore.models import Job
from loomcore.storage.scratch import Scratch
from tests.erasure.writers import PAT, SAM, steps_of, store_steps, words_left
from tests.stories.tales import store_stories
from tests.support.data import person_with

pytestmark = pytest.mark.django_db(transaction=True)

PAGE = "/admin/erase/"


def choose(client, row):
    url = f"/admin/acquisition/{row._meta.model_name}/"
    return client.post(url, {"action": "erase_writers", "_selected_action": row.pk})


def test_an_id_that_several_can_have_erases_only_what_is_ticked(admin_client):
    store_steps(steps_of(1, "<b>assam</b>"), steps_of(1, "mocha", "coffee"))
    page = html.fromstring(admin_client.post(PAGE, {"contributor": "1"}).text)
    (box,) = page.xpath("//label[contains(., '<b>assam</b>')]/input")
    asked = {"contributor": "1", "confirmed": ""}
    assert "Nothing was erased" in admin_client.post(PAGE, asked).text
    done = admin_client.post(PAGE, asked | {"also": box.get("value")}, follow=True)
    assert "Erased 1 imported sequence." in done.text and "Not finished" not in done.text
    assert words_left() == ["mocha"]


@pytest.mark.parametrize(("model", "left"), [(Sequence, "oolong"), (Story, "assam")])
def test_the_lists_lead_to_a_page_that_asks_first(admin_client, model, left):
    store_steps(steps_of(PAT, "assam"))
    store_stories({SAM: "I drank oolong."})
    url = choose(admin_client, model.objects.get()).url
    assert "This will go" in admin_client.get(url).text
    assert len(words_left()) == 2
    admin_client.post(url, {"confirmed": ""})
    assert words_left() == [left]


@pytest.mark.parametrize("role", ["reviewer", "read-only"])
def test_only_an_owner_erases(client, role):
    store_steps(steps_of(PAT, "assam"))
    client.force_login(person_with(role))
    assert "erase_writers" not in client.get("/admin/acquisition/sequence/").text
    url = f"{PAGE}?sequence={Sequence.objects.get().pk}"
    assert client.post(url, {"confirmed": ""}).status_code == 403
    assert words_left() == ["assam"]


@pytest.mark.parametrize("query", ["sequence=x", "story=-1", "story=99999999999999999999"])
def test_a_bad_address_gets_a_message(admin_client, query):
    assert "whole number" in admin_client.get(f"{PAGE}?{query}").text


def test_the_page_says_that_an_erasure_is_unfinished_until_it_is(admin_client):
    store_steps(steps_of(PAT, "assam"))
    asked = {"contributor": PAT, "confirmed": ""}
    with Scratch():
        page = admin_client.post(PAGE, asked, follow=True).text
        assert "may still have the text" in page and "Erased 1" not in page
        cancel(Job.objects.get(kind="finish-erasure"))
    assert "Not finished" in admin_client.get(PAGE).text
    assert "Not finished" not in admin_client.post(PAGE, asked, follow=True).text


@pytest.mark.browser
def test_erasing_from_the_list_of_sequences_in_a_browser(owner_page, live_server):
    store_steps(steps_of(PAT, "assam"), steps_of(SAM, "water"), steps_of(PAT, "mocha", "coffee"))
    owner_page.goto(f"{live_server.url}/admin/acquisition/sequence/?q=assam")
    owner_page.locator('[name="_selected_action"]').check()
    owner_page.locator('select[name="action"]').select_option("erase_writers")
    owner_page.locator('button[name="index"]').click()
    owner_page.get_by_label("pour the mocha").check()
    owner_page.get_by_role("button", name="Erase for good").click()
    owner_page.get_by_text("Erased 2 imported sequences.").wait_for()
    assert words_left() == ["water"]
