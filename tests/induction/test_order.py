from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from acquisition.corpus.records import StepKey
from alignment.script.assembly import assemble
from alignment.script.consistency import Contradiction
from alignment.script.constraints import Before, Unordered
from alignment.script.structure import Event
from tests.support.induced import events_of, followers


def edges(paths, constraints=()):
    script = assemble("test", events_of(paths), constraints=constraints)
    return {edge.before + edge.after: edge.count for edge in script.edges}


def test_a_steady_order_gives_a_chain_with_counts():
    assert edges(["abc"] * 4 + ["ac", "ab"]) == {"ab": 5, "bc": 4}


def test_events_that_come_in_either_order_stay_unordered():
    assert edges(["abcd"] * 6 + ["acbd"] * 4).keys() == {"ab", "ac", "bd", "cd"}


def test_a_rare_slip_does_not_undo_an_order():
    assert edges(["abc"] * 19 + ["bac"]).keys() == {"ab", "bc"}


def test_a_rare_event_does_not_order_a_free_pair():
    script = assemble("test", events_of(["sabz"] * 10 + ["sbaz"] * 8 + ["saxbz"] * 2))
    assert "b" not in followers(script)["a"]
    assert "a" not in followers(script)["b"]


def test_a_unanimous_order_is_kept_even_if_it_orders_a_free_pair():
    paths = ["ab"] * 20 + ["ba"] * 15 + ["ax"] * 5 + ["xb"] * 5
    assert edges(paths) == {"ax": 5, "xb": 5}


def test_a_unanimous_order_is_kept_against_the_mean_positions():
    assert "ab" in edges(["ab"] * 5 + ["wxya"] * 20 + ["bwxy"] * 4)


def test_no_edge_rests_on_one_sequence_but_in_a_pilot():
    assert "xy" in edges(["abc"] * 5 + ["axyc"])
    assert min(edges(["abc"] * 30 + ["axyc", "axc", "ayc"]).values()) > 1


def test_events_are_listed_as_most_people_order_them_and_not_by_mean_position():
    script = assemble("test", events_of(["ab"] * 6 + ["ba"] * 3 + ["xya"] * 4 + ["bzw"] * 4))
    listed = [event.id for event in script.events]
    assert "b" not in followers(script)["a"]
    assert listed.index("a") < listed.index("b")


def test_a_step_that_holds_two_events_counts_for_both_but_orders_neither():
    a, p, t, z = events_of(["apz"] * 6 + ["t"])
    p = replace(p, descriptions=tuple(replace(step, also="t") for step in p.descriptions))
    script = assemble("test", [a, p, t, z])
    assert {e.id: (e.support, e.optional) for e in script.events}["t"] == (7, False)
    assert {e.before + e.after: e.count for e in script.edges} == dict.fromkeys(
        ["ap", "at", "pz", "tz"], 6
    )


def test_events_that_most_people_skip_are_optional():
    script = assemble("test", events_of(["abc"] * 2 + ["ac"] * 3))
    assert [event.id for event in script.events if event.optional] == ["b"]


def test_events_that_exclude_each_other_are_alternatives():
    script = assemble("test", events_of(["abz", "acz", "adz"] * 15))
    assert script.alternatives == (("b", "c", "d"),)


def test_rare_events_that_happen_never_to_meet_are_no_alternatives():
    assert not assemble("test", events_of(["abz", "acz"] * 3 + ["az"] * 20)).alternatives


def test_a_decided_order_outranks_the_sequences():
    decision = Before("b first", StepKey("0", 2), StepKey("0", 1))
    assert edges(["abc"] * 5, [decision]) == {"ba": 0, "ac": 5}


def test_a_removed_order_does_not_return_through_other_events():
    decision = Unordered("free", StepKey("0", 1), StepKey("0", 3))
    script = assemble("test", events_of(["abc"] * 5), constraints=[decision])
    assert "c" not in followers(script)["a"]
    assert len(script.edges) == 1


def test_orders_that_these_events_cannot_obey_are_named():
    decisions = [
        Before("a first", StepKey("0", 1), StepKey("0", 2)),
        Before("c last", StepKey("0", 2), StepKey("0", 3)),
        Before("b first", StepKey("1", 2), StepKey("1", 1)),
    ]
    with pytest.raises(Contradiction) as raised:
        edges(["abc"] * 2, decisions)
    assert raised.value.names == ("a first", "b first")


def test_an_event_without_steps_is_kept():
    script = assemble("test", [Event("new", "new", ()), *events_of(["ab", "ab"])])
    assert [event.id for event in script.events] == ["a", "b", "new"]


PATHS = st.lists(st.text("abcdef", min_size=1, max_size=8), min_size=1, max_size=12)


@given(PATHS)
def test_edges_point_forwards_and_none_follows_from_the_others(paths):
    script = assemble("test", events_of(paths))
    listed = [event.id for event in script.events]
    for edge in script.edges:
        assert listed.index(edge.before) < listed.index(edge.after)
        others = replace(script, edges=tuple(other for other in script.edges if other != edge))
        assert edge.after not in followers(others)[edge.before]


@given(PATHS)
def test_the_order_of_the_given_events_plays_no_part(paths):
    assert assemble("test", events_of(paths)) == assemble("test", events_of(paths)[::-1])
