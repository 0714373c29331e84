"""The kinds of job. Each app registers its own in `ready()`."""

from collections.abc import Callable
from typing import NamedTuple

from django.contrib.auth.models import AnonymousUser, User
from django.utils.module_loading import import_string

from loomcore.messages.progress import Progress
from loomcore.models import Job

Store = Callable[[], str]
"""Stores a job's result and returns a line about it."""

Work = Callable[[Job, Progress], Store]
"""Does the slow part, which may be repeated. Its `Store` runs once, as the job is marked done."""


class JobKind(NamedTuple):
    work_path: str
    permission: str | None = None
    long: bool = False


_kinds: dict[str, JobKind] = {}


def register(
    kind: str, work_path: str, *, permission: str | None = None, long: bool = False
) -> None:
    """Register a kind of job. Its work is named by a dotted path, and imported when it runs.

    `permission` is the one that starts such a job. Cancelling and retrying it need the same.
    Without one, only owners may. `long` work has a queue and workers of its own, so that it never
    holds up the rest.
    """
    _kinds[kind] = JobKind(work_path, permission, long)


def is_long(kind: str) -> bool:
    return kind in _kinds and _kinds[kind].long


def may_start(user: User | AnonymousUser, kind: str) -> bool:
    if kind not in _kinds:
        return False
    permission = _kinds[kind].permission
    return user.has_perm(permission) if permission else user.is_superuser


def work_for(kind: str) -> Work:
    work: Work = import_string(_kinds[kind].work_path)
    return work
