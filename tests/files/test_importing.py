import pytest

from acquisition.formats.reading import ReadOptions
from acquisition.models import Scenario, Sequence, Step
from acquisition.services.imports.files import import_sources
from acquisition.services.sequences import load_links, load_sequences
from loomcore.messages.refusal import Refusal
from tests.support.data import TEA, source, store

pytestmark = pytest.mark.django_db

HEADER = "scenario,sequence,position,text\n"
LINKS = "scenario,contributor,sequence,position,other_sequence,other_position,after_position\n"
SETS = '<scripts><label event="boil"><item script="1" slot="1"/></label></scripts>'


def ids():
    return list(Sequence.objects.order_by("id").values_list("key", flat=True))


def test_a_later_export_adds_only_its_new_rows():
    store()
    assert str(store()).startswith("Nothing is new")
    assert str(store(TEA + "making tea,3,1,Warm the pot\n")) == "Added 1 sequence, 1 step."


def test_two_people_with_the_same_steps_are_two_sequences():
    for _ in range(2):
        store("boil\npour\n\nboil\npour", "a.txt", scenario="tea")
    assert ids() == ["1", "2"]


def test_new_rows_may_stand_above_the_old_ones_in_a_file_without_ids():
    store("boil\npour", "a.txt", scenario="tea")
    store("heat\nsteep\n\nboil\npour", "a.txt", scenario="tea")
    assert ids() == ["1", "3"]


def test_a_platforms_id_tells_equal_answers_apart_and_names_nothing():
    for answer in ("A1", "A2", "A1"):
        store(f"AssignmentId,step1,step2\n{answer},boil,pour", scenario="tea")
    assert ids() == ["1", "2"]
    assert "A1" not in repr(list(Sequence.objects.values()))


def test_another_files_first_sequence_gets_a_fresh_id_once():
    store()
    for content in (
        "Making Tea,1,1,Warm the pot",
        "making tea,1,1,Warm the pot",
        "making tea,3,1,Warm the pot",
    ):
        store(HEADER + content)
    assert ids() == ["1", "2", "3"]


def test_links_follow_a_sequence_to_its_fresh_id():
    store()
    files = [
        HEADER + "making tea,1,1,Warm the pot",
        LINKS + "making tea,w,1,1,2,,0\nmaking tea,w,9,1,2,1,",
    ]
    for _ in range(2):
        report = import_sources(map(source, files), ReadOptions())
    (link,) = load_links(Scenario.objects.get())
    assert (link.step, link.other_sequence, link.after_position) == (("3", 1), "2", 0)
    assert report.notes == ("Skipped 1 link to unknown steps.",)


def test_gold_sets_label_stored_steps_and_make_no_script():
    store()
    store(SETS, "making tea.new.xml")
    scenario = Scenario.objects.get()
    assert [step.event for step in load_sequences(scenario)[0].steps] == ["boil", "", "", ""]
    assert not scenario.versions.exists()


def test_a_refusal_after_other_scenarios_stores_nothing():
    with pytest.raises(Refusal, match="Import the sequences first"):
        import_sources([source(TEA), source(SETS, "walking.new.xml")], ReadOptions())
    assert not Scenario.objects.exists()


def test_a_dry_run_reports_and_stores_nothing():
    report = import_sources([source(TEA)], ReadOptions(), dry_run=True)
    assert str(report) == "Would add 1 scenario, 2 sequences, 8 steps."
    assert not Step.objects.exists()


def test_scenarios_with_one_slug_get_two():
    store(HEADER + "learning C,1,1,read\nlearning C++,1,1,read")
    assert [one.slug for one in Scenario.objects.all()] == ["learning-c", "learning-c-2"]


def test_many_scenarios_share_their_queries(django_assert_max_num_queries):
    names = [f"learning C{'+' * n}" for n in range(100)]
    with django_assert_max_num_queries(25):
        store(HEADER + "".join(f"{name},1,1,read\n" for name in names))
    assert Scenario.objects.get(name=names[-1]).slug == "learning-c-100"
    assert set(Scenario.objects.values_list("revision", flat=True)) == {1}
