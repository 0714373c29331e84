"""A release numbers its sequences and stories itself, and its card says what they are."""

import json
import re

import pytest

from acquisition.formats.reading import SUFFIXES, ReadOptions
from acquisition.models import Link, Scenario, Sequence, Step, Story
from acquisition.services.imports.files import import_sources
from acquisition.services.inclusion import set_included
from acquisition.services.sequences import load_links, load_sequences
from alignment.services.alignments import request_alignment
from loomcore.files.sources import read_sources
from scriptloom.exports import export
from scriptloom.models import Release
from scriptloom.services.releases import copy_bundle
from tests.releases.test_bundles import build, files
from tests.stories.tales import INSCRIPT, TEXT, lines, put_mapping, store_stories
from tests.support.data import SAMPLE, run_jobs, store, store_sample

pytestmark = pytest.mark.django_db(transaction=True)

HEADER = "scenario,sequence,position,text,event\n"
LINKS = "scenario,contributor,sequence,position,other_sequence,other_position,after_position\n"
IDS = ["Q771", "1", "2-17", "model-written-Q772", "Q773"]


@pytest.fixture
def tea():
    rows = (
        f"tea,{x},1,boil {'very ' * n}hot water,boil\ntea,{x},2,drink,\n" for n, x in enumerate(IDS)
    )
    store(HEADER + "".join(rows))
    store(LINKS + "tea,kim,Q771,1,1,1,\ntea,kim,1,2,Q773,,1")
    set_included(Sequence.objects.all(), True)
    request_alignment(scenario := Scenario.objects.get(name="tea"))
    run_jobs()
    store(lines({"Q774": "I made tea.", "Q775": "I drank."}), "a.jsonl", scenario="tea")
    store(INSCRIPT.replace('id="007"', 'id="Q776"'), "Q777.xml")
    store(INSCRIPT.replace('id="007"', 'id="Q778"').replace("pound", "small"), "cake_007.xml")
    return scenario


def import_release(folder):
    return import_sources(read_sources(list(folder.glob("*.zip")), SUFFIXES), ReadOptions())


def ids_in(found, name, key):
    splits = (data for path, data in found.items() if path.startswith(f"data/{name}"))
    return sorted(json.loads(line)[key] for data in splits for line in data.splitlines())


def test_only_descripts_and_inscripts_ids_stay_and_the_mark_survives(tea):
    build()
    found = files()
    assert [name for name, data in found.items() if b"Q77" in name.encode() + data] == []
    assert ids_in(found, "sequences", "sequence") == ["1", "2", "2-17", "5", "model-written-4"]
    assert ids_in(found, "stories", "id") == [
        "baking-a-cake_story_001",
        "cake_007",
        "tea_story_001",
        "tea_story_002",
    ]
    assert b'<story id="007"' in found["inscript/corpus/cake/cake_007.xml"]
    assert "the same byte for byte" in build().message


def test_the_script_and_the_links_use_the_same_numbers_as_the_steps(tea):
    build()
    found = files()
    steps = found["steps/steps.csv"].decode()
    for event in json.loads(found["scripts/tea.json"])["events"]:
        for step in event["descriptions"]:
            assert "tea,{sequence},{position},{text},".format(**step) in steps
    links = [line.split(",")[2:5] for line in found["links/links.csv"].decode().splitlines()[1:]]
    assert links == [["1", "1", "2"], ["2", "2", "5"]]


def test_a_sequence_keeps_its_number_when_another_is_left_out(tea):
    set_included(Sequence.objects.filter(key="Q771"), False)
    build()
    assert ids_in(files(), "sequences", "sequence") == ["2", "2-17", "5", "model-written-4"]


def test_a_plain_export_keeps_short_ids_and_no_other(tea, tmp_path):
    store(INSCRIPT.replace('id="007"', 'id="pat@example.org"'), "cake_008.xml")
    export("inscript", list(Scenario.objects.all()), tmp_path)
    assert b'<story id="Q776"' in (tmp_path / "corpus/cake/Q777.xml").read_bytes()
    assert b'<story id="cake_008"' in (tmp_path / "corpus/cake/cake_008.xml").read_bytes()


def test_the_projects_own_release_adds_nothing_and_brings_no_erased_text_back(tea, tmp_path):
    build()
    copy_bundle(Release.objects.get(), tmp_path)
    found = files()
    Step.objects.filter(sequence__key="Q771").update(text="", reference_event="")
    Sequence.objects.filter(key="Q771").update(included=False)
    Story.objects.filter(key="Q774").update(text="", included=False)
    assert not import_release(tmp_path).added
    for name in ("links/links.csv", "mentions/mentions.jsonl", "data/sequences/train.jsonl"):
        assert not store(found[name], name).added


def test_a_releases_gold_sets_alone_label_the_steps_that_they_quote(tea):
    build()
    gold = files()["descript/gold_paraphrase_sets/first_gold_annotation/tea.new.xml"]
    labels = Step.objects.order_by("id").values_list("reference_event", flat=True)
    assert not store(gold, "tea.new.xml").added
    Step.objects.update(reference_event="")
    edited = re.sub(rb'<item [^>]*"boil very hot water"/>', b"", gold)
    assert store(edited, "tea.new.xml").added["reference label"] == 4
    assert [*labels.filter(position=1)] == ["boil", "", "boil", "boil", "boil"]

    misfit = store(gold.replace(b"hot water", b"eggs").replace(b'"boil"', b'"cook"'), "tea.new.xml")
    assert (+misfit.added, misfit.notes) == ({}, ("Skipped 5 reference labels to unknown steps.",))


def test_sequences_with_the_same_steps_are_each_recognised_in_a_release(tmp_path):
    store(HEADER + "tea,5,1,boil,\ntea,1,1,boil,")
    build()
    copy_bundle(Release.objects.get(), tmp_path)
    assert not import_release(tmp_path).added


def test_a_release_comes_back_whole_into_an_empty_project(tea, tmp_path):
    build()
    copy_bundle(Release.objects.get(), tmp_path)
    steps, stories = [x.steps for x in load_sequences(tea)], ids_in(files(), "stories", "id")
    Link.objects.all().delete()
    Scenario.objects.all().delete()
    import_release(tmp_path)
    set_included(Sequence.objects.all(), True)
    tea = Scenario.objects.get(name="tea")
    assert [one.steps for one in load_sequences(tea)] == steps
    assert [(x.step, x.other_sequence) for x in load_links(tea)] == [
        (("1", 1), "2"),
        (("2", 2), "5"),
    ]
    assert sorted(Story.objects.values_list("key", flat=True)) == stories


def test_the_card_counts_the_unmapped_stories(tea):
    put_mapping(store_stories({"a": TEXT}, "tea")[0], (), ())
    build()
    card = files()["README.md"].decode()
    assert "4 of the 5 stories are unmapped" in card
    assert "bundled sample" not in card


def test_the_card_says_that_the_sample_is_model_written():
    store_sample()
    store(HEADER + "making tea,77,1,warm the pot,")
    store(SAMPLE.with_name("stories.jsonl").read_bytes(), "a.jsonl", scenario="making tea")
    build()
    said = (
        "30 of the sequences and 4 of the stories are Scriptloom's bundled sample, which is model"
    )
    assert said in files()["README.md"].decode()
