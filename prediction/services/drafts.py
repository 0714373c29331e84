"""What each role may do with drafts. Only owners fine-tune, or include a draft in the data."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from acquisition.corpus.contents import FileContent, gather
from acquisition.corpus.identity import text_digest
from acquisition.corpus.names import name_key
from acquisition.models import Contributor, Scenario, Sequence, SequenceOrigin, Step
from acquisition.services.imports.corpus import import_corpus
from acquisition.services.inclusion import set_included
from alignment.formats.script_json import script_json
from alignment.formats.script_reading import parse_script
from alignment.services.versions import current_script
from loomcore.files.sources import Source
from loomcore.jobs.kinds import Store
from loomcore.jobs.queue import submit
from loomcore.language.words import folded_words
from loomcore.messages.progress import Progress
from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted
from loomcore.models import Job
from loomcore.services.roles import Role, grant
from loomcore.services.vectors import StoringEncoder
from prediction.formats.step_lists import model_written, scenario_name
from prediction.generator.comparison import Comparison, compare_scripts
from prediction.generator.consensus import Draft
from prediction.generator.generator import Generator
from prediction.generator.settings import (
    DEFAULT_COUNT,
    DEFAULT_SAMPLES,
    check_amounts,
)
from prediction.models import StoredDraft, TrainedGenerator
from prediction.predictors.extra import require_neural
from prediction.services.generators import delete_unused_folders, require_generator

MAY_VIEW = "prediction.view_storeddraft"
MAY_DRAFT = "prediction.add_storeddraft"
MAY_DELETE = "prediction.delete_storeddraft"
MAY_FINE_TUNE = "prediction.add_trainedgenerator"
MAY_INCLUDE = "acquisition.add_sequence"


def grant_to_roles() -> None:
    grant(Role.READ_ONLY, MAY_VIEW)
    grant(Role.REVIEWER, MAY_DRAFT, MAY_DELETE)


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


def find_draft(scenario: str) -> StoredDraft:
    return StoredDraft.objects.get(name_key=name_key(scenario))


def load_draft(stored: StoredDraft) -> Draft:
    script = parse_script(Source("The draft", stored.script.encode()), derive=False)
    return Draft(
        replace(script, scenario=stored.scenario), [tuple(steps) for steps in stored.sequences]
    )


def scenario_of(stored: StoredDraft) -> Scenario | None:
    return Scenario.objects.filter(name_key=stored.name_key).first()


def compare_with_crowd(draft: Draft, scenario: Scenario | None) -> Comparison | None:
    """None until the crowd has a script."""
    if not (scenario and (crowd := current_script(scenario))):
        return None
    return compare_scripts(draft.script, crowd, StoringEncoder(scenario.vector_collection))


def copies_of(stored: StoredDraft) -> QuerySet[Sequence]:
    """Those of its typical sequences that the project holds."""
    ids = [one.id for one in model_written(stored.scenario, map(tuple, stored.sequences))]
    return Sequence.objects.filter(scenario__name_key=stored.name_key, key__in=ids)


@transaction.atomic
def include_draft(stored: StoredDraft) -> int:
    """Its typical sequences join the scenario, marked as model-written. Returns how many did."""
    records = model_written(stored.scenario, map(tuple, stored.sequences))
    import_corpus(gather([FileContent("The draft", records)]))
    return set_included(copies_of(stored), True)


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


def after_erasure(
    contributor: Contributor | None, sequences: QuerySet[Sequence], steps: list[str], **signal: Any
) -> str | None:
    """A model that learned from this person goes, and so does every checkpoint."""
    going = list(contributor.generators.all()) if contributor else _fed_on(sequences)
    TrainedGenerator.objects.filter(pk__in=[trained.pk for trained in going]).delete()
    transaction.on_commit(delete_unused_folders)
    if steps and StoredDraft.objects.exists():
        _delete_drafts_that_repeat(_words(steps))
    return "Deleted the fine-tuned language model." if going else None


def _fed_on(sequences: QuerySet[Sequence]) -> list[TrainedGenerator]:
    """Those that may have learned from these imported sequences, or an earlier import of them."""
    names = set(sequences.values_list("scenario__name_key", flat=True))
    return [x for x in TrainedGenerator.objects.all() if names & set(map(name_key, x.scenarios))]


def _delete_drafts_that_repeat(erased: set[str]) -> None:
    """A model can learn a word that only one person wrote, such as a name."""

    repeated = {
        stored.pk: erased & _words(step.text for step, _ in load_draft(stored).script.placements())
        for stored in StoredDraft.objects.iterator()
    }
    only_theirs = set().union(*repeated.values())
    others = Step.objects.exclude(sequence__origin=SequenceOrigin.MODEL).order_by()
    for text in others.values_list("text", flat=True).iterator():
        if not only_theirs:
            break
        only_theirs -= _words([text])
    StoredDraft.objects.filter(pk__in=[x for x in repeated if repeated[x] & only_theirs]).delete()


def _words(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in folded_words(text)}


def after_renaming(scenario: Scenario, old_key: str, **signal: Any) -> None:
    """A draft that already has the new name stays the scenario's."""
    for trained in TrainedGenerator.objects.all():
        names = [scenario.name if name_key(x) == old_key else x for x in trained.scenarios]
        TrainedGenerator.objects.filter(pk=trained.pk).update(scenarios=names)
    drafts, key = StoredDraft.objects, scenario.name_key
    if key == old_key or not drafts.filter(name_key=key).exists():
        drafts.filter(name_key=old_key).update(scenario=scenario.name, name_key=key)
