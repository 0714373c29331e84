"""Random edits, undos, redos and passes give what a plain model of the log says, for both kinds."""

import random
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import pytest
from django.db import transaction

from loomcore.messages.refusal import Conflict, Refusal
from tests.log.subjects import ScriptLabels, StoryTypes

ACTIONS = ["edit", "edit", "stale edit", "undo", "undo", "redo"] * 3 + ["take back", "rename"]


@dataclass(eq=False)
class Edit:
    number: int
    author: int
    place: str
    value: str
    in_force: bool = True


@dataclass
class Branch:
    """What a branch should hold, worked out with flags and stacks instead of a log."""

    edits: list = field(default_factory=list)
    undone: dict = field(default_factory=lambda: defaultdict(list))
    lines: list = field(default_factory=list)

    def values(self):
        return {edit.place: edit.value for edit in self.edits if edit.in_force}

    def stack(self, action, user):
        own = [edit for edit in self.edits if edit.author == user.pk and edit.in_force]
        return (own if action == "undo" else self.undone[user.pk])[::-1]

    def first_free(self, stack, user):
        held = set()
        for edit in stack:
            later = (x for x in self.edits if x.in_force and x.number > edit.number)
            if edit.place not in held | {x.place for x in later if x.author != user.pk}:
                return edit
            held.add(edit.place)
        return None

    def flip(self, edit, user, number):
        edit.in_force = not edit.in_force
        (self.undone[user.pk].remove if edit.in_force else self.undone[user.pk].append)(edit)
        self.lines.append((number, user.pk, edit.place))


class Game:
    def __init__(self, subject, users, seed):
        self.subject, self.users, self.chance = subject, users, random.Random(seed)
        self.start = subject.values(users[0], False)
        self.branches = defaultdict(Branch)
        self.outcomes = Counter()

    def play(self, turns):
        stored = list(self.subject.lines.values())
        for turn in range(turns):
            if turn % 3 == 0:
                user, in_pass = self.chance.choice(self.users), self.chance.random() < 0.3
            branch = self.branches[user.pk if in_pass else None]
            self.act(self.chance.choice(ACTIONS), user, in_pass, branch)
            assert self.subject.values(user, in_pass) == self.start | branch.values()
            earlier, stored = stored, list(self.subject.lines.values())
            assert stored[: len(earlier)] == earlier
        for user in self.users:
            assert self.subject.values(user, True) == self.start | self.branches[user.pk].values()
        assert self.subject.values(user, False) == self.start | self.branches[None].values()
        assert len(stored) == len({line["number"] for line in stored})

    def act(self, action, user, in_pass, branch):
        if action == "rename":
            user.username += "x"
            user.save()
        elif action == "take back":
            self.take_back(user, self.branches[None])
        elif action in ("undo", "redo"):
            self.reverse(action, user, in_pass, branch)
        else:
            recent = [number for number, _, _ in branch.lines[-8:]]
            seen = self.chance.choice(recent) if recent and action == "stale edit" else None
            self.edit(user, in_pass, branch, seen)

    def edit(self, user, in_pass, branch, seen):
        place, value = self.chance.choice(self.subject.places), self.subject.value(self.chance)
        unseen = {at for n, by, at in branch.lines if seen and n > seen and by != user.pk}
        if place in unseen or (unseen and self.subject.conflicts_anywhere):
            with pytest.raises(Conflict, match="Nothing was changed"):
                self.subject.edit(user, in_pass, place, value, seen)
            self.outcomes["stale"] += 1
            return
        self.subject.edit(user, in_pass, place, value, seen)
        branch.edits.append(Edit(self.last_number(), user.pk, place, value))
        branch.lines.append((self.last_number(), user.pk, place))
        branch.undone[user.pk].clear()

    def reverse(self, action, user, in_pass, branch):
        send = self.subject.undo if action == "undo" else self.subject.redo
        stack = branch.stack(action, user)
        if not (edit := branch.first_free(stack, user)):
            with pytest.raises(Conflict if stack else Refusal, match="was" if stack else "have no"):
                send(user, in_pass)
            self.outcomes["held" if stack else "empty"] += 1
            return
        note = send(user, in_pass)
        assert bool(note) == (edit is not stack[0])
        branch.flip(edit, user, self.last_number())
        self.outcomes["passed over" if note else action + " in a pass" * in_pass] += 1

    def take_back(self, user, shared):
        if shared.edits:
            edit = self.chance.choice(shared.edits)
            self.subject.take_back(user, edit.number)
            if edit.in_force:
                shared.flip(edit, user, self.last_number())

    def last_number(self):
        return self.subject.lines.last().number


@pytest.mark.parametrize("kind", ["script", "story"])
@pytest.mark.parametrize(
    "seeds", [range(5), pytest.param(range(5, 25), marks=[pytest.mark.slow, pytest.mark.once])]
)
def test_each_branch_shows_the_edits_in_force(tea, story, reviewer, colleague, kind, seeds):
    subject = ScriptLabels(tea) if kind == "script" else StoryTypes(story)
    outcomes = Counter()
    for seed in seeds:
        with transaction.atomic():
            game = Game(subject, [reviewer, colleague], seed)
            game.play(turns=50)
            outcomes += game.outcomes
            transaction.set_rollback(True)
    rare = {"stale", "held", "empty", "passed over", "undo in a pass", "redo in a pass"}
    assert set(outcomes) >= {"undo", "redo", *rare}
