from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alignment.induction.default.clauses import cut
from alignment.induction.default.compounds import NETWORK_FILE, NETWORK_NAME
from alignment.induction.default.layout import SAMPLE_STEPS
from alignment.induction.default.method import group_steps, main_events
from alignment.induction.grouping import UNASSIGNED, Problem, in_canonical_order
from alignment.induction.pipeline import induce_script
from benchmarks.corpora import Case
from benchmarks.structure_scores import pair_agreements
from loomcore.language.cues import read_network
from loomcore.language.encoder import load_encoder
from tests.support.induced import WordEncoder, event_ids, sequences_of, write_sequences

TEA = [
    ["boil water", "boil some water", "boil fresh water"],
    ["get a mug", "get mug", "get your mug"],
    ["add tea bag", "add one tea bag"],
    ["pour it", "pour it slowly"],
    ["drink", "drink up"],
]
TAXI = [
    ["Call a taxi", "Phone for a cab"],
    ["Get in the taxi", "Get into the cab"],
    ["Say where you are going", "Give the address"],
    ["Pay the fare", "Pay"],
    ["Tip the driver", "Give a tip"],
    ["Get out", "Leave the taxi"],
]


def tea_with(step, count=12):
    """The first writer has this step for the mug and the tea bag."""
    texts = write_sequences(TEA, count)
    texts[0][1:3] = [step]
    return texts


def problem_of(texts):
    return Problem(in_canonical_order(sequences_of(texts)), WordEncoder())


def pairs(script):
    return {step.key: {event.id, step.also} for step, event in script.placements() if step.also}


@pytest.mark.parametrize("joint", [" and ", ", then ", " & ", " und ", " и "])
def test_a_step_with_two_events_names_the_second(joint):
    script = induce_script(sequences_of(tea_with(f"get mug{joint}add tea bag")), WordEncoder())
    assert pairs(script) == {("1", 2): {"e2", "e3"}}


def test_a_conjunction_within_one_event_makes_no_second():
    texts = write_sequences(TAXI, 30)
    texts[0][3:5] = ["Pay and tip"]
    texts[1][2] = "Give the street and number of the address"
    texts[2][0] = "First, call a taxi or a cab"
    script = induce_script(sequences_of(texts), load_encoder())
    ids = event_ids(script)
    assert pairs(script) == {("1", 4): {ids["4", 4], ids["4", 5]}}


def test_steps_beyond_the_sample_get_their_second_event():
    texts = write_sequences(TEA, SAMPLE_STEPS // 2)
    for steps in texts[::50]:
        steps[1:3] = [f"{steps[1]} and {steps[2]}"]
    found = pairs(induce_script(sequences_of(texts), WordEncoder()))
    assert found == {(str(number + 1), 2): {"e2", "e3"} for number in range(0, len(texts), 50)}


def test_the_network_that_is_passed_decides():
    problem = problem_of(tea_with("get mug and add tea bag"))
    shipped = read_network(NETWORK_FILE, NETWORK_NAME)
    output = shipped.ranker.output.copy()
    output[-1] -= 100
    doubter = shipped._replace(ranker=shipped.ranker._replace(output=output))
    found = [group_steps(problem, None, network).also for network in (shipped, doubter)]
    assert [(also != UNASSIGNED).sum() for also in found] == [1, 0]


@pytest.mark.parametrize(("second", "agrees"), [("add", True), ("pour", False), (None, False)])
def test_a_pair_agrees_only_with_both_of_its_labels(second, agrees):
    sequences = [
        replace(one, steps=tuple(replace(s, event=s.text.split()[0]) for s in one.steps))
        for one in sequences_of(tea_with("get mug and add tea bag"))
    ]
    case = Case("tea", sequences, second_events={("1", 2): second} if second else {})
    assert pair_agreements(case, induce_script(sequences, WordEncoder())) == [agrees]


@pytest.mark.parametrize(
    ("text", "clauses"),
    [
        ("Pay and tip.", ["pay", "tip"]),
        ("When it boils, pour it, and then wait", ["it boils", "pour it", "wait"]),
        ("Sit down - wait", ["sit down", "wait"]),
        ("Next, pay", []),
        ("And then you pay.", []),
        ("Pay 1,500 or so", ["pay 1 500", "so"]),
        ("Add 1.5 l at 10:30 to the pre- heated pot", []),
        (", and ;", []),
    ],
)
def test_a_step_is_cut_at_its_joints(text, clauses):
    found = cut(text)
    assert [" ".join(words) for words in (found.words if found else [])] == clauses


PIECES = ["boil water", "get mug", "drink", "and", ",", "or", "when", "then", "喝", "?"]
STEPS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map(" ".join)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(st.lists(st.lists(STEPS, min_size=1, max_size=5), min_size=2, max_size=7))
def test_a_second_event_is_another_event_and_leaves_the_main_one(texts):
    problem = problem_of(texts)
    grouping = group_steps(problem)
    assert grouping.groups.tolist() == main_events(problem).groups.tolist()
    for main, second in zip(grouping.groups, grouping.also, strict=True):
        assert second == UNASSIGNED or main not in (UNASSIGNED, second)
        assert second == UNASSIGNED or second in grouping.groups
