import json

import pytest
from playwright.sync_api import expect

from tests.prediction.tea_stories import GAPPED, STORIES
from tests.support.data import TEA
from tests.support.project import wait_until

TRAINING = "SELECT state, progress FROM loomcore_job WHERE kind = 'train-predictor'"


def import_stories(project, stories):
    lines = (json.dumps({"id": key, "text": text}) for key, text in stories.items())
    (project.home / "stories.jsonl").write_text("\n".join(lines))
    (project.home / "steps.csv").write_text(TEA)
    project.run("import", project.home / "stories.jsonl", project.home / "steps.csv")


@pytest.mark.slow
def test_an_alignment_finishes_while_a_training_job_runs(project):
    # Reading these takes minutes, and the test cancels it.
    import_stories(project, {str(n): f"I woke at {n}. " + STORIES["a"] * 25 for n in range(2_000)})
    project.start("worker")
    project.start("worker", "--long")
    wait_until(lambda: len(project.query("SELECT name FROM loomcore_worker")) == 2)
    # Only the workers can load an encoder now.
    project.env["SCRIPTLOOM_ENCODER"] = str(project.home)
    training = project.start("train")
    wait_until(lambda: any(progress > 0 for _, progress in project.query(TRAINING)))

    assert "from 2 sequences" in project.run("align")
    assert project.query(TRAINING)[0][0] == "running"
    project.query("UPDATE loomcore_job SET cancel_requested = true WHERE state = 'running'")
    assert training.wait(60) != 0
    assert project.query(TRAINING)[0][0] == "cancelled"


@pytest.mark.browser
def test_serve_trains_with_one_click_and_the_page_predicts(project, page):
    expect.set_options(timeout=60_000)
    import_stories(project, STORIES)
    server = project.serve()
    page.goto(f"{server.url}/admin/predict/")
    page.fill("[name=username]", "admin")
    page.fill("[name=password]", server.password)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Train on 4 stories and 2 sequences").click()
    expect(text := page.get_by_label("The start of a story")).to_be_visible()
    workers = project.query("SELECT takes_long_jobs FROM loomcore_worker")
    assert sorted(workers) == [(False,), (True,)]

    text.fill("I filled the kettle.")
    page.get_by_role("button", name="Insert a gap").click()
    page.keyboard.type("I poured the water.")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".ranking b").first).to_contain_text("I boil")
    read = ["I fill kettle", "The gap", "I pour water"]
    expect(page.locator(".timeline li")).to_have_text(read)

    project.query("UPDATE acquisition_story SET included = false WHERE key = 'd'")
    page.get_by_role("button", name="water").click()
    expect(page.get_by_role("button", name="water")).to_have_attribute("aria-pressed", "true")
    page.get_by_role("button", name="Train again").click()
    expect(page.locator("#model-state")).to_contain_text("learned from 3 stories")
    expect(text).to_have_value(GAPPED)
