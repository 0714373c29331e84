"""Reading and appending to a scenario's history."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from acquisition.models import Scenario
from alignment.decisions.statements import load_statements
from alignment.decisions.working import Ruling
from alignment.models import Branch, Decision
from loomcore.services.history import History, Kind
from loomcore.services.log import append, next_number


@dataclass(frozen=True)
class ScriptHistory(History[Decision]):
    """A scenario's history, which also says when each version was stored and approved."""

    branch: Branch | None = None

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


def load_history(scenario: Scenario, branch: Branch | None = None) -> ScriptHistory:
    return ScriptHistory(list(_lines(scenario, branch).defer("edit")), branch)


def shared_histories(
    scenario_ids: Iterable[int], *, with_rulings: bool = True
) -> dict[int, ScriptHistory]:
    """By scenario, for those that have a script, in one query."""
    shared = Decision.objects.filter(scenario__in=scenario_ids, branch=None)
    lines = shared.defer(
        "edit", *() if with_rulings else ("statements", "reversal", "steps", "ids")
    )
    grouped = groupby(lines.order_by("scenario_id", "number"), attrgetter("scenario_id"))
    return {scenario: ScriptHistory(list(own)) for scenario, own in grouped}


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
        counted = scenario.decisions.filter(last_serial__gt=0)
        last = counted.values_list("last_serial", flat=True).last() or 0
        serials = (
            int(match[1]) for id in ids_in_use if (match := re.fullmatch(r"[ep](\d{1,9})", id))
        )
        self.number = next_number(scenario.decisions)
        self._scenario, self.serial = scenario, max([last, *serials])

    def new_id(self, prefix: str) -> str:
        self.serial += 1
        return f"{prefix}{self.serial}"

    def store(self, kind: Kind, author: User | None, summary: str, **fields: Any) -> Decision:
        lines = self._scenario.decisions
        return append(lines, kind, author, summary, last_serial=self.serial, **fields)
