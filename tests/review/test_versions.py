from dataclasses import replace

import pytest

from acquisition.models import Step
from acquisition.services.sequences import load_sequences
from alignment.induction import pipeline
from alignment.script.assembly import assemble
from alignment.services.alignments import request_alignment
from alignment.services.decisions import apply_edit, undo
from alignment.services.overview import scenarios_with_state
from alignment.services.reviews import load_review, load_script
from alignment.services.starting_points import start_from_gold, start_from_template
from alignment.services.versions import (
    approve,
    current_script,
    release_version,
    restore_version,
    store_version,
    withdraw_approval,
)
from loomcore.messages.refusal import Refusal
from loomcore.models import Job
from tests.review.small import EVENTS, holder, is_before, keys, small_script, texts_by_event
from tests.support.data import run_jobs, store, store_sample

with_jobs = pytest.mark.django_db(transaction=True)


def test_ids_and_labels_carry_over_and_merges_and_splits_are_recorded(tea, edit):
    edit("rename", event="e4", label="infuse")
    fill, boil, get, pour, drink = (old := small_script()).events
    found = [
        replace(fill, descriptions=fill.descriptions + boil.descriptions),
        replace(get, descriptions=get.descriptions[:3]),
        replace(get, descriptions=get.descriptions[3:], label_source=get.descriptions[3].key),
        pour,
        drink,
    ]
    renumbered = [replace(event, id=f"e{5 - index}") for index, event in enumerate(found)]
    version = store_version(tea, assemble("making tea", renumbered, old.unassigned))

    script = current_script(tea)
    assert (holder(script, "pour water").id, holder(script, "pour water").label) == ("e4", "infuse")
    assert holder(script, "Drink").id == "e5"
    assert version.lineage == {"merged_into": {"e2": "e1"}, "split_from": {"e6": "e3"}}
    assert "1 event merged, 1 event split off" in tea.decisions.last().summary


def test_labels_follow_the_method_until_review_begins(tea, edit):
    def source_after_realigning(step):
        first, *others = (old := small_script()).events
        named = replace(first, label=step.text, label_source=step.key)
        store_version(tea, assemble("making tea", [named, *others], old.unassigned))
        return holder(current_script(tea), step.text).label_source

    early, late = small_script().events[0].descriptions[:2]
    assert source_after_realigning(early) == early.key
    assert source_after_realigning(late) == late.key
    edit("rename", event="e4", label="infuse")
    assert source_after_realigning(early) == late.key


@with_jobs
def test_realigning_with_new_sequences_obeys_decisions_made_before_and_during_it(
    reviewer, monkeypatch
):
    scenario = store_sample()
    request_alignment(scenario)
    run_jobs()
    first = current_script(scenario)
    a, b, c, d, e = sorted(first.events, key=lambda event: -event.support)[:5]
    early, late = (event for event in first.events if event in (c, d))
    role = first.participants[0]

    def decide(kind, **fields):
        apply_edit(scenario, reviewer, {"kind": kind, **fields}, seen=None)

    def induce_while_a_reviewer_edits(*arguments, induce=pipeline.induce_script, **options):
        assert options["hints"]
        decide("leave_out", steps=[e.descriptions[0].key])
        decide("order", first=late.id, second=early.id)
        return induce(*arguments, **options)

    decide("merge", events=[a.id, b.id])
    decide("rename", event=a.id, label="two in one")
    decide("rename_participant", participant=role.id, label="the thing")
    store("sequence,position,text\nnew,1,boil some water\nnew,2,drink up", scenario=scenario.name)
    monkeypatch.setattr(pipeline, "induce_script", induce_while_a_reviewer_edits)
    request_alignment(scenario)
    run_jobs()

    assert Job.objects.first().state == "done"
    script = load_script(scenario.versions.first())
    merged = next(event for event in script.events if event.id == a.id)
    assert merged.label == "two in one"
    assert {s.key for s in a.descriptions + b.descriptions} <= {s.key for s in merged.descriptions}
    assert e.descriptions[0].key in {step.key for step in script.unassigned}
    assert is_before(script, late.id, early.id)
    assert script.sequence_count == len(load_sequences(scenario)) == first.sequence_count + 1
    assert (role.id, "the thing") in {(one.id, one.label) for one in script.participants}


