"""Mappings follow campaigns and scripts by themselves, and forget whoever is erased."""

from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet

from acquisition.models import Assignment, Item, Scenario, Sequence, Story
from acquisition.services.campaigns.flags import GATHERING_TIME
from acquisition.services.sequences import load_texts
from alignment.decisions.wording import stems
from loomcore.models import Job
from textmapping.crowd import ENTAILING, TYPING
from textmapping.models import Correction, Mapping, Paraphrase, Reference
from textmapping.services.mappings import MAP, request_mapping


def after_answer(assignment: Assignment, **_: Any) -> None:
    if assignment.story_id or assignment.campaign.task in (TYPING, ENTAILING):
        _refresh(assignment.item.scenario)


def after_script(scenario: Scenario, **_: Any) -> None:
    if scenario.stories.filter(included=True).exists():
        _refresh(scenario)


def after_change(scenarios: Iterable[Scenario], **_: Any) -> None:
    """What was left out may have taught the mapper, or stand in other stories' evidence."""
    for scenario in filter(_has_mappings, scenarios):
        request_mapping(scenario, delay=GATHERING_TIME)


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
    for model in (Paraphrase, Correction, Reference, Mapping):
        model.objects.filter(story__in=stories).delete()
    Mapping.objects.filter(story__scenario__in=quoting).update(entailments={})
    for scenario in Scenario.objects.filter(pk__in=quoting):
        _forget_patterns(scenario, erased)
    # This also mends what a job that is running now goes on to store.
    after_change({*scenarios, *Scenario.objects.filter(pk__in=quoting | taught)})


def _forget_patterns(scenario: Scenario, erased: list[str]) -> None:
    """A pattern is known by its verb. A choice of one that only they used then names none."""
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


def _has_mappings(scenario: Scenario) -> bool:
    running = Job.objects.filter(kind=MAP, subject=str(scenario.pk), state=Job.State.RUNNING)
    return Mapping.objects.filter(version__scenario=scenario).exists() or running.exists()


def _refresh(scenario: Scenario) -> None:
    if scenario.versions.filter(event_count__gt=0).exists():
        request_mapping(scenario, again=False, delay=GATHERING_TIME)
