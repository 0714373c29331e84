"""Stocking a campaign with items, and holding, filling and freeing their places exactly.

An item's `taken` counts its held and filled places. Whoever changes a place first takes the
campaign's lock, and keeps it until the transaction ends.
"""

from collections import Counter
from datetime import datetime, timedelta
from itertools import chain

from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from acquisition.campaigns.choice_task import choice_task_of, opinion_task_of
from acquisition.campaigns.tasks import Proposal, task_named
from acquisition.models import Assignment, Campaign, Item, PlaceState, Scenario

# Written out, as building it costs more than running it, twice for each contributor.
LOCK = f"SELECT 1 FROM {Campaign._meta.db_table} WHERE id = %s FOR NO KEY UPDATE"
ITEMS = Item.objects.select_related("scenario").only("known_answer", "scenario__name")
OPEN_ITEMS = ITEMS.filter(known_answer="", retired=False)
KNOWN_ITEMS_IN_SCENARIO = 10

Proposals = dict[Scenario, list[Proposal]]


def lock_campaign(campaign_id: int) -> None:
    # On SQLite the transaction already holds the only write lock.
    if connection.features.has_select_for_update:
        with connection.cursor() as cursor:
            cursor.execute(LOCK, [campaign_id])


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
    if opinion_task_of(campaign):
        items.update(retired=True)  # Those that are still proposed come back next.
    retired = items.filter(retired=True).values_list("id", "scenario", "key")
    items.filter(pk__in=[row[0] for row in retired if row[1:] in proposed]).update(retired=False)
    kept: dict[int, list[Item]] = {pk: [] for pk in stocked}
    for item in items:
        kept[item.scenario_id].append(item)
    additions = (_additions(campaign, x, kept[pk], proposals[x]) for pk, x in stocked.items())
    Item.objects.bulk_create(chain.from_iterable(additions))


def hold_end(campaign: Campaign) -> datetime:
    return timezone.now() + timedelta(minutes=campaign.hold_minutes)


def has_room(campaign: Campaign) -> bool:
    return _with_room(campaign).exists() or _expired(campaign).exists()


def fills_one_by_one(campaign: Campaign) -> bool:
    """Whether items fill one by one and not evenly, as a judgement is of little use alone."""
    return bool(choice_task_of(campaign))


def next_items(campaign: Campaign) -> list[Item]:
    """As many items with room as one person does, or all that have room."""
    expire_holds(campaign)
    order = ["-taken" if fills_one_by_one(campaign) else "taken"]
    if opinion_task_of(campaign):
        order.append("scenario_id")  # A scenario's means compare best if the same people gave them.
    return list(_with_room(campaign).order_by(*order, "rank", "id")[: campaign.tasks_each])


def hold_items(campaign: Campaign) -> list[Item]:
    """Take a place in each of the next items."""
    if items := next_items(campaign):
        Item.objects.filter(pk__in=[item.pk for item in items]).update(taken=F("taken") + 1)
    return items


def claim_place(campaign: Campaign, item_id: int) -> PlaceState:
    """Take a place for an answer that holds none, or else make it surplus."""
    expire_holds(campaign)
    return PlaceState.FILLED if _take(campaign, item_id) else PlaceState.SURPLUS


def expire_holds(campaign: Campaign) -> None:
    release(campaign, _expired(campaign))


def release(campaign: Campaign, assignments: QuerySet[Assignment]) -> None:
    """Free these assignments' places. A surplus answer gets a freed place first."""
    if not (rows := list(assignments.values_list("item_id", "place"))):
        return
    assignments.update(place=PlaceState.NONE, held_until=None)
    freed = Counter(item for item, place in rows if place in (PlaceState.HELD, PlaceState.FILLED))
    for item_id, number in freed.items():
        Item.objects.filter(pk=item_id).update(taken=F("taken") - number)
    fill_from_surplus(campaign)


def fill_from_surplus(campaign: Campaign) -> None:
    waiting = campaign.assignments.filter(place=PlaceState.SURPLUS, item__taken__lt=campaign.quota)
    for pk, item_id in list(waiting.order_by("answered_at").values_list("id", "item_id")):
        if _take(campaign, item_id):
            Assignment.objects.filter(pk=pk).update(place=PlaceState.FILLED)


def _take(campaign: Campaign, item_id: int) -> bool:
    free = Item.objects.filter(pk=item_id, taken__lt=campaign.quota)
    return bool(free.update(taken=F("taken") + 1))


def _with_room(campaign: Campaign) -> QuerySet[Item]:
    return OPEN_ITEMS.filter(campaign=campaign.pk, taken__lt=campaign.quota)


def _expired(campaign: Campaign) -> QuerySet[Assignment]:
    return Assignment.objects.filter(campaign=campaign.pk, held_until__lt=timezone.now())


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
