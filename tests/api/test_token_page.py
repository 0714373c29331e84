import pytest
from playwright.sync_api import expect

from scriptloom.models import ApiToken


@pytest.mark.browser
def test_reloading_the_page_makes_no_second_token(owner_page, live_server):
    def make():
        owner_page.get_by_label("What it is for").fill("notebook")
        owner_page.get_by_role("button", name="Make a token").click()
        expect(owner_page.locator("#secret")).to_be_visible()

    owner_page.goto(f"{live_server.url}/admin/api/")
    make()
    owner_page.reload()
    expect(owner_page.get_by_text("That token is made already")).to_be_visible()
    assert ApiToken.objects.count() == 1
    make()
    assert ApiToken.objects.count() == 2
