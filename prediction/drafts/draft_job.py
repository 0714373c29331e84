"""The work of a drafting job."""

from django.db import transaction
from django.utils import timezone

from acquisition.corpus.names import name_key
from alignment.formats.script_json import script_json
from loomcore.jobs.kinds import Store
from loomcore.messages.progress import Progress
from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted
from loomcore.models import Job
from prediction.drafts.generators import require_generator
from prediction.generation.generator import Generator
from prediction.models import StoredDraft, TrainedGenerator


def draft(job: Job, report: Progress) -> Store:
    report(0, "Loading the language model")
    trained = require_generator()
    try:
        script, sequences = Generator(trained.folder).draft(**job.arguments, progress=report)
    except Refusal:
        with transaction.atomic():
            _still_current(trained)
        raise
    key = name_key(script.scenario)

    def store() -> str:
        values = {
            "scenario": script.scenario,
            "script": script_json(script).decode(),
            "event_count": len(script.events),
            "sequences": sequences,
            "knew_scenario": key in map(name_key, _still_current(trained).scenarios),
            "drafted_at": timezone.now(),
        }
        StoredDraft.objects.update_or_create(name_key=key, defaults=values)
        samples = counted(script.sequence_count, "model-written sequence")
        return f"{counted(len(script.events), 'event')} from {samples}"

    return store


def _still_current(trained: TrainedGenerator) -> TrainedGenerator:
    """Locked, so that an erasure either shows now or finds the stored draft."""
    same = TrainedGenerator.objects.select_for_update().filter(folder_name=trained.folder_name)
    if not (current := same.first()):
        raise Refusal("The language model was replaced or deleted meanwhile. Draft again.")
    return current
