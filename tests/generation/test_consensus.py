"""The sample's sequences stand in for a language model's."""

import random

import pytest
from nltk.translate.bleu_score import brevity_penalty

import scriptloom
from acquisition.formats.reading import ReadOptions
from alignment.formats.drawing import draw
from alignment.formats.script_files import script_graphml
from alignment.formats.script_json import script_json
from alignment.formats.script_reading import parse_script
from alignment.induction.batch import read_inputs
from prediction.cleanup.classifiers import SHIPPED, Classifiers
from prediction.cleanup.stages import Cleaner
from prediction.generator.consensus import find_consensus
from prediction.generator.draft_files import steps_table
from prediction.generator.evaluation.systems import CrowdReference, bleu, diversity
from tests.support.data import SAMPLE, source

TEA = "making tea"
USUAL = ("fill the kettle", "boil the water", "put a tea bag in the mug", "drink the tea")


@pytest.fixture(scope="module")
def cleaner(encoder):
    return Cleaner(TEA, Classifiers.load(SHIPPED, encoder), encoder)


def test_the_consensus_of_damaged_samples_is_better_than_they_are(examples, cleaner, encoder):
    chance, crowd = random.Random(0), examples[TEA]
    strays = [step for name in examples if name != TEA for one in examples[name] for step in one]
    samples = [
        tuple(x.lower() if chance.random() < 0.6 else chance.choice(strays) for x in steps)
        for steps in crowd[:20] * 2
    ]
    draft = find_consensus(samples, cleaner, 3)
    reference = CrowdReference(TEA, crowd[20:], encoder)
    before, after = reference.measure(samples[:3]), reference.measure(draft.sequences)
    assert after["bleu"] > before["bleu"] and after["coverage"] > before["coverage"]
    assert after["invented"] < before["invented"]
    assert len(set(draft.sequences)) == 3
    assert parse_script(source(script_json(draft.script)), derive=False).events
    assert all(x.sequence.startswith("model-written") for x, _ in draft.script.placements())
    assert b"Model-written" in draw(draft.script, "dot")
    assert b"model_written_sequences" in script_graphml(draft.script)


def test_samples_that_all_agree_give_one_sequence(cleaner):
    assert [set(x) for x in find_consensus([USUAL] * 10, cleaner, 5).sequences] == [set(USUAL)]


def test_samples_with_nothing_in_them_are_refused(cleaner):
    with pytest.raises(scriptloom.Refusal, match="too few lists of steps"):
        find_consensus([(), ("tea",)] * 5, cleaner, 5)


def test_bleu_counts_step_numbers_as_tokens():
    # "1. a b 2. c" against "1. a b 2. d e": 4 of 5, 3 of 4, 2 of 3 and 1 of 2 n-grams match.
    expected = 100 * brevity_penalty(6, 5) * (4 / 5 * 3 / 4 * 2 / 3 * 1 / 2) ** 0.25
    assert bleu([("A b", "c")], [("a b", "d e")]) == pytest.approx(expected)
    assert bleu([()], [("a b",)]) == 0
    assert diversity([("a b c",), ("a b",)]) == 2 / 3


def test_inducing_from_files_leaves_a_draft_out_of_peoples_sequences(tmp_path):
    def count(*files, **options):
        return len(read_inputs(files, [], ReadOptions(TEA), **options).sequences)

    (drafted := tmp_path / "draft.csv").write_bytes(steps_table(TEA, [USUAL, USUAL[1:]]))
    assert count(SAMPLE, drafted) == count(SAMPLE) == 30
    assert count(SAMPLE, drafted, with_model_written=True) == 32
    assert count(drafted) == 2
    (lone := tmp_path / "one.txt").write_text("boil water\ndrink tea\n")
    with pytest.raises(scriptloom.Refusal, match="All but one"):
        count(lone, drafted)
