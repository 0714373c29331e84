"""The kinds of job. Each app registers its own in `ready()`."""

from collections.abc import Callable

from django.utils.module_loading import import_string

from loomcore.models import Job
from loomcore.progress import Progress

Store = Callable[[], str]
"""Stores a job's result and returns a line about it."""

Work = Callable[[Job, Progress], Store]
"""Does the slow part, which may be repeated. Its `Store` runs once, as the job is marked done."""

_paths: dict[str, str] = {}
_long: set[str] = set()


def register(kind: str, work_path: str, *, long: bool = False) -> None:
    """The work is named by its dotted path, so that only workers pay for importing it.

    `long` work has a queue and workers of its own, so that it never holds up the rest.
    """
    _paths[kind] = work_path
    if long:
        _long.add(kind)


def is_long(kind: str) -> bool:
    return kind in _long


def work_for(kind: str) -> Work:
    work: Work = import_string(_paths[kind])
    return work
