"""Reading and appending to a scenario's history."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from acquisition.models import Scenario
from alignment.models import Branch, Decision
from alignment.script.serials import Serials
from alignment.script.structure import Script
from loomcore.services.history import History, Kind
from loomcore.services.log import append, next_number


class ScriptLine(NamedTuple):
    """The few columns of a line that say what is in force. Thousands of these load quickly."""

    id: int
    scenario_id: int
    number: int
    kind: str
    target: int | None
    author_id: int | None
    branch_id: int | None
    version_id: int | None

    @classmethod
    def of(cls, line: Decision) -> "ScriptLine":
        return cls._make(attrgetter(*cls._fields)(line))


@dataclass(frozen=True)
class ScriptHistory(History[ScriptLine]):
    """A scenario's history, which also says when each version was stored and approved."""

    branch: Branch | None = None

    @property
    def latest_version_id(self) -> int | None:
        return self._last_storing.version_id

    @property
    def _last_storing(self) -> ScriptLine:
        return next(x for x in reversed(self.lines) if x.version_id and x.kind != Kind.APPROVE)

    @property
    def release_version_id(self) -> int | None:
        """The approved version, or else the latest unless other decisions are in force now."""
        verdicts = [line for line in self.lines if line.kind in (Kind.APPROVE, Kind.WITHDRAW)]
        if verdicts and verdicts[-1].kind == Kind.APPROVE:
            return verdicts[-1].version_id
        stored = self._last_storing
        return stored.version_id if self.until(stored.number).in_force == self.in_force else None


def load_history(scenario: Scenario, branch: Branch | None = None) -> ScriptHistory:
    return ScriptHistory(_heads(visible_lines(scenario, branch)), branch)


def shared_histories(scenario_ids: Iterable[int]) -> dict[int, ScriptHistory]:
    """The shared history of each scenario that has a script, in one query."""
    shared = Decision.objects.filter(scenario__in=scenario_ids, branch=None)
    grouped = groupby(_heads(shared.order_by("scenario_id", "number")), attrgetter("scenario_id"))
    return {scenario: ScriptHistory(list(own)) for scenario, own in grouped}


def latest_number(scenario: Scenario, branch: Branch | None = None) -> int:
    return visible_lines(scenario, branch).values_list("number", flat=True).last() or 0


def visible_lines(scenario: Scenario, branch: Branch | None) -> QuerySet[Decision]:
    """The shared lines, or a pass's own and the shared ones up to its start."""
    seen = Q(branch=None)
    if branch:
        seen = Q(branch=branch) | Q(branch=None, number__lte=branch.base.decision_number)
    return Decision.objects.filter(seen, scenario=scenario)


def _heads(lines: QuerySet[Decision]) -> list[ScriptLine]:
    return list(map(ScriptLine._make, lines.values_list(*ScriptLine._fields)))


class NextLine(Serials):
    """The line that is being written, and its new ids. The scenario must be locked meanwhile."""

    def __init__(self, scenario: Scenario, script: Script | None = None) -> None:
        """New ids are numbered on from the highest in the log and in this script."""
        counted = scenario.decisions.filter(last_serial__gt=0)
        last = counted.values_list("last_serial", flat=True).last() or 0
        super().__init__(script, last)
        self._scenario, self.number = scenario, next_number(scenario.decisions)

    def store(self, kind: Kind, author: User | None, summary: str, **fields: Any) -> Decision:
        lines = self._scenario.decisions
        return append(lines, kind, author, summary, last_serial=self.serial, **fields)
