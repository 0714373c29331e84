import csv
import json
import time

import pytest

from acquisition.models import Story
from alignment.services.versions import approve, current_script
from loomcore.jobs.attempts import HEARTBEAT_SECONDS, run_job
from loomcore.jobs.queue import cancel
from loomcore.models import Job
from scriptloom.cli.stories import map_and_wait
from tests.stories.tales import INSCRIPT, TEA_STORIES, labels, span, store_stories
from tests.support.data import run_jobs, source, store
from textmapping.corrections import lessons
from textmapping.formats.inscript import read_inscript
from textmapping.models import Mapping
from textmapping.services import exports, mappings, suggestions
from textmapping.services.corrections import correct, ranked_patterns
from textmapping.services.mappings import request_mapping
from textmapping.services.stories import load_story
from textmapping.stories.mentions import PROTAGONIST

pytestmark = [pytest.mark.english, pytest.mark.django_db(transaction=True)]
RAIN = TEA_STORIES["rain"]


def map_stories(scenario, **options):
    job = request_mapping(scenario, **options)
    run_jobs()
    job.refresh_from_db()
    assert job.state == "done", job.message
    return job.message


def entailment(story, words):
    events = load_story(story.pk).mapped.events
    return next(one.entailment for one in events if one.start == span(words, story.text)[0])


@pytest.fixture
def rain(tea):
    story, _ = store_stories(TEA_STORIES)
    assert map_stories(tea) == "Mapped 2 stories to version 1"
    return story


def test_mapping_is_repeatable_and_its_exports_are_the_same_byte_for_byte(tea, rain, tmp_path):
    def export(folder):
        writers = exports.inscript, exports.conllu, exports.mentions, exports.entailment
        return {x.name: x.read_bytes() for write in writers for x in write([tea], folder)}

    assert [labels(rain)[word] for word in ("filled", "poured", "drank")] == ["e1", "e4", "e5"]
    assert labels(rain, "participants")["I"] == PROTAGONIST
    first = export(tmp_path / "first")
    assert map_stories(tea, again=False) == "No story is new"
    map_stories(tea)
    assert export(tmp_path / "second") == first
    assert b"\tdrank\tdrink\tVERB\tVBD\t_\t0\troot\t" in first["making-tea.conllu"]
    assert b'<lemma type="drink"/>' in first["story_001.xml"]
    rows = list(csv.DictReader(first["entailment.csv"].decode().splitlines()))
    row = next(one for one in rows if one["mention"] == "filled")
    assert (row["word"], row["word_label"], row["word_confirmed"]) == ("fill", "identity", "False")
    assert json.loads(first["mentions.jsonl"].splitlines()[0])["text"] == RAIN


def test_entailment_follows_each_edit_and_outlives_remapping(tea, rain, reviewer):
    def fix(action, **fields):
        correct(rain, reviewer, {"action": action, "span": span("filled", RAIN), **fields})
        return entailment(rain, "filled")

    assert fix("word", index=0, label="no_match")["clause"] == "non_entailment"
    ranked = ranked_patterns(load_story(rain.pk), span("filled", RAIN)[0])
    assert [one.pattern for one in ranked] == ["fill", "put"]
    assert fix("pattern", pattern="put")["words"][0]["pattern_word"] == "put"
    chosen = fix("word", index=0, label="synonymy")
    map_stories(tea)
    assert entailment(rain, "filled") == chosen
    assert (chosen["confirmed"], chosen["verb"]) == (True, "synonymy")
    retyped = fix("retype", type="e4")
    assert (retyped["event"], retyped["confirmed"]) == ("e4", False)
    assert fix("retype", kind="unrelated") is None


def test_mentions_point_at_the_approved_version(tea, rain, reviewer, edit):
    approve(tea, reviewer, seen=None)
    edit("merge", events=["e2", "e1"])
    assert map_stories(tea).endswith("version 1")
    approve(tea, reviewer, seen=None)
    assert map_stories(tea, again=False).endswith("version 2")
    assert labels(rain)["filled"] == "e2"


