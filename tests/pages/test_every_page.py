"""Every page that links lead to from the overview: as each role, and on a phone."""

import re
from urllib.parse import parse_qsl, urldefrag, urljoin, urlsplit

import pytest
from django.db import transaction
from django.test import Client
from lxml import html

from alignment.formats.script_json import script_json
from loomcore.services.roles import Role
from prediction.models import StoredDraft
from scriptloom.services.access import issue_token
from scriptloom.services.releases import request_release
from tests.campaigns.crowd import Person, campaign_of
from tests.prediction.tea_stories import train
from tests.review.conftest import colleague, edit, person, reviewer, tea  # noqa: F401
from tests.review.small import small_script
from tests.stories.conftest import fix, story  # noqa: F401
from tests.stories.tales import TEXT, put_mapping, span, store_stories
from tests.support.data import TEA, collect
from textmapping.models import Mapping

pytestmark = [pytest.mark.english, pytest.mark.django_db(transaction=True)]

PHONE = {"width": 390, "height": 800}
LONG_WORD = "Teewasserkocherentkalkungsmittelnachfüllpackungsöffner"
# The script's table and the rows of tabs are meant to scroll sideways.
OUT_OF_REACH = """() =>
  [...document.querySelectorAll("#main :is(a, button, select, input, summary)")]
  .filter((one) => one.checkVisibility() && !one.closest("[data-pane], nav, svg, thead"))
  .filter((one) => one.getBoundingClientRect().right > innerWidth + 1)
  .map((one) => one.textContent.trim() || one.name)"""


@pytest.fixture
def study(tea, story, fix, edit, colleague, admin_user):  # noqa: F811
    """A project with something on nearly every page."""
    request_release("1.0")
    train()
    StoredDraft.objects.create(
        scenario=tea.name,
        name_key=tea.name_key,
        script=script_json(small_script()).decode(),
        event_count=5,
        sequences=[["boil water", LONG_WORD]],
        knew_scenario=False,
    )
    edit("rename", event="e1", label=LONG_WORD)
    for one in (story, *store_stories({LONG_WORD: TEXT})):
        put_mapping(one)
    votes = {"quota": 1, "tasks_each": 1, "items_each": 1, "attention_checks": 0}
    Person(campaign_of("mention", name=LONG_WORD, known_answers=0, **votes)).start().choose()
    fix("retype", "boiled", type="e2")
    fix("retype", "boiled", type="e3", user=colleague, independent=True)
    Mapping.objects.update(unmatched=[["feed cat", *span("fed"), "e1"]])
    collect(["boil water", f"write to {LONG_WORD}@example.org"])
    issue_token(admin_user, LONG_WORD)


def kind_of(address):
    """Pages that differ only in ids and in their parameters' values are of one kind."""
    parts = urlsplit(address)
    return re.sub(r"\d+", "1", parts.path), *sorted(name for name, _ in parse_qsl(parts.query))


def crawl(client):
    """Yields the address, the link's text and the response for one page of each kind."""
    waiting, seen = [("/admin/", "Overview")], set()
    while waiting:
        address, text = waiting.pop(0)
        if kind_of(address) in seen or not address.startswith("/admin/"):
            continue
        seen.add(kind_of(address))
        yield address, text, (response := client.get(address, follow=True))
        for link in parsed(response).xpath("//a[@href] | //*[@hx-get]"):
            target = urljoin(response.request["PATH_INFO"], link.get("hx-get") or link.get("href"))
            waiting.append((urldefrag(target).url, link.text_content().strip()))


def parsed(response):
    is_page = response.status_code == 200 and "text/html" in response["Content-Type"]
    return html.document_fromstring(f"{response.text} <p>" if is_page else "<p>")


def posts(address, page):
    """Yields the address and the fields that each button of the page would post."""
    for button in page.xpath("//form//button[not(@disabled or @type='button')]"):
        form = next(button.iterancestors("form"))
        target = button.get("formaction") or form.get("hx-post") or form.get("action") or ""
        method = button.get("formmethod") or form.get("method")
        if (method == "post" or form.get("hx-post")) and "logout" not in target:
            pressed = {button.get("name"): button.get("value", "")} if button.get("name") else {}
            yield urljoin(address, target), dict(form.form_values()) | pressed


def status_of_trial(client, address, fields):
    with transaction.atomic():
        status = client.post(address, fields).status_code
        transaction.set_rollback(True)
    return status


@pytest.mark.once
def test_no_role_is_offered_a_link_or_a_button_that_it_may_not_use(study, person):  # noqa: F811
    for role in Role:
        (client := Client()).force_login(person(role.value, role))
        pages, buttons, refused = list(crawl(client)), {}, []
        for address, text, response in pages:
            page = parsed(response)
            # Django answers with a page to look at where one may not change a row.
            is_locked = text == "Edit" and not page.xpath("//*[@name='_save']")
            if response.status_code >= 400 or is_locked:
                refused.append(address)
            buttons |= {kind_of(target): (target, x) for target, x in posts(address, page)}
        for target, fields in buttons.values():
            if status_of_trial(client, target, fields) > 400:
                refused.append(f"POST {target}")
        assert not refused, role
        assert len(pages) > 20 and buttons


@pytest.mark.browser
def test_no_page_is_wider_than_a_phone(study, admin_client, owner_page, live_server):
    page, too_wide = owner_page, {}
    page.set_viewport_size(PHONE)

    def measure(name):
        width = page.evaluate("document.documentElement.scrollWidth")
        if (controls := page.evaluate(OUT_OF_REACH)) or width > PHONE["width"]:
            too_wide[name] = width, controls

    pages = {
        kind_of(response.request["PATH_INFO"]): address
        for address, _, response in crawl(admin_client)
        if parsed(response).xpath("//*[@id='main']")
    }
    for address in pages.values():
        page.goto(live_server.url + address)
        measure(address)

    page.goto(f"{live_server.url}/admin/import/")
    table = TEA.replace("Boil", LONG_WORD).replace("text\n", f"text,{LONG_WORD}\n")
    file = {"name": f"{LONG_WORD}.csv", "mimeType": "text/csv", "buffer": table.encode()}
    page.locator("[name=files]").set_input_files(file)
    page.get_by_text("Would add").wait_for()
    measure("the import's preview")
    assert not too_wide, too_wide
    assert len(pages) > 30
