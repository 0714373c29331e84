from itertools import combinations
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alignment.induction.saturation import MAX_POINTS, Sufficiency, saturation
from alignment.script.structure import Description, Event, Script


def script_of(paths):
    """Each letter is a step's event, and a dash leaves the step unassigned."""
    members = {}
    for n, path in enumerate(paths):
        for position, name in enumerate(path, 1):
            members.setdefault(name, []).append(Description(str(n), position, ""))
    unassigned = tuple(members.pop("-", ()))
    events = tuple(Event(name, name, tuple(steps)) for name, steps in members.items())
    return Script("tea", events, (), unassigned)


@given(st.lists(st.text("abcd-", min_size=1, max_size=4), max_size=7))
def test_the_curve_is_the_mean_over_every_sample(paths):
    def found(sample):
        return sum(sum(event in path for path in sample) >= 2 for event in "abcd")

    result = saturation(script_of(paths))
    assert [point.sequences for point in result.curve] == list(range(len(paths) + 1))
    for size, events in result.curve:
        assert events == pytest.approx(fmean(map(found, combinations(paths, size))), abs=0.006)
    assert 0 <= result.new_share <= 1


def test_new_steps_are_the_unassigned_the_barely_found_and_the_hidden():
    result = saturation(script_of(["ab"] * 15 + ["ac"] * 2 + ["a-"] * 4 + ["ab"] * 4))
    assert result.new_share == pytest.approx((4 + 2) / 50 + 0.4 / 25)
    assert "about 14% of a further sequence's steps" in result.advice


@pytest.mark.parametrize(
    ("paths", "verdict"),
    [
        ([], Sufficiency.MORE),
        (["abc"] * 9, Sufficiency.MORE),
        (["abc"] * 13 + ["ab-"] * 2, Sufficiency.NEARLY),
        (["abc"] * 30, Sufficiency.ENOUGH),
        (["abc-"] * 30, Sufficiency.MORE),
        (["abc-"] * 100, Sufficiency.ENOUGH),
        (["abc-"] * 98 + ["d"] * 2, Sufficiency.MORE),
        (["---"] * 100, Sufficiency.MORE),
    ],
)
def test_the_verdict(paths, verdict):
    result = saturation(script_of(paths))
    assert result.verdict == verdict
    assert result.advice.lower().startswith(verdict)


def test_a_large_scenario_gets_a_short_curve_that_ends_at_its_events():
    curve = saturation(script_of(["ab"] * 4998 + ["c"] * 2)).curve
    assert (len(curve), curve[0], curve[-1]) == (MAX_POINTS, (0, 0), (5000, 3))


def test_a_named_event_whose_sequences_were_all_left_out_needs_more():
    assert saturation(Script("tea", (Event("e1", "boil", ()),), ())).verdict == Sufficiency.MORE
