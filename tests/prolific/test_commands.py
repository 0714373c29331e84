"""A whole study from the command line, and processes that are killed around a payment."""

import os
import re
import signal
import subprocess
import sys
import zipfile

import httpx2
import pytest
from lxml import html

from tests.campaigns.crowd import STEPS
from tests.prolific.running import WHY, as_paid
from tests.support.project import wait_until
from tests.support.prolific import TOKEN

pytestmark = pytest.mark.slow

LONG_AGO, LATER = "'2020-01-01 00:00:00'", "'2020-01-01 00:20:00'"
PAID = """
    SELECT platform_id, bonus, amount FROM acquisition_payment p
    JOIN acquisition_visit v ON v.id = visit_id
    JOIN acquisition_contributor c ON c.id = contributor_id WHERE p.state = 'paid'
"""


@pytest.fixture
def served(project, prolific):
    project.env |= prolific.env
    server = project.serve()
    project.run(
        *("campaign", "create", "pilot", "--platform", "prolific", "--scenario", "making tea"),
        *("--quota", 4, "--minutes", 4),
    )
    return server


def answer(project, typed, *arguments):
    command = [sys.executable, "-m", "scriptloom", "prolific", *arguments]
    return subprocess.run(command, env=project.env, input=typed, capture_output=True, text=True)


def take_part(prolific, *names):
    for name in names:
        with httpx2.Client(follow_redirects=True, trust_env=False, timeout=60) as browser:
            page = browser.get(prolific.start(name))
            for typed in ({}, {"step": STEPS}):
                hidden = html.fromstring(page.text).xpath("//input[@type='hidden']")
                fields = {one.name: one.value or "" for one in hidden} | typed
                page = browser.post(page.url, data=fields)
        prolific.complete(
            name, html.fromstring(page.text).get_element_by_id("completion-code").text
        )


def hurry_polls_until(project, condition):
    def hurry():
        waiting = "kind = 'poll-prolific' AND state = 'queued'"
        project.query(f"UPDATE loomcore_job SET due_at = {LONG_AGO} WHERE {waiting}")
        return condition()

    wait_until(hurry)


def kill(process):
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def test_a_whole_study(project, prolific, served, tmp_path):
    created = project.run("prolific", "create", "pilot", "--places", 3)
    assert "3 places at £0.60 for 4 min. Prolific's price is £2.52" in created
    for typed, said in (("", "add --yes"), ("n\n", "Nothing was done")):
        refused = answer(project, typed, "publish", "pilot")
        assert (refused.returncode, said in refused.stderr) == (1, True)
        assert "Publish the study, for £2.52? [y/N]" in refused.stderr
    assert prolific.study["status"] == "UNPUBLISHED"
    assert answer(project, "y\n", "publish", "pilot").stdout.endswith("done.\n")

    take_part(prolific, "ann", "bob")
    assert "paused on Prolific" in project.attempt("campaign", "pause", "pilot").stdout
    project.run("prolific", "resume", "pilot")
    assert "Add 1 place, for £0.84" in project.run("prolific", "add-places", "pilot", "--yes")
    take_part(prolific, "cy", "di")
    assert re.search(
        r"ann +\d{4}-\d\d-\d\d \S+ +Reward due", project.run("prolific", "status", "pilot")
    )

    project.run("prolific", "ask-return", "pilot", "cy", "--reason", "Withdrew consent")
    prolific.leave("cy")
    withdrawn = "SELECT 1 FROM acquisition_visit WHERE left_out = 'withdrawn'"
    hurry_polls_until(project, lambda: project.query(withdrawn))
    reason = ("--category", "failed-check", "--message", WHY)
    project.run("prolific", "reject", "pilot", "di", *reason, "--yes")
    project.run("prolific", "stop", "pilot", "--yes")
    assert "Approve 2 submissions" in project.run("prolific", "approve", "pilot", "--yes")
    project.run("campaign", "bonus", "pilot", "thanks", "0.50")
    assert "for £1.40: done" in answer(project, "yes\n", "pay-bonuses", "pilot").stdout
    assert "No bonus is due" in project.refusal("prolific", "pay-bonuses", "pilot", "--yes")

    expected = {(x, kind): y for x in ("ann", "bob") for kind, y in (("reward", 60), ("bonus", 50))}
    assert as_paid(project.query(PAID)) == prolific.paid() == expected
    assert project.query("SELECT state FROM acquisition_campaign") == [("closed",)]
    prolific.give_bonus(prolific.of("ann"), 30)
    project.run("campaign", "bonus", "pilot", "paid before the restore", "0.30", "ann")
    project.refusal("prolific", "pay-bonuses", "pilot", "--yes")
    project.run("campaign", "withhold", "pilot", "ann", "--undo")
    assert "might pay twice" in project.refusal("prolific", "pay-bonuses", "pilot", "--yes")
    assert "Withheld 1 payment" in project.run("campaign", "withhold", "pilot", "ann", "bob")
    assert as_paid(project.query(PAID)) == prolific.paid()
    project.query(f"UPDATE acquisition_visit SET started_at = {LONG_AGO}, answered_at = {LATER}")
    assert "Added 2 top-ups" in project.run("campaign", "top-up", "pilot")
    project.run("campaign", "adjust", "pilot", "0.90")
    assert as_paid(project.query(PAID))["ann", "reward"] == 90

    project.run("backup", tmp_path / "backup.zip")
    with zipfile.ZipFile(tmp_path / "backup.zip") as backup:
        stored = [backup.read(name) for name in backup.namelist()]
    stored += [file.read_bytes() for file in project.home.rglob("*") if file.is_file()]
    stored.append(project.run("diffsettings").encode())
    assert not any(TOKEN.encode() in content for content in stored)


