"""The stories that contributors are asked about, and their answers as statements."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from acquisition.models import Campaign, Item, Scenario
from acquisition.services.campaigns.judgements import judge
from loomcore.messages.refusal import Refusal
from textmapping.corrections.statements import Compared, Labelled, dump_statements
from textmapping.services.stories import StoredStory, included_stories, stored_stories
from textmapping.stories.mentions import MentionKind

TYPING, ENTAILING = STORY_TASKS = "mention", "entailment"
KIND_PREFIX = "class:"
KNOWN_ITEMS = 10
MAX_STORIES = 200


def stories_to_ask_about(scenario: Scenario) -> Iterator[StoredStory]:
    """Loads the least certain stories, and the most reviewed ones to test people with."""
    mapped = included_stories().filter(scenario=scenario, mapping__version__isnull=False)
    if not mapped.exists():
        raise Refusal(f'"{scenario.name}" has no mapped stories yet. Map some first.')
    doubtful = mapped.order_by("mapping__certainty", "id")[:MAX_STORIES]
    reviewed = mapped.order_by("-mapping__confirmed_count", "id")[:KNOWN_ITEMS]
    ids = [pk for some in (doubtful, reviewed) for pk in some.values_list("id", flat=True)]
    return stored_stories(mapped.filter(pk__in=ids))


def statement_of(item: Item, label: str) -> Labelled | Compared:
    """Gives what this answer to the item says about its story."""
    content = item.content
    said = {"span": content["span"], "version": content.get("version")}
    if "word" in content:
        said |= {key: content.get(key) for key in ("type", "pattern", "words")}
        return Compared(**said, labels={content["word"]: label})
    if label.startswith(KIND_PREFIX):
        kind = MentionKind(label.removeprefix(KIND_PREFIX))
        return Labelled(**said, layer="events", type=None, kind=kind)
    return Labelled(**said, layer="events", type=label, kind=MentionKind.SCRIPT)


def crowd_statements(scenario: Scenario) -> dict[int, list[dict[str, Any]]]:
    """Judges each story's answers anew, so that excluded and erased ones drop out."""
    found = defaultdict(list)
    campaigns = Campaign.objects.filter(task__in=STORY_TASKS, items__scenario=scenario)
    for campaign in campaigns.distinct().order_by("id"):
        for one in sorted(judge(campaign).items, key=lambda judgement: judgement.item.pk):
            if one.item.scenario_id == scenario.pk and not (one.doubt or one.is_only_a_test):
                found[one.item.content["story"]].append(statement_of(one.item, one.label))
    return {story: dump_statements(statements) for story, statements in found.items()}


def reopen_items(scenario: Scenario, story_ids: Collection[int]) -> None:
    """Campaigns retire a story's items while it is in another scenario. This offers them again."""
    asked = Item.objects.filter(campaign__task__in=STORY_TASKS, campaign__scenarios=scenario)
    retired = asked.filter(scenario=scenario, retired=True).values_list("id", "content")
    back = [pk for pk, content in retired if content["story"] in story_ids]
    Item.objects.filter(pk__in=back).update(retired=False)
