"""Reviewers' corrections of tracks and scenes, and what becomes of them."""

import json
from dataclasses import replace

import pytest

from acquisition.services.erasure.people import erase
from acquisition.services.inclusion import set_included
from alignment.decisions.agreement import Agreement
from alignment.decisions.edits import Batch
from alignment.script.scenes import with_scenes
from alignment.script.structure import Scene, Track
from alignment.script.tracks import with_tracks
from alignment.services.decisions import apply_edit, redo, undo
from alignment.services.passes import start_pass
from alignment.services.reviews import load_review
from alignment.services.versions import current_script, release_version, restore_version
from loomcore.messages.refusal import Conflict, Refusal
from tests.review.small import stored
from tests.review.two_ways import (
    BOIL,
    DRINK,
    GRIND,
    INSTANT,
    MILK,
    POUR,
    PRESS,
    PUSH,
    SEQUENCES,
    SPOON,
    members,
    plain_script,
    rows,
    starts,
    two_way_script,
)

TRACKS, SCENES = {"t1": "1234", "t2": "5678"}, {"s1": BOIL, "s2": POUR, "s3": DRINK}
MORE = SEQUENCES | {"9": PRESS, "0": INSTANT}


@pytest.fixture
def edit(coffee, reviewer):
    def apply(kind, *, user=reviewer, seen=None, branch=None, **fields):
        document = {"kind": kind, **fields}
        return apply_edit(coffee, user, document, seen=seen, branch=branch).review.script

    return apply


def realigned(found, sequences=MORE):
    return current_script(stored(rows(sequences), found))


def test_sequences_move_between_tracks_whose_events_follow(edit):
    script = edit("move_sequences", sequences=["1", "5"], label="with company")
    assert [(one.label, one.sequences) for one in script.tracks[2:]] == [
        ("with company", ("1", "5"))
    ]
    new = script.tracks[2].id
    assert members(edit("untrack", sequences=["1"])) == {"t1": "234", "t2": "678", new: "5"}
    script = edit("merge_tracks", tracks=["t2", new])
    assert members(script) == {"t1": "234", "t2": "5678"}
    assert [one.events for one in script.tracks] == [(GRIND, PUSH), (SPOON,)]


def test_one_way_for_all_is_no_track(edit, coffee, reviewer):
    assert edit("merge_tracks", tracks=["t1", "t2"]).tracks == ()
    assert edit("move_sequences", sequences=["5", "6", "7", "8"]).tracks[0].label == INSTANT[1]
    for _ in range(2):
        undo(coffee, reviewer)
    (lone,) = edit("remove_tracks", tracks=["t2"]).tracks
    assert (lone.id, lone.events) == ("t1", (GRIND, PUSH))
    set_included(coffee.sequences.filter(key__in="5678"), False)
    assert current_script(coffee).tracks == ()


def test_scenes_start_move_and_join(edit):
    script = edit("start_scene", event=MILK, label="Finishing")
    assert [one.events for one in script.scenes[1:]] == [(POUR,), (MILK,), (DRINK,)]
    new = script.scenes[2].id
    assert starts(edit("join_scene", scene="s3")) == {"s1": BOIL, "s2": POUR, new: MILK}
    assert edit("move_scene", scene=new, event=DRINK).scenes[2] == Scene(
        new, "Finishing", (DRINK,), True
    )
    assert "rink" in edit("rename_scene", scene=new, label=None).scenes[2].label
    edit("join_scene", scene=new)
    assert edit("join_scene", scene="s2").scenes == ()
    assert list(starts(edit("start_scene", event=MILK)).values()) == [BOIL, MILK]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"kind": "move_sequences", "sequences": list(SEQUENCES)}, "nearly every sequence"),
        ({"kind": "untrack", "sequences": ["99"]}, 'no sequence "99"'),
        ({"kind": "merge_tracks", "tracks": ["t1", "t1"]}, "two or more"),
        ({"kind": "rename_track", "track": "t9", "label": "x"}, 'no track "t9"'),
        ({"kind": "start_scene", "event": POUR}, "starts a scene"),
        ({"kind": "move_scene", "scene": "s2", "event": DRINK}, "can start at one of its own"),
        ({"kind": "move_scene", "scene": "s2", "event": BOIL}, "but the first"),
        ({"kind": "join_scene", "scene": "s1"}, "first scene"),
    ],
)
def test_an_edit_that_does_not_fit_is_refused(edit, fields, message):
    with pytest.raises(Refusal, match=message):
        edit(**fields)


