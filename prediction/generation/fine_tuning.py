"""Teaching a language model to write sequences, in a way that can stop and go on."""

import math
import random
from collections.abc import Sequence
from pathlib import Path
from time import monotonic

from alignment.induction.grouping import plain
from loomcore.messages.progress import Progress
from loomcore.messages.refusal import Refusal
from prediction.generation.examples import Examples
from prediction.generation.language_model import LanguageModel, within_gpu_memory
from prediction.generation.learner import Learner, Lesson
from prediction.generation.prompts import prompt_form
from prediction.generation.settings import Training

BATCH_SIZE = 8
WARM_UP_UPDATES = 10
CHECKPOINT_SECONDS = 120


@within_gpu_memory()
def fine_tune(
    model: LanguageModel, examples: Examples, how: Training, checkpoint: Path, progress: Progress
) -> None:
    """Goes on from `checkpoint` if it exists. The result is that of a run without a break."""
    batches = _batches(_lessons(model, examples, how), how)
    learner = Learner(model)
    if checkpoint.exists():
        learner.restore(checkpoint)
    usual_tokens = sum(len(x.ids) - x.given for batch in batches for x in batch) / len(batches)
    saved_at = monotonic()
    try:
        for done in range(learner.updates, len(batches)):
            pace = min((done + 1) / WARM_UP_UPDATES, 1 - done / len(batches))
            loss = learner.learn(batches[done], how.learning_rate * pace, usual_tokens)
            if not math.isfinite(loss):
                raise Refusal("The loss is no longer a number. Choose a lower learning rate.")
            if monotonic() - saved_at > CHECKPOINT_SECONDS:
                learner.save(checkpoint)
                saved_at = monotonic()
            stage = f"Fine-tuning: batch {done + 1} of {len(batches)}, loss {loss:.2f}"
            progress((done + 1) / len(batches), stage)
    except BaseException:  # Ctrl-C and a cancelled job too.
        if learner.updates:
            learner.save(checkpoint)
        raise


def _lessons(model: LanguageModel, examples: Examples, how: Training) -> list[Lesson]:
    form, lessons = prompt_form(how.form), []
    for scenario, sequences in sorted(examples.items()):
        beginning = form.begin(scenario)
        given = len(model.prompt_ids(beginning + form.opener))
        room = model.room_after(beginning + form.opener, form.max_tokens)
        for steps in sorted(sequences):
            ids = model.prompt_ids(beginning + form.write([plain(step) for step in steps]))
            lessons.append(Lesson([*ids, model.end][: given + room], given))
    return lessons


def _batches(lessons: Sequence[Lesson], how: Training) -> list[list[Lesson]]:
    """Of similar lengths, so that little is padding."""
    draw = random.Random(how.seed)
    left, batches = how.sequences_to_see(len(lessons)), []
    while left:
        drawn = sorted(draw.sample(lessons, min(left, len(lessons))), key=lambda x: len(x.ids))
        epoch = [drawn[start : start + BATCH_SIZE] for start in range(0, len(drawn), BATCH_SIZE)]
        batches += draw.sample(epoch, len(epoch))
        left -= len(drawn)
    return batches
