"""Texts to try a predictor on, taken from the project."""

import random

from acquisition.models import Sequence, Step
from prediction.forecasting.typed_text import GAP, MAX_LENGTH, SENTENCE_BREAK
from textmapping.standing import included_stories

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
    rest = [GAP, *parts[SENTENCES_BEFORE + 1 :][:SENTENCES_AFTER]] if with_gap else []
    return joint.join(parts[:SENTENCES_BEFORE] + rest)[:MAX_LENGTH]