def test_reviewed_stories_teach_the_mapper(tea, rain, reviewer, monkeypatch):
    monkeypatch.setitem(lessons.MIN_CONFIRMED, "events", 8)
    assert labels(rain)["fed"] != "e3"
    others = store_stories({f"copy-{n}": TEA_STORIES["morning"] for n in range(4)})
    map_stories(tea)
    for story in others:
        found = load_story(story.pk).mapped.events
        seen = [{"span": (x.start, x.end), "type": x.type, "kind": x.kind} for x in found]
        correct(story, reviewer, {"action": "accept", "labels": seen})
        correct(
            story, reviewer, {"action": "retype", "span": span("fed", story.text), "type": "e3"}
        )
    run_jobs()
    assert Job.objects.first().message.endswith("learning from 4 reviewed")
    assert labels(rain)["fed"] == "e3"


def test_a_job_loses_no_correction_made_meanwhile_and_can_be_cancelled(tea, reviewer, monkeypatch):
    monkeypatch.setattr(mappings, "BATCH_SIZE", 1)
    first, second = store_stories(TEA_STORIES)
    job, store_batch = request_mapping(tea), mappings.MappingRun._store

    def interfere(self, *batch):
        correct(first, reviewer, {"action": "add", "span": span("fed", RAIN), "kind": "evoking"})
        cancel(job)
        time.sleep(2 * HEARTBEAT_SECONDS)
        return store_batch(self, *batch)

    monkeypatch.setattr(mappings.MappingRun, "_store", interfere)
    run_job(job.pk)
    assert Job.objects.get().state == "cancelled"
    assert (labels(first)["fed"], labels(first)["drank"]) == ("evoking!", "e5")
    assert Mapping.objects.get(story=first).confirmed_count == 1
    assert labels(second) == {}


def test_the_command_picks_scenarios_or_says_that_none_fits(tea, capsys):
    senate = "The senate debated the budget, and the president vetoed the bill."
    fitting, other = store_stories({"a": TEA_STORIES["morning"], "b": senate}, scenario=None)
    store(INSCRIPT, "cake_007.xml")
    map_and_wait([])
    output = capsys.readouterr()
    assert "Picked the scenario of 1 story, and none fits 1" in output.out
    assert "baking a cake: left out, as it has no script yet" in output.err
    assert labels(fitting)["poured"] == "e4"
    assert Mapping.objects.get(story=other).fits_none


def test_a_reference_is_linked_to_the_script_and_exported_unchanged(tea, reviewer, tmp_path):
    content = INSCRIPT.replace('"ate"', '"drank"').replace("ScrEv_eat", "ScrEv_sip")
    store(content, "tea_007.xml", scenario="making tea")
    story = Story.objects.get()
    map_stories(tea)
    assert labels(story) == {"baked": "evoking!", "drank": "e5"}
    seen = [{"span": span("drank", story.text), "type": "e5"}]
    stored = correct(story, reviewer, {"action": "accept", "labels": seen})
    assert exports.inscript_file(stored).story == read_inscript(source(content, "tea_007.xml"))


def test_an_accepted_wording_changes_later_mapping(tea, rain, reviewer):
    def offered():
        return {one.wording: one.story_count for one in suggestions.suggestions(tea)}

    assert offered() == {"feed cat": 2}
    suggestions.accept_paraphrase(tea, reviewer, "feed cat", "e3")
    run_jobs()
    assert (labels(rain)["fed"], entailment(rain, "fed")["clause"]) == ("e3", "identity")
    suggestions.reopen(tea, "feed cat")
    run_jobs()
    before = [event.label for event in current_script(tea).events]
    new = suggestions.accept_event(tea, reviewer, "feed cat", "fill the cat's bowl")
    run_jobs()
    after = {event.id: event.label for event in current_script(tea).events}
    assert (after.pop(new), list(after.values())) == ("fill the cat's bowl", before)
    assert (labels(rain)["fed"], offered()) == (new, {})
