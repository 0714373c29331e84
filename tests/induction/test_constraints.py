import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from acquisition.corpus.records import StepKey
from alignment.induction.grouping import Grouping, Problem
from alignment.induction.pipeline import build_script, induce_script
from alignment.script.consistency import Contradiction, check_consistent
from alignment.script.constraints import Apart, Before, NotInScript, Together, Unordered
from tests.support.induced import WordEncoder, event_ids, followers, sequences_of, wordings

SEQUENCES = sequences_of(
    [["boil water", "get mug", "pour tea", "drink up"]] * 4
    + [["get mug", "boil water now", "pour tea slowly", "sing"]] * 2
)
KEYS = [StepKey(one.id, step.position) for one in SEQUENCES for step in one.steps]
A, B, C, D = KEYS[:4]


def induce(constraints, sequences=SEQUENCES, **options):
    return induce_script(sequences, WordEncoder(), constraints=constraints, **options)


def holds(constraint, script):
    ids, later = event_ids(script), followers(script)
    match constraint:
        case Together(_, steps):
            return len({ids[step] for step in steps}) == 1 and ids[min(steps)] is not None
        case Apart(_, left, right):
            return not {ids[step] for step in left} & {ids[step] for step in right} - {None}
        case NotInScript(_, steps):
            return {ids[step] for step in steps} == {None}
        case Before(_, first, second):
            return ids[second] in later.get(ids[first], ())
        case Unordered(_, one, other):
            pairs = [(ids[one], ids[other]), (ids[other], ids[one])]
            return not any(second in later.get(first, ()) for first, second in pairs)


STEP = st.sampled_from(KEYS)
STEPS = st.frozensets(STEP, min_size=1, max_size=3)
NAME = st.just("decision")
CONSTRAINT = st.one_of(
    st.builds(Together, NAME, STEPS),
    st.builds(Apart, NAME, STEPS, STEPS),
    st.builds(NotInScript, NAME, STEPS),
    st.builds(Before, NAME, STEP, STEP),
    st.builds(Unordered, NAME, STEP, STEP),
)


def without_contradictions(constraints):
    kept = []
    for constraint in constraints:
        try:
            check_consistent([*kept, constraint])
        except Contradiction:
            continue
        kept.append(constraint)
    return kept


@pytest.mark.parametrize("method", ["default", "levenshtein"])
@settings(max_examples=100)
@given(st.lists(CONSTRAINT, min_size=3, max_size=25).map(without_contradictions))
def test_every_consistent_constraint_holds(method, constraints):
    script = induce(constraints, method=method)
    assert sorted(step.key for step, _ in script.placements()) == KEYS
    assert [one for one in constraints if not holds(one, script)] == []
    assert [event.id for event in script.events] == [f"e{n + 1}" for n in range(len(script.events))]


@pytest.mark.parametrize(
    "clashing",
    [
        [Together("1", {A, B}), Together("2", {B, C}), Apart("3", {A}, {C})],
        [Together("1", {A}), NotInScript("2", {A})],
        [Before("1", A, B), NotInScript("2", {B})],
        [Together("1", {A, B}), Before("2", A, B)],
        [Before("1", A, B), Before("2", B, C), Before("3", C, A)],
        [Before("1", A, B), Before("2", B, C), Unordered("3", C, A)],
    ],
)
def test_a_contradiction_names_its_decisions_and_no_others(clashing):
    bystanders = [Together("x", frozenset(KEYS[-2:])), Before("y", D, KEYS[-1])]
    with pytest.raises(Contradiction, match="1; 2") as raised:
        induce([bystanders[0], *clashing, bystanders[1]])
    assert raised.value.names == tuple(constraint.name for constraint in clashing)


def test_decisions_about_missing_steps_are_skipped():
    gone = StepKey("gone", 1)
    decisions = [Before("1", A, gone), Before("2", gone, A), Together("3", frozenset({gone}))]
    assert induce(decisions).events == induce([]).events


def test_a_decision_spreads_to_steps_with_the_same_wording():
    texts = [["queue", f"pay the bill by {way}", "leave"] for way in ("cash", "card") * 6]
    sequences = sequences_of(texts)
    assert len(induce([], sequences).events) == 3
    cash, card = (frozenset(StepKey(id, 2) for id in ids) for ids in ("13", "24"))
    split = [Together("cash", cash), Together("card", card), Apart("ways", cash, card)]
    script = induce(split, sequences)
    assert [len(texts) for texts in wordings(script)] == [1, 1, 1, 1]
    assert [event.support for event in script.events] == [12, 6, 6, 12]
    undecided = [step for step in script.events[1].descriptions if step.key not in cash | card]
    assert [step.runners_up[0].event for step in undecided] == [script.events[2].id] * 4


def test_an_order_splits_no_event_that_it_need_not():
    orders = [Before("1", A, D), Before("2", KEYS[4], KEYS[6]), Unordered("3", KEYS[8], KEYS[9])]
    script = induce(orders, method="levenshtein")
    assert wordings(script) == wordings(induce([], method="levenshtein"))
    assert len(script.fixed_orders) == 2


def test_the_less_sure_of_two_steps_that_must_part_takes_its_second_choice():
    problem = Problem(tuple(sequences_of([["pay", "go"], ["pay up", "go"]])), WordEncoder())
    chances = np.array([[0.9, 0.1], [0, 1], [0.6, 0.4], [0, 1]])
    apart = Apart("1", frozenset([StepKey("1", 1)]), frozenset([StepKey("2", 1)]))
    for shares, moved in ((chances, "pay up"), (chances[[2, 1, 0, 3]], "pay")):
        script = build_script(problem, Grouping(np.array([0, 1, 0, 1]), shares), [apart])
        assert {"go", moved} in wordings(script)


def test_an_event_that_a_constraint_makes_takes_no_other_events_label():
    sequences = sequences_of([["pay", "go"]] * 6 + [["pay now", "go"]])
    made, rest = (frozenset(StepKey(id, 1) for id in ids) for ids in ("127", "3456"))
    split = [Together("1", made), Together("2", rest), Apart("3", made, rest)]
    script = induce(split, sequences, method="levenshtein")
    assert sorted(event.label for event in script.events) == ["go", "pay", "pay now"]


def test_a_placed_step_is_certain():
    script = induce([Together("moved", frozenset({A, KEYS[-1]}))])
    (moved,) = (step for step, _ in script.placements() if step.key == KEYS[-1])
    assert (moved.confidence, moved.runners_up) == (1, ())
