"""Checking whether constraints can all hold, and naming those that contradict each other."""

from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace

from acquisition.corpus.records import StepKey
from alignment.script.constraints import (
    Apart,
    Before,
    Constraint,
    NotInScript,
    Together,
    Unordered,
)
from alignment.script.precedence import Precedence
from loomcore.messages.refusal import Refusal


class Contradiction(Refusal):
    """No script can obey all of the named decisions."""

    def __init__(self, message: str, names: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.names = tuple(names)


def check_consistent(constraints: Sequence[Constraint]) -> None:
    if not _can_hold(constraints):
        raise contradiction(constraints, _can_hold, "These decisions can't all hold")


def contradiction(
    constraints: Sequence[Constraint], can_hold: Callable[[Sequence[Constraint]], bool], cause: str
) -> Contradiction:
    """Names constraints that fail `can_hold` together, and would pass without any one of them."""
    culprits = list(constraints)
    stride = len(culprits)
    while stride > 1:
        stride = (stride + 1) // 2
        for start in reversed(range(0, len(culprits), stride)):
            if not can_hold(rest := culprits[:start] + culprits[start + stride :]):
                culprits = rest
    names = list(dict.fromkeys(culprit.name for culprit in culprits))
    return Contradiction(f"{cause}: {'; '.join(names)}. Undo one of them.", names)


def about_known_steps(
    constraints: Iterable[Constraint], known: Container[StepKey]
) -> list[Constraint]:
    """Cuts the constraints down to the known steps, as decisions outlive excluded sequences."""

    def present(steps: Iterable[StepKey]) -> frozenset[StepKey]:
        return frozenset(step for step in steps if step in known)

    kept: list[Constraint] = []
    for constraint in constraints:
        match constraint:
            case Together(_, steps) | NotInScript(_, steps) if steps := present(steps):
                kept.append(replace(constraint, steps=steps))
            case Apart(name, left, right) if (left := present(left)) and (right := present(right)):
                kept.append(Apart(name, left, right))
            case Before(_, one, other) | Unordered(_, one, other):
                kept += [constraint] if one in known and other in known else []
    return kept


def steps_of(constraint: Constraint) -> frozenset[StepKey]:
    match constraint:
        case Together() | NotInScript():
            return constraint.steps
        case Apart():
            return constraint.left | constraint.right
        case _:
            return frozenset((constraint.first, constraint.second))


def steps_left_out(constraints: Iterable[Constraint]) -> set[StepKey]:
    return {step for one in constraints if isinstance(one, NotInScript) for step in one.steps}


def steps_needing_events(constraints: Iterable[Constraint]) -> set[StepKey]:
    placing = (one for one in constraints if isinstance(one, Together | Before))
    return {step for constraint in placing for step in steps_of(constraint)}


def blocks(constraints: Sequence[Constraint]) -> dict[StepKey, frozenset[StepKey]]:
    """Gives each constrained step that may stand in an event the steps that must stand with it."""
    members = {step: {step} for constraint in constraints for step in steps_of(constraint)}
    for together in (one for one in constraints if isinstance(one, Together) and one.steps):
        largest = max((members[step] for step in together.steps), key=len)
        for step in together.steps:
            if (joined := members[step]) is not largest:
                largest |= joined
                members.update(dict.fromkeys(joined, largest))
    frozen = {id(block): block for block in members.values()}
    shared = {identity: frozenset(block) for identity, block in frozen.items()}
    left_out = steps_left_out(constraints)
    return {step: shared[id(block)] for step, block in members.items() if step not in left_out}


def impose_order(
    constraints: Iterable[Constraint], event_of: Mapping[StepKey, int], order: Precedence
) -> bool:
    """Adds the Before and Unordered constraints to `order`, and tells whether they all fit."""
    for constraint in constraints:
        match constraint:
            case Before(_, first, second):
                placed = first in event_of and second in event_of
                if not placed or not order.add(event_of[first], event_of[second]):
                    return False
            case Unordered(_, first, second) if first in event_of and second in event_of:
                if not order.keep_unordered(event_of[first], event_of[second]):
                    return False
    return True


def order_can_hold(constraints: Iterable[Constraint], event_of: Mapping[StepKey, Hashable]) -> bool:
    ordering = [one for one in constraints if isinstance(one, Before | Unordered)]
    numbers: dict[Hashable, int] = defaultdict(lambda: len(numbers))
    steps = (step for one in ordering for step in steps_of(one) if step in event_of)
    number_of = {step: numbers[event_of[step]] for step in steps}
    return impose_order(ordering, number_of, Precedence(len(numbers)))


def _can_hold(constraints: Sequence[Constraint]) -> bool:
    """Tries each block as its own event, which is enough, as joining events mends no breach."""
    if steps_left_out(constraints) & steps_needing_events(constraints):
        return False
    block_of = blocks(constraints)
    for apart in (one for one in constraints if isinstance(one, Apart)):
        left = {block_of[step] for step in apart.left if step in block_of}
        if any(block_of.get(step) in left for step in apart.right):
            return False
    return order_can_hold(constraints, block_of)
