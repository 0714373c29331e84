"""Measuring a script's stability: the request, the job, and the runs that are kept."""

import json
from datetime import timedelta

from acquisition.corpus.identity import text_digest
from acquisition.models import Scenario
from acquisition.services.variables import load_writers
from alignment.models import StoredResamples
from alignment.norms.stability import FRAGILE_BELOW, Resamples, Settings
from alignment.script.structure import Script
from alignment.services.reviews import require_review
from loomcore.jobs.kinds import Store
from loomcore.jobs.outcomes import outcome_of
from loomcore.jobs.queue import submit
from loomcore.messages.progress import Progress
from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted
from loomcore.models import Job

RESAMPLE = "resample"
WAIT_FOR_MORE_ANSWERS = timedelta(seconds=30)


def request_stability(scenario: Scenario, delay: timedelta = timedelta(0)) -> Job:
    return submit(RESAMPLE, scenario.pk, f"Measure the stability of {scenario.name}", delay=delay)


def measure_and_wait(scenario: Scenario, watch: Progress) -> None:
    """Measures unless the stored runs still apply."""
    if not load_resamples(scenario, require_review(scenario).script):
        outcome_of(request_stability(scenario), watch)


def keep_measuring(scenario: Scenario, script: Script) -> None:
    """After an alignment. A scenario whose stability was measured once keeps it up to date."""
    if StoredResamples.objects.filter(scenario=scenario).exclude(inputs=_inputs(script)).exists():
        request_stability(scenario, WAIT_FOR_MORE_ANSWERS)


def load_resamples(scenario: Scenario, script: Script) -> Resamples | None:
    """The stored runs, if they are of this script's sequences and settings. Edits don't matter."""
    stored = StoredResamples.objects.filter(scenario=scenario, inputs=_inputs(script)).first()
    return Resamples.unpack(stored.body) if stored else None


def measure(job: Job, report: Progress) -> Store:
    from alignment.norms.resampling import resample
    from loomcore.language.encoder import load_encoder

    if not (scenario := Scenario.objects.filter(pk=int(job.subject)).first()):
        raise Refusal("The scenario has been deleted.")
    script = require_review(scenario).script
    found = resample(script, load_encoder(), load_writers(scenario), report=report)

    def store() -> str:
        values = {"inputs": _inputs(script), "body": found.pack()}
        StoredResamples.objects.update_or_create(scenario=scenario, defaults=values)
        fragile = sum(share < FRAGILE_BELOW for share in found.stability(script).values())
        return f"Fragile: {fragile} of {counted(len(script.events), 'event')}"

    return store


def _inputs(script: Script) -> str:
    return text_digest(json.dumps([Settings.of(script), sorted(script.sequence_ids)]))