@pytest.mark.faults
@pytest.mark.parametrize("takes_effect", [False, True])
def test_a_command_and_a_worker_killed_around_a_payment(project, prolific, served, takes_effect):
    project.run("prolific", "create", "pilot")
    project.run("prolific", "publish", "pilot", "--yes")
    take_part(prolific, "ann", "bob")
    project.run("prolific", "approve", "pilot", "--yes")
    project.run("campaign", "bonus", "pilot", "thanks", "0.50")
    kill(served.process)

    payment = prolific.fail("pay_bonuses", "hang", takes_effect=takes_effect)
    command = project.start("prolific", "pay-bonuses", "pilot", "--yes")
    assert payment.reached.wait(60)
    kill(command)
    attempts = "SELECT id, state FROM acquisition_spending WHERE kind = 'bonuses'"
    ((attempt, state),) = project.query(attempts)
    assert state == "unknown"

    looking = prolific.fail("study_cost", "hang")
    worker = project.start("worker")
    hurry_polls_until(project, looking.reached.is_set)
    kill(worker)
    calls = prolific.calls.count("study_cost")
    project.start("worker")
    hurry_polls_until(project, lambda: prolific.calls.count("study_cost") > calls)
    if takes_effect:
        wait_until(lambda: project.query(attempts) == [(attempt, "done")])
    assert as_paid(project.query(PAID)) == prolific.paid()
    project.refusal("prolific", "pay-bonuses", "pilot", "--yes")
    assert prolific.calls.count("pay_bonuses") == 1

    if not takes_effect:
        assert f"settle pilot {attempt} --paid" in project.run("prolific", "status", "pilot")
        project.query(f"UPDATE acquisition_spending SET created_at = {LONG_AGO}")
        project.run("prolific", "settle", "pilot", attempt, "--not-paid")
        project.run("prolific", "pay-bonuses", "pilot", "--yes")
    assert as_paid(project.query(PAID)) == prolific.paid()
    assert [cents for _, kind, cents in prolific.payments if kind == "bonus"] == [50, 50]


def test_an_id_is_listed_whole_however_long(project, prolific, served):
    project.run("prolific", "create", "pilot")
    project.run("prolific", "publish", "pilot", "--yes")
    take_part(prolific, person := "5f3c9e2ab17f88050648883e" * 2)
    for command in (("prolific", "status"), ("campaign", "people")):
        assert person in project.run(*command, "pilot")
