"""A scenario's language: the one that an owner chose, its campaigns', or else the detected one."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from django.db import transaction

from acquisition.corpus.language_tags import chosen_tag
from acquisition.models import Campaign, LanguageSource, Scenario, Step, Story
from acquisition.services.scenarios import lock_scenario, mark_changed
from loomcore.language.languages import (
    ENGLISH,
    MIN_OTHERS,
    SEVERAL,
    base_of,
    common_language,
    is_english,
    language_name,
    language_of,
    main_language,
)

WRITING_TASKS = ("steps", "story")
ANSWERS_READ = 50


class ScenarioLanguage(NamedTuple):
    tag: str
    source: LanguageSource

    @property
    def name(self) -> str:
        return language_name(self.tag)

    def __str__(self) -> str:
        return f"{self.name[0].upper()}{self.name[1:]} ({self.source.label})"


UNKNOWN = ScenarioLanguage(ENGLISH, LanguageSource.DEFAULT)


class Writing(NamedTuple):
    """A sequence or a story, with the language in which a campaign asked for it, if any."""

    asked_in: str | None
    parts: list[str]


def language_of_scenario(scenario: Scenario) -> str:
    return languages_of([scenario])[scenario.pk].tag


def languages_of(scenarios: Iterable[Scenario]) -> dict[int, ScenarioLanguage]:
    """Each scenario's language by its id, in four queries at most. Nothing is stored.

    It is that of the included sequences. Stories and campaigns with no answers tell it only while
    there are none, so that neither changes how a script is aligned.
    """
    rows = Scenario.objects.filter(pk__in=[one.pk for one in scenarios])
    known = {row.pk: _stored(row) for row in rows}
    found = {pk: language for pk, language in known.items() if language}
    for read in (_sequences, _stories, _campaigns):
        if unknown := known.keys() - found.keys():
            found |= {pk: _language_of(writings) for pk, writings in read(unknown).items()}
    return dict.fromkeys(known, UNKNOWN) | found


def language_of_stories(scenario: Scenario) -> str:
    """That of its included stories, which may differ from that of its sequences."""
    stories = _stories([scenario.pk]).get(scenario.pk)
    return _language_of(stories).tag if stories else language_of_scenario(scenario)


@transaction.atomic
def choose_language(scenario: Scenario, language: str) -> None:
    """Set the language, or with "auto" or nothing leave it to the campaigns and the answers.

    If that changes it, the script is out of date. It stays as it is until it is realigned.
    """
    tag = chosen_tag(language) or ""
    lock_scenario(scenario)
    before = language_of_scenario(scenario)
    Scenario.objects.filter(pk=scenario.pk).update(chosen_language=tag)
    if language_of_scenario(scenario) != before:
        mark_changed(scenario)
    scenario.refresh_from_db(fields=["chosen_language", "revision"])


def language_warnings(campaign: Campaign) -> list[str]:
    """What to tell an owner whose contributors write in another language than they are asked in."""
    latest = campaign.assignments.filter(included=True, answered_at__isnull=False).order_by("-id")
    answers = latest.select_related("story").prefetch_related("sequence__steps")[:ANSWERS_READ]
    texts = [one.story.text for one in answers if one.story]
    texts += [" ".join(x.text for x in one.sequence.steps.all()) for one in answers if one.sequence]
    asked = base_of(campaign.language)
    # The detector can't confirm a language that it doesn't know.
    if asked == SEVERAL or language_name(asked) == asked:
        return []
    return [
        f"The language is {language_name(asked)}, but {count} of the latest {len(texts)} answers "
        f"are in {language_name(tag)}. Change it in the settings, or exclude those answers."
        for tag, count in Counter(map(language_of, texts)).most_common()
        if tag and tag != asked and count >= MIN_OTHERS
    ]


def remember_language(scenario: Scenario, language: ScenarioLanguage) -> None:
    """Spare later readers the detection. `scenario.revision` must date from before it."""
    if language.source != LanguageSource.CHOSEN:
        Scenario.objects.filter(pk=scenario.pk).update(
            found_language={"revision": scenario.revision, **language._asdict()}
        )


def _stored(scenario: Scenario) -> ScenarioLanguage | None:
    if scenario.chosen_language:
        return ScenarioLanguage(scenario.chosen_language, LanguageSource.CHOSEN)
    if (found := scenario.found_language).get("revision") == scenario.revision:
        return ScenarioLanguage(found["tag"], LanguageSource(found["source"]))
    return None


def _language_of(writings: list[Writing]) -> ScenarioLanguage:
    by_origin = defaultdict(list)
    for asked_in, parts in writings:
        by_origin[asked_in].append(parts)
    imported = by_origin.pop(None, [])
    # English is every campaign's default, so what most people wrote counts for more than that.
    # A few strays are flagged, and change nothing.
    tags = {
        (main_language(own) or ENGLISH) if tag and is_english(tag) else str(tag)
        for tag, own in by_origin.items()
    }
    if imported and (not tags or main_language(imported)):
        tags.add(common_language(imported))
    bases = set(map(base_of, tags))
    regional = tags - bases
    tag = SEVERAL if len(bases) > 1 else min(regional if len(regional) == 1 else bases)
    is_as_asked = bases == {base_of(asked) for asked in by_origin if asked}
    return ScenarioLanguage(
        tag, LanguageSource.CAMPAIGN if is_as_asked else LanguageSource.DETECTED
    )


def _sequences(scenarios: Collection[int]) -> dict[int, list[Writing]]:
    steps = Step.objects.filter(sequence__scenario__in=scenarios, sequence__included=True)
    rows = steps.order_by("sequence_id", "position").values_list(
        "sequence", "sequence__scenario", "sequence__assignment__visit__wording__language", "text"
    )
    found = defaultdict(list)
    for (_, scenario, asked_in), group in groupby(rows.iterator(), itemgetter(0, 1, 2)):
        found[scenario].append(Writing(asked_in, [text for *_, text in group]))
    return found


def _stories(scenarios: Collection[int]) -> dict[int, list[Writing]]:
    stories = Story.objects.filter(scenario__in=scenarios, included=True)
    found = defaultdict(list)
    for scenario, asked_in, text in stories.values_list(
        "scenario", "assignment__visit__wording__language", "text"
    ):
        found[scenario].append(Writing(asked_in, [text]))
    return found


def _campaigns(scenarios: Collection[int]) -> dict[int, list[Writing]]:
    campaigns = Campaign.objects.filter(scenarios__in=scenarios, task__in=WRITING_TASKS)
    found = defaultdict(list)
    for scenario, asked_in in campaigns.values_list("scenarios", "language"):
        found[scenario].append(Writing(asked_in, []))
    return found
