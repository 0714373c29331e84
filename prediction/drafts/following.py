"""The generator and the drafts follow an erasure, and a scenario's new name."""

import re
from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from acquisition.corpus.names import name_key
from acquisition.models import Contributor, Scenario, Sequence, Step
from prediction.drafts.generators import delete_unused_folders
from prediction.models import StoredDraft, TrainedGenerator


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
    from prediction.drafts.using import load_draft

    repeated = {
        stored.pk: erased & _words(step.text for step, _ in load_draft(stored).script.placements())
        for stored in StoredDraft.objects.iterator()
    }
    only_theirs = set().union(*repeated.values())
    others = Step.objects.exclude(sequence__origin=Sequence.Origin.MODEL).order_by()
    for text in others.values_list("text", flat=True).iterator():
        if not only_theirs:
            break
        only_theirs -= _words([text])
    StoredDraft.objects.filter(pk__in=[x for x in repeated if repeated[x] & only_theirs]).delete()


def _words(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in re.findall(r"\w+", text.casefold())}


def after_renaming(scenario: Scenario, old_key: str, **signal: Any) -> None:
    """A draft that already has the new name stays the scenario's."""
    for trained in TrainedGenerator.objects.all():
        names = [scenario.name if name_key(x) == old_key else x for x in trained.scenarios]
        TrainedGenerator.objects.filter(pk=trained.pk).update(scenarios=names)
    drafts, key = StoredDraft.objects, scenario.name_key
    if key == old_key or not drafts.filter(name_key=key).exists():
        drafts.filter(name_key=old_key).update(scenario=scenario.name, name_key=key)
