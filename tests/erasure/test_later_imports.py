"""A file that comes again, read differently or with more in it, brings nobody back."""

import pytest

from acquisition.corpus.contents import FileContent, gather
from acquisition.corpus.identity import hidden_source_id
from acquisition.corpus.records import SequenceRecord, StepRecord
from acquisition.models import Link, Sequence, Step, Story
from acquisition.services.erasure.people import erase
from acquisition.services.erasure.traces import find_by_id, find_writers
from acquisition.services.imports.corpus import import_corpus
from tests.erasure.writers import LINKS, PAT, SAM, steps_of, store_steps, words_left
from tests.stories.tales import lines
from tests.support.data import collect, erase_by_id, store

pytestmark = pytest.mark.django_db(transaction=True)

STEPS = ["boil", "pour the assam", "drink"]
EARLIER_READINGS = [
    ["boil", "NA", "pour the assam", "drink", "-99"],
    ["Sure!", "Here is how:", "boil", "pour the assam", "drink", "Thanks"],
    ["drink", "boil", "pour the assam"],
]
IDS = [("17",), ("Pat",), ("",), (hidden_source_id(PAT), PAT)]


def store_answer(texts, source_id, *writer_ids):
    steps = tuple(StepRecord(n, text) for n, text in enumerate(texts, start=1))
    key = source_id if source_id and not writer_ids else "1"
    record = SequenceRecord("making tea", key, steps, source_id, writer_ids)
    return import_corpus(gather([FileContent("file", [record])]))


@pytest.mark.parametrize("ids", IDS)
@pytest.mark.parametrize("earlier", EARLIER_READINGS)
def test_an_erased_answer_stays_out_in_another_reading(earlier, ids):
    store_answer(earlier, ids[0])
    erase(Sequence.objects.get())
    assert store_answer(STEPS, *ids).notes == ("Left out 1 sequence by people who were erased.",)
    assert not Step.objects.exclude(text="").exists()


@pytest.mark.parametrize("ids", IDS)
@pytest.mark.parametrize("earlier", EARLIER_READINGS)
def test_another_reading_of_a_stored_answer_is_left_out_and_found_with_it(earlier, ids):
    store_answer(earlier, ids[0])
    assert "1 answer in another reading" in " ".join(store_answer(STEPS, *ids).notes)
    first, second = Sequence.objects.order_by("id")
    assert (first.included, second.included) == (True, False)
    assert not +store_answer(STEPS, *ids).added
    assert find_writers([first]).possible == [second]


def test_a_long_id_knows_an_edited_answer_but_not_a_second_one():
    store_answer(STEPS, PAT)
    store_answer(["Steps: boil", *STEPS[1:]], PAT)
    assert "Both count" in " ".join(store_answer(["heat", "steep", "drink"], PAT).notes)
    store_answer(STEPS, "7"), store_answer(["heat", *STEPS[1:]], "7")
    included = Sequence.objects.order_by("id").values_list("included", flat=True)
    assert list(included) == [True, False, True, True, True]


def test_an_answer_that_was_stored_without_its_id_is_not_counted_twice():
    store("wait\nsit\n\n" + "\n".join(STEPS), "a.txt", scenario="making tea")
    store_answer(STEPS, hidden_source_id(PAT), PAT)
    assert Sequence.objects.filter(included=True).count() == 2
    erase(*[x for traces in find_by_id(PAT) for x in traces])
    assert words_left() == ["sit"]


def test_an_answer_is_known_by_any_of_its_ids():
    store_answer(STEPS, hidden_source_id(PAT), PAT)
    response = "R_1madeUpAbCdEfG0"
    assert not +store_answer(STEPS, hidden_source_id(response), response, PAT).added


@pytest.mark.parametrize(
    "first_work",
    [
        lambda: store_steps(steps_of(PAT, "assam", "coffee")),
        lambda: store(lines({f"{PAT}_1": "I drank assam."}), "a.jsonl"),
        lambda: store(f"{LINKS}making tea,{PAT},1,1,2,1,"),
        lambda: collect(["boil it", "pour the assam"], person=PAT),
    ],
)
def test_an_erased_persons_other_work_stays_out_and_nobody_elses(first_work):
    store_steps(steps_of(1, "water"), steps_of(2, "water"))
    first_work()
    erase_by_id(PAT)
    reports = [
        store_steps(steps_of(PAT, "mocha"), steps_of(SAM, "milk")),
        store(lines({f"tea-{PAT}": "I drank oolong.", SAM: "I drank tea."}), "b.jsonl"),
        store(f"{LINKS}making tea,{PAT},1,2,2,2,\nmaking tea,{SAM},1,2,2,2,"),
    ]
    for noun, report in zip(("sequence", "story", "link"), reports, strict=True):
        assert f"Left out 1 {noun} by people who were erased." in report.notes
    assert words_left() == ["milk", "tea", "water", "water"]
    assert Link.objects.filter(included=True).count() == 1


@pytest.mark.parametrize("stored", [STEPS, EARLIER_READINGS[0]])
def test_a_file_shows_what_an_erasure_missed_for_want_of_an_id(stored):
    ids = hidden_source_id(response := "R_1madeUpAbCdEfG0"), response, PAT
    store_answer(stored, ids[0])
    store(lines({PAT: "I drank oolong."}), "a.jsonl")
    erase_by_id(PAT)
    assert "still holds 1 sequence by people who were" in " ".join(store_answer(STEPS, *ids).notes)
    erase_by_id(PAT)
    assert "still holds" not in " ".join(store_answer(STEPS, *ids).notes)
    assert not Step.objects.exclude(text="").exists()


def test_a_stranger_with_an_erased_persons_short_id_or_name_is_stored():
    store_answer(STEPS, hidden_source_id("17"), "17")
    store_steps(steps_of(18, "assam"), steps_of("Pat", "assam"))
    store(lines({"essay": "I drank assam."}), "a.jsonl")
    erase(*Sequence.objects.all(), Story.objects.get())
    store_answer(["heat", "add milk"], hidden_source_id("17"), "17")
    store_steps(steps_of(18, "water"), steps_of("Pat", "mocha", "coffee"))
    store(lines({"essay": "I drank tea."}), "a.jsonl")
    assert words_left() == ["milk", "mocha", "tea", "water"]


@pytest.mark.parametrize(("first", "then"), [(1, 9), (2, 3)])
def test_a_studys_id_keeps_nobody_out(first, then):
    rows = [steps_of(f"{PAT}_{number}", f"tea{number}") for number in range(then)]
    store_steps(*rows[:first])
    erase(Sequence.objects.earliest("id"))
    store_steps(*rows)
    assert words_left() == [f"tea{number}" for number in range(1, then)]
