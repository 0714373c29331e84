"""Asking for a language model to be fine-tuned, and for a draft."""

from acquisition.corpus.identity import text_digest
from acquisition.corpus.names import name_key
from loomcore.jobs.queue import submit
from loomcore.models import Job
from prediction.drafts.generators import require_generator
from prediction.extra import require_neural
from prediction.generation.examples import scenario_name
from prediction.generation.settings import (
    DEFAULT_COUNT,
    DEFAULT_SAMPLES,
    check_amounts,
)

DRAFT = "draft"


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
