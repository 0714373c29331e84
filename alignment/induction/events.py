"""Turning a method's numbered groups into a script with labelled events."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from alignment.induction.grouping import UNASSIGNED, Grouping, Problem
from alignment.script.assembly import assemble
from alignment.script.labels import choose_label_sources, shorten
from alignment.script.structure import Candidate, Description, Event, Script
from loomcore.language.arrays import Indices

MAX_RUNNERS_UP = 3
MIN_RUNNER_UP_PROBABILITY = 0.02
COST_OF_A_CHARACTER = 0.003
"""The cosine similarity that each character costs a step that could label an event."""


def build_script(problem: Problem, grouping: Grouping) -> Script:
    """Events are e1, e2, ... in script order, and list their steps in the problem's order."""
    steps = [Description(*key, text) for key, text in zip(problem.rows, problem.texts, strict=True)]
    unassigned = [steps[row] for row in np.flatnonzero(grouping.groups == UNASSIGNED)]
    events = _labelled_events(problem, grouping.groups, steps)
    draft = assemble(problem.sequences[0].scenario, events, unassigned)
    ids = {event.id: f"e{number}" for number, event in enumerate(draft.events, 1)}
    steps = _with_confidence(grouping, steps, {int(old): new for old, new in ids.items()})

    def final(drafted: tuple[Description, ...]) -> tuple[Description, ...]:
        return tuple(steps[problem.rows[step.key]] for step in drafted)

    return Script(
        draft.scenario,
        tuple(replace(e, id=ids[e.id], descriptions=final(e.descriptions)) for e in draft.events),
        tuple(replace(e, before=ids[e.before], after=ids[e.after]) for e in draft.edges),
        final(draft.unassigned),
        alternatives=tuple(tuple(ids[old] for old in group) for group in draft.alternatives),
    )


def _labelled_events(problem: Problem, groups: Indices, steps: list[Description]) -> list[Event]:
    members = [np.flatnonzero(groups == group) for group in np.unique(groups[groups != UNASSIGNED])]
    members.sort(key=lambda rows: (-len(rows), rows[0]))
    sources = choose_label_sources(
        [steps[row] for row in _typical_first(problem, rows)] for rows in members
    )
    return [
        Event(
            str(groups[rows[0]]),
            shorten(source.text),
            tuple(steps[row] for row in rows),
            label_source=source.key,
        )
        for rows, source in zip(members, sources, strict=True)
    ]


def _typical_first(problem: Problem, rows: Indices) -> Indices:
    vectors = problem.vectors[rows]
    lengths = np.array([len(problem.texts[row]) for row in rows])
    merit = vectors @ vectors.mean(axis=0) - COST_OF_A_CHARACTER * lengths
    return rows[np.argsort(-merit.round(4), kind="stable")]


def _with_confidence(
    grouping: Grouping, steps: list[Description], ids: Mapping[int, str]
) -> list[Description]:
    if grouping.probabilities is None:
        return steps
    groups = [group for group in ids if group < grouping.probabilities.shape[1]]
    names = [ids[group] for group in groups]
    shares = grouping.probabilities[:, groups].astype(float)
    likeliest = np.argsort(-shares, axis=1, kind="stable")[:, : MAX_RUNNERS_UP + 1]
    own = np.where(grouping.groups[:, None] == groups, shares, 0).sum(axis=1)
    confidence = np.where(grouping.groups == UNASSIGNED, 1 - shares.sum(axis=1), own)
    also = np.full(len(steps), UNASSIGNED) if grouping.also is None else grouping.also
    rated = []
    for step, group, sureness, columns, chances, second in zip(
        steps,
        grouping.groups.tolist(),
        confidence.clip(0, 1).round(3).tolist(),
        likeliest.tolist(),
        np.take_along_axis(shares, likeliest, axis=1).round(3).tolist(),
        also.tolist(),
        strict=True,
    ):
        others = [
            Candidate(names[column], chance)
            for column, chance in zip(columns, chances, strict=True)
            if chance >= MIN_RUNNER_UP_PROBABILITY and groups[column] != group
        ]
        second_id = ids.get(second) if group not in (UNASSIGNED, second) else None
        runners_up = tuple(others[:MAX_RUNNERS_UP])
        rated.append(
            Description(step.sequence, step.position, step.text, sureness, runners_up, second_id)
        )
    return rated
