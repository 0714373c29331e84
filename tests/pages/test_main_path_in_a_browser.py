import json
import zipfile

import pytest
from playwright.sync_api import expect

from tests.support.data import SAMPLE

pytestmark = pytest.mark.browser
expect.set_options(timeout=60_000)


def test_import_align_see_and_export(project, page):
    server = project.serve()
    page.goto(server.url)
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(server.password)
    page.get_by_role("button", name="Log in").click()

    page.get_by_role("link", name="Import files").click()
    page.locator("[name=files]").set_input_files(SAMPLE)
    expect(page.get_by_text("Would add 3 scenarios, 90 sequences")).to_be_visible()
    page.get_by_role("button", name="Import").click()

    row = page.locator("tr", has_text="making tea")
    row.get_by_role("button", name="Align").click()
    expect(row.get_by_text("Aligned", exact=True)).to_be_visible()
    row.get_by_role("link", name="making tea").click()
    expect(page.locator("svg text", has_text="kettle").first).to_be_visible()

    page.goto(f"{server.url}/admin/export/")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download Scripts").click()
    script = json.loads(zipfile.ZipFile(download.value.path()).read("making-tea.json"))
    assert script["sequences"] == 30
