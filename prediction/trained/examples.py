"""Texts to try a predictor on, taken from the project."""

import random

from acquisition.models import Sequence, Step
from prediction.forecasting.typed_text import GAP, MAX_LENGTH, SENTENCE_BREAK
from textmapping.services.stories import included_stories

CHOICES = 200
SENTENCES_BEFORE = 2
SENTENCES_AFTER = 2


def example_text(*, with_gap: bool) -> str:
    """The start of a story or, where there is none, of a sequence."""
    if stories := included_stories().order_by("-id").values_list("text", flat=True)[:CHOICES]:
        parts, joint = SENTENCE_BREAK.split(" ".join(random.choice(stories).split())), " "
    elif ids := Sequence.objects.filter(included=True).values_list("id", flat=True)[:CHOICES]:
        steps = Step.objects.filter(sequence=random.choice(ids))
        parts, joint = list(steps.values_list("text", flat=True)), "\n"
    else:
        return ""
    return joint.join(_around_gap(parts) if with_gap else parts[:SENTENCES_BEFORE])[:MAX_LENGTH]


def _around_gap(parts: list[str]) -> list[str]:
    """In a short text the gap comes earlier, so that something still follows it."""
    at = max(min(SENTENCES_BEFORE, len(parts) - 2), 1)
    return [*parts[:at], GAP, *(parts[at + 1 :][:SENTENCES_AFTER] or parts[at:])]
