"""When a study is next checked."""

from datetime import timedelta

from django.db.models import Q

from acquisition.campaigns import statuses
from acquisition.campaigns.places import has_room
from acquisition.models import ProlificStudy, Spending
from acquisition.prolific.rules import StudyStatus
from loomcore.jobs.queue import submit
from loomcore.models import Job

POLL = "poll-prolific"
WHILE_FULL, WHILE_BUSY, WHILE_QUIET = (timedelta(seconds=seconds) for seconds in (5, 20, 60))
AT_WORK = (statuses.RESERVED, statuses.ACTIVE)
ENDED = (statuses.APPROVED, statuses.PARTLY_APPROVED, *statuses.GONE)


def schedule_poll(study: ProlificStudy) -> None:
    """Ask for the next check, unless the study is over and nothing is left to follow."""
    if interval := _interval(study):
        title = f"Check {study.campaign.name} on Prolific"
        submit(POLL, study.pk, title, delay=interval)


def lacks_poll(study: ProlificStudy) -> bool:
    """Whether a check is needed and none is coming, as after its job was cancelled."""
    coming = Job.objects.filter(kind=POLL, subject=str(study.pk), state__in=Job.ACTIVE)
    return _interval(study) is not None and not coming.exists()


def _interval(study: ProlificStudy) -> timedelta | None:
    if study.status in study.RECRUITING:
        # Prolific gives a returned place away at once, and its next holder mustn't find us full.
        is_full = study.status == StudyStatus.ACTIVE and not has_room(study.campaign)
        return WHILE_FULL if is_full else WHILE_BUSY
    undecided = study.submissions.exclude(status__in=ENDED)
    about_to_change = undecided.filter(Q(status__in=AT_WORK) | Q(return_requested=True))
    if about_to_change.exists() or study.spendings.filter(state__in=Spending.UNSETTLED).exists():
        return WHILE_BUSY
    # A draft may be published on Prolific's own pages.
    return WHILE_QUIET if study.is_draft or study.is_live or undecided.exists() else None
