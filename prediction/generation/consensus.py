"""The default: align many samples, and keep what they agree on."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from acquisition.corpus.records import MODEL_WRITTEN
from alignment.induction.methods import MIN_SEQUENCES
from alignment.induction.pipeline import induce_script
from alignment.script.structure import Script
from alignment.script.thinning import readable_support, without_loose_ends, without_rare_events
from loomcore.messages.refusal import Refusal
from prediction.generation.cleanup.stages import Cleaner, without_repeats
from prediction.generation.examples import Steps, as_records
from prediction.generation.typical import typical_sequences

MIN_RELEVANCE = 0.1
"""Lenient, since a stray step finds no agreement anyway."""
MIN_STEPS = 3
MIN_SHARE_OF_SAMPLES = 0.1


class Draft(NamedTuple):
    """Everything in it is model-written."""

    script: Script
    sequences: list[Steps]
    """The most typical first."""


def find_consensus(samples: Sequence[Steps], cleaner: Cleaner, count: int) -> Draft:
    cleaned = (without_repeats(cleaner.relevant(steps, MIN_RELEVANCE)) for steps in samples)
    usable = [cleaner.in_order(steps) for steps in cleaned if len(steps) >= MIN_STEPS]
    if len(usable) < MIN_SEQUENCES:
        raise Refusal(
            f'The model wrote too few lists of steps that fit "{cleaner.scenario}". Name an '
            'everyday activity, such as "making tea", or fine-tune the model for longer.'
        )
    records = as_records(cleaner.scenario, usable, prefix=f"{MODEL_WRITTEN}-")
    script = induce_script(records, cleaner.encoder)
    typical = dict.fromkeys(islice(typical_sequences(script, cleaner.encoder), 2 * count))
    return Draft(_agreed(script), list(typical)[:count])


def _agreed(script: Script) -> Script:
    """The steps of rare events become unassigned."""
    most = max(event.support for event in script.events)
    least = max(round(MIN_SHARE_OF_SAMPLES * script.sequence_count), readable_support(script), 2)
    return without_loose_ends(without_rare_events(script, min(least, most)))
