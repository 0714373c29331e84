import json
import re
from dataclasses import replace

import pytest

import scriptloom
from prediction.generator.evaluation.folds import Fold
from prediction.generator.evaluation.systems import bleu, evaluate_fold
from prediction.generator.folder import CHECKPOINT, train_generator
from prediction.generator.prompts import FORMS
from prediction.generator.settings import Training
from tests.generation.tiny_model import LEARNING_RATE
from tests.support.data import SAMPLE

pytestmark = pytest.mark.neural
TEA = "making tea"


@pytest.fixture
def how(tiny_base):
    return Training(str(tiny_base), epochs=1, learning_rate=LEARNING_RATE)


def test_a_model_learns_to_write_each_scenarios_steps(examples, how, encoder, tmp_path):
    stages = []
    train_generator(
        examples, tmp_path, replace(how, epochs=25), encoder, lambda _, x: stages.append(x)
    )
    losses = [float(x) for x in re.findall(r"loss ([\d.]+)", " ".join(stages))]
    assert losses[-1] < losses[0] / 3
    before, after = scriptloom.Generator(how.base), scriptloom.Generator(tmp_path)
    assert (
        bleu(after.sample(TEA, 9), examples[TEA]) > bleu(before.sample(TEA, 9), examples[TEA]) + 15
    )
    draft = after.draft(TEA, samples=30, count=2)
    assert draft == after.draft(TEA, samples=30, count=2) != after.draft(TEA, samples=30, seed=1)
    assert draft.script.provenance["language_model"] == "tiny"
    assert {path.suffix for path in tmp_path.iterdir()} <= {".json", ".safetensors", ""}


def test_a_run_that_was_stopped_goes_on_to_the_same_weights(examples, how, encoder, tmp_path):
    stages = []

    def stop_early(share, stage):
        if "batch 4 " in stage:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_generator(examples, tmp_path / "a", how, encoder, stop_early)
    with pytest.raises(scriptloom.Refusal, match="hasn't finished"):
        scriptloom.Generator(tmp_path / "a")
    with pytest.raises(scriptloom.Refusal, match="trained with seed 0"):
        train_generator(examples, tmp_path / "a", replace(how, seed=1), encoder)
    (half_written := tmp_path / "a" / ".0123.part").touch()
    train_generator(examples, tmp_path / "a", how, encoder, lambda _, stage: stages.append(stage))
    train_generator(examples, tmp_path / "b", how, encoder)
    assert "batch 5 " in stages[1]
    assert not (tmp_path / "a" / CHECKPOINT).exists() and not half_written.exists()
    assert len({(tmp_path / x / "model.safetensors").read_bytes() for x in "ab"}) == 1


@pytest.mark.parametrize("form", FORMS)
def test_each_prompt_form_trains_and_samples(examples, how, encoder, tmp_path, form):
    train_generator(examples, tmp_path, replace(how, form=form, epochs=0.1), encoder)
    generator = scriptloom.Generator(tmp_path)
    assert generator.card.training.form == form
    assert len(generator.sample(TEA, 2)) == 2


def test_training_never_writes_over_other_files(examples, how, encoder, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(scriptloom.Refusal, match="holds something else"):
        train_generator(examples, tmp_path, how, encoder)
    with pytest.raises(scriptloom.Refusal, match="can't be loaded"):
        train_generator(examples, tmp_path / "new", replace(how, base=str(tmp_path)), encoder)


def test_a_run_that_learned_nothing_leaves_its_folder_free(examples, how, encoder, tmp_path):
    with pytest.raises(scriptloom.Refusal, match="reads only 512"):
        train_generator({"泡茶" * 100: [("泡",)]}, tmp_path, how, encoder)
    assert train_generator(examples, tmp_path, replace(how, epochs=0.1), encoder).finished


def test_a_base_that_knows_the_held_out_scenario_is_refused(examples, how, encoder, tmp_path):
    train_generator(examples, tmp_path / "base", replace(how, epochs=0.1), encoder)
    others = {name: some for name, some in examples.items() if name != TEA}
    fold, how = Fold("1", others, {TEA: examples[TEA]}), replace(how, base=str(tmp_path / "base"))
    with pytest.raises(scriptloom.Refusal, match="which fold 1 holds out"):
        evaluate_fold(fold, tmp_path / "new", how, 10, encoder, lambda *_: None)


def test_the_commands_go_from_sequences_to_a_draft_and_its_scores(project, tiny_base, tmp_path):
    project.env["OMP_NUM_THREADS"] = "1"
    model, out = tmp_path / "model", tmp_path / "out"
    training = "--base", tiny_base, "--epochs", 15, "--learning-rate", LEARNING_RATE
    assert "of 3 scenarios" in project.run("fine-tune", SAMPLE, "--out", model, *training)
    shown = project.run("generate", TEA, "--model", model, "--samples", 30, "--out", out)
    assert "Model-written sequence 1" in shown
    assert scriptloom.read_script(out / "making-tea-draft.json").provenance["samples"] == 30
    assert "leave out the" in project.attempt("import", out / "making-tea-draft.csv").stderr
    assert project.query("SELECT DISTINCT origin, included FROM acquisition_sequence") == [
        ("model", False)
    ]
    probed = project.run("probe", TEA, "--model", tiny_base, "--step", "boil", "--json")
    assert len(json.loads(probed)["model_written"]) == 12

    (folds := tmp_path / "folds.json").write_text(json.dumps({"1": [TEA]}))
    options = "--folds", folds, "--samples", 10, "--keep", tmp_path, "--json"
    scores = json.loads(project.run("evaluate", "generation", SAMPLE, *training, *options))
    assert {"nearest", "zero_shot", "fine_tuned", "sif", "default"} <= set(scores)
    assert scores["fine_tuned"]["bleu"] > scores["zero_shot"]["bleu"]
    assert TEA not in json.loads((tmp_path / "fold-1/generator.json").read_text())["scenarios"]
