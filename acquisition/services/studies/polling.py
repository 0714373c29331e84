"""The checks that keep a study in step with Prolific without an owner's asking."""

import logging
import threading
import time
from datetime import timedelta

from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone

from acquisition.models import Campaign, ProlificStudy
from acquisition.models.studies import POLL
from acquisition.prolific.calling import ProlificFailure
from acquisition.services.campaigns.places import has_room
from acquisition.services.studies.access import TOKEN_VARIABLE, has_token
from acquisition.services.studies.scheduling import schedule_poll
from acquisition.services.studies.syncing import check, note_problem
from loomcore.jobs.kinds import Store
from loomcore.messages.progress import Progress
from loomcore.messages.refusal import Refusal
from loomcore.models import Job

PATIENCE_SECONDS = 1.0
"""How long other jobs may be kept waiting. A slower check goes on beside them."""
NEWCOMERS_PATIENCE_SECONDS = 4.0
SHORTEST_GAP = timedelta(seconds=1)
"""Between the checks that newcomers cause, however many of them come."""
NO_TOKEN = f"The worker has no {TOKEN_VARIABLE}. Start it again with the token."

logger = logging.getLogger(__name__)
_checks: dict[int, threading.Thread] = {}
_starting = threading.Lock()


def poll(job: Job, report: Progress) -> Store:
    """Only the latest of a study's jobs stays in the list. A failure is shown with the study."""
    _jobs(job.subject).exclude(state__in=Job.ACTIVE).delete()
    if not (study := ProlificStudy.objects.filter(pk=int(job.subject)).first()):
        return lambda: "The study is no longer followed."
    # First, so that whatever happens to this check, another follows.
    schedule_poll(study)
    (under_way := _check_under_way(study)).join(PATIENCE_SECONDS)
    if under_way.is_alive():
        return lambda: "Prolific is slow to answer, so the check goes on beside other jobs."
    return lambda: study.problem or f"The study is {study.shown_status.lower()}."


def has_room_after_check(campaign: Campaign) -> bool:
    """For a newcomer who finds the campaign full.

    Prolific gives a returned place away at once, so its next holder can be here before a poll.
    """
    arrived_at = timezone.now()
    followed = ProlificStudy.objects.filter(campaign=campaign.pk, problem="")
    if not has_token() or not followed.exists():
        return False
    # Twice, since a check that is under way may have begun before the place was returned.
    for _ in range(2):
        if not (study := followed.filter(checked_at__lt=arrived_at).first()):
            break
        gap = (study.checked_at or arrived_at) + SHORTEST_GAP - timezone.now()
        time.sleep(max(gap.total_seconds(), 0))
        (under_way := _check_under_way(study)).join(NEWCOMERS_PATIENCE_SECONDS)
        if under_way.is_alive():
            break
    return has_room(campaign)


def _check_under_way(study: ProlificStudy) -> threading.Thread:
    """This process's one check of the study, which is started if there is none."""
    with _starting:
        if study.pk not in _checks or not _checks[study.pk].is_alive():
            _checks[study.pk] = threading.Thread(target=_check, args=[study], daemon=True)
            _checks[study.pk].start()
        return _checks[study.pk]


def _check(study: ProlificStudy) -> None:
    """A check spends nothing, so a worker that stops in the middle of one loses nothing."""
    try:
        if not has_token():
            raise Refusal(NO_TOKEN)
        check(study)
    except ProlificFailure as failure:
        not_before = timezone.now() + timedelta(seconds=failure.wait_seconds)
        waiting = _jobs(str(study.pk)).filter(state=Job.State.QUEUED, due_at__lt=not_before)
        waiting.update(due_at=not_before)
    except Refusal as refusal:
        note_problem(study, str(refusal))
    except Exception:
        logger.exception("The check of study %s failed.", study.pk)
        note_problem(study, "An unexpected error stopped it. See the worker's log.")
    finally:
        connection.close()


def _jobs(subject: str) -> QuerySet[Job]:
    return Job.objects.filter(kind=POLL, subject=subject)
