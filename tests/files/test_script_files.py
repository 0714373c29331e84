import json
from dataclasses import replace

import pytest
from hypothesis import given
from lxml import etree

import scriptloom
from alignment.formats.script_json import script_document
from alignment.script.structure import Description, Event, Script
from tests.support.data import SAMPLE
from tests.support.strategies import names


@pytest.fixture(scope="module")
def script():
    return scriptloom.induce(scriptloom.read_sequences(SAMPLE, scenario="making tea"))


def test_a_script_comes_back_from_json(script, tmp_path):
    read = scriptloom.read_script(scriptloom.write_script(script, tmp_path / "tea.json"))
    assert script_document(read) == script_document(script)


def test_missing_edges_and_participants_are_derived(script, tmp_path):
    document = script_document(script)
    del document["edges"], document["participants"]
    (path := tmp_path / "tea.json").write_text(json.dumps(document))
    read = scriptloom.read_script(path)
    assert read.edges == script.edges
    assert any("water" in participant.nouns for participant in read.participants)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda d: d["edges"].append({"from": d["edges"][0]["to"], "to": d["edges"][0]["from"]}),
            "cycle",
        ),
        (lambda d: d["edges"].append({"from": "e1", "to": "nope"}), 'no event "nope"'),
        (lambda d: d["unassigned"].append(d["events"][0]["descriptions"][0]), "stands twice"),
        (lambda d: d["events"][2].pop("descriptions"), "At events.2.descriptions"),
    ],
)
def test_a_broken_script_is_refused(script, tmp_path, change, message):
    change(document := script_document(script))
    (path := tmp_path / "tea.json").write_text(json.dumps(document))
    with pytest.raises(scriptloom.Refusal, match=message):
        scriptloom.read_script(path)


def test_a_notebook_draws_the_core_and_a_file_can_hold_every_event(script, tmp_path):
    def boxes(svg):
        return len(etree.fromstring(svg).xpath("//*[starts-with(@id, 'event-')]"))

    full = scriptloom.write_script(script, tmp_path / "tea.svg", full=True).read_bytes()
    assert 6 <= boxes(script._repr_svg_().encode()) < boxes(full) == len(script.events)


@given(names)
def test_a_label_stays_text_in_the_graph(label):
    event = Event("x -> y", label, (Description("1", 1, label),))
    picture = etree.fromstring(scriptloom.draw(Script(label, (event,), ()), "svg"))
    assert label in "".join(x.text or "" for x in picture.iter("{*}text")).replace("\xa0", " ")


def test_plain_lists_are_enough_to_induce():
    script = scriptloom.induce([["boil water", "drink tea"], ["Boil the water", "drink the tea"]])
    assert [event.support for event in script.events] == [2, 2]
    with pytest.raises(scriptloom.Refusal, match="Sequence 1: It is a str"):
        scriptloom.induce(["boil water", "drink tea"])


def test_scenarios_are_induced_one_at_a_time():
    first, second, *_ = scriptloom.read_sequences(SAMPLE)
    with pytest.raises(scriptloom.Refusal, match="several scenarios"):
        scriptloom.induce([first, replace(second, scenario="another")])
