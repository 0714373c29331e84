from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from acquisition.services.scenarios import ensure_scenario
from alignment.services import decisions as script_editing
from alignment.services.versions import current_script
from loomcore.messages.refusal import Conflict, Refusal
from tests.stories.tales import (
    EVENTS,
    PARTICIPANTS,
    TEXT,
    chains,
    event,
    labels,
    participant,
    put_mapping,
    span,
)
from textmapping.corrections.edits import EDIT, StoryPlanner
from textmapping.corrections.statements import apply_statements
from textmapping.corrections.tokens import unparsed
from textmapping.models import Mapping
from textmapping.services.corrections import correct, redo, undo
from textmapping.services.placements import move_story
from textmapping.services.stories import load_story
from textmapping.services.suggestions import accept_event, accept_paraphrase, dismiss
from textmapping.stories.mentions import MappedStory
from textmapping.stories.story import StoryRecord

UNTOUCHED = {"filled": "e1", "boiled": "e1", "fed": "unrelated", "drank": "e5"}


def test_each_edit_of_an_event_mention(story, fix, reviewer):
    seen = [{"span": span("filled"), "type": "e1"}]
    correct(story, reviewer, {"action": "accept", "labels": seen})
    fix("retype", "boiled", type="e2")
    fix("remove", "fed")
    fix("resize", "drank", to=span("drank it u"))
    fix("add", "hen", kind="related")
    assert labels(story) == {
        "filled": "e1!",
        "boiled": "e2!",
        "Then": "related!",
        "drank it up": "e5!",
    }
    assert {line.author_name for line in story.corrections.all()} == {"first"}
    assert load_story(story.pk).mapping.confirmed_count == 4


def test_an_event_that_is_told_is_no_longer_implied(story, fix):
    assert load_story(story.pk).mapped.implied
    assert not fix("retype", "fed", type="e4").mapped.implied


def test_chains_are_joined_and_left(story, fix):
    assert chains(story) == [["the cat", "it"]]
    fix("chain", "it", to=span("the wa\u0301ter"))
    assert chains(story) == [["the wa\u0301ter", "it"]]
    fix("chain", "it", to=span("the kettle"), whole=True)
    assert chains(story) == [["the kettle", "the wa\u0301ter", "it"]]
    fix("chain", "the kettle")
    assert chains(story) == [["the wa\u0301ter", "it"]]


def test_corrections_outlive_a_mapping_with_other_spans_types_and_chains(story, fix):
    fix("retype", "drank", type="e4")
    fix("remove", "fed")
    fix("chain", "it", to=span("the wa\u0301ter"))
    events = (event("filled", "e3"), event("fed <b>the", "e1"), event("drank it up", "e1"))
    put_mapping(story, events, (participant("wa\u0301ter", chain=7), participant("it", chain=3)))
    assert labels(story) == {"filled": "e3", "drank": "e4!"}
    assert chains(story) == [["wa\u0301ter", "it"]]


def test_a_correction_follows_its_event_into_a_merge(story, fix, edit):
    fix("retype", "boiled", type="e2")
    edit("merge", events=["e4", "e2"])
    assert labels(put_mapping(story))["boiled"] == "e4!"


def test_a_correction_rests_while_its_event_is_gone(tea, story, fix, edit, reviewer):
    fix("retype", "boiled", type="e2")
    edit("leave_out", events=["e2"])
    assert labels(put_mapping(story)) == UNTOUCHED
    script_editing.undo(tea, reviewer)
    assert labels(put_mapping(story))["boiled"] == "e2!"


def test_corrections_belong_to_the_scenario_that_they_were_made_in(tea, story, fix):
    fix("retype", "boiled", kind="evoking")
    move_story(story, ensure_scenario("cooking"))
    assert labels(story) == {}
    move_story(story, tea)
    assert labels(put_mapping(story))["boiled"] == "evoking!"


def test_undo_and_redo_only_append_and_take_ones_own(story, fix, reviewer, colleague):
    fix("retype", "boiled", type="e2")
    fix("remove", "fed")
    fix("retype", "drank", type="e4", user=colleague)
    undo(story, reviewer)
    undo(story, reviewer)
    assert labels(story) == UNTOUCHED | {"drank": "e4!"}
    with pytest.raises(Refusal, match="nothing to undo"):
        undo(story, reviewer)
    redo(story, reviewer)
    assert labels(story) == UNTOUCHED | {"drank": "e4!", "boiled": "e2!"}
    assert story.corrections.count() == 6
    fix("remove", "filled")
    with pytest.raises(Refusal, match="nothing to redo"):
        redo(story, reviewer)


