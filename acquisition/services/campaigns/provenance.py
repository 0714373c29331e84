"""What a release says about a campaign. Nothing here leads to a platform's id."""

from dataclasses import dataclass

from acquisition.models import Campaign, Wording
from acquisition.services.campaigns.judgements import judge
from acquisition.services.campaigns.progress import progress


@dataclass(frozen=True, slots=True)
class Provenance:
    name: str
    task: str
    wordings: list[Wording]
    """The wordings behind the included answers, oldest first.

    `texts` has "instructions", "example" and "consent", and `terms` has "reward" and "minutes".
    """
    contributors: int
    answers: int
    median_seconds: float | None
    alpha: float | None


def provenance(campaign: Campaign) -> Provenance:
    answers = campaign.assignments.filter(answered_at__isnull=False, included=True)
    return Provenance(
        campaign.name,
        campaign.task,
        list(campaign.wordings.filter(pk__in=answers.values("visit__wording")).order_by("id")),
        contributors=answers.values("visit__contributor").distinct().count(),
        answers=answers.count(),
        median_seconds=progress(campaign).median_seconds,
        alpha=judge(campaign).alpha,
    )
