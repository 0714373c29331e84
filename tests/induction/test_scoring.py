from itertools import combinations, permutations
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from acquisition.corpus.records import SequenceRecord, StepRecord
from alignment.script.scoring import score_script
from alignment.script.structure import Description, Edge, Event, Script
from loomcore.messages.refusal import Refusal


def gold_of(*paths):
    return [
        SequenceRecord("tea", str(n), tuple(StepRecord(i, "", e) for i, e in enumerate(path, 1)))
        for n, path in enumerate(paths)
    ]


def script_of(*paths, edges=()):
    """Each letter is a step's event, and a dash leaves the step unassigned."""
    members = {}
    for n, path in enumerate(paths):
        for position, name in enumerate(path, 1):
            members.setdefault(name, []).append(Description(str(n), position, ""))
    unassigned = tuple(members.pop("-", ()))
    events = tuple(Event(name, name, tuple(steps)) for name, steps in members.items())
    return Script("tea", events, tuple(Edge(a, b, 1) for a, b in edges), unassigned)


def test_the_gold_itself_is_perfect_and_order_follows_paths():
    scores = score_script(script_of("abc", "abc", edges=["ab", "bc"]), gold_of("xyz", "xyz"))
    assert (scores.bcubed_f1, scores.paraphrase_f1, scores.order_f1) == (1, 1, 1)
    assert scores.free_order_kept is None
    assert scores.unrelated_left_out is None


def test_merging_two_events_costs_precision():
    scores = score_script(script_of("aab", "aab", edges=["ab"]), gold_of("xyz", "xyz"))
    assert (scores.bcubed_precision, scores.bcubed_recall) == pytest.approx((2 / 3, 1))
    assert (scores.paraphrase_precision, scores.paraphrase_recall) == pytest.approx((3 / 7, 1))
    assert (scores.order_precision, scores.order_recall) == pytest.approx((1, 2 / 3))


def test_a_chain_keeps_no_free_order():
    gold = gold_of("xyz", "yxz")
    partial = score_script(script_of("abc", "bac", edges=["ac", "bc"]), gold)
    chain = score_script(script_of("abc", "bac", edges=["ab", "bc"]), gold)
    assert (partial.free_order_kept, partial.order_f1) == (1, 1)
    assert (chain.free_order_kept, chain.order_precision) == pytest.approx((0, 2 / 3))


def test_an_order_needs_four_fifths_of_two_or_more_sequences():
    def recall(*paths):
        return score_script(script_of(*paths, edges=["xy"]), gold_of(*paths)).order_recall

    assert recall("xy", "xy", "xy", "xy", "yx") == 1
    assert recall("xy", "xy", "xy", "yx") == 0
    assert recall("xy", "x") == 0


def test_steps_without_a_gold_event_are_not_scored():
    gold = gold_of(["x", "UnrelEv", ""], ["x", "UnRelEv", "RelNScrEv"])
    scores = score_script(script_of("a-a", "aaa"), gold)
    assert (scores.bcubed_f1, scores.scored_steps, scores.unrelated_left_out) == (1, 2, 0.5)


def test_a_missing_step_scores_like_an_unassigned_one_and_is_counted():
    gold = gold_of("xy", "xy")
    missing = score_script(script_of("ab", "a"), gold)
    unassigned = score_script(script_of("ab", "a-"), gold)
    assert missing.bcubed_recall == unassigned.bcubed_recall == 0.75
    assert (missing.missing_steps, unassigned.missing_steps) == (1, 0)


def test_gold_without_labels_is_refused():
    with pytest.raises(Refusal, match='Add a column "event"'):
        score_script(script_of("ab"), gold_of(["", "UnrelEv"]))


def test_gold_for_other_steps_is_refused():
    with pytest.raises(Refusal, match="none of the labelled steps, such as step 1 of sequence 1"):
        score_script(script_of("ab"), gold_of("", "xy"))


STEPS = st.tuples(st.sampled_from("xyz"), st.sampled_from("abc-"))


@given(st.lists(st.lists(STEPS, min_size=1, max_size=5), min_size=1, max_size=5))
def test_the_measures_equal_their_definitions_step_by_step(paths):
    gold, found = ([[step[side] for step in path] for path in paths] for side in (0, 1))
    edges = list(combinations(sorted({e for path in found for e in path} - {"-"}), 2))
    scores = score_script(script_of(*found, edges=edges), gold_of(*gold))

    flat = enumerate(step for path in paths for step in path)
    steps = [(label, i if event == "-" else event) for i, (label, event) in flat]
    for side, value in enumerate([scores.bcubed_recall, scores.bcubed_precision]):
        shares = (steps.count(s) / sum(s[side] == t[side] for t in steps) for s in steps)
        assert value == pytest.approx(fmean(shares))

    def precedes(a, b):
        firsts = [path.index(a) < path.index(b) for path in gold if a in path and b in path]
        return len(firsts) >= 2 and fmean(firsts) >= 0.8

    ordered = [(s[1], t[1]) in edges for s, t in permutations(steps, 2) if precedes(s[0], t[0])]
    assert scores.order_recall == pytest.approx(fmean(ordered or [0]))
