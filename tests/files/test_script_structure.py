import json
from dataclasses import replace

import networkx as nx
import pytest

from alignment.formats.script_files import write_script
from alignment.formats.script_json import script_json
from alignment.formats.script_reading import read_script
from alignment.script.packing import pack, unpack
from loomcore.messages.refusal import Refusal
from tests.review.two_ways import (
    BOIL,
    DRINK,
    GRIND,
    MILK,
    PUSH,
    SCENARIO,
    SPOON,
    members,
    two_way_script,
)

SCRIPT = two_way_script()
TEXTS = {step.key: step.text for step, _ in SCRIPT.placements()}


@pytest.fixture
def document():
    return json.loads(script_json(SCRIPT))


@pytest.fixture
def read(tmp_path):
    def read(document):
        (path := tmp_path / "coffee.json").write_text(json.dumps(document))
        return read_script(path)

    return read


def stored(script):
    return json.loads(json.dumps(pack(script)))


def test_tracks_scenes_and_loops_come_back_from_json(document, read):
    assert document["tracks"][0] == {
        "id": "t1",
        "label": "push the plunger",
        "sequences": ["1", "2", "3", "4"],
        "events": [GRIND, PUSH],
    }
    assert document["scenes"][2] == {"id": "s3", "label": SCRIPT.scenes[2].label, "events": [DRINK]}
    assert document["loops"] == [{"from": DRINK, "to": MILK, "count": 2}]
    assert script_json(read(document)) == script_json(SCRIPT)


def test_an_old_file_has_none(document, read):
    del document["tracks"], document["scenes"], document["loops"]
    again = json.loads(script_json(read(document)))
    assert again == document | {"tracks": [], "scenes": [], "loops": []}


def test_another_tools_tracks_and_scenes_are_kept(document, read):
    document["scenes"] = [{"id": 1, "events": [DRINK, BOIL]}]
    document["tracks"] = [
        {"id": "a", "sequences": [1, 2, 3, 4], "events": [BOIL]},
        {"id": "b", "sequences": [5, 6, 7, 8]},
    ]
    script = read(document)
    assert [(one.label, one.events) for one in script.scenes] == [("1", (DRINK, BOIL))]
    assert [one.events for one in script.tracks] == [(BOIL,), (SPOON,)]


@pytest.mark.parametrize(
    ("part", "field", "value", "message"),
    [
        ("tracks", "events", ["nope"], 'track "t1" names the event "nope"'),
        ("tracks", "sequences", ["99"], 'track "t1" names the sequence "99"'),
        ("tracks", "sequences", ["5"], 'sequence "5" stands in two tracks: "t1" and "t2"'),
        ("tracks", "sequences", ["1", "1"], 'sequence "1" twice'),
        ("tracks", "id", "t2", 'Two tracks have the id "t2"'),
        ("scenes", "id", "s2", 'Two scenes have the id "s2"'),
        ("scenes", "events", ["nope"], 'scene "s1" names the event "nope"'),
        ("scenes", "events", [DRINK], 'event "e7" stands in two scenes: "s1" and "s3"'),
        ("loops", "to", "nope", 'no event "nope"'),
    ],
)
def test_a_broken_part_is_refused_by_name(document, read, part, field, value, message):
    document[part][0][field] = value
    with pytest.raises(Refusal, match=message):
        read(document)


def test_graphml_has_each_events_track_and_scene(tmp_path):
    graph = nx.read_graphml(write_script(SCRIPT, tmp_path / "coffee.graphml"))
    assert nx.is_directed_acyclic_graph(graph)
    assert dict(graph.nodes("track"))[SPOON] == "t2"
    assert "track" not in graph.nodes[BOIL]
    assert graph.nodes[DRINK].items() >= {"scene": "s3", "loops_to": MILK}.items()


def test_a_stored_script_holds_no_text_and_comes_back():
    named = replace(SCRIPT.scenes[0], label="Brewing", is_named=True)
    script = replace(SCRIPT, scenes=(named, *SCRIPT.scenes[1:]), provenance={})
    assert not any(text in json.dumps(pack(script)) for text in TEXTS.values())
    assert unpack(stored(script), SCENARIO, TEXTS) == script


def test_a_body_from_before_tracks_opens():
    body = stored(SCRIPT)
    del body["tracks"], body["scenes"], body["loops"]
    expected = replace(SCRIPT, tracks=(), scenes=(), loops=(), provenance={})
    assert unpack(body, SCENARIO, TEXTS) == expected


def test_a_track_outlives_the_sequence_that_named_it():
    left = {key: text for key, text in TEXTS.items() if key.sequence != "5"}
    script = unpack(stored(SCRIPT), SCENARIO, left)
    assert members(script) == {"t1": "1234", "t2": "678"}
    assert (script.tracks[1].label, script.tracks[1].label_source) == (
        "spoon in granules",
        ("6", 2),
    )
