"""Inducing one scenario's script from its sequences."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from acquisition.corpus.records import LinkRecord, SequenceRecord, StepKey
from alignment.decisions.apply import apply
from alignment.decisions.in_force import Decisions
from alignment.induction.events import build_script
from alignment.induction.grouping import Problem, in_canonical_order, usable_links
from alignment.induction.methods import MIN_SEQUENCES, load_method
from alignment.script.assembly import with_event_ids
from alignment.script.consistency import about_known_steps, check_consistent
from alignment.script.constraints import Constraint
from alignment.script.participants import find_participants
from alignment.script.structure import Script
from loomcore.language.arrays import one_thread
from loomcore.language.encoder import Encoder
from loomcore.messages.progress import Progress, no_progress
from loomcore.messages.refusal import Refusal

MIN_GRANULARITY, MAX_GRANULARITY = 0.1, 10.0


def induce_script(
    sequences: Sequence[SequenceRecord],
    encoder: Encoder,
    *,
    method: str = "default",
    granularity: float = 1.0,
    links: Sequence[LinkRecord] = (),
    constraints: Sequence[Constraint] = (),
    hints: Sequence[Constraint] = (),
    report: Progress = no_progress,
) -> Script:
    """Groups the steps into events, obeys the constraints, and orders and labels the events.

    A higher `granularity` gives more and finer events. Links and constraints about unknown steps
    are skipped. `hints` only guide the method, for a caller that applies its decisions itself.
    The order of `sequences` plays no part. `report` may raise in order to cancel.
    """
    group_steps = load_method(method)
    problem = Problem(
        in_canonical_order(sequences),
        encoder,
        check_granularity(granularity),
        usable_links(links, sequences),
        report=report,
    )
    _check_sequences(sequences, problem)
    constraints, hints = (about_known_steps(some, problem.rows) for some in (constraints, hints))
    problem = replace(problem, constraints=[*constraints, *hints])
    check_consistent(problem.constraints)

    with one_thread():
        grouping = group_steps(problem)
        report(0.9, "Ordering events")
        script = build_script(problem, grouping)
        script = _constrained(script, constraints) if constraints else script
        report(0.95, "Finding participants")
        participants = find_participants(script, encoder)
    provenance: dict[str, str | float] = {
        "method": method,
        "granularity": granularity,
        "encoder": encoder.revision,
        "links": len(problem.links),
        "constraints": len(problem.constraints),
    }
    return replace(script, participants=participants, provenance=provenance)


def _constrained(script: Script, constraints: Sequence[Constraint]) -> Script:
    assigned = {key for event in script.events for key in event.keys}
    script = apply(script, Decisions.from_constraints(constraints, assigned))
    return with_event_ids(script, {e.id: f"e{n}" for n, e in enumerate(script.events, 1)})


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
