"""The owner's pages for people and pay, in Chromium."""

import pytest
from playwright.sync_api import expect

from acquisition.models import Sequence
from tests.campaigns.paying import finished

pytestmark = [pytest.mark.browser, pytest.mark.django_db(transaction=True)]


def test_an_export_is_uploaded_and_withdrawn_work_is_kept_on_a_phone(live_server, owner_page):
    campaign, page = finished("a" * 24, "b" * 24), owner_page
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(f"{live_server.url}/admin/campaigns/{campaign.pk}/pay/")
    export = f"Participant id,Status\n{'a' * 24},APPROVED\n{'b' * 24},RETURNED\n".encode()
    upload = {"name": "export.csv", "mimeType": "text/csv", "buffer": export}
    page.get_by_label("Prolific's export").set_input_files(upload)
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_role("status")).to_contain_text("Their work is left out")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.get_by_role("status").get_by_role("link", name="People").click()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Keep their work").click()
    expect(page.get_by_role("button", name="Leave out")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert Sequence.objects.filter(included=True).count() == 2
    page.get_by_role("link", name="Pay", exact=True).click()
    page.get_by_role("button", name="Pay anyway").click()
    expect(page.get_by_role("button", name="Make an approval file (1 due)")).to_be_visible()
