"""Forgetting an erased contributor's stories, and the words of theirs that other stories quote."""

from typing import Any

from django.db.models import QuerySet

from acquisition.models import Item, Scenario, Sequence, Story
from acquisition.services.sequences import load_texts
from loomcore.language.words import folded_words
from textmapping.models import (
    Correction,
    Mapping,
    Paraphrase,
    Reference,
    StoryBranch,
    UnaidedMapping,
)
from textmapping.services.crowd_labels import ENTAILING
from textmapping.services.mappings import map_again

STEM_LENGTH = 3


def after_erasure(
    scenarios: list[Scenario],
    sequences: QuerySet[Sequence],
    stories: QuerySet[Story],
    steps: list[str],
    **_: Any,
) -> None:
    """Their steps and paraphrases may also stand in the evidence of other people's stories."""
    paraphrases = Paraphrase.objects.filter(story__in=stories)
    quoting = {*paraphrases.values_list("scenario", flat=True)}
    quoting.update(sequences.values_list("scenario", flat=True))
    erased = [*steps, *paraphrases.values_list("wording", flat=True)]
    # A story's corrections taught the mapper of each scenario that it was in then.
    taught = {*Correction.objects.filter(story__in=stories).values_list("scenario", flat=True)}
    for model in (Paraphrase, Correction, StoryBranch, Reference, Mapping, UnaidedMapping):
        model.objects.filter(story__in=stories).delete()
    Mapping.objects.filter(story__scenario__in=quoting).update(entailments={})
    for scenario in Scenario.objects.filter(pk__in=quoting):
        _forget_patterns(scenario, erased)
    # This also mends what a job that is running now goes on to store.
    map_again({*scenarios, *Scenario.objects.filter(pk__in=quoting | taught)})


def _forget_patterns(scenario: Scenario, erased: list[str]) -> None:
    """Takes the words that only the erased person used out of what quotes patterns."""
    left = [*load_texts(scenario).values(), *scenario.paraphrases.values_list("wording", flat=True)]
    others = set(folded_words(" ".join(left)))
    # Patterns hold lemmas, so "mixed" has to take "mix" with it.
    gone = {word[:STEM_LENGTH] for word in folded_words(" ".join(erased)) if word not in others}

    def is_erased(text: str | None) -> bool:
        return any(x not in others and x[:STEM_LENGTH] in gone for x in folded_words(text or ""))

    def cleaned(row: dict[str, Any]) -> dict[str, Any]:
        if pairs := row.get("words"):
            blanked = {key: [word, ""] for key, (word, other) in pairs.items() if is_erased(other)}
            row = row | {"words": pairs | blanked}
        return row | {"pattern": None} if is_erased(row.get("pattern")) else row

    for rows, field in (
        (Correction.objects.filter(scenario=scenario), "statements"),
        (Mapping.objects.filter(story__scenario=scenario), "crowd"),
        (Mapping.objects.filter(story__scenario=scenario), "model_labels"),
    ):
        for pk, statements in rows.values_list("pk", field):
            if (kept := list(map(cleaned, statements))) != statements:
                rows.filter(pk=pk).update(**{field: kept})
    items = Item.objects.filter(scenario=scenario, campaign__task=ENTAILING)
    for pk, content in items.values_list("pk", "content"):
        if (changed := cleaned(content)) != content:
            items.filter(pk=pk).update(content=changed, retired=True)
