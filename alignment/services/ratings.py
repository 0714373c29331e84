"""The ratings that campaigns have collected for a script's events, and what keeps them valid."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db.models import QuerySet

from acquisition.models import Assignment, Campaign, Item, Scenario, Step, Wording
from alignment.norms.ratings import HIGHEST, LOWEST, SCALES, Rating, Ratings, label_key, summarise
from alignment.script.labels import shorten
from alignment.script.structure import Script
from alignment.services.versions import current_script, current_scripts

COUNTING = Assignment.objects.filter(included=True, visit__erased=False, visit__left_out="")
RATED_ITEMS = Item.objects.filter(campaign__task__in=SCALES)


class Answer(NamedTuple):
    scenario: int
    scale: str
    wording: int
    rating: Rating


class ScenarioRatings(NamedTuple):
    """What one campaign has collected for one scenario, as its script stands."""

    scenario: Scenario
    script: Script
    ratings: Ratings
    set_aside: int
    """The number of ratings whose label no event has any more."""


def load_ratings(scenario: Scenario, script: Script) -> list[Ratings]:
    """The ratings of all campaigns for any version of the scenario's script, in two queries.

    A scale on which none of this script's labels was rated is left out.
    """
    answers = _answers(COUNTING.filter(item__scenario=scenario, campaign__task__in=SCALES))
    wordings = Wording.objects.in_bulk({one.wording for one in answers})
    found = (
        _summary(scale, script, [one for one in answers if one.scale == scale], wordings)
        for scale in SCALES
    )
    return [ratings for ratings in found if ratings.by_event]


def campaign_ratings(campaign: Campaign) -> list[ScenarioRatings]:
    by_scenario: dict[int, list[Answer]] = defaultdict(list)
    for one in _answers(COUNTING.filter(campaign=campaign)):
        by_scenario[one.scenario].append(one)
    wordings, found = campaign.wordings.in_bulk(), []
    for scenario, script in current_scripts(Scenario.objects.filter(pk__in=by_scenario)):
        own = by_scenario[scenario.pk]
        ratings = _summary(campaign.task, script, own, wordings)
        found.append(ScenarioRatings(scenario, script, ratings, len(own) - len(_of(script, own))))
    return found


def has_rated_labels(scenario: Scenario, **_: Any) -> bool:
    """Whether a realignment must keep the labels, as new ones would need new ratings."""
    return RATED_ITEMS.filter(scenario=scenario, assignments__isnull=False).exists()


def after_erasure(scenarios: list[Scenario], steps: list[str], **_: Any) -> None:
    """Drops the keys of labels that only the erased steps had: a guess could be checked by one."""
    erased = _keys_of(steps)
    for scenario in scenarios:
        if items := list(RATED_ITEMS.filter(scenario=scenario, key__in=erased)):
            kept = _keys_in_use(scenario)
            for item in (one for one in items if one.key not in kept):
                item.key, item.content, item.retired = f"erased-{item.pk}", {"label": ""}, True
                item.save(update_fields=["key", "content", "retired"])


def _keys_in_use(scenario: Scenario) -> set[str]:
    texts = Step.objects.filter(sequence__scenario=scenario).values_list("text", flat=True)
    events = script.events if (script := current_script(scenario)) else ()
    return _keys_of(texts) | {label_key(event.label) for event in events}


def _keys_of(steps: Iterable[str]) -> set[str]:
    return {label_key(shorten(text)) for text in set(steps) if text}


def _answers(assignments: QuerySet[Assignment]) -> list[Answer]:
    rows = assignments.exclude(label="").order_by("answered_at", "id")
    names = "item__scenario", "campaign__task", "visit__wording", "visit__contributor", "item__key"
    return [
        Answer(scenario, scale, wording, Rating(rater, key, int(value)))
        for scenario, scale, wording, rater, key, value in rows.values_list(*names, "label")
    ]


def _of(script: Script, answers: list[Answer]) -> list[Answer]:
    keys = {label_key(event.label) for event in script.events}
    return [one for one in answers if one.rating.label in keys]


def _summary(
    scale: str, script: Script, answers: list[Answer], wordings: dict[int, Wording]
) -> Ratings:
    """Campaigns may word or translate the question differently. Then each wording is quoted."""
    seen = sorted({one.wording for one in _of(script, answers)})
    questions = dict.fromkeys(_question(wordings[pk], script.scenario) for pk in seen)
    return summarise(scale, " / ".join(questions), script, (one.rating for one in answers))


def _question(wording: Wording, scenario: str) -> str:
    ends = f"{LOWEST} = {wording.say('lowest')}, {HIGHEST} = {wording.say('highest')}"
    return f"{wording.say('scale', scenario=scenario)} ({ends})"
