"""Printing where a study on Prolific stands. It is imported once the project is open."""

from datetime import datetime
from shlex import quote

from django.utils import timezone

from acquisition.models import Campaign, Spending, SpendingKind
from acquisition.services.studies.access import study_of
from acquisition.services.studies.overview import StudyOverview
from loomcore.messages.wording import applicable, counted
from scriptloom.cli.terminal import note, say, show_columns


def show_study(campaign: Campaign) -> None:
    overview = StudyOverview(study := study_of(campaign))
    say(f"{study.name}: {study.shown_status.lower()}, as of {_moment(study.checked_at)}")
    say(study.address)
    say(
        f"{counted(study.places, 'place')} at {overview.each_person}. Prolific's price is "
        f"{overview.cost}, with fees and tax."
    )
    if overview.tally:
        say(f"Submissions: {overview.tally}")
    if overview.waiting:
        say()
        _show_waiting(overview)
    if steps := _next_steps(overview, quote(campaign.name)):
        say()
        say("\n".join(steps))
    note(*overview.cautions)


def _show_waiting(overview: StudyOverview) -> None:
    show_columns(
        ["Awaiting review", "Approves itself on", "Here"],
        (
            (one.submission, _moment(one.submission.deadline), one.doubt or "Reward due")
            for one in overview.waiting
        ),
    )


def _next_steps(overview: StudyOverview, name: str) -> list[str]:
    study, command = overview.study, "scriptloom prolific"
    steps = [_unsettled(one, name) for one in overview.spendings if not one.is_settled]
    steps += overview.disagreements
    offers = {
        f"To change the draft: {command} update {name}": overview.disagreements and study.is_draft,
        f"To take Prolific's settings: {command} follow {name} {study.prolific_id}": (
            overview.disagreements
        ),
        f"Choose who may take part on Prolific, then: {command} publish {name}": (
            study.is_draft and not steps
        ),
        f"Rewards due, {overview.rewards_due:,}: {command} approve {name}": overview.rewards_due,
        f"Bonuses due, {overview.bonuses_due:,}: {command} pay-bonuses {name}": (
            overview.bonuses_due
        ),
        f"Places missing, {overview.places_missing:,}: {command} add-places {name}": (
            overview.places_missing
        ),
    }
    return steps + applicable(offers)


def _unsettled(spending: Spending, name: str) -> str:
    start = (
        f"{spending} ({spending.get_kind_display().lower()}, {spending.shown_total}): "
        f"{spending.get_state_display().lower()}. If nothing shows by {_moment(spending.shows_by)},"
    )
    if spending.kind != SpendingKind.BONUSES:
        return f"{start} you can try again."
    return (
        f"{start} look on Prolific for the bonus of {spending.examples}, then: scriptloom prolific "
        f"settle {name} {spending.pk} --paid (or --not-paid)"
    )


def _moment(moment: datetime | None) -> str:
    return f"{timezone.localtime(moment):%Y-%m-%d %H:%M}" if moment else "-"
