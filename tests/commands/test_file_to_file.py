import json

import pytest

from tests.support.data import SAMPLE, TEA


@pytest.mark.once
def test_induce_places_every_step_once_and_needs_no_project(project, tmp_path):
    project.run("induce", SAMPLE, "--scenario", "Making tea", "--out", tmp_path)
    script = json.loads((tmp_path / "making-tea.json").read_text())
    steps = script["unassigned"] + [x for event in script["events"] for x in event["descriptions"]]
    keys = {(step["sequence"], step["position"]) for step in steps}
    assert len(keys) == len(steps) == SAMPLE.read_text().count("\nmaking tea,")
    assert not list(project.home.iterdir())


@pytest.mark.once
def test_a_scenario_with_one_sequence_is_refused_before_anything_is_written(project, tmp_path):
    (steps := tmp_path / "steps.csv").write_text(TEA + "walking,1,1,go\n")
    message = project.refusal("induce", steps, "--out", tmp_path / "out")
    assert 'steps.csv: The scenario "walking" has only one sequence' in message
    assert not (tmp_path / "out").exists()


@pytest.mark.once
def test_an_encoder_that_cannot_be_fetched_is_refused_with_a_remedy(project, tmp_path):
    project.env |= {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    assert "set SCRIPTLOOM_ENCODER" in project.refusal("induce", SAMPLE, "--out", tmp_path)


@pytest.mark.once
def test_evaluate_scores_a_script_against_gold(project, tmp_path):
    rows = [
        f"tea,{n},{at},{text},{text}"
        for n in (1, 2)
        for at, text in enumerate(["boil", "drink"], 1)
    ]
    (gold := tmp_path / "gold.csv").write_text(
        "\n".join(["scenario,sequence,position,text,event", *rows])
    )
    project.run("induce", gold, "--out", tmp_path)
    scores = json.loads(project.run("evaluate", "script", gold, tmp_path / "tea.json", "--json"))
    assert (scores["bcubed_f1"], scores["order_f1"]) == (1, 1)
