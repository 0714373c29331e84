import json
from dataclasses import replace
from pathlib import Path

import pytest
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from lxml import etree

from acquisition.formats.reading import SUFFIXES, ReadOptions
from acquisition.models import Scenario, Story
from acquisition.services.imports.files import import_sources
from acquisition.services.inclusion import set_included
from loomcore.files.sources import read_source, read_sources
from tests.stories.tales import INSCRIPT, TEXT, chains, labels, span, store_stories
from tests.support.data import source, store
from tests.support.strategies import names, texts
from textmapping.formats.inscript import InScriptChain, read_inscript
from textmapping.services import exports
from textmapping.services.corrections import correct, undo
from textmapping.services.stories import load_stories

pytestmark = pytest.mark.django_db
CAKE = "I baked a pound cake .\nI ate it .\n"


def export(write, folder):
    return list(write([*Scenario.objects.all(), None], folder))


def import_folders(*folders):
    return import_sources(read_sources(folders, SUFFIXES), ReadOptions())


def exported_stories(folder, dtd=None):
    paths = [path for path in export(exports.inscript, folder) if path.suffix == ".xml"]
    for rules in filter(None, [folder / "corpus" / "InScript.dtd", dtd]):
        schema = etree.DTD(str(rules))
        for path in paths:
            schema.assertValid(etree.fromstring(path.read_bytes()))
    return [read_inscript(read_source(path)) for path in paths]


def test_inscript_has_its_layout_and_says_which_labels_are_automatic(story, fix, tmp_path):
    fix("retype", "boiled", type="e2")
    (written,) = exported_stories(tmp_path)
    assert (tmp_path / "corpus/making-tea/story_001.xml").exists()
    assert [(one.text, one.name) for one in written.events] == [
        ("filled", "ScrEv_fill_the_kettle"),
        ("boiled", "ScrEv_boil_the_water"),
        ("fed", "UnrelEv"),
        ("drank", "ScrEv_drink"),
    ]
    template = json.loads((tmp_path / "templates/making-tea.json").read_text())
    assert [(one["id"], one["mentions"]) for one in template["events"]][1:3] == [
        ("e2", 1),
        ("e3", 0),
    ]
    assert str(import_folders(tmp_path)).startswith("Nothing is new")

    Story.objects.all().delete()
    import_folders(tmp_path)
    assert labels(Story.objects.get())["boiled"] == "boil_the_water!"
    assert labels(Story.objects.get())["filled"] == "fill_the_kettle"
    assert len(chains(Story.objects.get())) == 1


def test_a_reference_changes_only_where_a_person_corrected_it(reviewer, tmp_path):
    store(INSCRIPT, "cake_007.xml")
    story, original = Story.objects.get(), read_inscript(source(INSCRIPT, "cake_007.xml"))
    assert exported_stories(tmp_path) == [original]
    assert (tmp_path / "corpus/cake/cake_007.xml").exists()

    correct(story, reviewer, {"action": "retype", "span": span("baked", CAKE), "kind": "related"})
    correct(story, reviewer, {"action": "chain", "span": span("it", CAKE), "to": (0, 1)})
    events = replace(original.events[0], name="RelNScrEv"), original.events[1]
    chained = InScriptChain(("3", "0", "4"), "cook"), InScriptChain(("1", "2"))
    assert exported_stories(tmp_path) == [replace(original, events=events, chains=chained)]
    undo(story, reviewer)
    undo(story, reviewer)
    assert exported_stories(tmp_path) == [original]


def test_mentions_and_conllu_say_what_a_person_confirmed(story, fix, tmp_path):
    fix("retype", "boiled", type="e2")
    (path,) = export(exports.mentions, tmp_path)
    line = json.loads(path.read_text())
    found = [(TEXT[x["start"] : x["end"]], x["label"], x["confirmed"]) for x in line["events"]]
    assert found[:2] == [("filled", "fill the kettle", False), ("boiled", "boil the water", True)]
    (path,) = export(exports.conllu, tmp_path)
    row = next(x for x in path.read_text("utf-8").split("\n") if "\tboiled\t" in x)
    assert "Event=boil_the_water|EventClass=script|EventConfirmed=Yes" in row


@pytest.mark.parametrize("name", ["inscript", "conllu", "mentions", "entailment"])
def test_stories_that_are_left_out_are_in_no_export(story, name, tmp_path):
    set_included(Story.objects.all(), False)
    assert export(getattr(exports, name), tmp_path) == []
    assert not list(tmp_path.iterdir())


def test_no_id_leads_outside_the_folder_or_onto_another_story(tmp_path):
    ids = ["../../x", "A", "a", ".hidden", "story-a"]
    rows = store_stories(dict.fromkeys(ids, "I ran.\x01"))
    assert [one.id for one in exported_stories(tmp_path)] == [row.key for row in rows]
    assert len({path.name.lower() for path in tmp_path.glob("corpus/making-tea/*")}) == len(ids)


@settings(max_examples=15, suppress_health_check=list(HealthCheck))
@given(stories=st.dictionaries(names, texts, min_size=1, max_size=3), scenario=names)
def test_awkward_text_survives_each_format(tmp_path_factory, reviewer, stories, scenario):
    folder = tmp_path_factory.mktemp("out")
    with transaction.atomic():
        for row in store_stories(stories, scenario):
            edit = {"action": "add", "span": (len(row.text) - 1, len(row.text)), "kind": "related"}
            correct(row, reviewer, edit)
        texts = dict(Story.objects.order_by("id").values_list("key", "text"))
        assert list(texts.values()) == list(stories.values())
        marked = [(x.mapped.text_of(x.mapped.events[0])) for x in load_stories(row.scenario)]

        written = exported_stories(folder / "inscript")
        assert {one.id: one.content for one in written} == texts
        assert [one.events[0].text for one in written] == marked

        (path,) = export(exports.conllu, folder / "conllu")
        rows = [x.split("\t") for x in path.read_text("utf-8").splitlines() if x[:1].isdigit()]
        assert {len(row) for row in rows} == {10}
        assert "".join(row[1] for row in rows) == "".join("".join(stories.values()).split())

        export(exports.mentions, folder / "mentions")
        assert not import_folders(folder / "inscript", folder / "mentions").added
        Story.objects.all().delete()
        import_folders(folder / "mentions")
        assert dict(Story.objects.values_list("key", "text")) == texts
        transaction.set_rollback(True)


@pytest.mark.slow
def test_all_of_inscript_survives_import_export_and_import(corpora, tmp_path):
    folders = [*corpora.glob("bench/*/train"), *corpora.glob("bench/*/test")]
    originals = {Path(x.name).stem: read_inscript(x) for x in read_sources(folders, [".xml"])}
    assert len(originals) == 463
    import_folders(*folders)
    export(exports.inscript, tmp_path / "first")
    Scenario.objects.all().delete()
    import_folders(tmp_path / "first")
    again = exported_stories(tmp_path / "second", corpora / "bench" / "InScript.dtd")
    assert {one.name: one for one in again} == originals
