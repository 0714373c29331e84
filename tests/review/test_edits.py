import pytest

from acquisition.models import Step
from alignment.decisions.splitting import propose_split
from alignment.models import Decision
from alignment.script.consistency import steps_of
from alignment.services.decisions import redo, undo
from alignment.services.reviews import load_review
from alignment.services.versions import current_script, release_version, store_version
from loomcore.messages.refusal import Refusal
from tests.review.small import (
    EVENTS,
    ROWS,
    holder,
    is_before,
    key,
    keys,
    nouns_by_label,
    small_script,
    texts_by_event,
)

EVERY_KIND = [
    {"kind": "move", "steps": keys("enjoy", "sing a song"), "event": "e1"},
    {"kind": "move", "steps": keys("Drink"), "label": "sip"},
    {"kind": "suggest", "steps": keys("enjoy"), "beside": key("boil water")},
    {"kind": "merge", "events": ["e1", "e2"]},
    {"kind": "split", "event": "e3", "steps": keys("Get a mug", "get a cup")},
    {"kind": "rename", "event": "e1", "label": "fill it"},
    {"kind": "leave_out", "events": ["e5"]},
    {"kind": "second_event", "steps": keys("pour water and stir"), "event": "e5"},
    {"kind": "order", "first": "e3", "second": "e1"},
    {"kind": "unorder", "first": "e2", "second": "e3"},
    {"kind": "same", "left": keys("sing a song"), "right": keys("enjoy")},
    {"kind": "different", "left": keys("enjoy"), "right": keys("Drink")},
    {"kind": "template", "labels": ["boil", "add milk"]},
    {"kind": "add_event", "label": "boil some water"},
    {"kind": "move_nouns", "nouns": ["kettle", "pot"]},
    {"kind": "leave_out_nouns", "nouns": ["water"]},
    {"kind": "rename_participant", "participant": "p2", "label": "vessel"},
]


def outline(script):
    events = {(e.id, e.label) for e in script.events}
    steps = {(step.key, event and event.id, step.also) for step, event in script.placements()}
    return events, steps, set(script.edges), nouns_by_label(script)


@pytest.mark.parametrize("given", EVERY_KIND, ids=lambda given: given["kind"])
def test_an_edit_can_be_undone_and_redone_even_once_it_is_stored(tea, edit, reviewer, given):
    before = outline(current_script(tea))
    after = outline(edit(**given))
    assert after != before
    assert outline(current_script(tea)) == after
    assert tea.versions.count() == 1
    for _ in ("in the working script", "in a version"):
        assert outline(undo(tea, reviewer).review.script) == before
        assert outline(redo(tea, reviewer).review.script) == after
        release_version(tea)


def test_decisions_and_versions_hold_no_text_and_cope_with_erasure(tea, edit, reviewer):
    for given in EVERY_KIND:
        edit(**given)
        release_version(tea)
        undo(tea, reviewer)
    stored = str([*Decision.objects.values(), *tea.versions.values()]).lower()
    assert not [text for *_, text in ROWS if f"'{text.lower()}'" in stored]

    edit("order", first="e3", second="e1")
    edit("move", steps=keys("Drink"))
    release_version(tea)
    edit("rename", event="e2", label="heat")
    Step.objects.filter(sequence__key="1").update(text="")
    tea.sequences.filter(key="1").update(included=False)

    for script in (current_script(tea), undo(tea, reviewer).review.script):
        assert texts_by_event(script) == {id: set(EVENTS[id][1:]) for id in EVENTS if id}
        assert is_before(script, "e3", "e1")
        assert holder(script, "get a cup").label != "get a mug"


def test_a_later_edit_overrides_an_earlier_one(tea, edit):
    edit("split", event="e3", steps=keys("get a tea bag"))
    edit("order", first="e6", second="e1")
    edit("leave_out", steps=keys("enjoy"))
    edit("move", steps=keys("enjoy"), event="e2")
    edit("merge", events=["e3", "e6"])
    assert is_before(edit("order", first="e1", second="e3"), "e1", "e3")

    store_version(tea, small_script())
    assert texts_by_event(script := current_script(tea))["e3"] == set(EVENTS["e3"])
    assert holder(script, "enjoy").id == "e2"


def test_an_order_and_a_label_stay_with_their_event_when_its_first_steps_leave(edit):
    edit("rename", event="e3", label="fetch")
    edit("order", first="e3", second="e1")
    script = edit("move", steps=keys(*EVENTS["e3"][:3]), event="e4")
    assert holder(script, "find a tea bag").label == "fetch"
    assert is_before(script, "e3", "e1")


