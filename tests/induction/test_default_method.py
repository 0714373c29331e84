import random
from dataclasses import replace
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from acquisition.corpus.records import LinkRecord, StepKey
from alignment.induction.default.layout import SAMPLE_STEPS
from alignment.induction.default.links import reliabilities
from alignment.induction.grouping import usable_links
from alignment.induction.pipeline import induce_script
from alignment.script.labels import shorten
from alignment.script.scoring import score_script
from benchmarks.corpora import gold_cases
from loomcore.language.encoder import RememberingEncoder, load_encoder
from loomcore.messages.refusal import Refusal
from tests.support.induced import WordEncoder, event_ids, sequences_of, wordings, write_sequences

TEA = [
    ["boil water", "boil some water", "boil fresh water"],
    ["get a mug", "get mug", "get your mug"],
    ["add tea bag", "add one tea bag"],
    ["pour it", "pour it slowly"],
    ["drink", "drink up"],
]
BEFORE_PAYING = [["Pick your items", "Choose the items"], ["Go to the checkout", "Go to checkout"]]
CASH = [["Hand over cash", "Pay with cash"], ["Take your change", "Get change"]]
CARD = [["Swipe the card", "Pay by card"], ["Enter the PIN", "Type your PIN"]]
AFTER_PAYING = [["Take the receipt", "Get a receipt"], ["Leave the shop", "Leave"]]


def induce(texts, **options):
    return induce_script(sequences_of(texts), WordEncoder(), **options)


@pytest.mark.parametrize("count", [3, 12, SAMPLE_STEPS // 2])
def test_paraphrases_form_a_chain_of_events(count):
    texts = write_sequences(TEA, count)
    script = induce(texts)
    assert wordings(script) == [set(column) for column in zip(*texts, strict=True)]
    assert [(edge.before, edge.after, edge.count) for edge in script.edges] == [
        (f"e{number}", f"e{number + 1}", count) for number in range(1, len(TEA))
    ]


def test_a_label_is_one_of_its_steps_shortened():
    for event in induce(write_sequences(TEA, 8)).events:
        (source,) = (step for step in event.descriptions if step.key == event.label_source)
        assert event.label == shorten(source.text)


def test_one_wording_at_two_places_is_two_events():
    car = ["get in the car"]
    script = induce(write_sequences([car, *TEA, car], 12))
    assert wordings(script)[0] == wordings(script)[-1] == set(car)
    assert script.events[0].support == script.events[-1].support == 12


def test_a_step_that_someone_repeats_stays_in_its_event():
    texts = write_sequences(TEA, 12)
    texts[0].insert(4, "pour it again")
    ids = event_ids(induce(texts))
    assert ids["1", 4] == ids["1", 5] == ids["2", 4] == "e4"


def test_an_off_topic_step_is_left_out():
    texts = write_sequences([*BEFORE_PAYING, *CASH, *AFTER_PAYING], 20)
    texts[0].insert(2, "My cat is called Bob")
    script = induce_script(sequences_of(texts), load_encoder())
    assert [step.text for step in script.unassigned] == ["My cat is called Bob"]


def test_branches_become_alternatives():
    texts = write_sequences([*BEFORE_PAYING, *CASH, *AFTER_PAYING], 20)
    texts += write_sequences([*BEFORE_PAYING, *CARD, *AFTER_PAYING], 10)
    script = induce_script(sequences_of(texts), load_encoder())
    branches = {script.events[wordings(script).index(set(way[1]))].id for way in (CASH, CARD)}
    assert branches in map(set, script.alternatives)


def test_an_ambiguous_step_is_the_least_sure():
    texts = write_sequences(TEA, 12)
    texts[0][1:3] = ["mug bag"]
    step, _ = min(induce(texts).placements(), key=lambda placed: placed[0].confidence)
    assert step.text == "mug bag"


def test_links_place_a_step_that_its_words_do_not():
    texts = write_sequences(TEA, 12)
    texts[0][1:3] = ["mug bag"]
    for position in (2, 3):
        links = [
            LinkRecord("test", who, StepKey("1", 2), other, position)
            for who in "abc"
            for other in "234"
        ]
        assert event_ids(induce(texts, links=links))["1", 2] == f"e{position}"


def test_links_to_unknown_steps_are_skipped():
    good = LinkRecord("test", "a", StepKey("1", 1), "2", 1)
    known = [good, replace(good, other_position=None, after_position=0)]
    unknown = [
        replace(good, step=StepKey("1", 9)),
        replace(good, other_position=9),
        replace(good, other_position=None, after_position=9),
        replace(good, other_position=None, other_sequence="9"),
    ]
    texts = write_sequences(TEA, 2)
    assert usable_links(known + unknown, sequences_of(texts)) == known
    assert induce(texts, links=known + unknown).provenance["links"] == len(known)


def test_a_contributor_who_agrees_with_nobody_counts_for_little():
    weights = reliabilities([[("ann", 1), ("bo", 1), ("random", 2)]] * 20)
    assert weights["ann"] == weights["bo"] > 10 * weights["random"]


TEXT = st.sampled_from(["eat", "Eat.", "eat cake", "sleep", "🎂", "...", "吃蛋糕"])


@given(st.lists(st.lists(TEXT, min_size=1, max_size=5), min_size=2, max_size=7), st.randoms())
def test_any_input_places_each_step_once_whatever_its_order(texts, shuffler):
    sequences = sequences_of(texts)
    script = induce_script(sequences, WordEncoder())
    steps = [step for step, _ in script.placements()]
    assert len(steps) == len({step.key for step in steps}) == sum(map(len, texts))
    for step in steps:
        assert 0 <= step.confidence + sum(other.probability for other in step.runners_up) < 1.01
    assert induce_script(shuffler.sample(sequences, len(texts)), WordEncoder()) == script


@pytest.mark.parametrize("count", [2, 300])
@pytest.mark.parametrize("steps", [["boil water", "pour it", "drink"], ["boil water"]])
def test_copies_of_one_sequence_give_that_sequence(steps, count):
    assert wordings(induce([steps] * count)) == [{step} for step in steps]


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        ([], {}, "no sequences"),
        ([["eat"], []], {}, '"test" has only one sequence'),
        ([["eat"]] * 2, {"method": "magic"}, 'no method "magic". Choose from: cluster, default'),
        ([["eat"]] * 2, {"granularity": 0}, "granularity is 0"),
        ([["eat"]] * 2, {"granularity": float("nan")}, "granularity is nan"),
    ],
)
def test_refusals(texts, options, message):
    with pytest.raises(Refusal, match=message):
        induce(texts, **options)


