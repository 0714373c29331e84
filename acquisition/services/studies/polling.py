"""The job that keeps a study in step with Prolific."""

import logging
import threading
from datetime import timedelta

from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone

from acquisition.models import ProlificStudy
from acquisition.prolific.calling import ProlificFailure
from acquisition.services.studies.access import TOKEN_VARIABLE, has_token
from acquisition.services.studies.scheduling import POLL, schedule_poll
from acquisition.services.studies.syncing import check, note_problem
from loomcore.jobs.kinds import Store
from loomcore.models import Job
from loomcore.progress import Progress
from loomcore.refusal import Refusal

PATIENCE_SECONDS = 1.0
"""How long other jobs may be kept waiting. A slower check goes on beside them."""
NO_TOKEN = f"The worker has no {TOKEN_VARIABLE}. Start it again with the token."

logger = logging.getLogger(__name__)
_checks: dict[int, threading.Thread] = {}


def poll(job: Job, report: Progress) -> Store:
    """Only the latest of a study's jobs stays in the list. A failure is shown with the study."""
    _jobs(job.subject).exclude(state__in=Job.ACTIVE).delete()
    if not (study := ProlificStudy.objects.filter(pk=int(job.subject)).first()):
        return lambda: "The study is no longer followed."
    # First, so that whatever happens to this check, another follows.
    schedule_poll(study)
    if study.pk not in _checks or not _checks[study.pk].is_alive():
        _checks[study.pk] = threading.Thread(target=_check, args=[study], daemon=True)
        _checks[study.pk].start()
        _checks[study.pk].join(PATIENCE_SECONDS)
    if _checks[study.pk].is_alive():
        return lambda: "Prolific is slow to answer, so the check goes on beside other jobs."
    return lambda: study.problem or f"The study is {study.shown_status.lower()}."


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
