"""What a campaign's contributors chose, aggregated for each item."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from acquisition.campaigns.choice_task import (
    Judgement,
    Outcome,
    Prompt,
    choice_task_of,
    opinion_task_of,
)
from acquisition.models import Campaign, Item
from acquisition.services.campaigns.wordings import present_wording

MIN_CONFIDENCE = 0.8
GONE = Outcome(False, "What it asks about has been left out or has changed.")
TEST = Outcome(False, "It only tests contributors.")


@dataclass(frozen=True, slots=True)
class Judgements:
    items: list[Judgement]
    """The judgement of each answered item, including the known-answer ones."""
    skills: dict[int, float]
    """The share of items on which each contributor knows the answer, by contributor id."""
    alpha: float | None
    """Krippendorff's alpha, without the known-answer items."""


class JudgedItem(NamedTuple):
    """A judgement as the researcher reads it."""

    judgement: Judgement
    prompt: Prompt | None
    outcome: Outcome

    @property
    def answer(self) -> str:
        return self._summary_of(self.judgement.label)

    @property
    def votes(self) -> list[tuple[str, int]]:
        return [(self._summary_of(label), n) for label, n in self.judgement.votes.most_common()]

    def _summary_of(self, label: str) -> str:
        return self.prompt.summary_of(label) if self.prompt else label


def judge(campaign: Campaign) -> Judgements:
    """Aggregate the campaign's included answers. An owner's answer stands above any votes.

    Opinions are no votes, so a campaign that asks for them has no judgements.
    """
    if opinion_task_of(campaign):
        return Judgements([], {}, None)
    from acquisition.quality.votes import Vote, krippendorff_alpha, mace

    answers = campaign.assignments.filter(included=True).exclude(label="").order_by("id")
    votes = list(map(Vote._make, answers.values_list("item", "visit__contributor", "label")))
    items = {item.pk: item for item in campaign.items.select_related("scenario")}
    fixed = {pk: item.fixed_answer for pk, item in items.items() if item.fixed_answer}
    tallies: dict[int, Counter[str]] = defaultdict(Counter)
    tallies |= {pk: Counter[str]() for pk, item in items.items() if item.owner_answer}
    for vote in votes:
        tallies[vote.item][vote.label] += 1
    model = mace(votes, fixed)
    best = model.answers | {pk: (label, 1.0) for pk, label in fixed.items()}
    return Judgements(
        [_judgement(campaign, items[pk], *best[pk], tally) for pk, tally in tallies.items()],
        model.skills,
        krippendorff_alpha(tally for pk, tally in tallies.items() if not items[pk].known_answer),
    )


def _judgement(
    campaign: Campaign, item: Item, label: str, confidence: float, votes: Counter[str]
) -> Judgement:
    needed = min(campaign.quota, item.settled_quota or campaign.quota)
    # Votes on other items shift everyone's skill, and with it this item's confidence.
    rests_on_earlier_quota = item.settled_quota and votes.total() < campaign.quota
    if item.fixed_answer:
        doubt = ""
    elif votes.total() < needed:
        doubt = f"It has {votes.total()} of its {needed} votes."
    elif votes[label] <= votes.total() / 2:
        doubt = "This answer has no majority."
    elif confidence < MIN_CONFIDENCE and not rests_on_earlier_quota:
        doubt = f"The confidence is below {MIN_CONFIDENCE:.0%}."
    else:
        doubt = ""
    return Judgement(item, label, confidence, votes, doubt)


def with_outcomes(campaign: Campaign, judged: Sequence[Judgement]) -> list[JudgedItem]:
    """Each item's prompt, and whether its answer has been applied."""
    if not (task := choice_task_of(campaign)):
        return []
    task.prefetch([one.item for one in judged])
    prompts = {one.item: prompt_of(campaign, one.item) for one in judged}
    used = [one for one in judged if prompts[one.item] and not one.is_only_a_test]
    outcomes = dict(zip((one.item for one in used), task.outcomes(used), strict=True))
    outcomes |= {item: GONE for item, prompt in prompts.items() if not prompt}
    return [JudgedItem(x, prompts[x.item], outcomes.get(x.item, TEST)) for x in judged]


def prompt_of(campaign: Campaign, item: Item) -> Prompt | None:
    task = choice_task_of(campaign)
    return task.prompt(item, present_wording(campaign)) if task else None


def follow_quota(before: Campaign, quota: int) -> None:
    """Note which items are settled before the quota changes, so that they need no further votes."""
    if quota == before.quota or not (task := choice_task_of(before)):
        return
    judged = judge(before).items
    settled = [one.item for one in judged if not one.doubt and one.votes.total() >= before.quota]
    for item in settled:
        item.settled_quota = min(before.quota, item.settled_quota or before.quota)
    Item.objects.bulk_update(settled, ["settled_quota"], batch_size=500)
    task.follow({one.item.scenario for one in judged})
