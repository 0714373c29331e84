"""Forgetting an erased contributor's stories, and the words of theirs that other stories quote."""

from typing import Any

from django.db.models import QuerySet

from acquisition.models import Item, Scenario, Sequence, Story
from acquisition.services.sequences import load_texts
from alignment.decisions.wording import stems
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
    """Takes out the verbs that only the erased person used, by which patterns are known."""
    left = [*load_texts(scenario).values(), *scenario.paraphrases.values_list("wording", flat=True)]
    gone = stems(" ".join(erased)) - stems(" ".join(left))

    def without_verb(row: dict[str, Any]) -> dict[str, Any]:
        verb = (row.get("pattern") or "").removeprefix("not ").partition(" ")[0]
        return row | {"pattern": None} if stems(verb) & gone else row

    for rows, field in (
        (Correction.objects.filter(scenario=scenario), "statements"),
        (Mapping.objects.filter(story__scenario=scenario), "crowd"),
    ):
        for pk, statements in rows.values_list("pk", field):
            if (kept := list(map(without_verb, statements))) != statements:
                rows.filter(pk=pk).update(**{field: kept})
    items = Item.objects.filter(scenario=scenario, campaign__task=ENTAILING)
    for pk, content in items.values_list("pk", "content"):
        if (changed := without_verb(content)) != content:
            items.filter(pk=pk).update(content=changed, retired=True)