def test_nobody_overwrites_a_correction_that_they_have_not_seen(story, fix, colleague):
    theirs = fix("retype", "boiled", type="e2", user=colleague).lines[-1]
    with pytest.raises(Conflict, match=r"Nothing was changed: .* second retyped “boiled”"):
        fix("retype", "boiled", type="e3", seen=0)
    fix("retype", "boiled", type="e3", seen=theirs.number)
    assert labels(story)["boiled"] == "e3!"


@pytest.mark.parametrize(
    ("action", "words", "fields", "message"),
    [
        ("retype", "boiled", {"type": "e9"}, 'no event "e9". Choose from: e1'),
        ("retype", "boiled", {"kind": "script"}, "needs a type"),
        ("retype", "kettle", {"type": "e1"}, "No event mention runs from"),
        ("add", "and boiled", {}, '"boiled" is a mention already'),
        ("add", " ", {}, "There is no word"),
        ("resize", "fed", {"to": [-4, 10**30]}, "There is no word"),
        ("resize", "fed", {"to": span("the wa\u0301ter. I fed <b>the cat")}, "at most 5 words"),
        ("word", "boiled", {"index": 0, "label": "identity"}, "have entailment labels"),
        ("chain", "it", {"to": span("it")}, "can't join itself"),
        ("shout", "it", {}, '"action" is wrong'),
    ],
)
def test_a_bad_edit_is_refused_with_its_cause(story, fix, action, words, fields, message):
    with pytest.raises(Refusal, match=message):
        fix(action, words, **fields)
    assert not story.corrections.exists()


WORDS = unparsed(StoryRecord("", TEXT))
spans = st.tuples(st.integers(0, len(TEXT)), st.integers(1, 14)).map(lambda x: (x[0], sum(x)))


def apart(events):
    return all(a.end <= b.start for a, b in pairwise(events))


@given(st.data())
def test_any_edits_keep_mentions_apart_and_their_confirmed_ones_under_any_mapping(data):
    mapped = start = MappedStory(WORDS.story, None, EVENTS, PARTICIPANTS)
    said = []
    for _ in range(8):
        layer = data.draw(st.sampled_from(["events", "participants"]))
        own = st.sampled_from([(x.start, x.end) for x in getattr(mapped, layer)] or [(0, 1)])
        shapes = [
            {"action": st.just("add"), "span": spans},
            {"action": st.sampled_from(["retype", "remove"]), "span": own},
            {"action": st.just("resize"), "span": own, "to": spans},
        ]
        edit = data.draw(st.one_of(map(st.fixed_dictionaries, shapes))) | {"layer": layer}
        types = {"events": ["e1", "e5"], "participants": ["p1", "p2"]}
        try:
            said += StoryPlanner(mapped, WORDS, types, list).plan(EDIT.validate_python(edit))
        except Refusal:
            continue
        mapped = apply_statements(start, said)
    other = MappedStory(WORDS.story, None, (event("I filled the"),), (participant("kettle"),))
    imported = replace(other, events=(replace(other.events[0], confirmed=True),))
    assert apart(apply_statements(imported, said).events)
    for one in (mapped, remapped := apply_statements(other, said)):
        assert apart(one.events)
        assert len({x.end for x in one.participants}) == len(one.participants)

    def confirmed(one):
        return {(x.start, x.end, x.type) for x in (*one.events, *one.participants) if x.confirmed}

    assert confirmed(remapped) == confirmed(mapped)


def test_a_verdict_on_a_wording_that_is_sent_twice_counts_once(tea, story, reviewer, colleague):
    Mapping.objects.update(unmatched=[["feed cat", *span("fed"), None]])
    added = {accept_event(tea, reviewer, "feed cat", "feed the cat") for _ in range(2)}
    assert (len(added), len(current_script(tea).events)) == (1, 6)
    for differ in (
        lambda: accept_event(tea, colleague, "feed cat", "feed a pet"),
        lambda: accept_paraphrase(tea, colleague, "feed cat", "e1"),
        lambda: dismiss(tea, colleague, "feed cat"),
    ):
        with pytest.raises(Refusal, match="first has already decided"):
            differ()
    assert ({tea.paraphrases.get().event}, len(current_script(tea).events)) == (added, 6)
