"""Waiting for jobs in a terminal."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from scriptloom.cli.terminal import note, progress_bar, say

if TYPE_CHECKING:
    from loomcore.models import Job


def wait_and_tell(jobs: "Mapping[Any, Job]", *, stand_in: bool) -> int:
    """Prints each job's outcome after its subject, and returns how many didn't succeed."""
    from loomcore.jobs.outcomes import wait_for

    failed = 0
    with progress_bar() as report:
        ended = wait_for(list(jobs.values()), report, stand_in=stand_in)
        for subject, job in zip(jobs, ended, strict=True):
            failed += job.state != job.State.DONE
            tell = say if job.state == job.State.DONE else note
            tell(f"{subject}: {job.message or job.state}")
    return failed
