"""The project's drafts: writing, comparing and deleting them, and including their sequences."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from acquisition.corpus.cleaning import name_key
from acquisition.corpus.identity import text_digest
from acquisition.models import Scenario, Sequence, SequenceOrigin, Step
from acquisition.services.languages import language_of_scenario
from loomcore.files.sources import Source
from loomcore.jobs.kinds import Store
from loomcore.jobs.queue import submit
from loomcore.language.words import folded_words
from loomcore.messages.progress import Progress
from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted
from loomcore.models import Job
from loomcore.services.roles import Role, grant
from prediction.formats.step_lists import OWN_MODEL, english_name, model_written
from prediction.generator.settings import DEFAULT_COUNT, DEFAULT_SAMPLES, check_amounts
from prediction.models import DraftedSequence, StoredDraft
from prediction.predictors.extra import require_neural
from prediction.services.generators import lock_generator, require_generator
from textmapping.stories.english import refuse_foreign

if TYPE_CHECKING:
    from prediction.generator.comparison import DraftComparison
    from prediction.generator.consensus import Draft

MAY_VIEW = "prediction.view_storeddraft"
MAY_DRAFT = "prediction.add_storeddraft"
MAY_DELETE = "prediction.delete_storeddraft"
MAY_INCLUDE = "acquisition.add_sequence"
DRAFT = "draft"
KNEW_SCENARIO = (
    "The model learned from this scenario's own sequences, so the comparison flatters it. For a "
    "fair one, fine-tune with the scenario left out and draft again."
)
MAY_KNOW_CORPUS = (
    "The chat model saw none of the project's sequences. If they come from a public corpus, it "
    "may have learned from them."
)


def grant_to_roles() -> None:
    """Reviewers may draft, but only owners fine-tune or include a draft in the data."""
    grant(Role.READ_ONLY, MAY_VIEW)
    grant(Role.REVIEWER, MAY_DRAFT, MAY_DELETE)


def find_draft(scenario: str) -> StoredDraft:
    return StoredDraft.objects.get(name_key=name_key(scenario))


def load_draft(stored: StoredDraft) -> "Draft":
    from alignment.formats.script_reading import parse_script
    from prediction.generator.consensus import Draft

    script = parse_script(Source("The draft", stored.script.encode()), derive=False)
    return Draft(
        replace(script, scenario=stored.scenario), [tuple(steps) for steps in stored.sequences]
    )


def scenario_of(stored: StoredDraft) -> Scenario | None:
    return Scenario.objects.filter(name_key=stored.name_key).first()


def compare_with_crowd(stored: StoredDraft) -> "DraftComparison | None":
    """Compare the draft with the script as it stands, or return None if no person is in one.

    The result is never stored, so erasure has nothing to follow.
    """
    from acquisition.services.variables import load_writers
    from alignment.services.norms import corrections_in
    from alignment.services.reviews import load_review
    from loomcore.services.vectors import StoringEncoder
    from prediction.generator.comparison import compare_scripts
    from prediction.generator.joining import peoples_events

    scenario = scenario_of(stored)
    if not (scenario and (review := load_review(scenario)) and peoples_events(review.script)):
        return None
    cautions = [KNEW_SCENARIO] if stored.knew_scenario else []
    cautions += [MAY_KNOW_CORPUS] if stored.chat_model else []
    return compare_scripts(
        load_draft(stored).script,
        review.script,
        StoringEncoder(scenario.vector_collection),
        load_writers(scenario),
        cautions=cautions,
        corrections=corrections_in(review),
    )


def copies_of(stored: StoredDraft) -> QuerySet[Sequence]:
    """Find those of the draft's typical sequences that the project holds."""
    ids = [one.id for one in model_written(stored.scenario, map(tuple, stored.sequences))]
    return Sequence.objects.filter(scenario__name_key=stored.name_key, key__in=ids)