def test_the_target_of_a_merge_keeps_its_label(tea, edit):
    edit("rename", event="e2", label="heat")
    assert holder(edit("merge", events=["e1", "e2"]), "boil water").label == "fill the kettle"
    store_version(tea, small_script())
    assert holder(current_script(tea), "boil water").label == "fill the kettle"

    edit("rename", event="e3", label="fetch")
    edit("rename", event="e4", label="infuse")
    assert holder(edit("merge", events=["e4", "e3"]), "get a cup").label == "infuse"
    assert holder(edit("rename", event="e4", label=None), "get a cup").label == "pour the water"

    new = holder(edit("move", steps=keys("enjoy")), "enjoy").id
    assert holder(edit("merge", events=[new, "e5"]), "Drink").label == "enjoy"


def test_an_answer_binds_only_its_steps(tea, edit):
    edit("same", left=keys("enjoy"), right=keys("Drink"))
    edit("different", left=keys("Drink"), right=keys("boil water"))
    bound = {
        step for constraint in load_review(tea).working.constraints for step in steps_of(constraint)
    }
    assert bound == set(keys("enjoy", "Drink", "boil water"))


def test_a_suggestion_binds_nothing_and_passes_over_decided_steps(tea, edit):
    edit("suggest", steps=keys("enjoy"), beside=key("boil water"))
    assert load_review(tea).working.constraints == []
    edit("leave_out", steps=keys("Drink"))
    assert holder(edit("suggest", steps=keys("Drink"), beside=key("boil water")), "Drink") is None


def test_accepting_leaves_doubtful_steps_open(tea, edit):
    edit("accept", events=["e5"])
    working = load_review(tea).working
    assert working.confirmed == {"e5"}
    assert working.decisions.checked == set(keys("Drink", "drink it", "drink the tea"))


def test_a_batch_is_one_decision_and_all_or_nothing(tea, edit, reviewer):
    renames = [{"kind": "rename", "event": id, "label": id} for id in ("e1", "e2", "gone")]
    with pytest.raises(Refusal, match='no event "gone"'):
        edit("batch", edits=renames)
    assert [event.label for event in edit("batch", edits=renames[:2]).events][:2] == ["e1", "e2"]
    assert undo(tea, reviewer).review.script == small_script()


def test_a_new_edit_ends_what_can_be_redone_and_ids_are_never_used_twice(tea, edit, reviewer):
    assert holder(edit("move", steps=keys("enjoy")), "enjoy").id == "e6"
    undo(tea, reviewer)
    assert holder(edit("move", steps=keys("Drink")), "Drink").id == "e7"
    with pytest.raises(Refusal, match="nothing to redo"):
        redo(tea, reviewer)


def test_participants_follow_their_nouns_into_events(edit):
    script = edit("move_nouns", nouns=["kettle"])
    assert {role.label: role.events for role in script.participants}["kettle"] == ("e1",)
    script = edit("move_nouns", nouns=["mug"], participant="p3")
    assert nouns_by_label(script)["cup"] == {"cup"}


def test_the_proposed_split_follows_the_wording():
    proposed = set(propose_split(small_script(), "e3"))
    assert proposed in ({*keys(*EVENTS["e3"][:2])}, {*keys(*EVENTS["e3"][2:])})


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"kind": "paint"}, '"kind" is wrong'),
        ({"kind": "move", "steps": []}, '"steps" is wrong'),
        ({"kind": "move", "steps": [["9", 1]]}, "no step 1 of sequence 9"),
        ({"kind": "rename", "event": "e1", "label": " \0"}, "it is empty"),
        ({"kind": "rename", "event": "e1", "label": "x" * 101}, "at most 100"),
        ({"kind": "merge", "events": ["e1", "e1"]}, "two or more"),
        ({"kind": "order", "first": "e1", "second": "e1"}, "two different"),
        ({"kind": "split", "event": "e1", "steps": keys(*EVENTS["e1"])}, "but not all"),
        ({"kind": "second_event", "steps": keys("Drink"), "event": "e5"}, "another as its second"),
        ({"kind": "different", "left": keys("Drink"), "right": keys("Drink")}, "both sides"),
        ({"kind": "confirm"}, "nothing to change"),
    ],
)
def test_a_bad_edit_is_refused_with_its_cause(edit, given, message):
    with pytest.raises(Refusal, match=message):
        edit(**given)
    assert not Decision.objects.filter(kind="edit").exists()
