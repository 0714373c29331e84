"""Which scenarios hold contributors' work, and so can't be deleted."""

from collections.abc import Iterable

from django.db.models import Q, QuerySet

from acquisition.models import Assignment, Campaign, Scenario
from loomcore.messages.refusal import Refusal


def campaigns_with_work_in(scenarios: Iterable[Scenario]) -> QuerySet[Campaign]:
    """A campaign counts after the scenario was taken out of it, or its story was moved there."""
    work = Assignment.objects.filter(
        Q(item__scenario__in=scenarios) | Q(story__scenario__in=scenarios)
    )
    return Campaign.objects.filter(pk__in=work.values("campaign"))


def refuse_if_worked_on(scenario: Scenario) -> None:
    if campaign := campaigns_with_work_in([scenario]).first():
        raise Refusal(
            f'"{scenario}" can\'t be deleted: it holds answers from the campaign "{campaign}", '
            "which are the record of consent and pay. Exclude those that you don't want."
        )
