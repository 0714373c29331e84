"""Taking what the answers spread over to a realigned script, which obeys only what they bind."""

from collections.abc import Iterator

from acquisition.corpus.records import StepKey
from alignment.decisions.statements import Place
from alignment.decisions.working import Ruling, Working
from alignment.script.structure import Script


def carry_spread(before: Working, script: Script) -> Script:
    """Each suggested step goes where the rest of its event has gone. It still binds nothing."""
    if not (suggested := _suggested(before)):
        return script
    moves = Ruling(0, tuple(_moves(before, suggested)))
    return Working(script, before.in_force, (*before.in_force, moves)).script


def _suggested(working: Working) -> set[StepKey]:
    statements = (said for ruling in working.in_force for said in ruling.statements)
    shifts = (said for said in statements if isinstance(said, Place) and said.force == "shift")
    steps = {step for shift in shifts if shift.witnesses for step in shift.steps}
    return steps - working.rulings.block_of.keys()


def _moves(before: Working, suggested: set[StepKey]) -> Iterator[Place]:
    for event in before.script.events:
        keys = event.keys
        if steps := tuple(key for key in keys if key in suggested):
            placed = [key for key in keys if key in before.rulings.block_of]
            witnesses = placed or [key for key in keys if key not in suggested]
            yield Place(steps, tuple(witnesses), f"spread-{event.id}", "shift")
    unassigned = (step.key for step in before.script.unassigned)
    yield Place(tuple(key for key in unassigned if key in suggested), (), None, "shift")
