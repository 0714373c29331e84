"""Inducing a scenario's script: a method groups the steps, and the groups become its events."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from acquisition.corpus.records import LinkRecord, SequenceRecord, StepKey
from alignment.decisions.apply import apply
from alignment.decisions.in_force import Decisions
from alignment.induction.grouping import (
    UNASSIGNED,
    Grouping,
    Problem,
    in_canonical_order,
    usable_links,
)
from alignment.induction.methods import MIN_SEQUENCES, load_method
from alignment.induction.scenes import find_scenes
from alignment.induction.tracks import find_tracks
from alignment.script.assembly import assemble, with_event_ids
from alignment.script.consistency import about_known_steps, check_consistent
from alignment.script.constraints import Constraint
from alignment.script.loops import is_repetition
from alignment.script.naming import with_labels
from alignment.script.participants import find_participants
from alignment.script.structure import Candidate, Description, Event, Script
from loomcore.language.arrays import one_thread
from loomcore.language.encoder import Encoder
from loomcore.language.languages import common_language
from loomcore.language.steps.encoder import for_language, for_steps
from loomcore.messages.progress import Progress, no_progress
from loomcore.messages.refusal import Refusal

MIN_GRANULARITY, MAX_GRANULARITY = 0.1, 10.0
MAX_RUNNERS_UP = 3
MIN_RUNNER_UP_PROBABILITY = 0.02


def induce_script(
    sequences: Sequence[SequenceRecord],
    encoder: Encoder,
    *,
    method: str = "default",
    granularity: float = 1.0,
    links: Sequence[LinkRecord] = (),
    constraints: Sequence[Constraint] = (),
    hints: Sequence[Constraint] = (),
    language: str | None = None,
    report: Progress = no_progress,
) -> Script:
    """Groups the steps into events, obeys the constraints, and orders and labels the events.

    A higher `granularity` gives more and finer events. Links and constraints about unknown steps
    are skipped. `hints` only guide the method, for a caller that applies its decisions itself.
    The `language` is detected unless it is given.
    The order of `sequences` plays no part. `report` may raise in order to cancel.
    """
    group_steps = load_method(method)
    language = language or common_language((x.text for x in one.steps) for one in sequences)
    encoder = encoder_for(method, encoder, language)
    problem = Problem(
        in_canonical_order(sequences),
        encoder,
        check_granularity(granularity),
        usable_links(links, sequences),
        report=report,
        given_language=language,
    )
    _check_sequences(sequences, problem)
    constraints, hints = (about_known_steps(some, problem.rows) for some in (constraints, hints))
    check_consistent(constraints)
    problem = replace(problem, constraints=[*constraints, *hints])

    with one_thread():
        grouping = group_steps(problem)
        report(0.9, "Ordering events")
        script = build_script(problem, grouping, constraints)
        report(0.95, "Finding participants")
        participants = find_participants(script, encoder)
    provenance: dict[str, str | float] = {
        "method": method,
        "granularity": granularity,
        "language": language,
        "encoder": encoder.revision,
        "links": len(problem.links),
        "constraints": len(problem.constraints),
    }
    return replace(script, participants=participants, provenance=provenance)


def encoder_for(method: str, encoder: Encoder, language: str) -> Encoder:
    """The other methods keep the public encoder that they were published with."""
    return (for_steps if method == "default" else for_language)(encoder, language)


def check_granularity(granularity: float) -> float:
    if not MIN_GRANULARITY <= granularity <= MAX_GRANULARITY:
        raise Refusal(
            f"The granularity is {granularity:g}. Give a number from {MIN_GRANULARITY:g} to "
            f"{MAX_GRANULARITY:g}; 1 lets the data decide, and more gives finer events."
        )
    return granularity


def _check_sequences(given: Sequence[SequenceRecord], problem: Problem) -> None:
    if len(problem.sequences) < MIN_SEQUENCES:
        scenario = f'The scenario "{given[0].scenario}"' if given else "The scenario"
        found = "only one sequence" if problem.sequences else "no sequences"
        raise Refusal(f"{scenario} has {found}. Aligning needs at least two: collect or add more.")
    if len(problem.rows) < len(problem.texts):
        keys = Counter(StepKey(one.id, step.position) for one in given for step in one.steps)
        raise Refusal(f"There is more than one {keys.most_common(1)[0][0]}. Make the ids differ.")


def build_script(
    problem: Problem, grouping: Grouping, constraints: Sequence[Constraint] = ()
) -> Script:
    """Makes the groups events e1, e2, ... in script order, which obey the constraints."""
    grouping, members = _without_repetitions(problem, grouping), defaultdict(list)
    for step, group in zip(_described(problem, grouping), grouping.groups.tolist(), strict=True):
        members[group].append(step)
    unassigned = members.pop(UNASSIGNED, [])
    events = [Event(str(group), "", tuple(steps)) for group, steps in members.items()]
    script = assemble(problem.sequences[0].scenario, events, unassigned)
    script = replace(script, provenance={"language": problem.language})
    if constraints:
        assigned = {key for event in events for key in event.keys}
        script = apply(script, Decisions.from_constraints(constraints, assigned), is_fresh=True)
    ids = {event.id: f"e{number}" for number, event in enumerate(script.events, 1)}
    script = with_event_ids(script, ids)
    tracks = find_tracks(problem.sequences, script)
    labelled = tuple(with_labels(script.events, tracks, script.languages))
    return find_scenes(replace(script, events=labelled, tracks=tracks))


def _without_repetitions(problem: Problem, grouping: Grouping) -> Grouping:
    """Leaves out the steps that make a loop, and the groups that mostly consist of them."""
    repeats = np.array(list(map(is_repetition, problem.texts)))
    groups = grouping.groups
    loops = [one for one in np.unique(groups[repeats]) if repeats[groups == one].mean() >= 0.5]
    leaving = repeats | np.isin(groups, loops)
    if (chances := grouping.probabilities) is not None:
        chances = np.where(leaving[:, None], np.float32(0), chances)
    return replace(grouping, groups=np.where(leaving, UNASSIGNED, groups), probabilities=chances)


def _described(problem: Problem, grouping: Grouping) -> list[Description]:
    """The steps with the method's probabilities. A group's number is its event's id."""
    steps = list(zip(problem.rows, problem.texts, strict=True))
    if grouping.probabilities is None:
        return [Description(*key, text) for key, text in steps]
    filled = set(grouping.groups.tolist()) - {UNASSIGNED}
    groups = [group for group in sorted(filled) if group < grouping.probabilities.shape[1]]
    shares = grouping.probabilities[:, groups].astype(float)
    likeliest = np.argsort(-shares, axis=1, kind="stable")[:, : MAX_RUNNERS_UP + 1]
    own = np.where(grouping.groups[:, None] == groups, shares, 0).sum(axis=1)
    confidence = np.where(grouping.groups == UNASSIGNED, 1 - shares.sum(axis=1), own)
    also = np.full(len(steps), UNASSIGNED) if grouping.also is None else grouping.also
    rated = []
    for (key, text), group, sureness, columns, chances, second in zip(
        steps,
        grouping.groups.tolist(),
        confidence.clip(0, 1).round(3).tolist(),
        likeliest.tolist(),
        np.take_along_axis(shares, likeliest, axis=1).round(3).tolist(),
        also.tolist(),
        strict=True,
    ):
        others = [
            Candidate(str(groups[column]), chance)
            for column, chance in zip(columns, chances, strict=True)
            if chance >= MIN_RUNNER_UP_PROBABILITY and groups[column] != group
        ]
        second_id = str(second) if second in filled and group not in (UNASSIGNED, second) else None
        runners_up = tuple(others[:MAX_RUNNERS_UP])
        rated.append(Description(key.sequence, key.position, text, sureness, runners_up, second_id))
    return rated