@pytest.mark.parametrize(
    ("fields", "cut"),
    [
        ({"kind": "leave_out", "events": [POUR]}, SCENES | {"s2": MILK}),
        ({"kind": "merge", "events": [MILK, POUR]}, SCENES | {"s2": MILK}),
        ({"kind": "merge", "events": [MILK, DRINK]}, {"s1": BOIL, "s2": POUR}),
        ({"kind": "order", "first": MILK, "second": POUR}, SCENES | {"s2": MILK}),
        ({"kind": "move", "steps": [[n, 4] for n in "1234"] + [[n, 3] for n in "5678"]}, None),
    ],
)
def test_other_edits_keep_the_cut_and_undoing_them_restores_it(edit, coffee, reviewer, fields, cut):
    script = edit(**fields)
    assert starts(script) == (cut or SCENES | {"s2": script.events[4].id})
    assert members(script) == TRACKS
    release_version(coffee)
    assert starts(undo(coffee, reviewer).review.script) == SCENES


def test_untouched_tracks_and_scenes_are_the_methods_under_the_earlier_ids(coffee):
    tracks = [Track("t1", "instant", tuple("056784")), Track("t2", "press", tuple("1239"))]
    scenes = [Scene("s1", "", (BOIL,)), Scene("s2", "", (DRINK,))]
    script = realigned(with_scenes(with_tracks(plain_script(MORE), tracks), scenes))
    assert members(script) == {"t1": "1239", "t2": "045678"}
    assert starts(script) == {"s1": BOIL, "s3": DRINK}


def test_corrections_outlive_a_realignment_and_can_still_be_undone(edit, coffee, reviewer):
    edit("move_sequences", sequences=["4"], track="t2", label="instant")
    edit("move_scene", scene="s2", event=MILK)
    script = realigned(two_way_script(MORE))
    assert (members(script), script.tracks[1].label) == ({"t1": "1239", "t2": "045678"}, "instant")
    assert starts(script) == SCENES | {"s2": MILK}

    undo(coffee, reviewer)
    script = undo(coffee, reviewer).review.script
    assert (members(script), starts(script)) == ({"t1": "12349", "t2": "05678"}, SCENES)
    assert script.tracks[1].label == "spoon in granules"
    assert members(redo(coffee, reviewer).review.script) == {"t1": "1239", "t2": "045678"}
    restore_version(coffee.versions.last(), reviewer, seen=None)
    assert members(current_script(coffee)) == TRACKS


@pytest.mark.parametrize(("removed", "left"), [(["t2"], {"t1": "12349"}), (["t1", "t2"], {})])
def test_removed_tracks_do_not_come_back(edit, removed, left):
    edit("remove_tracks", tracks=removed)
    assert members(realigned(two_way_script(MORE))) == left


def test_new_sequences_find_tracks_that_only_the_reviewer_sees(edit):
    edit("rename_track", track="t1", label="press")
    assert members(realigned(plain_script(MORE))) == {"t1": "12349", "t2": "05678"}


def test_a_sequence_that_was_left_out_returns_to_its_decided_track(edit, coffee):
    edit("move_sequences", sequences=["4"], track="t2")
    set_included(coffee.sequences.filter(key="4"), False)
    others = {id: texts for id, texts in SEQUENCES.items() if id != "4"}
    assert members(realigned(two_way_script(others), others)) == {"t1": "123", "t2": "5678"}
    set_included(coffee.sequences.all(), True)
    assert members(realigned(two_way_script(), SEQUENCES)) == {"t1": "123", "t2": "45678"}


