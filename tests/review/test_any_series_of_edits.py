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
from alignment.services import checkpoints
from alignment.services.decisions import apply_edit, redo, undo
from alignment.services.reviews import load_review
from alignment.services.versions import restore_version, store_version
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


def check_carried_over(before, after):
    """An event that a reviewer has named, ordered or confirmed keeps its id and its given label."""
    for group in filter(lambda group: group.recognised, before.decisions.groups):
        for step in group.steps & before.homes.keys() & after.places.keys():
            old, new = before.places[step][1], after.places[step][1]
            assert new.id == old.id
            assert old.label_source or new.label == old.label


def act(action, scenario, user, chance):
    review = load_review(scenario)
    if action == "edit":
        edit = any_edit(review.script, chance)
        after = apply_edit(scenario, user, edit, seen=review.state).review.script
        check_done(edit, review.script, after)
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
            act_or_be_refused(chance.choice(["edit", "undo"]), scenario, user, chance)
        before = load_review(scenario).working
        store_version(scenario, script, review)
        check_carried_over(before, load_review(scenario).working)


def act_or_be_refused(action, *arguments):
    try:
        act(action, *arguments)
    except Refusal as refusal:
        assert type(refusal).__name__ != "Contradiction" and action in ("edit", "undo", "redo")


ACTIONS = ["edit"] * 10 + ["undo"] * 3
ACTIONS += ["redo", "realign", "realign during an edit", "restore", "exclude"]


def play(scenario, seed):
    chance = random.Random(seed)
    with transaction.atomic():
        users = [User.objects.create(username=name) for name in ("one", "other")]
        for _ in range(25):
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
