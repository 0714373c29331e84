"""The Prolific tab: a whole study in a browser, and what a second request does."""

from decimal import Decimal

import pytest
from django.test import Client
from lxml import html
from playwright.sync_api import expect

from acquisition.services.campaigns.setup import create_campaign, save_campaign
from acquisition.services.payments.ledger import add_bonus
from acquisition.services.studies.drafts import create_draft
from loomcore.models import Job
from tests.prolific.running import WHY, checked, finish, ledger, let_time_pass
from tests.support.data import person_with
from tests.support.prolific import TOKEN


def tab_of(campaign):
    return f"/admin/campaigns/{campaign.pk}/prolific/"


def seal_in(response):
    return html.fromstring(response.text).xpath("string(//input[@name='seal']/@value)")


@pytest.mark.browser
def test_a_whole_study_in_a_browser(prolific, campaign, live_server, owner_page):
    page = owner_page
    page.on("dialog", lambda dialog: dialog.accept())

    def press(name):
        page.get_by_role("button", name=name).click()

    def go_to(tab):
        page.get_by_label("Campaign", exact=True).get_by_role("link", name=tab).click()

    def confirm(total):
        expect(page.locator("#total")).to_have_text(total)
        page.locator("#confirm").dblclick()

    def decline(name):
        page.get_by_role("row", name=name).get_by_role("link", name="Return or reject").click()

    page.goto(f"{live_server.url}/admin/campaigns/{campaign.pk}/")
    page.get_by_role("link", name="create the study from here").click()
    press("Create the draft")
    expect(page.locator("#study-cost")).to_have_text("£3.36")
    press("Publish")
    confirm("£3.36")
    status = page.locator("#study-status")
    expect(status).to_have_text("Active")
    press("Pause the study")
    expect(status).to_have_text("Paused")
    press("Resume the study")
    expect(status).to_have_text("Active")

    page.get_by_label("How many more places").fill("7")
    finish(prolific, campaign, "p-ann", "p-bob", "p-cy", "p-di")
    checked(campaign)
    expect(page.locator("#study-places")).to_have_text("4 of 4")
    expect(page.get_by_label("How many more places")).to_have_value("7")
    expect(page.get_by_role("row", name="p-ann")).to_contain_text("in 20 days")

    go_to("Answers")
    page.locator("article").first.get_by_role("button", name="Exclude").click()
    press("Add 1 place")
    confirm("£0.84")
    expect(page.locator("#study-places")).to_have_text("4 of 5")
    finish(prolific, campaign, "p-ed")

    decline("p-cy")
    page.get_by_label("Reason", exact=True).fill("Withdrew consent")
    press("Ask to return")
    expect(page.get_by_role("row", name="p-cy")).to_contain_text("Asked to return")
    prolific.leave("p-cy")
    decline("p-di")
    page.get_by_label("Category").select_option("FAILED_CHECK")
    page.get_by_label("Message to them").fill(WHY)
    press("Reject")
    page.get_by_role("row", name="p-ann").get_by_role("button", name="Approve").click()
    confirm("£0.84")
    press("Approve the 2 due")
    confirm("£1.68")
    expect(page.get_by_text("No submission awaits review")).to_be_visible()

    go_to("Pay")
    page.get_by_label("Name").fill("thanks")
    page.get_by_label("Amount in GBP").fill("0.50")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_text("Added 3 payments")).to_be_visible()
    go_to("Prolific")
    prolific.fail("pay_bonuses", 504)
    press("Pay the bonuses")
    confirm("£2.10")
    expect(page.get_by_role("heading", name="Result unknown")).to_be_visible()
    let_time_pass()
    press("Prolific doesn't show them")
    expect(page.get_by_text("are due again")).to_be_visible()
    press("Pay the bonuses")
    confirm("£2.10")
    press("Stop the study")
    expect(status).to_have_text("Completed")

    amounts = (("reward", 60), ("bonus", 50))
    expected = {(x, kind): y for x in ("p-ann", "p-bob", "p-ed") for kind, y in amounts}
    assert ledger() == prolific.paid() == expected
    assert TOKEN not in page.content()


