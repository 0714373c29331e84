"""Any series of edits, undos and realignments leaves a sound script that obeys its decisions."""

import random
import zlib
from unittest.mock import patch

import networkx as nx
import numpy as np
import pytest
from django.contrib.auth.models import User
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from acquisition.models import Scenario
from acquisition.services.inclusion import set_included
from acquisition.services.sequences import load_sequences, load_texts
from alignment.induction.pipeline import induce_script
from alignment.script.consistency import about_known_steps, check_consistent
from alignment.script.constraints import Apart, Before, NotInScript, Together, Unordered
from alignment.script.scenes import with_scenes
from alignment.script.structure import Scene, Track
from alignment.script.tracks import with_tracks
from alignment.services import checkpoints
from alignment.services.decisions import apply_edit, redo, undo
from alignment.services.reviews import load_review
from alignment.services.versions import release_version, restore_version, store_version
from loomcore.messages.refusal import Refusal


class ArbitraryEncoder:
    """Each seed makes the method find other events."""

    revision = "arbitrary"

    def __init__(self, seed):
        self.seed = seed

    def encode(self, texts):
        seeds = ([self.seed, zlib.crc32(text.encode()) % 7] for text in texts)
        vectors = np.array([np.random.default_rng(seed).normal(size=8) for seed in seeds], "f4")
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def any_division_edit(script, chance):
    def some(parts):
        return chance.choice([part.id for part in parts] or ["none"])

    sequences = chance.sample(["1", "2", "3", "4"], chance.randint(1, 2))
    track, scene, event = map(some, (script.tracks, script.scenes, script.events))
    label = chance.choice([None, f"label {chance.randrange(99)}"])
    return chance.choice(
        [
            *[{"kind": "move_sequences", "sequences": sequences, "label": label}] * 2,
            {"kind": "move_sequences", "sequences": sequences, "track": track},
            {"kind": "untrack", "sequences": sequences},
            {"kind": "rename_track", "track": track, "label": label},
            {"kind": "merge_tracks", "tracks": [track, some(script.tracks)]},
            {"kind": "remove_tracks", "tracks": [track]},
            *[{"kind": "start_scene", "event": event, "label": label}] * 2,
            *[{"kind": "move_scene", "scene": scene, "event": event}] * 2,
            {"kind": "rename_scene", "scene": scene, "label": label},
            {"kind": "join_scene", "scene": scene},
        ]
    )


def with_any_divisions(script, chance):
    """The script as if the method had found other tracks and scenes."""
    sequences = chance.sample(["1", "2", "3", "4"], 4)
    halves = {"t1": sequences[:2], "t2": sequences[2:]} if chance.random() < 0.7 else {}
    tracks = [Track(id, id, tuple(own)) for id, own in halves.items()]
    starts = chance.sample(script.events, min(len(script.events), 3))
    scenes = [Scene(f"s{n}", "", (event.id,)) for n, event in enumerate(starts, 1)]
    return with_scenes(with_tracks(script, tracks), scenes)


def track_of(script):
    return {sequence: track.id for track in script.tracks for sequence in track.sequences}


def starts(script):
    return {scene.id: scene.events[0] for scene in script.scenes}


def any_edit(script, chance):
    every_step = [step.key for step, _ in script.placements()]
    ids = [event.id for event in script.events] or ["none"]
    one, other = chance.choice(ids), chance.choice(ids)
    steps, others = (chance.sample(every_step, chance.randint(1, 3)) for _ in "ab")
    own = [step.key for step, event in script.placements() if event and event.id == one]
    label = f"label {chance.randrange(99)}"
    return chance.choice(
        [
            {"kind": "move", "steps": steps, "event": one},
            {"kind": "move", "steps": own[:3] or steps, "event": other},
            {"kind": "move", "steps": steps},
            {"kind": "suggest", "steps": steps, "beside": others[0]},
            {"kind": "merge", "events": [one, other]},
            {"kind": "split", "event": one, "steps": own[:2] or steps},
            {"kind": "rename", "event": one, "label": label},
            {"kind": "leave_out", "steps": steps},
            {"kind": "second_event", "steps": steps[:1], "event": one},
            {"kind": "order", "first": one, "second": other},
            {"kind": "order", "first": other, "second": one},
            {"kind": "unorder", "first": one, "second": other},
            {"kind": "confirm", "events": [one]},
            {"kind": "confirm", "steps": steps},
            {"kind": "same", "left": steps, "right": others},
            {"kind": "different", "left": steps, "right": others},
            {"kind": "template", "labels": [label, "get a tea bag"]},
            {"kind": "add_event", "label": label},
            {"kind": "move_nouns", "nouns": chance.sample(["cup", "water", "spoon"], 2)},
            {"kind": "adopt_sets", "sets": {label: steps, "other": others}},
        ]
    )