def request_draft(
    scenario: str, *, count: int = DEFAULT_COUNT, samples: int = DEFAULT_SAMPLES, seed: int = 0
) -> Job:
    """Queue a drafting job. Its result replaces the scenario's earlier draft."""
    name = english_name(scenario)
    if known := Scenario.objects.filter(name_key=name_key(name)).first():
        refuse_foreign(OWN_MODEL, f'the scenario "{name}"', language_of_scenario(known))
    check_amounts(count, samples)
    require_neural("Drafting")
    require_generator()
    arguments = {"scenario": name, "count": count, "samples": samples, "seed": seed}
    return submit(DRAFT, text_digest(name_key(name)), f'Draft "{name}"', arguments)


def draft(job: Job, report: Progress) -> Store:
    """Run a drafting job."""
    from prediction.generator.generator import Generator

    report(0, "Loading the language model")
    trained = require_generator()
    try:
        written = Generator(trained.folder).draft(**job.arguments, progress=report)
    except Refusal:
        with transaction.atomic():
            lock_generator(trained)
        raise

    def store() -> str:
        known = map(name_key, lock_generator(trained).scenarios)
        return store_draft(written, knew_scenario=name_key(written.script.scenario) in known)

    return store


def store_draft(draft: "Draft", *, knew_scenario: bool = False, chat_model: str = "") -> str:
    """Replace the scenario's draft, and return a line about the new one."""
    from alignment.formats.script_json import script_json

    script = draft.script
    values = {
        "scenario": script.scenario,
        "script": script_json(script).decode(),
        "event_count": len(script.events),
        "sequences": draft.sequences,
        "knew_scenario": knew_scenario,
        "chat_model": chat_model,
        "drafted_at": timezone.now(),
    }
    StoredDraft.objects.update_or_create(name_key=name_key(script.scenario), defaults=values)
    samples = counted(script.sequence_count, "model-written sequence")
    return f"{counted(len(script.events), 'event')} from {samples}"


@transaction.atomic
def include_draft(stored: StoredDraft) -> int:
    """Add the draft's typical sequences to its scenario as model-written, and count them."""
    from acquisition.corpus.contents import FileContent, gather
    from acquisition.services.imports.corpus import import_corpus
    from acquisition.services.inclusion import set_included

    records = model_written(stored.scenario, map(tuple, stored.sequences))
    import_corpus(gather([FileContent("The draft", records)]))
    if model := load_draft(stored).model:
        credits = [DraftedSequence(sequence=one, model=model) for one in copies_of(stored)]
        DraftedSequence.objects.bulk_create(credits, ignore_conflicts=True)
    return set_included(copies_of(stored), True)


def models_behind(sequences: QuerySet[Sequence]) -> list[str]:
    """Name the models that wrote those of the sequences which were included from drafts."""
    credits = DraftedSequence.objects.filter(sequence__in=sequences.values("pk"))
    return sorted(credits.values_list("model", flat=True).distinct())


def delete_draft(draft_id: int) -> None:
    StoredDraft.objects.filter(pk=draft_id).delete()


def after_renaming(scenario: Scenario, old_key: str, **signal: Any) -> None:
    """The scenario's draft takes the new name, unless another draft has it already."""
    drafts, key = StoredDraft.objects, scenario.name_key
    if key == old_key or not drafts.filter(name_key=key).exists():
        drafts.filter(name_key=old_key).update(scenario=scenario.name, name_key=key)


def after_erasure(steps: list[str], **signal: Any) -> None:
    """Delete the drafts that repeat a word which only this person wrote, such as a name.

    A chat model was shown nobody's text, so its drafts stay.
    """
    generated = StoredDraft.objects.filter(chat_model="")
    if not (steps and generated.exists()):
        return
    erased = _words(steps)
    repeated = {
        stored.pk: erased & _words(step.text for step, _ in load_draft(stored).script.placements())
        for stored in generated.iterator()
    }
    only_theirs = set().union(*repeated.values())
    others = Step.objects.exclude(sequence__origin=SequenceOrigin.MODEL).order_by()
    for text in others.values_list("text", flat=True).iterator():
        if not only_theirs:
            break
        only_theirs -= _words([text])
    generated.filter(pk__in=[x for x in repeated if repeated[x] & only_theirs]).delete()


def _words(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in folded_words(text)}
