"""Campaigns through the command line and a real server."""

import json
from collections import Counter
from urllib.parse import urlsplit

import pytest

from benchmarks.campaign_crowd import FULL, STORED, send_crowd
from benchmarks.campaign_load import answers, kill_in_mid_run, missing, start

pytestmark = pytest.mark.slow


def test_quotas_are_exact_across_processes_and_the_commands_pay(project, tmp_path):
    project.env |= {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    _, link = start(project, scenarios=4, quota=10)
    crowd = [("café ☕", *steps) for steps in answers(60)]
    assert Counter(send_crowd(link, crowd, 30)) == {STORED: 40, FULL: 20}
    first_steps = "SELECT text, COUNT(*) FROM acquisition_step WHERE position = 1 GROUP BY text"
    assert project.query(first_steps) == [("café ☕", 40)]
    sizes = project.query("SELECT COUNT(*) FROM acquisition_sequence GROUP BY scenario_id")
    assert sizes == [(10,)] * 4

    assert "40 of 40" in project.run("campaign", "status", "load")
    project.run("campaign", "pay", "load", "--out", tmp_path)
    assert len(set((tmp_path / "prolific-approvals-1.txt").read_text().split())) == 40
    assert "Nothing is due" in project.run("campaign", "pay", "load", "--out", tmp_path)


def test_the_commands_leave_out_returned_work_and_tests_and_take_them_back(project, tmp_path):
    _, link = start(project, scenarios=1, quota=3)
    send_crowd(link, answers(3), 1)
    ann, bob, cy = (
        row[0] for row in project.query("SELECT platform_id FROM acquisition_contributor")
    )
    (export := tmp_path / "export.csv").write_text(f"Participant id,Status\n{ann},RETURNED\n")
    assert f"they get no pay.\n  {ann}\n" in project.run("campaign", "reconcile", "load", export)
    assert "Test" in project.run("campaign", "mark-test", "load", bob)
    assert "1 of 3" in project.run("campaign", "status", "load")
    assert "Withdrawn" in project.run("campaign", "people", "load")
    assert "took part: nobody." in project.refusal("campaign", "mark-test", "load", cy, "nobody")
    project.run("campaign", "keep-work", "load", ann)
    project.run("campaign", "mark-test", "load", bob, "--undo")
    assert "3 of 3" in project.run("campaign", "status", "load")
    project.run("campaign", "pay", "load", "--out", tmp_path)
    assert set((tmp_path / "prolific-approvals-1.txt").read_text().split()) == {bob, cy}


def test_no_acknowledged_answer_is_missing_after_sigkill(project):
    acknowledged = kill_in_mid_run(*start(project, scenarios=4, quota=25), arrivals=90)
    assert 30 <= len(acknowledged) < 90
    assert missing(project, acknowledged) == []


def test_create_prints_the_public_link_last_and_a_refusal_stores_nothing(project, tmp_path):
    project.env["SCRIPTLOOM_PUBLIC_URL"] = "https://scripts.example.org"
    create = ["campaign", "create", "pilot", "--scenario", "tea", "--open"]
    assert "align them first" in project.refusal(*create, "--task", "link")
    (tmp_path / "de.json").write_text('{"agree": "Los geht’s"}', "utf-8")
    output = project.run(*create, "--platform", "prolific", "--texts", tmp_path / "de.json")
    link = urlsplit(output.splitlines()[-1])
    assert link.hostname == "scripts.example.org"
    assert link.query.startswith("PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID=")
    assert json.loads(project.run("campaign", "texts", "pilot"))["agree"] == "Los geht’s"