def view(script):
    event_of = {step.key: event and event.id for step, event in script.placements()}
    order = nx.DiGraph((edge.before, edge.after) for edge in script.edges)
    order.add_nodes_from(event.id for event in script.events)
    return event_of, order


def check_sound(scenario):
    review = load_review(scenario)
    script, known = review.script, load_texts(scenario)
    event_of, order = view(script)
    placed = [step.key for step, _ in script.placements()]
    assert len(placed) == len(set(placed)) and set(placed) <= known.keys()
    if review.version.scenario_revision == Scenario.objects.get().revision:
        assert set(placed) == known.keys()
    assert nx.is_directed_acyclic_graph(order)
    assert len(order) == len(script.events)
    assert all(nx.has_path(order, *pair) for pair in script.fixed_orders)
    in_tracks = [sequence for track in script.tracks for sequence in track.sequences]
    assert len(in_tracks) == len(set(in_tracks)) and set(in_tracks) <= {s.sequence for s in placed}
    assert all(part.label for part in (*script.tracks, *script.scenes))
    in_scenes = [id for scene in script.scenes for id in scene.events]
    assert in_scenes in ([], [event.id for event in script.events])

    with patch.object(checkpoints, "KEPT", 0):
        replayed = load_review(scenario)
    constraints = review.working.constraints
    assert (script, set(constraints)) == (replayed.script, set(replayed.working.constraints))
    check_consistent(constraints)
    for constraint in about_known_steps(constraints, event_of):
        match constraint:
            case Together(_, steps):
                assert len(events := set(map(event_of.get, steps))) == 1 and None not in events
            case NotInScript(_, steps):
                assert set(map(event_of.get, steps)) == {None}
            case Apart(_, left, right):
                assert set(map(event_of.get, left)) & set(map(event_of.get, right)) <= {None}
            case Before(_, first, second):
                assert event_of[second] in nx.descendants(order, event_of[first])
            case Unordered(_, one, other):
                assert not nx.has_path(order, event_of[one], event_of[other])
                assert not nx.has_path(order, event_of[other], event_of[one])


def check_done(edit, before, after):
    """What the edit asked for, judged without the constraints."""
    (was_in, _), (event_of, order) = view(before), view(after)
    homes = {event_of[step] for step in edit.get("steps", ())}
    match edit:
        case {"kind": "move", "event": event}:
            assert homes == {event}
        case {"kind": "move" | "split"}:
            assert len(homes) == 1 and not homes & {None, *was_in.values()}
        case {"kind": "merge", "events": events}:
            assert {event_of[s] for s in was_in if was_in[s] in events} <= {events[0]}
        case {"kind": "rename", "event": id, "label": label}:
            assert [event.label for event in after.events if event.id == id] == [label]
        case {"kind": "leave_out"}:
            assert homes == {None}
        case {"kind": "order" | "unorder", "first": first, "second": second}:
            assert nx.has_path(order, first, second) == (edit["kind"] == "order")
            assert not nx.has_path(order, second, first)
        case {"kind": "same", "left": left, "right": right}:
            assert len(set(map(event_of.get, left + right))) == 1
        case {"kind": "different", "left": left, "right": right}:
            assert set(map(event_of.get, left)) & set(map(event_of.get, right)) <= {None}
    if edit["kind"] in ("move", "split", "rename", "leave_out", "order", "unorder", "confirm"):
        assert {s for s in was_in if was_in[s] != event_of[s]} <= set(edit.get("steps", ()))


def check_divided(edit, before, after, base):
    """The tracks and scenes are what the edit asked for, and otherwise as they were."""
    tracks, cut = track_of(before), starts(before)
    labels = {part.id: part.label for part in (*after.tracks, *after.scenes)}
    new = next(iter(labels.keys() - {*tracks.values(), *cut}), None)
    match edit:
        case {"kind": "move_sequences" | "untrack", "sequences": sequences}:
            tracks |= dict.fromkeys(sequences, edit.get("track", new))
        case {"kind": "merge_tracks" | "remove_tracks", "tracks": ids}:
            heir = ids[0] if edit["kind"] == "merge_tracks" else None
            tracks |= {sequence: heir for sequence, id in tracks.items() if id in ids}
        case {"kind": "start_scene", "event": event}:
            assert [*sorted(starts(after).values())] == sorted(
                {*cut.values(), event, before.events[0].id}
            )
            cut |= {id: own for id, own in starts(after).items() if id not in cut}
        case {"kind": "move_scene", "scene": scene, "event": event}:
            cut[scene] = event
        case {"kind": "join_scene", "scene": scene}:
            cut = {id: own for id, own in cut.items() if id != scene and len(cut) > 2}
        case {"kind": "rename_track" | "rename_scene", "label": str(label)}:
            assert labels[edit.get("track") or edit["scene"]] == label
    tracks = {sequence: id for sequence, id in tracks.items() if id}
    is_one_way = len(set(tracks.values())) == 1 and len(tracks) == before.sequence_count
    assert track_of(after) == ({} if is_one_way else tracks)
    old, now, stored = ([event.id for event in script.events] for script in (before, after, base))
    # A new event goes by its steps, so moving those may take it to another scene.
    if old == now and (set(now) <= set(stored) or "scene" in edit["kind"]):
        assert starts(after) == cut