def test_a_stale_or_replayed_confirmation_pays_nothing(prolific, approved, admin_client):
    address = f"{tab_of(approved)}spend/bonuses/"
    stale = seal_in(admin_client.post(address))
    add_bonus(approved, "best", Decimal(1), ["ann"])
    again = admin_client.post(address, {"seal": stale})
    assert "this click sent nothing" in again.text and "£2.80" in again.text
    assert admin_client.get(address, {"seal": seal_in(again)}).status_code == 405
    assert "pay_bonuses" not in prolific.calls
    for _ in range(2):
        admin_client.post(address, {"seal": seal_in(again)})
    assert prolific.calls.count("pay_bonuses") == 1
    assert ledger() == prolific.paid()


def test_only_owners_reach_the_study(prolific, approved, admin_client):
    seal = seal_in(admin_client.post(f"{tab_of(approved)}spend/bonuses/"))
    (reviewer := Client()).force_login(person_with("reviewer"))
    prolific.calls.clear()
    for part in ("", "notices/", "do/stop/", "spend/bonuses/", "attempts/1/", "submissions/1/"):
        assert reviewer.post(tab_of(approved) + part, {"seal": seal}).status_code == 403
    poll = Job.objects.get(kind="poll-prolific")
    assert reviewer.post(f"/admin/jobs/{poll.pk}/cancel/").status_code == 403
    assert not prolific.calls


def test_pages_call_nobody_and_say_what_differs_in_plain_text(prolific, campaign, admin_client):
    create_draft(campaign, title="<script>alert(1)</script>")
    save_campaign(campaign, reward=Decimal(1))
    prolific.calls.clear()
    pages = [admin_client.get(tab_of(campaign) + part).text for part in ("", "notices/")]
    assert all("promises £1.00, but Prolific pays £0.60" in page for page in pages)
    assert "&lt;script&gt;alert(1)" in pages[0] and "<script>alert" not in pages[0]
    assert not prolific.calls


def test_a_refused_form_keeps_what_was_typed(prolific, campaign, admin_client):
    typed = {"title": "Tea at home", "places": "two"}
    page = admin_client.post(f"{tab_of(campaign)}do/create/", typed).text
    assert "must be a whole number" in page and 'value="Tea at home"' in page


def test_without_a_token_the_tab_explains_and_the_files_work(
    prolific, approved, admin_client, monkeypatch
):
    monkeypatch.delenv("SCRIPTLOOM_PROLIFIC_TOKEN")
    other = create_campaign("other", "steps", ["making tea"], platform="prolific")
    for campaign in (approved, other):
        assert "SCRIPTLOOM_PROLIFIC_TOKEN" in admin_client.get(tab_of(campaign)).text
    pay = f"/admin/campaigns/{approved.pk}/pay/files/"
    admin_client.post(pay, {"bonus": ""})
    assert admin_client.post(f"{pay}{approved.payouts.get().pk}/").text == "ann,0.50\nbob,0.50\n"


def test_a_file_lacks_what_was_paid_or_returned_since_the_last_check(
    prolific, approved, admin_client
):
    finish(prolific, approved, "cy")
    add_bonus(approved, "thanks", Decimal("0.50"))
    prolific.give_bonus(prolific.of("ann"), 50)
    prolific.leave("cy")
    pay = f"/admin/campaigns/{approved.pk}/pay/files/"
    admin_client.post(pay, {"bonus": ""})
    assert admin_client.post(f"{pay}{approved.payouts.get().pk}/").text == "bob,0.50\n"
    prolific.fail("get_study", "drop")
    assert "checked first" in admin_client.post(pay, follow=True).text


def test_the_campaigns_own_buttons_keep_the_study_in_line(prolific, live, admin_client):
    page = admin_client.post(f"/admin/campaigns/{live.pk}/state/close/", follow=True)
    assert "Its study is paused on Prolific" in page.text
    assert prolific.study["status"] == "PAUSED"