def test_colleagues_conflict_only_over_the_same_things(edit, coffee, reviewer, colleague):
    stale = {"user": colleague, "seen": load_review(coffee).state}
    edit("untrack", sequences=["1"])
    edit("move_scene", scene="s3", event=MILK)
    with pytest.raises(Conflict, match="which touched sequence 1"):
        edit("move_sequences", sequences=["1"], track="t2", **stale)
    with pytest.raises(Conflict, match='touched "push the plunger"'):
        edit("remove_tracks", tracks=["t1"], **stale)
    with pytest.raises(Conflict, match="moved the start of a scene"):
        edit("join_scene", scene="s2", **stale)
    edit("move", steps=[["1", 1]], event=GRIND, **stale)
    edit("rename_track", track="t2", label="instant", **stale)
    edit("rename_scene", scene="s3", label="Enjoying", user=colleague)
    undone = undo(coffee, reviewer)
    assert "was not undone" in undone.note and members(undone.review.script) == TRACKS


def test_no_word_of_an_erased_step_stays(coffee, edit, reviewer):
    sequences = SEQUENCES | {"9": ["boil water", "fire up the percolator", "drink"]}
    realigned(two_way_script(sequences), sequences)
    assert "percolator" in edit("move_sequences", sequences=["9"]).tracks[2].label
    release_version(coffee)
    edit("move_sequences", sequences=["8"], track=current_script(coffee).tracks[2].id)
    erase(coffee.sequences.get(key="9"))
    assert current_script(coffee).tracks[2].label in INSTANT
    kept = [*coffee.versions.values("body"), *coffee.decisions.values()]
    assert "percolator" not in json.dumps(kept, default=str)


def test_the_history_tells_what_changed(edit, coffee, admin_client):
    edit("move_sequences", sequences=["4"], track="t2", label="instant")
    edit("join_scene", scene="s3")
    page = admin_client.get(f"/admin/scripts/{coffee.pk}/changes/?from=1").text
    assert "2 tracks changed, 2 scenes changed" in page
    assert "was called &quot;spoon in granules&quot; and gained 1 sequence" in page


def test_passes_are_compared_and_settled(edit, coffee, reviewer, colleague):
    passes = start_pass(coffee, reviewer), start_pass(coffee, colleague)
    for branch, label in zip(passes, ("Brewing", "Making it"), strict=True):
        own = {"branch": branch, "user": branch.reviewer}
        edit("move_sequences", sequences=["7", "8"], label="in a hurry", **own)
        edit("move_scene", scene="s2", event=MILK, **own)
        edit("rename_scene", scene="s1", label=label, **own)
    edit("untrack", sequences=["1"], branch=passes[0])

    def agreement():
        return Agreement(*(load_review(coffee, branch).working for branch in (*passes, None)))

    assert members(current_script(coffee)) == TRACKS
    apply_edit(coffee, reviewer, Batch(edits=agreement().common_edits), seen=None)
    assert agreement().common_edits == []
    words = [[choice.words for choice in point.choices] for point in agreement().differences]
    assert words == [['"Brewing"', '"Making it"'], ["no track", 'in "push the plunger"']]
    for point in agreement().differences:
        apply_edit(coffee, reviewer, point.choices[0].edit, seen=None)
    shared, first = current_script(coffee), load_review(coffee, passes[0]).script
    for kind in ("tracks", "scenes"):
        one, other = ([replace(x, id="") for x in getattr(s, kind)] for s in (shared, first))
        assert one == other


def test_a_track_outlasts_the_absence_of_the_other(edit, coffee):
    edit("rename_track", track="t2", label="instant")
    set_included(coffee.sequences.filter(key__in="5678"), False)
    others = {id: texts for id, texts in SEQUENCES.items() if id in "1234"}
    assert members(realigned(plain_script(others), others)) == {}
    set_included(coffee.sequences.all(), True)
    assert members(realigned(two_way_script(), SEQUENCES)) == TRACKS


@pytest.mark.parametrize("with_scene_edit", [False, True])
def test_leaving_out_a_scenes_first_event_is_no_point_about_scenes(
    edit, coffee, reviewer, colleague, with_scene_edit
):
    passes = start_pass(coffee, reviewer), start_pass(coffee, colleague)
    edit("leave_out", events=[POUR], branch=passes[0])
    if with_scene_edit:
        edit("rename_scene", scene="s1", label="Brewing", branch=passes[0])
    agreement = Agreement(*(load_review(coffee, branch).working for branch in (*passes, None)))
    assert agreement.differences
    assert not any("A scene that starts" in point.topic for point in agreement.differences)
