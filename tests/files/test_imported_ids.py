from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from acquisition.corpus.contents import FileContent, gather
from acquisition.corpus.ids import is_harmless, release_ids
from acquisition.corpus.records import SequenceRecord, StepRecord
from acquisition.formats.reading import read_corpus
from acquisition.models import Contributor, Link, Scenario, Sequence, Step, Story
from acquisition.services.erasure.traces import find_imported_work
from acquisition.services.imports.corpus import import_corpus
from acquisition.services.scenarios import rename_scenario
from acquisition.services.sequences import load_links, load_sequences
from tests.stories.tales import INSCRIPT, lines
from tests.support.data import parse, store
from textmapping.models import Reference

pytestmark = pytest.mark.django_db

HEADER = "scenario,sequence,position,text\n"
LINKS = "scenario,contributor,sequence,position,other_sequence,other_position,after_position\n"
SHORT = ["17", "P001", "1-17", "sub-04", "x", "tea_001", "Story 3", "S00012", "model-written-2"]
PERSONAL = [
    *("pat@example.org", "R_1madeUpAbCdEfG0", "A1MADEUP00001X", "5f0a0a0a0a0a0a0a0a0a0ab0_tea"),
    *("Pat", "pat_01", "JD", "j.d", "JD85", "李1", "555-0100", "202317", "s41234", "3-4-85"),
    *("10.0.0.1", "٥٥٥٠١٠٠", "tea-pat", "model-written-A1MADEUP00001X", "hidden:pat", "../1"),
]
BOIL = SequenceRecord("making tea", "1", (StepRecord(1, "boil"),), "1")


def store_records(*records):
    return import_corpus(gather([FileContent("file", list(records))]))


def found(file_id):
    return [row.key for rows in find_imported_work(file_id) for row in rows.order_by("id")]


def test_a_writer_is_found_by_each_id_that_any_import_gave_them():
    store_records(replace(BOIL, writer_ids=("Pat@Example.org",)))
    store_records(replace(BOIL, writer_ids=("A1MADEUP00001X",)))
    assert found(" pat@example.org") == found("A1MADEUP00001X") == found("1") == ["1"]
    assert found("sam@example.org") == []


def test_an_empty_id_finds_nobody():
    store("boil\npour", "a.txt", scenario="tea")
    assert found(" ") == []


def records(*ids):
    steps = ((name, (StepRecord(1, f"step {n}"),)) for n, name in enumerate(ids))
    return [SequenceRecord("making tea", name, own, name) for name, own in steps]


def keys(model):
    return list(model.objects.order_by("id").values_list("key", flat=True))


def blank(sequence_key):
    Sequence.objects.filter(key=sequence_key).update(included=False)
    Step.objects.filter(sequence__key=sequence_key).update(text="")


def test_short_ids_stay():
    store_records(*records(*SHORT))
    store(lines(dict.fromkeys(SHORT, "I ran.")), "a.jsonl", scenario="making tea")
    assert keys(Sequence) == keys(Story) == SHORT


@pytest.mark.parametrize("file_id", PERSONAL)
def test_any_other_id_is_stored_nowhere_and_still_finds_its_work(file_id):
    def store_both():
        story = store(lines({file_id: "I ran."}), "a.jsonl", scenario="making tea")
        return store_records(*records(file_id)) + story

    notes = store_both().notes
    mark = "model-written-" * file_id.startswith("model")
    assert found(file_id) == [f"{mark}1", f"{mark}story_001"]
    stored = [model.objects.values_list("key", "source_id").get() for model in (Sequence, Story)]
    assert file_id not in repr([notes, stored])
    assert not store_both().added


@given(st.from_regex(r"[a-z_.-]{0,3}[1-9]([ .-]?[0-9]){5,12}", fullmatch=True))
def test_no_long_number_is_harmless(file_id):
    assert not is_harmless(file_id, "making tea")


def test_a_fresh_id_is_none_that_the_file_has():
    store_records(*records("pat@example.org", "1", "sam@example.org"))
    assert keys(Sequence) == ["2", "1", "3"]


def test_a_platforms_id_is_found_inside_a_longer_one():
    store_records(*records("tea_R_1madeUpAbCdEfG0_2"))
    store("I ran.", "A1MADEUP00001X-tea.txt", stories=True)
    assert found("R_1madeUpAbCdEfG0") + found("A1MADEUP00001X") == ["1", "story_001"]


def test_later_links_and_labels_find_a_sequence_by_its_files_id():
    store_records(*records("Pat", "Sam"))
    for _ in range(2):
        store(LINKS + "making tea,kim@example.org,Sam,1,Pat,1,")
    store(
        '<scripts><label event="boil"><item script="Sam" slot="1"/></label></scripts>',
        "making tea.new.xml",
    )
    (link,) = load_links(tea := Scenario.objects.get())
    assert (link.step, link.other_sequence) == (("2", 1), "1")
    assert [one.steps[0].event for one in load_sequences(tea)] == ["", "boil"]
    assert "kim" not in repr(list(Contributor.objects.values()))


def test_an_inscript_files_own_id_is_stored_nowhere_and_still_finds_its_story():
    xml = INSCRIPT.replace('id="007"', 'id="pat@example.org"')
    store(xml, "cake_007.xml")
    stored = Reference.objects.get().source("cake_007").data
    assert b"pat" not in stored.replace(b"participant", b"") and b"ScrEv_eat" in stored
    assert found("pat@example.org") == ["cake_007"]
    assert not store(xml, "cake_007.xml").added


def test_reading_a_file_keeps_the_users_ids():
    assert [one.id for one in parse(HEADER + "tea,Pat,1,boil").sequences] == ["Pat"]


def test_an_erased_sequence_stays_out_under_another_scenarios_name():
    store_records(*records("Pat", "Sam"))
    blank("1")
    rename_scenario(Scenario.objects.get(), "brewing")
    notes = store_records(*records("Pat", "Sam")).notes
    assert "Left out 1 sequence by people who were erased." in notes
    assert not Step.objects.filter(text="step 0").exists()


def test_no_file_adds_to_what_was_erased():
    store(HEADER + "tea,1,1,boil\ntea,2,1,heat")
    store(LINKS + "tea,kim,1,1,2,1,")
    store(INSCRIPT, "cake_007.xml")
    blank("1")
    Link.objects.update(included=False)
    Story.objects.update(text="", included=False)
    Reference.objects.all().delete()
    assert not store(LINKS + "tea,kim,2,1,1,1,").added
    assert not store("scenario,sequence,position,text,event\ntea,1,1,boil,heating").added
    assert not store(INSCRIPT, "cake_007.xml").added
    assert not store(INSCRIPT, "renamed.xml").added


def test_another_person_with_an_erased_sequences_steps_is_stored():
    store_records(*records("Pat"))
    blank("1")
    assert store_records(replace(records("Sam")[0], scenario="brewing")).added["sequence"] == 1


def test_all_of_descripts_ids_stay_in_a_release(corpora):
    ids = {one.id for one in read_corpus([corpora / "descript" / "esds"]).sequences}
    assert len(ids) > 100
    assert release_ids(ids) == {name: name for name in ids}
