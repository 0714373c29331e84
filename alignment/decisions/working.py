"""The working script: a stored script with the decisions made and undone since."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from acquisition.corpus.records import StepKey
from alignment.decisions.draft import Draft
from alignment.decisions.rulings import Rulings
from alignment.decisions.statements import Place, Statements
from alignment.script.constraints import Before, Constraint
from alignment.script.structure import Description, Event, Script


@dataclass(frozen=True, slots=True)
class Ruling:
    """One decision, as far as scripts are concerned."""

    number: int
    statements: Statements
    reversal: Statements = ()
    """Takes its effect out of a stored script that already has it."""

    @property
    def name(self) -> str:
        return f"decision {self.number}"


@dataclass(frozen=True)
class Working:
    base: Script
    in_base: tuple[Ruling, ...] = ()
    """The decisions that were in force when `base` was stored."""
    in_force: tuple[Ruling, ...] = ()

    @cached_property
    def script(self) -> Script:
        return self.replayed() if self.is_edited else self.base

    @property
    def is_edited(self) -> bool:
        return _numbers(self.in_base) != _numbers(self.in_force)

    @cached_property
    def rulings(self) -> Rulings:
        return add_up(self.in_force)

    @cached_property
    def constraints(self) -> list[Constraint]:
        return self.rulings.constraints(self.places)

    @cached_property
    def places(self) -> dict[StepKey, tuple[Description, Event | None]]:
        return {step.key: (step, event) for step, event in self.script.placements()}

    @cached_property
    def homes(self) -> dict[StepKey, str]:
        """The id of each assigned step's event."""
        return {key: event.id for key, (_, event) in self.places.items() if event}

    @cached_property
    def confirmed(self) -> set[str]:
        """The ids of the events that a reviewer has confirmed."""
        steps = (step for block in self.rulings.blocks if block.confirmed for step in block.steps)
        return self.events_of(steps)

    @cached_property
    def decided_orders(self) -> list[tuple[str, ...]]:
        """The ids of each two events that a reviewer has put in order."""
        orders = (one for one in self.constraints if isinstance(one, Before))
        return [(*self.events_of([one.first]), *self.events_of([one.second])) for one in orders]

    def events_of(self, steps: Iterable[StepKey]) -> set[str]:
        return set(filter(None, map(self.homes.get, steps)))

    def then(self, ruling: Ruling) -> "Working":
        return Working(self.base, self.in_base, (*self.in_force, ruling))

    @property
    def further_moves(self) -> list[Place]:
        """What the rulings need beyond the statements themselves."""
        return self._replay[1] if self.is_edited else []

    def replayed(self) -> Script:
        return self._replay[0].finish(self.rulings)

    @cached_property
    def _replay(self) -> tuple[Draft, list[Place]]:
        draft = Draft(self.base)
        for undone in reversed(_without(self.in_base, self.in_force)):
            for statement in undone.reversal:
                draft.apply(statement)
        for ruling in _without(self.in_force, self.in_base):
            for statement in ruling.statements:
                draft.apply(statement)
        return draft, draft.obey(self.rulings)


def add_up(in_force: Iterable[Ruling]) -> Rulings:
    rulings = Rulings()
    for ruling in in_force:
        for statement in ruling.statements:
            rulings.add(ruling.name, statement)
    return rulings


def _numbers(rulings: Iterable[Ruling]) -> set[int]:
    return {ruling.number for ruling in rulings}


def _without(rulings: Sequence[Ruling], others: Iterable[Ruling]) -> list[Ruling]:
    numbers = _numbers(others)
    return [ruling for ruling in rulings if ruling.number not in numbers]
