"""The tutorial on norms, in each of its three ways."""

import re
import shlex
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.data import SAMPLE, run_jobs

ROOT = Path(__file__).parents[2]
TUTORIAL = (ROOT / "docs" / "tutorial-norms.md").read_text()
FINDING = re.compile(r"desk</bdi></b> is mentioned by 0% of <bdi>home</bdi> and \d+% of <bdi>work")


def blocks(language):
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", TUTORIAL, re.DOTALL))


@pytest.mark.slow
@pytest.mark.once
def test_in_a_notebook(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(blocks("python"), names := {})
    assert FINDING.search(names["norms"]._repr_html_())
    assert FINDING.search((tmp_path / "tea-break" / "report.html").read_text())
    assert names["steps_with_groups"].place.nunique() == 2


@pytest.mark.slow
@pytest.mark.once
def test_on_the_command_line(project, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    text = blocks("sh").replace("\\\n", "").replace("~/tea-break", shlex.quote(str(tmp_path)))
    for command in text.splitlines():
        project.run(*shlex.split(command)[1:])
    assert FINDING.search((tmp_path / "norms" / "report.html").read_text())


@pytest.mark.browser
@pytest.mark.django_db(transaction=True)
def test_in_the_admin(owner_page, live_server):
    page = owner_page

    def press(name):
        with page.expect_navigation():
            page.get_by_role("button", name=name, exact=True).click()

    page.goto(f"{live_server.url}/admin/import/")
    page.locator("[name=files]").set_input_files(SAMPLE.with_name("tea-break.csv"))
    page.get_by_label("Keep place as a variable").check()
    expect(page.get_by_label("The variable's name")).to_have_value("place")
    press("Import")
    press("Align taking a tea break")
    run_jobs()
    page.get_by_role("link", name="taking a tea break").click()
    page.get_by_role("link", name="Norms", exact=True).click()
    press("Measure stability")
    run_jobs()
    expect(page.get_by_role("columnheader", name="Stability")).to_be_visible(timeout=30_000)
    page.get_by_label("Compare by").select_option("place")
    press("Compare")
    page.get_by_text("Report and tables").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="report.html").click()
    assert FINDING.search(download.value.path().read_text())

    page.get_by_role("link", name="Graph", exact=True).click()
    fragile = page.locator(".event-card", has_text="Fragile events").get_by_role("button")
    expect(fragile.first).to_be_visible()
    steady = page.locator(".canvas .node:not(.fragile)").count()
    expect(page.get_by_role("button", name=f"Accept {steady} confident events")).to_be_visible()
    fragile.first.click()
    expect(page.locator(".canvas .node.fragile.selected")).to_be_visible()
    expect(page.get_by_text("Fragile", exact=True)).to_be_visible()
