"""Storing, restoring and approving the versions of a scenario's script."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import transaction

from acquisition.models import Scenario
from acquisition.services.scenarios import lock_scenario
from alignment.decisions.comparison import compare
from alignment.decisions.realignment import realign
from alignment.models import ScriptVersion
from alignment.script.packing import pack
from alignment.script.structure import Script
from alignment.services.checkpoints import store_checkpoint
from alignment.services.history import NextLine, shared_histories
from alignment.services.reviews import (
    Review,
    load_review,
    load_reviews,
    load_script,
    require_review,
)
from alignment.signals import labels_in_use, script_changed
from loomcore.services.history import Kind


def current_script(scenario: Scenario) -> Script | None:
    """The script that pages show and exports hold: the latest version with the edits since."""
    review = load_review(scenario)
    return review.script if review else None


def current_scripts(scenarios: Iterable[Scenario]) -> Iterator[tuple[Scenario, Script]]:
    """The current script of each scenario that has one, in a fixed number of queries."""
    return ((review.version.scenario, review.script) for review in load_reviews(scenarios))


class Approval(NamedTuple):
    """The version that an owner has approved."""

    version: ScriptVersion
    is_current: bool
    """Whether nothing has happened to the script since."""


def approval_of(scenario: Scenario) -> Approval | None:
    if not (version := approved_version(scenario)):
        return None
    shared = scenario.decisions.filter(branch=None)
    return Approval(version, shared.values_list("kind", flat=True).last() == Kind.APPROVE)


def approved_version(scenario: Scenario) -> ScriptVersion | None:
    verdicts = scenario.decisions.filter(kind__in=[Kind.APPROVE, Kind.WITHDRAW])
    verdict = verdicts.select_related("version").last()
    return verdict.version if verdict and verdict.kind == Kind.APPROVE else None


@transaction.atomic
def release_version(scenario: Scenario) -> ScriptVersion | None:
    """What mapping and releases use: the approved version, or else the current script, stored."""
    lock_scenario(scenario)
    if approved := approved_version(scenario):
        return approved
    review = load_review(scenario)
    return with_edits(scenario, review, None) if review else None


def release_version_ids(scenarios: Iterable[Scenario]) -> dict[int, int | None]:
    """What `release_version` would give for each scenario, in one query that stores nothing.

    None stands for edits that no version holds yet. A scenario with no script is left out.
    """
    histories = shared_histories([scenario.pk for scenario in scenarios])
    return {scenario: history.release_version_id for scenario, history in histories.items()}


@transaction.atomic
def store_version(scenario: Scenario, script: Script, start: Review | None = None) -> ScriptVersion:
    """Stores a newly induced script, with the decisions, ids and labels of the one before.

    `start` is the review whose decisions the method had as hints. Those made since are applied too.
    `scenario.revision` must date from before the script's sequences were loaded.
    """
    lock_scenario(scenario)
    now = load_review(scenario)
    line = NextLine(scenario, now.working.base if now else script)
    summary, ids = "aligned the sequences", []
    if now:
        store_checkpoint(now.replay)
        in_use = any(answer for _, answer in labels_in_use.send(Scenario, scenario=scenario))
        script = realign((start or now).working, now.working, script, line.new_id, in_use)
        changes = compare(now.script, script)
        summary, ids = f"realigned: {changes}", sorted(changes.event_ids)
    version = _store(scenario, line, script, scenario.revision, now)
    line.store(Kind.ALIGN, None, summary, version=version, ids=ids)
    script_changed.send(Scenario, scenario=scenario)
    return version


@transaction.atomic
def restore_version(version: ScriptVersion, user: User, *, seen: int | None) -> ScriptVersion:
    """Goes back to a version and the decisions of its time. The script as it is now is kept."""
    lock_scenario(scenario := version.scenario)
    review = require_review(scenario)
    review.log.refuse_if_touched(user, seen, None, "Nothing was restored")
    with_edits(scenario, review, user)
    now = require_review(scenario)
    line = NextLine(scenario, now.working.base)
    copy = _store(scenario, line, load_script(version), version.scenario_revision, now)
    summary = f"restored version {version.number}"
    line.store(Kind.RESTORE, user, summary, version=copy, target=version.decision_number)
    store_checkpoint(require_review(scenario).replay)
    script_changed.send(Scenario, scenario=scenario)
    return copy


@transaction.atomic
def approve(scenario: Scenario, user: User, *, seen: int | None) -> ScriptVersion:
    """Freezes the script as the user saw it. Later edits don't reach mapping and releases."""
    lock_scenario(scenario)
    review = require_review(scenario)
    review.log.refuse_if_touched(user, seen, None, "Nothing was approved")
    version = with_edits(scenario, review, user)
    NextLine(scenario).store(
        Kind.APPROVE, user, f"approved version {version.number}", version=version
    )
    script_changed.send(Scenario, scenario=scenario)
    return version


@transaction.atomic
def withdraw_approval(scenario: Scenario, user: User) -> None:
    lock_scenario(scenario)
    if version := approved_version(scenario):
        summary = f"withdrew the approval of version {version.number}"
        NextLine(scenario).store(Kind.WITHDRAW, user, summary)
        script_changed.send(Scenario, scenario=scenario)


def with_edits(scenario: Scenario, review: Review, user: User | None) -> ScriptVersion:
    """A stored version that equals the working script."""
    if not review.working.is_edited:
        return review.version
    line = NextLine(scenario, review.working.base)
    version = _store(scenario, line, review.script, review.version.scenario_revision, review)
    line.store(Kind.SAVE, user, f"stored the edits as version {version.number}", version=version)
    return version


def _store(
    scenario: Scenario, line: NextLine, script: Script, revision: int, now: Review | None
) -> ScriptVersion:
    lineage = compare(now.working.base, script).lineage if now else {}
    is_realigned_over_edits = now and now.working.is_edited and script is not now.script
    if now and is_realigned_over_edits and (merged := compare(now.working.base, now.script).merged):
        lineage["merged_by_reviewers"] = {old.id: new.id for old, new in merged}
    return ScriptVersion.objects.create(
        scenario=scenario,
        number=now.version.number + 1 if now else 1,
        scenario_revision=revision,
        decision_number=line.number,
        lineage=lineage,
        provenance=dict(script.provenance),
        event_count=len(script.events),
        body=pack(script),
    )
