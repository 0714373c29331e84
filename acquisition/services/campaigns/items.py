"""Keeping a campaign stocked with the items that its task proposes."""

from itertools import chain

from django.db import transaction

from acquisition.campaigns.tasks import Proposal, task_named
from acquisition.models import Campaign, Item, Scenario
from acquisition.services.campaigns.places import lock_campaign

KNOWN_ITEMS_IN_SCENARIO = 10

Proposals = dict[Scenario, list[Proposal]]


def propose_items(campaign: Campaign) -> Proposals:
    task = task_named(campaign.task)
    return {one: list(task.propose(one, campaign.items_each)) for one in campaign.scenarios.all()}


@transaction.atomic
def stock_items(campaign: Campaign, proposals: Proposals) -> None:
    """Replace the items that nobody has been given with the best proposals."""
    lock_campaign(campaign.pk)
    campaign.refresh_from_db(fields=["items_each"])
    scenarios = list(campaign.scenarios.all())
    campaign.items.exclude(scenario__in=scenarios).update(retired=True)
    stocked = {one.pk: one for one in scenarios if one in proposals}
    items = campaign.items.filter(scenario__in=stocked)
    items.filter(assignments=None, known_answer="", owner_answer="").delete()
    proposed = {(pk, one.key) for pk, scenario in stocked.items() for one in proposals[scenario]}
    retired = items.filter(retired=True).values_list("id", "scenario", "key")
    items.filter(pk__in=[row[0] for row in retired if row[1:] in proposed]).update(retired=False)
    kept: dict[int, list[Item]] = {pk: [] for pk in stocked}
    for item in items:
        kept[item.scenario_id].append(item)
    additions = (_additions(campaign, x, kept[pk], proposals[x]) for pk, x in stocked.items())
    Item.objects.bulk_create(chain.from_iterable(additions))


def _additions(
    campaign: Campaign, scenario: Scenario, kept: list[Item], proposals: list[Proposal]
) -> list[Item]:
    keys = {item.key for item in kept}
    new = list({one.key: one for one in proposals if one.key not in keys}.values())
    additions = []
    for known, wanted in ((False, campaign.items_each), (True, KNOWN_ITEMS_IN_SCENARIO)):
        have = sum(bool(item.known_answer) == known and not item.retired for item in kept)
        fitting = (one for one in new if bool(one.known_answer) == known)
        additions += [
            Item(campaign=campaign, scenario=scenario, rank=rank, **one._asdict())
            for rank, one in zip(range(have, wanted), fitting, strict=False)
        ]
    return additions