def test_a_decision_that_is_undone_during_a_realignment_leaves_no_trace(tea, edit, reviewer):
    edit("merge", events=["e1", "e2"])
    found = edit("move", steps=keys("enjoy"), event="e4")
    start = load_review(tea)
    for _ in range(2):
        undo(tea, reviewer)
    store_version(tea, found, start)
    assert texts_by_event(current_script(tea)) == texts_by_event(small_script())


def test_events_that_a_method_runs_together_keep_their_ids_once_confirmed(tea, edit, reviewer):
    found = edit("merge", events=["e1", "e2"])
    undo(tea, reviewer)
    for id in ("e1", "e2"):
        edit("confirm", events=[id])
    store_version(tea, found)
    assert texts_by_event(current_script(tea)) == texts_by_event(small_script())


def test_restoring_brings_back_a_version_with_its_decisions_and_loses_nothing(tea, edit, reviewer):
    edited = edit("merge", events=["e1", "e2"])
    decided = load_review(tea).working.constraints
    restore_version(tea.versions.get(number=1), reviewer, seen=None)
    assert (current_script(tea), load_review(tea).working.constraints) == (small_script(), [])
    restore_version(tea.versions.get(number=2), reviewer, seen=None)
    assert (current_script(tea), load_review(tea).working.constraints) == (edited, decided)


def test_releases_follow_the_edits_until_a_version_is_approved(tea, edit, reviewer):
    assert release_version(tea).number == 1
    merged = edit("merge", events=["e1", "e2"])
    assert scenarios_with_state().get().event_count == 4
    assert release_version(tea) == release_version(tea)
    assert load_script(release_version(tea)) == merged

    approved = approve(tea, reviewer, seen=load_review(tea).state)
    renamed = edit("rename", event="e1", label="heat water")
    assert (release_version(tea), current_script(tea)) == (approved, renamed)
    withdraw_approval(tea, reviewer)
    assert load_script(release_version(tea)) == renamed


def test_nobody_approves_an_edit_that_they_have_not_seen(tea, edit, colleague):
    seen = load_review(tea).state
    edit("leave_out", events=["e1"])
    with pytest.raises(Refusal, match="first left out 1 event"):
        approve(tea, colleague, seen=seen)


def test_a_template_names_the_events_that_fit_and_keeps_the_rest_empty(tea, edit, reviewer):
    template = "1. ScrEv_boil_water\r\n\n- Drink tea\nsing\nadd milk\nADD MILK"
    script = start_from_template(tea, reviewer, template).review.script
    assert holder(script, "Boil the water").label == "boil water"
    assert holder(script, "enjoy").label == "Drink tea"
    assert holder(script, "sing a song").label == "sing"

    store_version(tea, small_script())
    (empty,) = (event for event in current_script(tea).events if not event.descriptions)
    assert holder(edit("move", steps=keys("enjoy"), event=empty.id), "enjoy").label == "add milk"


@with_jobs
def test_a_scenario_with_no_script_can_start_from_its_gold_sets(tea, reviewer):
    tea.versions.all().delete()
    for position, label in {1: "prepare_water", 2: "prepare_water", 5: "UnrelEv"}.items():
        Step.objects.filter(position=position).update(reference_event=label)
    start_from_gold(tea, reviewer)
    run_jobs()

    script = current_script(tea)
    gold = holder(script, "boil water")
    assert gold.label == "prepare water"
    assert texts_by_event(script)[gold.id] >= {*EVENTS["e1"], *EVENTS["e2"]}
    assert holder(script, "Drink") is None
    assert script.provenance["method"] == "default"
