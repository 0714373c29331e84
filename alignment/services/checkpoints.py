"""Adding up the decisions in force from the latest checkpoint on, and storing checkpoints.

So a request reads a few dozen decisions at most, however many there are.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from typing import Any

from acquisition.services.sequences import Texts
from alignment.decisions.checkpoint import FORMAT, dump_checkpoint, load_checkpoint
from alignment.decisions.erasure import NounFilter
from alignment.decisions.in_force import Decisions
from alignment.decisions.statements import Statements, load_statements
from alignment.models import Checkpoint, Decision, ScriptVersion
from alignment.script.structure import Script
from alignment.services.history import ScriptHistory, ScriptLine

INTERVAL = 50
"""A checkpoint sums up a multiple of this many decisions."""
KEPT = 3
"""A branch keeps this many, so that an undo seldom has to go back to the start."""


@dataclass(frozen=True)
class Replay:
    """The stored decisions that lead from a version to the working script."""

    history: ScriptHistory
    version: ScriptVersion
    base: Script
    """The version's script, without what is left out of the scenario."""
    texts: Texts
    nouns: NounFilter | None

    @cached_property
    def in_base(self) -> dict[int, ScriptLine]:
        """The decisions that the version already shows, by number."""
        stored = self.history.until(self.version.decision_number)
        return {line.number: line for line in stored.in_force}

    @cached_property
    def undone(self) -> list[ScriptLine]:
        """The decisions that the version shows but that are no longer in force, latest first."""
        numbers = self.in_base.keys() - {line.number for line in self.history.in_force}
        return [self.in_base[number] for number in sorted(numbers, reverse=True)]

    @property
    def is_edited(self) -> bool:
        return bool(self.undone) or len(self.in_base) != len(self.history.in_force)

    def checkpoint_counts(self) -> range:
        """How many decisions a useful checkpoint may sum up, the most first."""
        return range(len(self.history.in_force) // INTERVAL * INTERVAL, 0, -INTERVAL)[:KEPT]

    def keys(self, count: int) -> tuple[str, str]:
        """The `key` and `script_key` of a checkpoint of the first decisions in force.

        The second is empty if the version shows them all, as the checkpoint then moves nothing.
        """
        lines = self.history.in_force[:count]
        # Which nouns are hidden depends on the steps that are left out and those that aren't.
        hiding = self.nouns and (sorted(self.texts.left_out), sorted(self.texts.included))
        key = _digest(FORMAT, [line.id for line in lines], hiding)
        if all(line.number in self.in_base for line in lines):
            return key, ""
        steps = [tuple(step.key) for step, _ in self.base.placements()]
        return key, _digest(self.version.pk, steps, [line.number for line in self.undone])


def load_decisions(replays: Sequence[Replay]) -> list[Decisions]:
    """What the decisions in force add up to for each replay, in two queries."""
    return _add_up([(replay, len(replay.history.in_force)) for replay in replays])


def store_checkpoint(replay: Replay) -> None:
    """Stores the checkpoint that is due, if any. The scenario must be locked."""
    if not (counts := replay.checkpoint_counts()):
        return
    key, script_key = replay.keys(counts[0])
    stored = Checkpoint.objects.filter(scenario=replay.version.scenario_id)
    if any(
        script_key in ("", own)
        for own in stored.filter(key=key).values_list("script_key", flat=True)
    ):
        return
    (decisions,) = _add_up([(replay, counts[0])])
    body = dump_checkpoint(replay.base, decisions if script_key else replace(decisions, pending=()))
    own = {"scenario_id": replay.version.scenario_id, "branch": replay.history.branch}
    Checkpoint.objects.create(key=key, script_key=script_key, body=body, **own)
    outdated = stored.filter(**own).order_by("-id").values_list("id", flat=True)[KEPT:]
    stored.filter(pk__in=list(outdated)).delete()


def _add_up(wanted: Sequence[tuple[Replay, int]]) -> list[Decisions]:
    """Adds up so many of each replay's first decisions in force."""
    starts = _latest_checkpoints([replay for replay, _ in wanted])
    needed = [
        (replay.history.in_force[start.count : count], [] if start.pending else replay.undone)
        for (replay, count), start in zip(wanted, starts, strict=True)
    ]
    rows = Decision.objects.filter(pk__in=[x.id for new, undone in needed for x in (*new, *undone)])
    stored = {pk: both for pk, *both in rows.values_list("id", "statements", "reversal")}
    sums = []
    for (replay, _), start, (new, undone) in zip(wanted, starts, needed, strict=True):
        decided = {line.number: _read(stored[line.id][0], replay) for line in new}
        pending = [_read(stored[line.id][1], replay) for line in undone]
        pending += [said for number, said in decided.items() if number not in replay.in_base]
        sums.append(start.then(decided.values(), (one for said in pending for one in said)))
    return sums


def _latest_checkpoints(replays: Sequence[Replay]) -> list[Decisions]:
    """For each replay, the longest checkpoint that fits, or no decisions at all."""
    keys = [[replay.keys(count) for count in replay.checkpoint_counts()] for replay in replays]
    rows = Checkpoint.objects.filter(
        scenario__in=[replay.version.scenario_id for replay in replays],
        key__in=[key for own in keys for key, _ in own],
    )
    bodies = {}
    for key, script_key, body in rows.values_list("key", "script_key", "body"):
        bodies[key, script_key] = bodies[key, ""] = body
    starts = []
    for own in keys:
        best = next(filter(bodies.__contains__, own), None)
        start = load_checkpoint(bodies[best]) if best else Decisions()
        starts.append(start if best and best[1] else replace(start, pending=()))
    return starts


def _read(rows: list[Any], replay: Replay) -> Statements:
    return load_statements(replay.nouns.statements(rows) if replay.nouns else rows)


def _digest(*values: object) -> str:
    return sha256(repr(values).encode()).hexdigest()
