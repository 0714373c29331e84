import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scriptloom
from prediction.cleanup.classifiers import SHIPPED, Classifiers
from prediction.cleanup.stages import topological_order, without_repeats
from tests.support.data import SAMPLE


def test_the_three_stages_mend_a_list():
    steps = ["Drink the tea", "get a tea bag", "inflate the tire", "pour the tea", "Get tea bag."]
    cleaned = scriptloom.clean_steps(steps, "making ginger tea")
    assert cleaned == ("get a tea bag", "pour the tea", "Drink the tea")
    assert scriptloom.clean_steps(steps, "making tea", stages=["repeats"]) == tuple(steps[:4])
    assert scriptloom.clean_steps([], "making tea") == ()


def test_opposites_are_no_repeats():
    steps = ("turn on the tap", "turn off the tap", "🙂", "🙁")
    assert without_repeats([*steps, "Turn on a tap!"]) == steps


def test_a_cycle_loses_its_least_sure_pair():
    odds = np.array([[0, -3, 2], [3, 0, -1], [-2, 1, 0]], np.float32)
    assert topological_order(odds) == [1, 0, 2]


@given(st.permutations(range(7)), st.integers(0, 1000))
def test_sorting_keeps_every_step_and_finds_an_order_without_cycles(places, seed):
    noise = np.random.default_rng(seed).normal(size=(7, 7)).astype(np.float32)
    assert sorted(topological_order(noise - noise.T)) == list(range(7))
    steady = np.subtract.outer(places, places).T * (abs(noise) + abs(noise.T))
    assert topological_order(steady) == np.argsort(places).tolist()


def test_fitted_classifiers_know_sequences_that_they_have_not_seen(examples, encoder, tmp_path):
    fitted = Classifiers.fit({name: some[1:] for name, some in examples.items()}, encoder)
    loaded = Classifiers.load(fitted.save(tmp_path / "own"), encoder)
    (own, some), (other, _), *_ = examples.items()
    odds = loaded.order.log_odds(own, some[0], encoder)
    assert (odds[np.triu_indices(len(odds), 1)] > 0).mean() > 0.8
    chances = [loaded.relevance.probabilities(x, some[0], encoder).mean() for x in (own, other)]
    assert chances[0] > 0.7 > 0.3 > chances[1]


def test_classifiers_refuse_another_encoder():
    class Other:
        revision = "other@0"

    with pytest.raises(scriptloom.Refusal, match=r"need the encoder .*MiniLM"):
        Classifiers.load(SHIPPED, Other())


@pytest.mark.slow
@pytest.mark.once
def test_the_commands_clean_a_file_and_score_the_classifiers(project, examples, tmp_path):
    (listed := tmp_path / "list.txt").write_text("get a tea bag\ninflate the tire\ndrink the tea\n")
    output = project.run("clean", listed, "--scenario", "making tea", "--out", tmp_path)
    assert "changed 1 of 1 sequence, and dropped 1 step" in output
    assert "tire" not in (tmp_path / "cleaned.csv").read_text()
    assert "input files" in project.refusal("clean", tmp_path / "cleaned.csv", "--out", tmp_path)

    (folds := tmp_path / "folds.json").write_text(json.dumps({"1": ["Making tea"], "2": ["x"]}))
    script = {"scenario": "tea", "events": {"a": "drink it", "b": "get a mug"}}
    (scripts := tmp_path / "s.jsonl").write_text(json.dumps(script | {"edges": [["b", "a"]]}))
    command = "evaluate", "cleanup", SAMPLE, "--folds", folds, "--json"
    scores = json.loads(project.run(*command, "--fold", 1, "--proscript", scripts))
    assert set(scores) >= {"order", "order_of_neighbours", "proscript_order"}
    assert 'Fold 2 names "x"' in project.refusal(*command)
