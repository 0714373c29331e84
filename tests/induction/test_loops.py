from dataclasses import replace

import pytest

from alignment.induction.pipeline import induce_script
from alignment.script.constraints import Together
from alignment.script.loops import find_loops, is_repetition
from alignment.script.structure import Description
from alignment.script.thinning import without_loose_ends
from tests.support.induced import WordEncoder, events_of, sequences_of

STEPS = ["fetch wall paint", "dip brush", "stroke upwards", "smooth edges", "rinse tools"]


def induced(repetitions, **options):
    texts = [[*STEPS[:4], text, STEPS[4]] for text in repetitions] + [STEPS] * 8
    return induce_script(sequences_of(texts), WordEncoder(), **options)


def spans(script):
    labels = {event.id: event.label for event in script.events}
    return [(labels[loop.first], labels[loop.last], loop.count) for loop in script.loops]


@pytest.mark.parametrize(
    "text",
    [
        "Repeat.",
        "(repeat steps 4-6)",
        "If it is still dirty, repeat",
        "Then I repeat the whole process",
        "Continue until it is done",
        "go back to step 2",
        "repeat lathering and rinsing",
        "Repeat this several times",
        "repeat for the other side",
        "Do this three times",
    ],
)
def test_a_repetition_is_known(text):
    assert is_repetition(text)


@pytest.mark.parametrize(
    "text",
    [
        "Repeat your order",
        "repeat vows",
        "Repeat order back to customer",
        "repeat it back",
        "Continue until you reach your stop",
        "They repeat the number back",
        "Repeat after the teacher",
        "Stir repeatedly",
        "Continue driving",
        "Go back to the steps",
        "Set the song to repeat",
    ],
)
def test_an_event_is_no_repetition(text):
    assert not is_repetition(text)


@pytest.mark.parametrize(
    "numbers", ["steps 2-4", "2 to 4 as needed", "steps two through four", "steps 2, 3 and 4"]
)
def test_repeated_steps_make_a_loop_and_no_event(numbers):
    script = induced([f"repeat {numbers}", "repeat", "repeat", "repeat 2-3 times"])
    assert spans(script) == [("dip brush", "smooth edges", 4)]
    assert [event.label for event in script.events] == STEPS
    assert len(script.unassigned) == 4


def test_with_no_numbers_the_step_before_is_repeated():
    assert spans(induced(["repeat 3 times"] * 3)) == [("smooth edges", "smooth edges", 3)]


def test_a_decision_can_make_an_event_of_repetitions():
    keys = frozenset(step.key for step in induced(["repeat"] * 3).unassigned)
    script = induced(["repeat"] * 3, constraints=[Together("an event", keys)])
    assert "repeat" in [event.label for event in script.events]
    assert not script.loops


def test_those_who_repeat_one_event_later_mean_the_same_loop():
    events = events_of(["abcd"] * 10)

    def loops(*positions):
        steps = [Description(str(n), at, "repeat") for n, at in enumerate(positions)]
        return [(one.first, one.last, one.count) for one in find_loops(events, steps, 10)]

    assert loops(3, 3, 3, 4) == [("b", "c", 4)]
    assert loops(3, 3, 3, 5) == [("b", "b", 3), ("d", "d", 1)]


def test_a_loop_goes_with_the_steps_that_name_it():
    script = induced(["repeat"] * 3)
    assert without_loose_ends(script).loops == script.loops != ()
    assert without_loose_ends(replace(script, unassigned=())).loops == ()
