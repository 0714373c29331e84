import json
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from acquisition.corpus.records import StepKey
from acquisition.formats.reading import read_corpus
from acquisition.formats.steps_table import write_steps
from alignment.formats.script_reading import read_script
from alignment.induction.pipeline import induce_script
from alignment.questions.evaluation import GoldReviewer, evaluate_review
from alignment.script.scoring import score_script
from loomcore.language.encoder import load_encoder
from scriptloom.cli import app
from tests.support.data import TEA, parse

LABELS = ["boil", "boil", "pour", "", "UnRelEv"]


@pytest.mark.parametrize(
    ("left", "right", "answer"),
    [
        ([1], [2], True),
        ([1], [3], False),
        ([3, 1, 2], [1], True),
        ([3, 1], [1], False),
        ([4, 5, 3], [3], True),
        ([4], [1], None),
        ([1], [5], None),
    ],
)
def test_the_reviewer_goes_by_the_commonest_label_shown(left, right, answer):
    rows = [f"tea,1,{position},step,{label}" for position, label in enumerate(LABELS, 1)]
    gold = parse("\n".join(["scenario,sequence,position,text,event", *rows])).sequences
    sides = ([StepKey("1", position) for position in side] for side in (left, right))
    assert GoldReviewer(gold).answer(*sides) is answer


@pytest.fixture
def gold(sample, tmp_path):
    """Every other sequence is labelled, by someone who sees coarser events than the default."""
    coarse = induce_script(sample, load_encoder(), granularity=0.1)
    labels = {step.key: event.id for event in coarse.events for step in event.descriptions}
    labelled = [
        replace(
            one,
            steps=tuple(replace(s, event=labels.get((one.id, s.position), "")) for s in one.steps),
        )
        for one in sample[::2]
    ]
    with (tmp_path / "gold.csv").open("w", encoding="utf-8", newline="") as file:
        write_steps(file, [*labelled, *sample[1::2]], with_events=True)
    return tmp_path / "gold.csv"


def test_the_command_writes_a_script_that_its_answers_have_improved(gold, induced, tmp_path):
    arguments = ["evaluate", "review", str(gold), "--answers", "25", "--out", str(tmp_path)]
    result = CliRunner().invoke(app, arguments)
    assert "25 answers took B-cubed F1" in result.stdout
    sequences = read_corpus([gold]).sequences
    reviewed = read_script(tmp_path / "making-tea.json", derive=False)
    before, after = (score_script(one, sequences).bcubed_f1 for one in (induced, reviewed))
    assert after > before + 0.03
    assert f"from {before:.3f} to {after:.3f}" in result.stdout


@pytest.mark.slow
@pytest.mark.once
def test_no_answers_give_the_induced_script(project, gold, tmp_path):
    project.run("evaluate", "review", gold, "--answers", 0, "--out", tmp_path / "reviewed")
    project.run("induce", gold, "--out", tmp_path / "induced")
    one, other = (tmp_path / name / "making-tea.json" for name in ("reviewed", "induced"))
    assert json.loads(one.read_bytes()) == json.loads(other.read_bytes())


@pytest.mark.slow
@pytest.mark.once
def test_a_file_without_labels_is_refused(project, tmp_path):
    (tmp_path / "steps.csv").write_text(TEA, encoding="utf-8")
    message = project.refusal("evaluate", "review", tmp_path / "steps.csv", "--out", tmp_path)
    assert "steps.csv" in message
    assert 'Add a column "event"' in message


def test_skips_are_not_counted_and_the_review_ends_with_the_questions():
    header, first, *rest = TEA.splitlines()
    gold = parse("\n".join([f"{header},event", f"{first},boil", *(f"{row}," for row in rest)]))
    assert evaluate_review(gold.sequences, load_encoder(), answers=5).answers == 0


@pytest.mark.slow
@pytest.mark.once
def test_answers_bring_a_gold_scenario_close_to_its_gold(corpora):
    """On the corpus that the forecast wasn't fitted on."""
    gold = read_corpus([corpora / "bench" / "gas" / "gold.csv"]).sequences
    result = evaluate_review(gold, load_encoder(), answers=50)
    assert result.after.bcubed_f1 > max(0.83, result.before.bcubed_f1 + 0.02)
