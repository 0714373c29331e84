"""Leaves out the work and pay of people already known to have returned their submission.

It also splits each pay file that holds several currencies, as earlier releases added them up.
"""

from typing import Any

from django.db import migrations
from django.db.models import F, Q

REASONS = {"RETURNED": "withdrawn", "REJECTED": "rejected", "SCREENED OUT": "screened_out"}


def leave_out_work(apps: Any, schema_editor: Any) -> None:
    def table(name: str) -> Any:
        return apps.get_model("acquisition", name).objects

    for status, reason in REASONS.items():
        table("Visit").filter(platform_status=status, work_kept=False).update(left_out=reason)
    work = table("Assignment").exclude(visit__left_out="")
    answers = work.filter(answered_at__isnull=False, included=True)
    scenarios = table("Scenario").filter(pk__in=answers.values("item__scenario"))
    scenarios.update(revision=F("revision") + 1)
    for name in ("Sequence", "Story", "Link"):
        table(name).filter(assignment__in=answers).update(included=False)
    answers.update(included=False, reviewed=False)

    freed = set(work.filter(place__in=["held", "filled"]).values_list("item", flat=True))
    work.update(place="none", held_until=None)
    for item in table("Item").filter(pk__in=freed).select_related("campaign"):
        taken = item.assignments.filter(place__in=["held", "filled"]).count()
        surplus = item.assignments.filter(place="surplus").order_by("answered_at")
        moving = list(surplus.values_list("id", flat=True)[: max(item.campaign.quota - taken, 0)])
        item.assignments.filter(pk__in=moving).update(place="filled")
        table("Item").filter(pk=item.pk).update(taken=taken + len(moving))


def cancel_pay(apps: Any, schema_editor: Any) -> None:
    """A bonus in a file that was downloaded may have been paid, so it stays."""
    payments = apps.get_model("acquisition", "Payment").objects
    theirs = payments.filter(visit__platform_status__in=REASONS, owed_anyway=False)
    theirs.filter(state="withheld").update(state="cancelled", was_withheld=True)
    unpaid = Q(state="due") | Q(state="filed") & (Q(bonus="") | Q(payout__downloads=0))
    theirs.filter(unpaid).update(state="cancelled", payout=None)


def split_mixed_files(apps: Any, schema_editor: Any) -> None:
    payouts = apps.get_model("acquisition", "Payout").objects
    for payout in list(payouts.all()):
        first, *others = sorted(set(payout.payments.values_list("currency", flat=True))) or [""]
        for currency in others:
            part = payouts.create(
                campaign_id=payout.campaign_id,
                platform=payout.platform,
                is_bonus=payout.is_bonus,
                created_at=payout.created_at,
                downloads=payout.downloads,
                currency=currency,
            )
            payout.payments.filter(currency=currency).update(payout=part)
        if others:
            payouts.filter(pk=payout.pk).update(currency=first)


class Migration(migrations.Migration):
    dependencies = [("acquisition", "0006_judge_again")]

    operations = [
        migrations.RunPython(leave_out_work, migrations.RunPython.noop),
        migrations.RunPython(cancel_pay, migrations.RunPython.noop),
        migrations.RunPython(split_mixed_files, migrations.RunPython.noop),
    ]
