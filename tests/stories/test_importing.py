import io
import re
import zipfile

import pytest

from acquisition.formats.reading import ReadOptions
from acquisition.models import Scenario, Sequence, Story
from acquisition.services.imports.files import import_sources
from acquisition.services.scenarios import ensure_scenario
from loomcore.messages.refusal import Refusal
from tests.stories.tales import INSCRIPT, labels, lines, put_mapping, span, store_stories
from tests.support.data import TEA, source, store
from textmapping.formats.inscript import read_inscript
from textmapping.models import Mapping
from textmapping.services.corrections import correct
from textmapping.services.exports import inscript_file
from textmapping.services.stories import load_stories, load_story

pytestmark = pytest.mark.django_db


def stored():
    return list(Story.objects.order_by("id").values_list("key", "text", "scenario__name"))


def test_json_lines_bring_their_ids_and_scenarios():
    content = '{"ID": 1, "Text": "I ran.", "scenario": "running"}\n\n{"id": "b", "text": "I sat."}'
    assert str(store(content, "a.jsonl")) == "Added 1 scenario, 2 stories."
    assert stored() == [("1", "I ran.", "running"), ("b", "I sat.", None)]
    assert [one.mapped.story.id for one in load_stories(None)] == ["b"]


def test_one_json_array_holds_stories_too():
    store('[{"id": "a", "text": "I ran."},\n {"id": "b", "text": "I sat."}]', "a.json")
    assert stored() == [("a", "I ran.", None), ("b", "I sat.", None)]


def test_automatic_labels_are_not_called_a_reference():
    (label, *_) = re.findall(r'<label[^>]* id="(\w+)"', INSCRIPT)
    report = store(f"{INSCRIPT}<?automatic-labels {label}?>", "cake_007.xml")
    assert str(report).endswith("6 reference labels, 1 automatic label.")


def test_json_lines_of_steps_are_still_steps():
    store('{"sequence": 1, "position": 1, "text": "boil"}', "a.jsonl", scenario="making tea")
    assert (Sequence.objects.count(), stored()) == (1, [])


def test_a_text_file_is_a_story_only_when_asked():
    store("I ran.\nI sat.", "day.txt", scenario="running")
    assert stored() == []
    store("I ran.\nI sat.".encode("utf-16"), "day.txt", stories=True)
    assert stored() == [("story_001", "I ran.\nI sat.", None)]


def test_importing_again_adds_nothing_and_another_story_gets_a_fresh_id():
    store_stories({"a": "I ran.", "a-2": "I hid."})
    other = lines({"a": "I sat."})
    assert 'now "a-3"' in store(other, "b.jsonl").notes[0]
    for again in (other, lines({"a": "I ran.", "a-3": "I sat."})):
        assert str(store(again, "c.jsonl")).startswith("Nothing is new")
    assert [row[:2] for row in stored()] == [("a", "I ran."), ("a-2", "I hid."), ("a-3", "I sat.")]


def test_a_later_import_names_the_scenario_of_a_story_that_had_none():
    store_stories({"a": "I ran."}, scenario=None)
    store_stories({"a": "I ran."}, scenario="running")
    assert stored() == [("a", "I ran.", "running")]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ('{"id": "b"}', 'b.jsonl, line 2: The story has no "text"'),
        ('{"id": "b", "text": " "}', "line 2: The story is empty"),
        (lines({"b": "x" * 20_001}), "the limit is 20,000"),
        ('{"id": "b", "text": "\\ud83d"}', "half of an emoji"),
        ("{", "line 2: The JSON is broken"),
    ],
)
def test_one_bad_story_stops_the_whole_import(bad, message):
    files = [source(TEA), source(lines({"a": "I ran."}) + bad, "b.jsonl")]
    with pytest.raises(Refusal, match=message):
        import_sources(files, ReadOptions())
    assert not Story.objects.exists()
    assert not Scenario.objects.exists()


def test_inscript_brings_its_labels_as_confirmed_mentions():
    assert str(store(INSCRIPT, "cake_007.xml")) == "Added 1 scenario, 1 story, 7 reference labels."
    assert stored() == [("cake_007", "I baked a pound cake .\nI ate it .\n", "baking a cake")]
    assert labels(Story.objects.get()) == {"baked": "evoking!", "ate": "eat!"}


def test_inscript_labels_join_a_story_that_came_as_plain_text():
    (story,) = store_stories({"cake_007": "I baked a pound cake .\nI ate it .\n"})
    assert str(store(INSCRIPT, "cake_007.xml")) == "Added 7 reference labels."
    assert labels(story)["ate"] == "eat!"


def test_the_projects_own_names_come_before_descripts():
    ensure_scenario("Cake")
    store(INSCRIPT, "one.xml")
    store(INSCRIPT, "two.xml", scenario="making a cake")
    assert [row[2] for row in stored()] == ["Cake", "making a cake"]


def test_of_several_scenarios_the_option_picks_one():
    files = [source(INSCRIPT, "a.xml"), source(INSCRIPT.replace('o="cake"', 'o="bus"'), "b.xml")]
    with pytest.raises(Refusal, match="several scenarios"):
        import_sources(files, ReadOptions("flying"))
    import_sources(files, ReadOptions("Riding on a bus"))
    assert [row[0] for row in stored()] == ["b"]


def test_the_upload_page_previews_and_takes_a_zip(admin_client):
    def archive():
        with zipfile.ZipFile(file := io.BytesIO(), "w") as zipped:
            zipped.writestr("corpus/cake/cake_007.xml", INSCRIPT)
        file.name = "InScript.zip"
        file.seek(0)
        return {"files": file}

    preview = admin_client.post("/admin/import/", archive(), headers={"HX-Request": "true"})
    assert "Would add 1 scenario, 1 story" in preview.text
    assert stored() == []
    admin_client.post("/admin/import/", archive())
    assert len(stored()) == 1


def test_inscript_imported_over_a_corrected_story_goes_under_its_corrections(tea, reviewer):
    text = read_inscript(source(INSCRIPT, "cake_007.xml")).text
    story = put_mapping(*store_stories({"cake_007": text}), (), ())
    for layer, words, type in (("events", "ate it", "e5"), ("participants", "a pound cake", "p1")):
        edit = {"action": "add", "layer": layer, "span": span(words, text), "type": type}
        correct(story, reviewer, edit)
    store(INSCRIPT, "cake_007.xml", scenario=tea.name)
    assert labels(story) == {"baked": "evoking!", "ate it": "e5!"}
    assert list(labels(story, "participants")) == ["I", "a pound cake", "it"]
    assert Mapping.objects.get().confirmed_count == 6
    assert [label.text for label in inscript_file(load_story(story.pk)).story.events] == [
        "baked",
        "ate it",
    ]
