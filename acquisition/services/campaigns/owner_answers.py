"""Setting an owner's own answer to an item, which stands above the votes."""

from django.contrib.auth.models import User
from django.db import transaction

from acquisition.campaigns.choice_task import choice_task_of
from acquisition.models import Item
from acquisition.services.campaigns.flags import request_check
from acquisition.services.campaigns.judgements import GONE, prompt_of
from acquisition.services.campaigns.places import lock_campaign
from loomcore.messages.refusal import Refusal, unknown


def set_owner_answer(item: Item, label: str, owner: User, seen: str | None = None) -> None:
    """Apply the owner's answer at once. An empty label leaves the item to the votes again.

    `seen` is the answer that the owner's page showed, so that no colleague's is undone unseen.
    """
    task, prompt = choice_task_of(item.campaign), prompt_of(item.campaign, item)
    if not (task and prompt):
        raise Refusal(f"This item takes no answer. {GONE.reason}")
    if label and label not in (values := [option.value for option in prompt.options]):
        raise unknown("answer", label, values)
    task.warm_up(item)
    with transaction.atomic():
        lock_campaign(item.campaign_id)
        item.refresh_from_db(fields=["owner_answer", "owner_line"])
        if seen is not None and item.owner_answer not in (seen, label):
            present = f'"{prompt.summary_of(item.owner_answer)}"' if item.owner_answer else "None"
            raise Refusal(f"Nothing was changed, as the answer has since been set to {present}.")
        if item.owner_line:
            task.retract(item, owner)
        item.owner_answer = label
        item.owner_line = task.enforce(item, owner) if label else None
        item.save(update_fields=["owner_answer", "owner_line"])
        task.follow([item.scenario])
        request_check(item.campaign)
