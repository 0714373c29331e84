"""Reading and appending to a scenario's history."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from acquisition.models import Scenario
from alignment.decisions.statements import load_statements
from alignment.decisions.working import Ruling
from alignment.models import Branch, Decision

Kind = Decision.Kind


@dataclass(frozen=True)
class History:
    """The lines that one branch sees, oldest first."""

    lines: list[Decision]
    branch: Branch | None = None

    @property
    def number(self) -> int:
        return self.lines[-1].number if self.lines else 0

    def until(self, number: int) -> "History":
        return History([line for line in self.lines if line.number <= number], self.branch)

    @cached_property
    def in_force(self) -> list[Decision]:
        returned_to = {line.target for line in self.lines if line.kind == Kind.RESTORE}
        earlier: dict[int | None, set[int | None]] = {0: set()}
        standing: set[int | None] = set()
        for line in self.lines:
            if line.kind in (Kind.EDIT, Kind.REDO):
                standing.add(line.target or line.number)
            elif line.kind == Kind.UNDO:
                standing.discard(line.target)
            elif line.kind == Kind.RESTORE:
                standing = set(earlier[line.target])
            if line.number in returned_to:
                earlier[line.number] = set(standing)
        return [line for line in self.lines if line.number in standing]

    @property
    def latest_version_id(self) -> int | None:
        return self._last_storing.version_id

    @property
    def _last_storing(self) -> Decision:
        return next(x for x in reversed(self.lines) if x.version_id and x.kind != Kind.APPROVE)

    @property
    def release_version_id(self) -> int | None:
        """The approved version, or else the latest unless other decisions are in force now."""
        verdicts = [line for line in self.lines if line.kind in (Kind.APPROVE, Kind.WITHDRAW)]
        if verdicts and verdicts[-1].kind == Kind.APPROVE:
            return verdicts[-1].version_id
        stored = self._last_storing
        return stored.version_id if self.until(stored.number).in_force == self.in_force else None

    def rulings(self, *numbers: int) -> list[tuple[Ruling, ...]]:
        """The decisions in force at each of these moments."""
        moments = [self.until(number).in_force for number in numbers]
        lines = {line.number: line for moment in moments for line in moment}
        standing = {line.number for line in moments[-1]}
        read = {
            number: Ruling(
                number,
                load_statements(line.statements),
                () if number in standing else load_statements(line.reversal),
            )
            for number, line in lines.items()
        }
        return [tuple(read[line.number] for line in moment) for moment in moments]

    def to_undo(self, user: User) -> Decision | None:
        return next(filter(self._is_by(user), reversed(self.in_force)), None)

    def to_redo(self, user: User) -> Decision | None:
        """The user's latest undo that no redo has taken back, unless they have edited since."""
        undos: list[Decision] = []
        for line in self.lines:
            if line.kind == Kind.RESTORE or (line.kind == Kind.EDIT and self._is_by(user)(line)):
                undos.clear()
            elif line.kind == Kind.UNDO and self._is_by(user)(line):
                undos.append(line)
            elif line.kind == Kind.REDO and self._is_by(user)(line):
                undos.pop()
        return undos[-1] if undos else None

    def _is_by(self, user: User) -> Callable[[Decision], bool]:
        branch_id = self.branch.pk if self.branch else None
        return lambda line: line.author_id == user.pk and line.branch_id == branch_id


def load_history(scenario: Scenario, branch: Branch | None = None) -> History:
    return History(list(_lines(scenario, branch).defer("edit")), branch)


def shared_histories(
    scenario_ids: Iterable[int], *, with_rulings: bool = True
) -> dict[int, History]:
    """By scenario, for those that have a script, in one query."""
    shared = Decision.objects.filter(scenario__in=scenario_ids, branch=None)
    lines = shared.defer(
        "edit", *() if with_rulings else ("statements", "reversal", "steps", "ids")
    )
    grouped = groupby(lines.order_by("scenario_id", "number"), attrgetter("scenario_id"))
    return {scenario: History(list(own)) for scenario, own in grouped}


def latest_number(scenario: Scenario, branch: Branch | None = None) -> int:
    return _lines(scenario, branch).values_list("number", flat=True).last() or 0


def _lines(scenario: Scenario, branch: Branch | None) -> QuerySet[Decision]:
    seen = Q(branch=None)
    if branch:
        seen = Q(branch=branch) | Q(branch=None, number__lte=branch.base.decision_number)
    return Decision.objects.filter(seen, scenario=scenario)


class NextLine:
    """The line that is being written. The scenario must be locked until it is stored."""

    def __init__(self, scenario: Scenario, ids_in_use: Iterable[str] = ()) -> None:
        last = scenario.decisions.values_list("number", "last_serial").last() or (0, 0)
        serials = (
            int(match[1]) for id in ids_in_use if (match := re.fullmatch(r"[ep](\d{1,9})", id))
        )
        self.number = last[0] + 1
        self._scenario, self._serial = scenario, max([last[1], *serials])

    def new_id(self, prefix: str) -> str:
        self._serial += 1
        return f"{prefix}{self._serial}"

    def store(self, kind: Kind, author: User | None, summary: str, **fields: Any) -> Decision:
        return Decision.objects.create(
            scenario=self._scenario,
            number=self.number,
            kind=kind,
            author=author,
            author_name=author.get_username() if author else "",
            summary=summary,
            last_serial=self._serial,
            **fields,
        )
