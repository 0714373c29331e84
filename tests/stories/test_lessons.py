from dataclasses import replace

from tests.review.small import small_script
from tests.stories.tales import TEXT, event
from textmapping.corrections.lessons import lessons
from textmapping.corrections.mention_types import MentionTypes
from textmapping.corrections.references import Linker
from textmapping.stories.mentions import MappedStory, TypeScore
from textmapping.stories.story import StoryRecord

TYPES = MentionTypes(small_script(), {"e9": "e2"})


def told(*events, confirmed=True):
    return MappedStory(
        StoryRecord("", TEXT), None, tuple(replace(x, confirmed=confirmed) for x in events)
    )


def test_a_few_labels_teach_nothing_and_many_teach_in_this_versions_types():
    story = told(event("filled", "fill_the_kettle"), event("boiled", "e9"), event("fed"))
    assert lessons([story] * 5, TYPES) == []
    taught = lessons([story] * 40, TYPES)
    assert [one.type for one in taught[39].events] == ["e1", "e2", None]


def test_a_reference_in_other_types_teaches_nothing():
    story = told(
        event("filled", "e1"), event("boiled", "heat"), event("drank", "sip"), event("fed")
    )
    assert lessons([story] * 100, TYPES) == []


def test_a_references_name_goes_to_the_event_that_it_usually_maps_to():
    def mapped(*ranked):
        return told(replace(event("drank"), candidates=tuple(map(TypeScore._make, ranked))))

    reference = told(event("filled", "fill_the_kettle"), event("fed"), event("drank", "sip"))
    linker = Linker(TYPES, [(reference, mapped(("e5", 0.9)))] * 5)
    linked = linker.linked(reference, mapped(("e3", 0.6), ("e5", 0.2)))
    found = [(one.type, one.confirmed) for one in linked.events]
    assert found == [("e1", True), (None, True), ("e5", False)]
