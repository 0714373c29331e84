"""Attention checks: an explicit instruction, which is the only kind that Prolific accepts."""

import random

from acquisition.contributors.phrases import WORDS


def spread_checks(checks: int, tasks: int) -> list[str]:
    """For each task, the word to choose, or "" for no check."""
    places = {int((index + 0.5) * tasks / checks) for index in range(checks)}
    return [random.choice(WORDS) if index in places else "" for index in range(tasks)]
