"""Independent passes over stories, and the agreement that they measure."""

import pytest

from acquisition.models import Story
from acquisition.services.scenarios import ensure_scenario
from loomcore.messages.refusal import Refusal
from tests.stories.tales import (
    INSCRIPT,
    TEA_STORIES,
    TEXT,
    event,
    labels,
    put_mapping,
    span,
    store_stories,
)
from tests.stories.test_mapping_jobs import map_stories
from tests.support.data import store
from textmapping.corrections import lessons
from textmapping.corrections.agreement import paired_labels
from textmapping.corrections.statements import Compared, Labelled, Removed
from textmapping.models import StoryBranch, UnaidedMapping
from textmapping.services import suggestions
from textmapping.services.agreement import agreements
from textmapping.services.corrections import correct
from textmapping.services.passes import next_for_pass, open_pass
from textmapping.services.placements import move_story
from textmapping.services.stories import load_story


def types_in_pass(story, user):
    mapped = open_pass(story, user).mapped
    return {mapped.text_of(one): one.type for one in mapped.events}


@pytest.mark.english
@pytest.mark.django_db(transaction=True)
def test_a_pass_is_offered_nothing_that_people_said_of_its_story(
    tea, reviewer, colleague, monkeypatch
):
    monkeypatch.setitem(lessons.MIN_CONFIRMED, "events", 8)
    stories = store_stories({f"copy-{n}": TEA_STORIES["morning"] for n in range(4)})
    store(INSCRIPT.replace("ScrEv_eat", "ScrEv_get_a_mug"), "tea_007.xml", scenario=tea.name)
    first, imported = stories[0], Story.objects.latest("id")
    map_stories(tea)
    untouched = open_pass(first, colleague).mapped

    suggestions.accept_event(tea, reviewer, "feed cat", "feed the cat")
    for story in stories:
        found = [x for x in load_story(story.pk).mapped.events if x.type]
        seen = [{"span": (x.start, x.end), "type": x.type} for x in found]
        correct(story, reviewer, {"action": "accept", "labels": seen})
        absurd = {"action": "retype", "span": span("drank", story.text), "type": "e1"}
        correct(story, reviewer, absurd)
    correct(first, reviewer, {"action": "entailment", "span": span("boiled", first.text)})
    assert map_stories(tea).startswith("Mapped 5 stories to version 2, learning from")

    assert [one.type for one in load_story(first.pk).base.events[-2:]] == ["e6", "e1"]
    assert open_pass(first, colleague).mapped == untouched
    assert labels(imported)["ate"] == "e3!"
    own = open_pass(imported, colleague)
    assert not own.mapped.is_labelled
    assert (own.reference, "cook" in own.choices["participants"]) == (None, False)
    assert "cook" in open_pass(first, colleague).choices["participants"]


def test_a_pass_keeps_the_suggestions_that_it_began_with(tea, story, fix, edit, colleague):
    assert types_in_pass(story, colleague)["filled"] == "e1"
    assert not StoryBranch.objects.exists()
    fix("retype", "boiled", type="e2", user=colleague, independent=True)
    begun = types_in_pass(story, colleague)
    edit("merge", events=["e3", "e2"])
    move_story(story, ensure_scenario("cooking"))
    move_story(story, tea)
    put_mapping(story, (event("filled", "e4"),))
    assert types_in_pass(story, colleague) == begun


def test_a_pass_never_falls_back_on_the_shared_mapping(tea, story, colleague):
    UnaidedMapping.objects.all().delete()
    with pytest.raises(Refusal, match="no suggestions"):
        open_pass(story, colleague)


def test_a_renamed_reviewer_keeps_their_pass_and_goes_on_to_what_others_labelled(
    tea, story, fix, reviewer, colleague
):
    plain, labelled = map(put_mapping, store_stories({"plain": TEXT, "labelled": TEXT}))
    fix("retype", "boiled", type="e2")
    fix("retype", "fed", type="e2")
    correct(labelled, reviewer, {"action": "remove", "span": span("fed")})
    assert next_for_pass(tea, colleague) == story
    fix("retype", "boiled", type="e3", user=colleague, independent=True)
    colleague.username = "zoe"
    colleague.save()
    fix("retype", "fed", type="e2", user=colleague, independent=True)

    assert types_in_pass(story, colleague)["boiled"] == "e3"
    assert [(x.names, len(x.pairs)) for x in agreements(tea)] == [(("first", "zoe"), 2)]
    assert next_for_pass(tea, colleague) == labelled
    assert next_for_pass(tea, colleague, after=labelled) == plain


