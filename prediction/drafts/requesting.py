"""Asking for a language model to be fine-tuned, and for a draft."""

from collections.abc import Collection
from dataclasses import asdict, replace
from pathlib import Path

from django.db.models import QuerySet

from acquisition.corpus.identity import text_digest
from acquisition.corpus.names import name_key
from acquisition.models import Scenario, Sequence
from loomcore.jobs.queue import submit
from loomcore.messages.refusal import Refusal
from loomcore.models import Job
from prediction.drafts.generators import require_generator
from prediction.extra import require_neural
from prediction.generation.examples import scenario_name
from prediction.generation.settings import (
    DEFAULT_COUNT,
    DEFAULT_SAMPLES,
    Training,
    check_amounts,
    is_folder,
)

FINE_TUNE, DRAFT = "fine-tune", "draft"


def peoples_sequences() -> QuerySet[Sequence]:
    return Sequence.objects.filter(included=True).exclude(origin=Sequence.Origin.MODEL)


def request_fine_tuning(how: Training, leave_out: Collection[Scenario] = ()) -> Job:
    """Leave a scenario out to see how its draft would be if nobody had described it."""
    require_neural("Fine-tuning")
    if not peoples_sequences().exclude(scenario__in=leave_out).exists():
        raise Refusal("There are no sequences to learn from. Import or collect some first.")
    if is_folder(how.base):  # The worker may run in another folder.
        how = replace(how, base=str(Path(how.base).resolve()))
    arguments = {"training": asdict(how), "leave_out": sorted(one.pk for one in leave_out)}
    return submit(FINE_TUNE, "project", "Fine-tune the language model", arguments)


def request_draft(
    scenario: str, *, count: int = DEFAULT_COUNT, samples: int = DEFAULT_SAMPLES, seed: int = 0
) -> Job:
    """Once it is done, it takes the place of the scenario's earlier draft."""
    name = scenario_name(scenario)
    check_amounts(count, samples)
    require_neural("Drafting")
    require_generator()
    arguments = {"scenario": name, "count": count, "samples": samples, "seed": seed}
    return submit(DRAFT, text_digest(name_key(name)), f'Draft "{name}"', arguments)
