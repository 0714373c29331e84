"""The mentions that contributors are asked about."""

from collections.abc import Collection, Iterator

from acquisition.campaigns.choice_task import Passage
from acquisition.models import Item, Scenario
from loomcore.messages.refusal import Refusal
from textmapping.corrections.tokens import passage_around
from textmapping.services.stories import StoredStory, included_stories, stored_stories

KNOWN_ITEMS = 10
MAX_STORIES = 200


def stories_to_ask_about(scenario: Scenario) -> Iterator[StoredStory]:
    """The least certain ones, and those with the most confirmed labels to test people with."""
    mapped = included_stories().filter(scenario=scenario, mapping__version__isnull=False)
    if not mapped.exists():
        raise Refusal(f'"{scenario.name}" has no mapped stories yet. Map some first.')
    doubtful = mapped.order_by("mapping__certainty", "id")[:MAX_STORIES]
    reviewed = mapped.order_by("-mapping__confirmed_count", "id")[:KNOWN_ITEMS]
    ids = [pk for some in (doubtful, reviewed) for pk in some.values_list("id", flat=True)]
    return stored_stories(mapped.filter(pk__in=ids))


def prefetch_stories(items: Collection[Item]) -> None:
    """An item's material: its story, or False if that has been left out or moved."""
    stories = included_stories().filter(pk__in={item.content["story"] for item in items})
    found = {(one.row.scenario_id, one.row.pk): one for one in stored_stories(stories)}
    for item in items:
        item.material = found.get((item.scenario_id, item.content["story"]), False)


def passage(title: str, stored: StoredStory, span: list[int], before: int = 0) -> Passage:
    return Passage(title, *passage_around(stored.row.text, span[0], span[1], before))
