"""Attention checks: an explicit instruction, which is the only kind that Prolific accepts."""

import random

from acquisition.models import Visit

WORDS = ("word_1", "word_2", "word_3", "word_4", "word_5")
SHORT_STUDY_MINUTES = 5


def spread_checks(checks: int, tasks: int) -> list[str]:
    """For each task, the word to choose, or "" for no check."""
    places = {int((index + 0.5) * tasks / checks) for index in range(checks)}
    return [random.choice(WORDS) if index in places else "" for index in range(tasks)]


def has_failed(visit: Visit) -> bool:
    """Prolific's rule: one missed check in a study of under five minutes, and otherwise two."""
    allowed = 0 if visit.wording.terms["minutes"] < SHORT_STUDY_MINUTES else 1
    return visit.assignments.filter(failed_check=True).count() > allowed
