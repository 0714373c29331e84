"""When a study is next checked."""

from datetime import timedelta

from django.db.models import Q

from acquisition.models import Payment, PaymentState, ProlificStudy, Spending
from acquisition.models.studies import POLL
from acquisition.prolific.statuses import AT_WORK, ENDED
from loomcore.jobs.queue import submit
from loomcore.models import Job

WHILE_BUSY, WHILE_QUIET = timedelta(seconds=20), timedelta(minutes=1)
WHILE_OWED = timedelta(hours=1)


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
        return WHILE_BUSY
    undecided = study.submissions.exclude(status__in=ENDED)
    about_to_change = undecided.filter(Q(status__in=AT_WORK) | Q(return_requested=True))
    if about_to_change.exists() or study.spendings.filter(state__in=Spending.UNSETTLED).exists():
        return WHILE_BUSY
    # A draft may be published on Prolific's own pages.
    if study.is_draft or study.is_live or undecided.exists():
        return WHILE_QUIET
    # An owner may paste a file there, or approve a submission that timed out.
    owed = Payment.objects.filter(state__in=(PaymentState.DUE, PaymentState.FILED))
    return WHILE_OWED if owed.filter(visit__in=study.submissions.values("visit")).exists() else None
