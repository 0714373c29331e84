"""Reading a log: which of its edits are in force, and which a person can undo or redo."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Generic, Protocol, Self, TypeVar

from django.contrib.auth.models import User

from loomcore.models.log import IndependentPass, LogLine

Kind = LogLine.Kind


class LineHead(Protocol):
    """The few columns that a history reads, so that a long log needn't be loaded whole."""

    @property
    def number(self) -> int: ...
    @property
    def kind(self) -> str: ...
    @property
    def target(self) -> int | None: ...
    @property
    def author_id(self) -> int | None: ...
    @property
    def branch_id(self) -> int | None: ...


# mypy checks this bound before it knows the types of a model's fields, so it names the model too.
Head = TypeVar("Head", bound=LogLine | LineHead, covariant=True)


@dataclass(frozen=True)
class History(Generic[Head]):
    """The lines that one branch of a log sees, oldest first."""

    lines: Sequence[Head]
    branch: IndependentPass | None = None

    @property
    def number(self) -> int:
        return self.lines[-1].number if self.lines else 0

    def until(self, number: int) -> Self:
        return replace(self, lines=[line for line in self.lines if line.number <= number])

    @cached_property
    def in_force(self) -> list[Head]:
        """The edits that no undo or restore has taken back, in the order they were made."""
        restored = {line.target for line in self.lines if line.kind == Kind.RESTORE}
        earlier: dict[int | None, set[int | None]] = {0: set()}
        numbers: set[int | None] = set()
        for line in self.lines:
            match line.kind:
                case Kind.EDIT | Kind.REDO:
                    numbers.add(line.target or line.number)
                case Kind.UNDO:
                    numbers.discard(line.target)
                case Kind.RESTORE:
                    numbers = set(earlier[line.target])
            if line.number in restored:
                earlier[line.number] = set(numbers)
        return [line for line in self.lines if line.number in numbers]

    def undo_stack(self, user: User) -> list[int]:
        """The numbers of the user's edits that are in force, the latest first."""
        return [line.number for line in reversed(self.in_force) if self._is_by(line, user)]

    def redo_stack(self, user: User) -> list[int]:
        """The numbers of what the user has undone since their last edit, the latest first."""
        undone: list[int] = []
        for line in self.lines:
            if line.kind == Kind.RESTORE or (line.kind == Kind.EDIT and self._is_by(line, user)):
                undone.clear()
            elif line.kind == Kind.UNDO and line.target and self._is_by(line, user):
                undone.append(line.target)
            elif line.kind == Kind.REDO and line.target in undone:
                undone.remove(line.target)
        return undone[::-1]

    def _is_by(self, line: LogLine | LineHead, user: User) -> bool:
        return (line.author_id, line.branch_id) == (user.pk, self.branch and self.branch.pk)
