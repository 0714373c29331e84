"""What the decisions in force add up to. Where two disagree, the later one holds."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field

from acquisition.corpus.records import StepKey
from alignment.decisions.statements import (
    Also,
    Cast,
    Check,
    Exclude,
    Name,
    Part,
    Place,
    Rank,
    Statement,
)
from alignment.script.constraints import (
    Apart,
    Before,
    Constraint,
    NotInScript,
    Together,
    Unordered,
)
from alignment.script.precedence import Precedence


@dataclass(eq=False)
class Block:
    """Steps that must share an event, and what was said about that event."""

    decision: str
    steps: set[StepKey] = field(default_factory=set)
    label: str | None = None
    confirmed: bool = False
    recognised: bool = False
    """A reviewer has named, confirmed or ordered it, so it stays apart from others like it."""
    heir: "Block | None" = None

    @property
    def current(self) -> "Block":
        block = self
        while block.heir:
            block = block.heir
        return block


class Rulings:
    def __init__(self) -> None:
        self.block_of: dict[StepKey, Block] = {}
        self.left_out: dict[StepKey, str] = {}
        self.checked: set[StepKey] = set()
        self.second_events: dict[StepKey, Block | str | None] = {}
        self.casts: list[Cast] = []
        self._partings: list[tuple[int, str, Part]] = []
        self._orders: list[tuple[str, Block, Block, bool]] = []
        self._released_at: dict[StepKey, int] = {}
        self._clock = 0

    def add(self, decision: str, statement: Statement) -> None:
        self._clock += 1
        match statement:
            case Place(steps, witnesses, _, force) if force != "shift":
                self._release(steps if force == "move" else ())
                self._join(decision, witnesses + steps)
            case Part():
                self._part(decision, statement)
            case Exclude(steps):
                self._release(steps)
                self.left_out |= dict.fromkeys(steps, decision)
            case Name(witnesses, _, label) if witnesses:
                self._recognise(decision, witnesses).label = label
            case Check(steps, whole_event):
                self.checked.update(steps)
                if whole_event:
                    self._recognise(decision, steps).confirmed = True
            case Also(steps, witnesses, event):
                second = self._recognise(decision, witnesses) if witnesses else event
                self.second_events |= dict.fromkeys(steps, second)
            case Rank(first, second, ordered):
                one, other = self._recognise(decision, first), self._recognise(decision, second)
                self._orders.append((decision, one, other, ordered))
            case Cast():
                self.casts.append(statement)

    @property
    def blocks(self) -> list[Block]:
        return list(dict.fromkeys(self.block_of.values()))

    def constraints(self, known: Container[StepKey]) -> list[Constraint]:
        """They never contradict each other, and speak of known steps only."""
        present = {
            block: frozenset(filter(known.__contains__, block.steps)) for block in self.blocks
        }
        witness = {block: min(steps) for block, steps in present.items() if steps}
        return [
            *(Together(block.decision, present[block]) for block in witness),
            *self._exclusions(known),
            *self.partings(known),
            *_all_apart({block: step for block, step in witness.items() if block.recognised}),
            *self._order_constraints(witness),
        ]

    def partings(self, known: Container[StepKey]) -> Iterator[Apart]:
        for time, decision, part in self._partings:
            left, right = (
                [step for step in side if self._released_at.get(step, 0) < time]
                for side in (part.left, part.right)
            )
            joined_since = self._blocks_of(left) & self._blocks_of(right)
            one, other = (
                frozenset(
                    s for s in side if s in known and self.block_of.get(s) not in joined_since
                )
                for side in (left, right)
            )
            if one and other:
                yield Apart(decision, one, other)

    def _exclusions(self, known: Container[StepKey]) -> list[NotInScript]:
        by_decision = defaultdict(list)
        for step in filter(known.__contains__, self.left_out):
            by_decision[self.left_out[step]].append(step)
        return [NotInScript(name, frozenset(steps)) for name, steps in by_decision.items()]

    def _order_constraints(self, witness: dict[Block, StepKey]) -> Iterator[Before | Unordered]:
        number = {block: index for index, block in enumerate(self.blocks)}
        order = Precedence(len(number))
        for decision, first, second, ordered in reversed(self._orders):
            first, second = first.current, second.current
            if first is second or not (first.steps and second.steps):
                continue
            fits = (order.add if ordered else order.keep_unordered)(number[first], number[second])
            if fits and first in witness and second in witness:
                yield (Before if ordered else Unordered)(decision, witness[first], witness[second])

    def _blocks_of(self, steps: Iterable[StepKey]) -> set[Block]:
        return {self.block_of[step] for step in steps if step in self.block_of}

    def _release(self, steps: Iterable[StepKey]) -> None:
        for step in steps:
            self._released_at[step] = self._clock
            self.left_out.pop(step, None)
            self.checked.discard(step)
            if block := self.block_of.pop(step, None):
                block.steps.remove(step)

    def _join(self, decision: str, steps: tuple[StepKey, ...]) -> Block:
        """The label of the first step that has one wins."""
        earlier = list(dict.fromkeys(filter(None, map(self.block_of.get, steps))))
        heir = max(earlier, key=lambda block: len(block.steps), default=Block(decision))
        heir.label = next((block.label for block in earlier if block.label), None)
        heir.recognised = any(block.recognised for block in earlier)
        heir.confirmed = any(block.confirmed for block in earlier)
        heir.decision, joining = decision, list(steps)
        for block in (block for block in earlier if block is not heir):
            block.heir = heir
            joining += block.steps
        for step in joining:
            self.left_out.pop(step, None)
            self.block_of[step] = heir
        heir.steps.update(joining)
        return heir

    def _recognise(self, decision: str, witnesses: tuple[StepKey, ...]) -> Block:
        block = self._join(decision, witnesses)
        block.recognised = True
        return block

    def _part(self, decision: str, part: Part) -> None:
        shared = self._blocks_of(part.right)
        leaving = tuple(step for step in part.left if self.block_of.get(step) in shared)
        for step in leaving:
            self.block_of.pop(step).steps.remove(step)
        self._join(decision, leaving)
        self._partings.append((self._clock, decision, part))


def _all_apart(witness: dict[Block, StepKey]) -> Iterator[Apart]:
    steps = list(witness.values())
    for index, block in enumerate(witness):
        if index:
            yield Apart(block.decision, frozenset([steps[index]]), frozenset(steps[:index]))
