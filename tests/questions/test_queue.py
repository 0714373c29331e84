from dataclasses import replace
from functools import cache
from itertools import count, islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alignment.decisions.decision import decide
from alignment.decisions.edits import Confirm, LeaveOut
from alignment.decisions.realignment import realign
from alignment.decisions.working import WorkingScript
from alignment.induction.pipeline import induce_script
from alignment.questions.candidates import BIAS, Change, shipped_weights
from alignment.questions.queue import Queue
from alignment.questions.space import StepSpace, build_dendrogram, wordings_of
from alignment.script.assembly import assemble
from alignment.script.consistency import steps_of
from alignment.script.constraints import Apart, Together
from alignment.script.structure import Description, Event
from loomcore.language.encoder import load_encoder
from tests.review.small import keys, small_script

SERIALS = count(1000)


@cache
def space_of(wordings):
    return StepSpace(wordings, load_encoder())


def queue_of(working):
    return Queue(working, space_of(wordings_of(working.base)))


def new_id(prefix):
    return f"{prefix}{next(SERIALS)}"


def edited(working, edit):
    return decide(working, edit, new_id).working


def regrouped(script, *sets):
    """The script with these steps taken out into events of their own."""
    taken = {step.key for steps in sets for step in steps}
    rests = [[step for step in e.descriptions if step.key not in taken] for e in script.events]
    events = [
        Event(f"e{n}", "label", tuple(replace(s, confidence=None, runners_up=()) for s in steps))
        for n, steps in enumerate(filter(None, [*rests, *sets]), 1)
    ]
    return assemble(script.scenario, events, script.unassigned)


def keys_of(steps):
    return {step.key for step in steps}


@pytest.fixture
def halved(induced):
    """A script whose largest event stands in two halves, and that event's steps."""
    steps = max(induced.events, key=lambda event: event.support).descriptions
    return WorkingScript(regrouped(induced, steps[::2])), keys_of(steps)


def test_two_halves_of_one_event_come_first_and_a_yes_joins_them(halved):
    working, steps = halved
    question = next(queue_of(working).questions())
    assert len(asked := {*question.group, *question.target} & steps) > 0.9 * len(steps)
    assert len(working.events_of(asked)) == 2
    assert len(edited(working, question.edit(same=True)).events_of(asked)) == 1


def test_two_events_in_one_come_first_and_a_no_parts_them(induced):
    large = [event.descriptions for event in induced.events if event.support > 15]
    working = WorkingScript(regrouped(induced, large[0] + large[-1]))
    question = next(queue_of(working).questions())
    assert set(question.group) in (keys_of(large[0]), keys_of(large[-1]))
    after = edited(working, question.edit(same=question.kind != Change.SPLIT))
    assert after.events_of(question.group).isdisjoint(working.events_of(question.group))


def test_an_answer_binds_only_the_steps_that_were_shown(halved):
    working, steps = halved
    question = next(queue_of(working).questions())
    after = edited(working, question.edit(same=True))
    bound = {step for constraint in after.constraints for step in steps_of(constraint)}
    assert bound == {*question.left, *question.right} < steps
    assert not after.decisions.checked - bound


def test_the_spread_is_carried_through_a_realignment(sample, induced):
    start = WorkingScript(induced)
    for question in queue_of(start).questions():
        if question.kind == Change.MERGE and len(question.group) > 15:
            working, steps = (
                edited(start, question.edit(same=True)),
                question.group + question.target,
            )
            realigned = induce_script(sample, load_encoder(), constraints=working.constraints)
            if len(WorkingScript(realigned).events_of(steps)) > 1:
                break
    else:
        pytest.fail("Every realignment kept the answer's spread by itself.")
    carried = realign(working, working, realigned, new_id)
    assert len(WorkingScript(carried).events_of(steps)) == 1
    assert wordings_of(carried) == wordings_of(realigned)


def test_a_skip_removes_its_question_and_near_repeats_and_changes_no_other(induced):
    queue = queue_of(WorkingScript(induced))
    first, *rest = islice(queue.questions(), 200)

    def repeats(question):
        same_event = queue.membership.working.events_of(question.right + first.right)
        return (
            len(same_event) == 1 and len({*question.left} & {*first.left}) > len(question.left) / 2
        )

    rest = [question for question in rest if not repeats(question)]
    assert list(islice(queue.questions(first.marks), len(rest))) == rest
    assert queue.outlook(first.marks).gain < queue.outlook().gain


def test_the_outlook_falls_as_the_faults_are_mended(halved):
    working, _ = halved
    before = queue_of(working)
    for _ in range(40):
        question = next(queue_of(working).questions())
        working = edited(working, question.edit(same=question.kind != Change.MOVE))
    assert not before.outlook().is_little
    assert queue_of(working).outlook().gain < before.outlook().gain / 2


def test_what_a_reviewer_has_settled_is_not_asked():
    working = edited(WorkingScript(small_script()), Confirm(events=["e1", "e2"]))
    working = edited(working, LeaveOut(steps=keys("sing a song")))
    questions = list(queue_of(working).questions())
    assert any(working.events_of(one.right) == {"e1"} for one in questions)
    for question in questions:
        assert working.events_of(question.left + question.right) not in ({"e1"}, {"e1", "e2"})
        assert keys("sing a song")[0] not in question.group


@pytest.mark.parametrize("assigned", [0, 1])
def test_a_script_with_nothing_to_compare_has_no_questions(assigned):
    steps = (Description("1", 1, "?"),)
    events = [Event("e1", "?", steps)] * assigned
    queue = queue_of(WorkingScript(assemble("nothing", events, () if assigned else steps)))
    assert list(queue.questions()) == []
    assert queue.outlook().is_little


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(0, 30), st.booleans()), min_size=1, max_size=12))
def test_any_answers_hold_and_are_never_asked_again(replies):
    working, answered = WorkingScript(small_script()), []
    for rank, same in replies:
        if not (questions := list(islice(queue_of(working).questions(), rank + 1))):
            break
        question = questions[-1]
        assert (question.left, question.right) not in answered
        answered.append((question.left, question.right))
        working = edited(working, question.edit(same=same))
        left, right = working.events_of(question.left), working.events_of(question.right)
        assert left == right if same else left.isdisjoint(right)
    assert wordings_of(working.script) == wordings_of(working.base)
    for constraint in working.constraints:
        if isinstance(constraint, Together):
            assert len(working.events_of(constraint.steps)) == 1
        elif isinstance(constraint, Apart):
            assert not working.events_of(constraint.left) & working.events_of(constraint.right)


def test_the_weights_name_the_cues(induced):
    named = {name for weights in shipped_weights().values() for name in weights}
    assert named == {BIAS, *queue_of(WorkingScript(induced)).candidates.cues}


def test_a_very_large_event_is_nested_in_parts(monkeypatch):
    monkeypatch.setattr("alignment.questions.space.MAX_STEPS_AT_ONCE", 8)
    vectors = np.random.default_rng(0).standard_normal((30, 4), np.float32) / 4
    nested = build_dendrogram(np.arange(30), vectors)
    assert sorted(nested.rows) == list(range(30))
    assert nested.sizes.max() == 8
    for group, total in enumerate(nested.totals(vectors)):
        assert total == pytest.approx(vectors[nested.members(group)].sum(axis=0), abs=1e-5)
