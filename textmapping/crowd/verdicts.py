"""What contributors agree on, as statements about stories."""

from collections import defaultdict
from typing import Any

from acquisition.campaigns.tasks import TASKS
from acquisition.models import Campaign, Scenario
from acquisition.services.campaigns.judgements import judge
from textmapping.corrections.statements import Statement, dump_statements
from textmapping.crowd.story_task import StoryChoiceTask


def crowd_statements(scenario: Scenario) -> dict[int, list[dict[str, Any]]]:
    """By story. They are worked out anew each time, so excluded and erased answers drop out."""
    tasks = {name: task for name, task in TASKS.items() if isinstance(task, StoryChoiceTask)}
    found: dict[int, list[Statement]] = defaultdict(list)
    campaigns = Campaign.objects.filter(task__in=tasks, items__scenario=scenario)
    for campaign in campaigns.distinct().order_by("id"):
        for one in sorted(judge(campaign).items, key=lambda judgement: judgement.item.pk):
            if one.item.scenario_id == scenario.pk and not (one.doubt or one.is_only_a_test):
                statement = tasks[campaign.task].statement(one.item, one.label)
                found[one.item.content["story"]].append(statement)
    return {story: dump_statements(statements) for story, statements in found.items()}
