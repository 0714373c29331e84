from dataclasses import replace

import pygraphviz
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from alignment.formats.drawing import Detail, Picture, draw
from alignment.formats.pictures.graphviz import render
from alignment.induction.scenes import find_scenes
from alignment.script.assembly import assemble
from alignment.script.structure import Loop, Scene, Track
from alignment.script.tracks import with_tracks
from benchmarks.crossings import count_crossings
from loomcore.messages.refusal import Refusal
from tests.support.induced import events_of, followers


def script_of(*tracks):
    """Each argument is a list of paths, and a track if there are several."""
    script = assemble("letters", events_of([path for paths in tracks for path in paths]))
    ids = iter(map(str, range(script.sequence_count)))
    given = [
        Track(f"t{n}", f"way {n}", tuple(next(ids) for _ in paths))
        for n, paths in enumerate(tracks)
    ]
    return find_scenes(with_tracks(script, given if len(given) > 1 else ()))


def places(script):
    """The middle of each shown event's box, as (right, down)."""
    graph = pygraphviz.AGraph(string=draw(script, "dot").decode())
    spots = (graph.get_node(f"event-{n}").attr["pos"].split(",") for n in range(len(graph)))
    events = Picture(script, Detail()).events
    return {event.id: (float(x), -float(y)) for event, (x, y) in zip(events, spots, strict=True)}


def words(script, **options):
    svg = etree.fromstring(draw(script, "svg", **options))
    return " ".join(" ".join(text.text for text in svg.iter("{*}text")).split())


def test_the_core_has_the_usual_events_on_one_spine_and_names_what_it_leaves_out():
    script = script_of(["abcdef"] * 18 + ["abxcdef"] * 2)
    shown = places(script)
    assert sorted(shown, key=shown.get) == list("abcdef")
    assert len({x for x, _ in shown.values()}) == 1
    assert 'Left out: 1 of 7 events, each in fewer than 4 sequences ("x").' in words(script)
    assert "Left out" not in words(script, full=True)


def test_a_long_script_is_cut_down_to_a_page():
    letters = "abcdefghijklmnopqrstuvwxyzABCD"
    script = script_of([letters[:length] for length in range(15, 31)])
    assert list(places(script)) == list(letters[:20])
    assert float(etree.fromstring(draw(script, "svg")).get("height").removesuffix("pt")) < 842


def test_events_with_no_usual_order_stand_side_by_side_with_the_commoner_on_the_spine():
    shown = places(script_of(["abcz"] * 5 + ["acbz"] * 4 + ["acz"]))
    assert shown["a"][0] == shown["c"][0] < shown["b"][0]
    assert shown["b"][1] == shown["c"][1]


def test_an_event_stands_below_one_that_it_usually_follows_though_no_edge_says_so():
    script = script_of(["ab"] * 12 + ["ba"] * 4 + ["xya"] * 4 + ["bzw"] * 4)
    assert places(script)["a"][1] < places(script)["b"][1]


def test_tracks_stand_side_by_side_and_a_small_one_shows_its_own_events():
    script = script_of(["abcdez"] * 45, ["axydez"] * 5)
    shown = places(script)
    assert shown["b"][0] == shown["c"][0] < shown["x"][0] == shown["y"][0]
    arrows = {edge.before + edge.after for edge in Picture(script, Detail()).edges}
    assert arrows == {"ab", "bc", "cd", "ax", "xy", "yd", "de", "ez"}
    assert "Track B : way 1 (5 sequences)" in words(script)


def test_scenes_and_loops_are_drawn_with_their_names_as_text():
    name = '<b>"A" & \\N</b>'
    scenes = (Scene("s1", name, ("a", "b"), True), Scene("s2", "End", ("c",), True))
    script = replace(script_of(["abc"] * 3), scenes=scenes, loops=(Loop("a", "b", 2),))
    assert name in words(script)
    assert "repeat (2)" in words(script)


def test_an_unknown_format_is_refused():
    with pytest.raises(Refusal, match="svg"):
        draw(script_of(["ab"]), "bmp")


def test_crossings_are_counted():
    complete = "digraph { {a b} -> {c d} }"
    assert count_crossings(render(lambda: pygraphviz.AGraph(string=complete), "svg")) == 1


PATHS = st.lists(st.text("abcdefghijkl", min_size=1, max_size=8), min_size=1, max_size=4)


@settings(max_examples=30)
@given(st.lists(PATHS, min_size=1, max_size=3))
def test_no_arrows_cross_and_no_order_runs_upwards(tracks):
    script = script_of(*(paths * 3 for paths in tracks))
    shown = places(script)
    assert len(set(shown.values())) == len(shown)
    assert all(shown[e.before][1] < shown[e.after][1] for e in Picture(script, Detail()).edges)
    for event, later in followers(script).items():
        assert event not in shown or all(shown[event][1] <= shown[e][1] for e in later & {*shown})
    assert count_crossings(draw(script, "svg")) == 0


def test_the_events_of_a_fixed_order_show_however_rare():
    script = script_of(["abcdef"] * 18 + ["abxcdef"] * 2)
    assert "x" in places(replace(script, fixed_orders=(("x", "c"),)))


def test_a_fixed_order_between_tracks_keeps_them_in_two_rows():
    script = script_of(["abxcd"] * 5, ["abycd"] * 5)
    free, fixed = (places(replace(script, fixed_orders=x)) for x in ((), (("x", "y"),)))
    assert free["x"][1] == free["y"][1] and fixed["x"][1] < fixed["y"][1]


def test_an_older_listing_is_drawn_as_most_people_order_it():
    script = script_of(["abc"] * 8 + ["bac"] * 2)
    a, b, c = script.events
    shown = places(replace(script, events=(b, a, c)))
    assert sorted(shown, key=lambda id: shown[id][1]) == ["a", "b", "c"]


def test_another_tools_odd_structure_is_drawn():
    script = script_of(["abxcd"] * 5, ["abycd"] * 5)
    tracks = tuple(replace(one, events=("x",), label="long " * 40) for one in script.tracks)
    scenes = (Scene("s", " ", tuple(event.id for event in script.events), True),)
    odd = replace(script, tracks=tracks, scenes=scenes, loops=(Loop("c", "b", 2),))
    assert "repeat (2)" in words(odd) and "/5" not in words(odd)
    assert float(etree.fromstring(draw(odd, "svg")).get("width").removesuffix("pt")) < 595
