"""Confirmed labels outlive remapping, and are marked where a realignment changes what they say."""

from dataclasses import replace
from importlib import import_module

import pytest
from django.apps import apps

from acquisition.services.scenarios import ensure_scenario
from alignment.script.assembly import assemble
from alignment.services import decisions
from alignment.services.versions import store_version
from loomcore.messages.refusal import Conflict
from tests.review.small import key, small_script
from tests.stories.tales import labels, put_mapping, span, store_stories
from tests.stories.test_mapping_jobs import entailment, map_stories
from textmapping.corrections import lessons
from textmapping.models import Mapping
from textmapping.services.corrections import correct, undo
from textmapping.services.exports import story_json
from textmapping.services.overview import next_to_review, progress_by_scenario
from textmapping.services.placements import move_story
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


def upgrade(line, *unknown):
    """Takes from a correction what earlier releases didn't record, and has migrations fill it."""
    line.statements = [{k: x for k, x in line.statements[0].items() if k not in unknown}]
    line.save()
    import_module("textmapping.migrations.0003_what_reviewers_saw")._stamp_statements(apps)
    import_module("textmapping.migrations.0004_words_that_reviewers_saw").restate(apps, None)


def test_a_type_that_says_something_else_waits_for_another_look(tea, story, fix, reviewer):
    fix("retype", "boiled", type="e3")
    fix("retype", "fed", type="e2")
    realign(tea, "e3", "get a tea bag", without=["Get a mug"])
    stored = load_story(put_mapping(story).pk)
    assert stored.outdated == {("events", span("boiled")): "get a mug"}
    assert [one["confirmed"] for one in story_json(stored)["events"]] == [False, False, True, False]
    assert progress_by_scenario()[0].outdated == 1

    seen = [{"span": span("boiled"), "type": "e3"}]
    stored = correct(story, reviewer, {"action": "accept", "labels": seen})
    assert (labels(story)["boiled"], stored.mapping.outdated_count) == ("e3!", 0)
    assert undo(story, reviewer)[0].mapping.outdated_count == 1


def test_once_stories_are_labelled_an_event_keeps_its_label(tea, story, fix):
    realign(tea, "e2", "wait for the water to boil")
    put_mapping(story)
    fix("retype", "boiled", type="e2")
    realign(tea, "e2", "boil water")
    assert labels(put_mapping(story))["boiled"] == "e2!"
    assert load_story(story.pk).choices["events"]["e2"] == "wait for the water to boil"


def test_a_rewording_or_a_reviewers_rename_leaves_labels_confirmed(tea, story, fix, edit, reviewer):
    fix("retype", "boiled", type="e2")
    fix("retype", "fed", type="e3")
    realign(tea, "e2", "boil water", without=["Boil the water"])
    edit("rename", event="e3", label="fetch things")
    assert [labels(put_mapping(story))[words] for words in ("boiled", "fed")] == ["e2!", "e3!"]
    fix("retype", "filled", type="e3")
    decisions.undo(tea, reviewer)
    assert labels(put_mapping(story))["filled"] == "e3!"

    realign(tea, "e3", "get a tea bag", without=["Get a mug"])
    edit("rename", event="e3", label="get the tea bag")
    assert labels(put_mapping(story))["fed"] == "e3"


def test_a_reviewers_merges_mark_nothing_even_if_a_realignment_stores_them(tea, story, fix, edit):
    fix("retype", "boiled", type="e2")
    fix("retype", "the cat", layer="participants", type="p3")
    edit("merge", events=["e1", "e2"])
    store_version(tea, edit("move_nouns", nouns=["tea bag"], participant="p2"))
    assert labels(put_mapping(story))["boiled"] == "e1!"
    assert labels(story, "participants")["the cat"] == "p2!"


def test_a_label_is_confirmed_as_the_page_showed_it(tea, story, admin_client):
    def accept(shown):
        url = f"/admin/stories/{story.pk}/edit/?seen=0&version={shown.pk}"
        edit = {"action": "retype", "span": span("fed"), "type": "e3"}
        return admin_client.post(url, edit, content_type="application/json").status_code

    first = tea.versions.get()
    realign(tea, "e3", "get a tea bag")
    put_mapping(story)
    assert accept(first) == 200
    assert load_story(story.pk).outdated == {("events", span("fed")): "get a mug"}
    move_story(story, ensure_scenario("cooking"))
    assert accept(first) == 409


def test_the_upgrade_unconfirms_nothing_and_later_changes_are_seen(tea, story, fix):
    (line,) = fix("retype", "boiled", type="e4").lines
    script = small_script()
    *rest, pour, drink = script.events
    merged = replace(drink, descriptions=(*drink.descriptions, *pour.descriptions[1:]))
    store_version(tea, assemble(tea.name, [*rest, merged], pour.descriptions[:1]))
    assert labels(put_mapping(story))["boiled"] == "e5"
    upgrade(line, "version")
    assert labels(story)["boiled"] == "e5!"
    realign(tea, "e5", "enjoy", without=["Drink"])
    assert labels(put_mapping(story))["boiled"] == "e5"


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
    with pytest.raises(Conflict, match="mapped anew"):
        correct(story, reviewer, confirm | {"seen": ["e3", {"verb": ["fetch", "find"]}]})

    stamped = line.statements[0]
    upgrade(line, "words")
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
