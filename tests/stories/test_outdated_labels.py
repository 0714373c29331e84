"""Confirmed labels outlive remapping, and are marked where a realignment changes what they say."""

from dataclasses import replace
from importlib import import_module

import pytest
from django.apps import apps

from alignment.services.versions import store_version
from tests.review.small import key, small_script
from tests.stories.tales import labels, put_mapping, span, store_stories
from tests.stories.test_mapping_jobs import entailment, map_stories
from textmapping.corrections import lessons
from textmapping.models import Mapping
from textmapping.services.corrections import correct, undo
from textmapping.services.exports import story_json
from textmapping.services.overview import next_to_review, progress_by_scenario
from textmapping.services.stories import derive, load_story


def realign(scenario, event_id, label_step, without=()):
    """Stores the small script as a realignment that names one event after another step."""
    script = small_script()
    (old,) = (one for one in script.events if one.id == event_id)
    gone = tuple(step for step in old.descriptions if step.text in without)
    steps = tuple(step for step in old.descriptions if step not in gone)
    new = replace(old, label=label_step, label_source=key(label_step), descriptions=steps)
    events = tuple(new if one is old else one for one in script.events)
    store_version(scenario, replace(script, events=events, unassigned=script.unassigned + gone))


def test_a_type_that_says_something_else_waits_for_another_look(tea, story, fix, reviewer):
    fix("retype", "boiled", type="e3")
    fix("retype", "fed", type="e2")
    realign(tea, "e3", "get a tea bag")
    stored = load_story(put_mapping(story).pk)
    assert stored.outdated == {("events", span("boiled")): "get a mug"}
    assert [one["confirmed"] for one in story_json(stored)["events"]] == [False, False, True, False]
    assert progress_by_scenario()[0].outdated == 1

    seen = [{"span": span("boiled"), "type": "e3"}]
    stored = correct(story, reviewer, {"action": "accept", "labels": seen})
    assert (labels(story)["boiled"], stored.mapping.outdated_count) == ("e3!", 0)
    assert undo(story, reviewer)[0].mapping.outdated_count == 1


def test_a_rewording_or_a_reviewers_rename_leaves_labels_confirmed(tea, story, fix, edit):
    fix("retype", "boiled", type="e2")
    fix("retype", "fed", type="e3")
    realign(tea, "e2", "boil water")
    edit("rename", event="e3", label="fetch things")
    assert [labels(put_mapping(story))[words] for words in ("boiled", "fed")] == ["e2!", "e3!"]


def test_the_upgrade_records_the_version_of_earlier_corrections(tea, story, fix):
    (line,) = fix("retype", "boiled", type="e3").lines
    line.statements = [{k: x for k, x in line.statements[0].items() if k != "version"}]
    line.save()
    import_module("textmapping.migrations.0003_what_reviewers_saw")._stamp_statements(apps)
    realign(tea, "e3", "get a tea bag")
    assert labels(put_mapping(story))["boiled"] == "e3"


@pytest.mark.english
@pytest.mark.django_db(transaction=True)
def test_an_entailment_outlives_another_type_but_not_other_words(tea, reviewer, monkeypatch):
    story, other = store_stories({"a": "I fetched a cup. I drank it.", "b": "I drank the tea."})
    fetched = span("fetched", story.text)
    confirm = {"action": "entailment", "span": fetched}
    map_stories(tea)
    (line,) = correct(story, reviewer, confirm).lines
    confirmed = entailment(story, "fetched")
    assert [pair["pattern_word"] for pair in confirmed["words"]] == ["get", "cup"]
    assert "cup" not in str(line.statements)

    stamped = dict(line.statements[0])
    del line.statements[0]["checksums"]
    line.save()
    import_module("textmapping.migrations.0003_what_reviewers_saw")._stamp_statements(apps)
    assert story.corrections.get().statements == [stamped]

    stored = load_story(story.pk)
    stored.mapping.mentions["events"][0][2:4] = None, "unrelated"
    derive(stored, stored.script)
    assert (stored.mapped.events[0].entailment, stored.mapped.is_labelled) == (confirmed, False)

    monkeypatch.setitem(lessons.MIN_CONFIRMED, "events", 1)
    correct(story, reviewer, {"action": "retype", "span": fetched, "type": "e3"})
    realign(tea, "e3", "get a tea bag", without=["get a cup", "Get a mug"])
    assert "learning" not in map_stories(tea)
    found = entailment(story, "fetched")
    assert (found["confirmed"], found["outdated"]) == (False, True)
    assert [pair["confirmed"] for pair in found["words"][:2]] == [True, False]

    mentions = load_story(story.pk).mapped
    for layer in ("events", "participants"):
        seen = [
            {"layer": layer, "span": (x.start, x.end), "type": x.type, "kind": x.kind}
            for x in mentions.mentions(layer)
        ]
        correct(story, reviewer, {"action": "accept", "labels": seen})
    assert not Mapping.objects.get(story=story).is_reviewed
    assert next_to_review(other, 0) == story
    assert correct(story, reviewer, confirm).mapping.is_reviewed
