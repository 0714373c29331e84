"""Which of a project's stories stay unmapped for their language, and why."""

from collections.abc import Iterable

from django.db.models import QuerySet

from acquisition.models import Scenario, Story
from acquisition.services.languages import language_of_scenario
from alignment.services.versions import release_version
from loomcore.language.languages import ENGLISH, is_english
from textmapping.services.scripts import load_types
from textmapping.services.stories import included_stories
from textmapping.stories.english import (
    Foreign,
    NotEnglish,
    foreign_language,
    left_out,
    refuse_foreign,
    require_english,
)

TASK = "Mapping"
STAY_UNMAPPED = ", so these stay unmapped"


def foreign_stories(stories: QuerySet[Story]) -> dict[int, Foreign]:
    """Those whose own text shows another language, by their ids."""
    rows = stories.order_by("id").values_list("id", "key", "text").iterator()
    told = ((pk, key, foreign_language(text)) for pk, key, text in rows)
    return {pk: Foreign(f'the story "{key}"', language) for pk, key, language in told if language}


def unmapped_note(foreign: Iterable[Foreign]) -> str:
    """What follows a job's outcome, if it has left something out."""
    found = list(foreign)
    return f". {left_out(TASK, found, STAY_UNMAPPED)}" if found else ""


def require_mappable(scenario: Scenario | None) -> None:
    """Refuses a person's request if the language leaves nothing to map."""
    if scenario and (version := release_version(scenario)):
        if script := load_types(version).script:
            require_english(TASK, script)
    elif scenario:
        refuse_foreign(TASK, f'the scenario "{scenario.name}"', language_of_scenario(scenario))
    stories = included_stories().filter(scenario=scenario)
    texts = stories.values_list("text", flat=True)
    if texts.exists() and all(map(foreign_language, texts.iterator())):
        raise NotEnglish(left_out(TASK, list(foreign_stories(stories).values()), ""))


def why_unmapped(story: Story) -> str:
    """The reason, if it is the language of the story or of its scenario."""
    found = Foreign("this story", foreign_language(story.text) or ENGLISH)
    if is_english(found.language) and story.scenario:
        found = Foreign("its scenario", language_of_scenario(story.scenario))
    return "" if is_english(found.language) else left_out(TASK, [found], "")