def test_an_independent_pass_gives_kappa_and_changes_no_label(tea, story, fix, colleague):
    answers = {"filled": "e1 e1", "boiled": "e1 e2", "fed": "e2 e2", "drank": "e2 e2"}
    for words, pair in answers.items():
        fix("retype", words, type=pair.split()[0])
        fix("retype", words, type=pair.split()[1], user=colleague, independent=True)
    (found,) = agreements(tea)
    # They agree on 3/4, and would by chance on (2 * 1 + 2 * 3) / 16.
    assert (found.share, found.kappa) == (0.75, 0.5)
    assert [one.text for one in found.differences] == ["boiled"]
    assert labels(story)["boiled"] == "e1!"


def test_people_who_saw_each_others_labels_are_not_compared(tea, fix, colleague, person):
    fix("retype", "boiled", type="e2")
    fix("retype", "boiled", type="e2", user=colleague)
    fix("retype", "fed", type="e2", user=person("third"), independent=True)
    assert agreements(tea) == []


def test_a_pass_stops_counting_once_its_reviewer_has_seen_the_others_labels(tea, fix, colleague):
    for words in ("boiled", "fed"):
        fix("retype", words, type="e2")
    fix("retype", "boiled", type="e3", user=colleague, independent=True)
    fix("remove", "filled", user=colleague)
    fix("retype", "fed", type="e2", user=colleague, independent=True)
    assert [one.pairs for one in agreements(tea)] == [[("e2", "e3")]]


def test_two_people_get_one_card_and_earlier_passes_another(tea, story, fix, reviewer, colleague):
    fix("retype", "boiled", type="e2")
    fix("retype", "boiled", type="e4", independent=True)
    fix("retype", "boiled", type="e3", user=colleague, independent=True)
    earlier = put_mapping(*store_stories({"earlier": TEXT}))
    for user in (reviewer, colleague):
        removal = {"action": "remove", "span": span("fed")}
        correct(earlier, user, removal, independent=user == colleague)
    earlier.branches.update(is_blind=False)
    assert [(one.heading, one.pairs) for one in agreements(tea)] == [
        ("Event types: first and second", [("e4", "e3")]),
        (
            "Event types: first and second, in passes with learned suggestions",
            [("no mention",) * 2],
        ),
    ]


def labelled(span, type, was=None, layer="events"):
    return Labelled(layer=layer, span=span, type=type, kind="script", was=was)


def compared(pattern, label, word="fill"):
    fields = {"labels": {"verb": label}, "words": {"verb": ("fill", word)}}
    return Compared(span=(5, 9), type="e1", pattern=pattern, **fields)


REMOVED = Removed(layer="events", span=(5, 9))


@pytest.mark.parametrize(
    ("ours", "pairs"),
    [
        ([labelled((5, 9), "e1"), labelled((0, 9), "e1", (5, 9)), labelled((0, 9), "e2")], ["e2"]),
        ([labelled((5, 9), "e1"), labelled((10, 14), "e1", (5, 9))], []),
        ([REMOVED, labelled((0, 9), "e2")], ["e2"]),
        ([compared("fill", "synonymy")], ["synonymy"]),
        ([compared("fill", "synonymy", word="top")], []),
        ([compared("fill", "synonymy"), compared("put", "hyponymy")], []),
        ([compared("fill", "synonymy"), labelled((5, 9), "e2")], ["e2"]),
        ([compared("fill", "synonymy"), REMOVED], ["no mention"]),
    ],
)
def test_a_withdrawn_label_is_not_compared(ours, pairs):
    theirs = [labelled((5, 9), "e1"), compared("fill", "identity")]
    assert [pair.labels[0] for pair in paired_labels(ours, theirs)] == pairs