def check_divisions_carried_over(before, after):
    if not before.decisions.tracks.is_empty and before.places.keys() == after.places.keys():
        assert track_of(after.script) == track_of(before.script)
    if not before.decisions.scenes.is_empty:
        old, new = ({scene.id: scene for scene in x.script.scenes} for x in (before, after))
        kept = {event.id for event in after.script.events}
        assert all(id in new for id, scene in old.items() if kept.intersection(scene.events))
        assert all(
            one.label == old[id].label for id, one in new.items() if id in old and one.is_named
        )


def check_carried_over(before, after):
    """An event that a reviewer has named, ordered or confirmed keeps its id and its given label."""
    for group in filter(lambda group: group.recognised, before.decisions.groups):
        for step in group.steps & before.homes.keys() & after.places.keys():
            old, new = before.places[step][1], after.places[step][1]
            assert new.id == old.id
            assert old.label_source or new.label == old.label


def act(action, scenario, user, chance):
    review = load_review(scenario)
    if action in ("edit", "divide"):
        edit = (any_edit if action == "edit" else any_division_edit)(review.script, chance)
        after = apply_edit(scenario, user, edit, seen=review.state).review.script
        check_divided(edit, review.script, after, review.working.base)
        if action == "edit":
            check_done(edit, review.script, after)
        elif chance.random() < 0.5:
            # Once a version holds the edit, undoing it takes its reversal.
            release_version(scenario)
            undone = undo(scenario, user).review.script
            assert (track_of(undone), starts(undone)) == (
                track_of(review.script),
                starts(review.script),
            )
            assert redo(scenario, user).review.script.scenes == after.scenes
    elif action in ("undo", "redo"):
        (undo if action == "undo" else redo)(scenario, user)
    elif action == "restore":
        restore_version(chance.choice(list(scenario.versions.all())), user, seen=None)
    elif action == "exclude":
        set_included(scenario.sequences.filter(key="2"), chance.random() < 0.5)
    else:
        scenario.refresh_from_db()
        encoder, constraints = ArbitraryEncoder(chance.randrange(99)), review.working.constraints
        method = chance.choice(["default", "levenshtein"])
        script = induce_script(load_sequences(scenario), encoder, method=method, hints=constraints)
        if action == "realign during an edit":
            act_or_be_refused(chance.choice(["edit", "divide", "undo"]), scenario, user, chance)
        before = load_review(scenario).working
        store_version(scenario, with_any_divisions(script, chance), review)
        check_carried_over(before, after := load_review(scenario).working)
        check_divisions_carried_over(before, after)


def act_or_be_refused(action, *arguments):
    try:
        act(action, *arguments)
    except Refusal as refusal:
        assert type(refusal).__name__ != "Contradiction"
        assert action in ("edit", "divide", "undo", "redo")


ACTIONS = ["edit"] * 10 + ["divide"] * 6 + ["undo"] * 3
ACTIONS += ["redo", "realign", "realign during an edit", "restore", "exclude"]


def play(scenario, seed):
    chance = random.Random(seed)
    with transaction.atomic():
        users = [User.objects.create(username=name) for name in ("one", "other")]
        for _ in range(32):
            act_or_be_refused(chance.choice(ACTIONS), scenario, chance.choice(users), chance)
            check_sound(scenario)
        transaction.set_rollback(True)
    scenario.refresh_from_db()


@pytest.mark.parametrize(
    "examples", [8, pytest.param(50, marks=[pytest.mark.slow, pytest.mark.once])]
)
def test_every_step_stands_once_the_order_is_acyclic_and_decisions_hold(tea, examples, monkeypatch):
    monkeypatch.setattr(checkpoints, "INTERVAL", 3)

    @settings(max_examples=examples)
    @given(st.integers(0, 2**32))
    def check(seed):
        play(tea, seed)

    check()
