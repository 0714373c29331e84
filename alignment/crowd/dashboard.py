"""The panels of a campaign's dashboard that show its scripts' saturation, scores and ratings."""

from collections import defaultdict

from django.urls import reverse

from acquisition.models import Campaign, Scenario
from acquisition.services.campaigns.progress import Cell, Panel
from alignment.crowd.pair_task import PairTask, steps_of
from alignment.norms.ratings import SCALES
from alignment.questions.pair_scores import JudgedPair, Score, score_pairs
from alignment.services.ratings import campaign_ratings
from alignment.services.versions import current_scripts


def saturation_panel(campaign: Campaign) -> Panel | None:
    from alignment.induction.saturation import saturation

    if campaign.task != "steps":
        return None
    rows = [
        [
            _link(scenario),
            Cell(script.sequence_count),
            Cell(len(script.events)),
            Cell(saturation(script).advice),
        ]
        for scenario, script in current_scripts(campaign.scenarios.all())
    ]
    note = "Scripts refresh by themselves as answers arrive, from a scenario's second sequence on."
    return Panel("Scripts and saturation", note, ["Script", "Sequences", "Events", "Enough?"], rows)


def pair_scores_panel(campaign: Campaign) -> Panel | None:
    from acquisition.services.campaigns.judgements import judge

    if campaign.task != PairTask.name:
        return None
    judged: dict[Scenario, list[JudgedPair]] = defaultdict(list)
    for one in judge(campaign).items:
        if not one.item.known_answer:
            judged[one.item.scenario].append(JudgedPair(*steps_of(one.item), one.label))
    rows = []
    for scenario, script in current_scripts(judged):
        count, paraphrase, order = score_pairs(script, judged[scenario])
        rows.append([_link(scenario), Cell(count), _shown(paraphrase), _shown(order)])
    note = "The current scripts against the aggregated judgements: F1 (precision, recall)."
    return Panel("Script scores", note, ["Script", "Pairs", "Same event", "Order"], rows)


def ratings_panel(campaign: Campaign) -> Panel | None:
    if campaign.task not in SCALES:
        return None
    means = reverse("campaign-judgements", args=[campaign.pk])
    rows = [
        [
            _link(scenario),
            Cell(f"{len(ratings.by_event)} of {len(script.events)}", means),
            Cell(ratings.raters),
            Cell("-" if ratings.reliability is None else f"{ratings.reliability:.2f}"),
            Cell(set_aside),
        ]
        for scenario, script, ratings, set_aside in campaign_ratings(campaign)
    ]
    note = "Judgements has each event's mean. A rating is set aside while no event has its label."
    header = ["Script", "Events rated", "Raters", "Split-half reliability", "Set aside"]
    return Panel("Ratings", note, header, rows)


def _link(scenario: Scenario) -> Cell:
    return Cell(scenario.name, reverse("script", args=[scenario.pk]))


def _shown(score: Score) -> Cell:
    precision, recall, f1 = ("-" if share is None else f"{share:.2f}" for share in score)
    return Cell(f"{f1} ({precision}, {recall})")
