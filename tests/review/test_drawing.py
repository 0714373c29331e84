from dataclasses import replace

import pytest
from lxml import etree

from alignment.formats.drawing import draw
from alignment.formats.pictures.wrapping import wrapped
from alignment.script.structure import Description, Edge, Event, Script
from alignment.script.thinning import readable_support, strong_edges, without_rare_events


def script_of(edges, **holders):
    events = tuple(
        Event(id, id, tuple(Description(sequence, position, id) for sequence in sequences))
        for position, (id, sequences) in enumerate(holders.items())
    )
    shared = {(a, b): len(set(holders[a]) & set(holders[b])) for a, b in edges.split()}
    return Script("letters", events, tuple(Edge(*pair, count) for pair, count in shared.items()))


def test_an_order_outlives_the_rare_event_that_it_ran_through():
    script = script_of("ab bc", a="123", b="1", c="123")
    assert without_rare_events(script, 2).edges == (Edge("a", "c", 3),)


def test_weak_edges_go_but_no_event_is_cut_off():
    script = script_of("ax bx xc", a="1234", b="2345", x="15", c="12345")
    assert {e.before + e.after for e in strong_edges(script, 3)} == {"ac", "bc", "bx", "xc"}


def test_a_fixed_order_stays_however_weak_and_whatever_it_runs_through():
    script = script_of("ab bc ax yc", a="123", b="1", y="456", c="1456", x="123")
    assert Edge("a", "c", 1) not in strong_edges(without_rare_events(script, 2), 3)
    fixed = replace(script, fixed_orders=(("a", "b"), ("b", "c")))
    assert Edge("a", "c", 1) in strong_edges(without_rare_events(fixed, 2), 3)


def test_a_long_script_opens_with_a_screenful_of_events():
    script = script_of("", **{f"e{n}": [str(i) for i in range(n)] for n in range(1, 51)})
    assert len(without_rare_events(script, readable_support(script)).events) == 32


def test_unordered_events_share_a_band_and_alternatives_say_so():
    script = script_of("ab ac", a="12", b="1", c="2")
    picture = etree.fromstring(draw(script, "svg", full=True))
    heights = {text.text.strip(): text.get("y") for text in picture.iter("{*}text")}
    assert heights["b"] == heights["c"] != heights["a"]
    assert len(picture.findall(".//*[@class='cluster']")) == 1
    assert b"one of" not in draw(script, "svg", full=True)
    assert b"one of" in draw(replace(script, alternatives=(("b", "c"),)), "svg", full=True)


@pytest.mark.parametrize("full", [False, True])
def test_a_script_with_no_events_can_be_drawn(full):
    assert etree.fromstring(draw(script_of(""), "svg", full=full)).tag.endswith("svg")


def test_a_label_without_spaces_breaks_neither_before_a_mark_nor_within_a_syllable():
    assert wrapped("把钱给司机，然后找座位", 12) == ["把钱给司", "机，然后找", "座位"]
    assert wrapped("รถเมล์", 4) == ["รถ", "เมล์"]
    assert wrapped("把钱给司机然后找座位", 9, 2) == ["把钱给司", "机然后…"]


def test_a_right_to_left_label_leaves_its_number_in_its_place():
    script = script_of("ab", a="12", b="12")
    events = tuple(replace(event, label="اشتر تذكرة!") for event in script.events)
    svg = etree.fromstring(draw(replace(script, events=events), "svg"))
    texts = [text.text.strip() for text in svg.iterfind(".//*[@id='event-0']/{*}text")]
    assert texts == ["\u200e\u2067اشتر تذكرة!\u2069", "2"]
