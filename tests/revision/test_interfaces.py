import json
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from alignment.formats.script_files import write_script
from alignment.services import proposals
from alignment.services.reviews import require_review
from loomcore.models import ChatRun
from loomcore.services.chat_callers import complete
from loomcore.services.roles import Role
from tests.review.small import holder, small_script
from tests.revision.model import Model, tea_model
from tests.support.chat import answer_files
from tests.support.data import TEA, run_jobs


@pytest.mark.slow
@pytest.mark.once
def test_a_file_is_revised_by_hand_and_the_endpoint_reuses_the_replies(project, tmp_path, endpoint):
    script, out = write_script(small_script(), tmp_path / "tea.json"), tmp_path / "out"
    command = ("revise", script, "--out", out, "--by-hand", folder := out / "prompts")
    assert project.attempt(*command).returncode == 3
    (folder / "01.reply.txt").write_text("I can't help with that.")
    assert "01.reply.txt can't be used" in project.refusal(*command)
    (folder / "01.reply.txt").unlink()
    answer_files(folder, model := tea_model())
    assert "02.reply.txt" in (waiting := project.attempt(*command)).stderr
    assert (waiting.returncode, list(out.glob("*.json"))) == (3, [])
    answer_files(folder, model)
    project.env |= endpoint.env
    assert "1 merge" in project.run("revise", script, "--out", out)
    revised = json.loads((out / "making-tea.json").read_text())
    assert (revised["provenance"]["revised_by"], endpoint.requests) == ("an unnamed chat model", [])
    assert not any(project.home.iterdir())


@pytest.mark.slow
def test_a_scenario_is_revised_by_command_and_from_python(project, tmp_path, endpoint):
    (steps := tmp_path / "steps.csv").write_text(TEA, encoding="utf-8")
    project.run("import", steps)
    project.run("align")
    assert "--by-hand" in project.refusal("revise", "making tea")
    endpoint.answer = Model(merges={"boil water": "heat water"})
    project.env |= endpoint.env
    assert "Proposed by stand-in" in project.run("revise", "making tea")
    program = (
        "import scriptloom; project = scriptloom.Project(); "
        "project.revise('making tea', accept=True); "
        "print(project.script('making tea').events[0].label)"
    )
    result = subprocess.run([sys.executable, "-c", program], env=project.env, capture_output=True)
    assert (result.stdout.strip(), len(endpoint.requests)) == (b"heat water", 2), result.stderr


@pytest.mark.django_db(transaction=True)
def test_only_owners_ask_and_only_reviewers_accept(tea, person, client, endpoint):
    url = f"/admin/scripts/{tea.pk}/revision/"
    client.force_login(person("one"))
    assert client.post(f"{url}revise/").status_code == 403
    assert not ChatRun.objects.exists()
    endpoint.answer = Model(merges={"drink": "<b>sip</b>"})
    complete(lambda: proposals.start_revision(tea))
    assert "&lt;b&gt;sip" in client.get(url).text
    assert "Tick the changes" in client.post(f"{url}accept/", follow=True).text
    client.force_login(person("two", Role.READ_ONLY))
    assert "Accept all" not in client.get(url).text
    assert client.post(f"{url}accept/").status_code == 403


@pytest.mark.browser
def test_an_owner_revises_on_the_page(owner_page, live_server, tea, endpoint):
    page, endpoint.answer = owner_page, tea_model()
    page.goto(f"{live_server.url}/admin/scripts/{tea.pk}/")
    page.get_by_role("button", name="Revise").click()
    page.wait_for_url("**/admin/chat/*/")
    run_jobs()
    prompt = page.get_by_label("Regroup the wordings").input_value()
    page.get_by_label("Its reply").fill(endpoint.answer(prompt))
    with page.expect_navigation():
        page.get_by_role("button", name="Use the reply").click()
    run_jobs()
    expect(page.get_by_label("Check the doubtful steps")).to_be_visible()
    assert endpoint.requests == []
    with page.expect_navigation():
        page.get_by_role("button", name="Send").click()
    run_jobs()

    page.get_by_label("fetch tea is made of 2 steps").check()
    page.get_by_role("button", name="Accept the ticked").first.click()
    expect(page.get_by_text("Accepted 1 new event.")).to_be_visible()
    page.get_by_role("button", name="Accept all").click()
    expect(page.get_by_text("Nothing is left of the proposal")).to_be_visible()
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("heading", name="Merges")).to_be_visible()
    script = require_review(tea).script
    assert holder(script, "get a tea bag").label == "fetch tea"
    assert holder(script, "boil water").label == "boil the water"