def test_two_sequences_with_one_id_are_refused():
    with pytest.raises(Refusal, match="more than one step 1 of sequence 1"):
        induce_script(sequences_of([["eat"]]) * 2, WordEncoder())


def test_progress_only_rises():
    shares = []
    induce(write_sequences(TEA, SAMPLE_STEPS // 2), report=lambda share, _: shares.append(share))
    assert len(set(shares)) > 5
    assert [0, *shares, 1] == sorted([0, *shares, 1])


@pytest.fixture(scope="module")
def encoder():
    return RememberingEncoder(load_encoder())


def scores(cases, encoder, with_links=False):
    for case in cases:
        links = case.links if with_links else ()
        script = induce_script(case.sequences, encoder, links=links)
        yield score_script(script, case.sequences)


def test_accuracy_on_the_gold_scenarios(corpora, encoder):
    """The shipped weights have seen these, so this guards the code and is no estimate."""
    *descript, gas = scores(gold_cases(corpora), encoder)
    assert fmean(score.bcubed_f1 for score in descript) >= 0.86
    assert fmean(score.order_f1 for score in descript) >= 0.955
    assert fmean(score.free_order_kept for score in descript) >= 0.5
    assert gas.bcubed_f1 >= 0.86
    assert gas.order_f1 >= 0.945


def test_accuracy_with_crowd_links(corpora, encoder):
    linked = list(
        scores((case for case in gold_cases(corpora) if case.links), encoder, with_links=True)
    )
    assert fmean(score.bcubed_f1 for score in linked) >= 0.86
    assert fmean(score.order_f1 for score in linked) >= 0.955


def test_a_real_scenario_follows_the_granularity_but_not_row_order_or_gold(corpora, encoder):
    case = gold_cases(corpora)[2]
    coarse, usual, fine = (
        induce_script(case.sequences, encoder, granularity=granularity, links=case.links)
        for granularity in (0.3, 1, 3)
    )
    assert len(coarse.events) < len(usual.events) < len(fine.events)
    assert {step.key for step in coarse.unassigned} <= {step.key for step in usual.unassigned}
    shuffled = random.Random(0).sample(case.sequences, len(case.sequences))
    blind = [replace(one, steps=tuple(replace(s, event="") for s in one.steps)) for one in shuffled]
    assert induce_script(blind, encoder, links=case.links[::-1]) == usual
