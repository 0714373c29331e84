"""Aggregated choices, with agreement and each contributor's skill."""

from collections.abc import Iterator, Sequence

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.http import require_POST

from acquisition.admin.campaigns.frame import MAY_CHANGE, MAY_VIEW, campaign_with, render_tab
from acquisition.campaigns.choice_task import Prompt
from acquisition.campaigns.judgements import Judgement, judge, prompt_of, set_known_answer
from acquisition.campaigns.tasks import task_named
from acquisition.models import Campaign, Contributor
from loomcore.files.tables import write_table
from loomcore.pages import admin_page, go_back, refusals_as_messages

PAGE_SIZE = 50
COLUMNS = ("scenario", "item", "shown", "label", "answer", "confidence", "votes", "known_answer")


@admin_page(MAY_VIEW)
def judgements(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = campaign_with(campaign_id)
    result = judge(campaign)
    ordered = sorted(result.items, key=lambda one: one.confidence)
    page = Paginator(ordered, PAGE_SIZE).get_page(request.GET.get("page"))
    people = Contributor.objects.filter(visits__campaign=campaign)
    skills = sorted((result.skills[p.pk], p.pseudonym) for p in people if p.pk in result.skills)
    rows = [
        (
            one,
            prompt,
            prompt.summary_of(one.label),
            [(prompt.summary_of(label), count) for label, count in one.votes.most_common()],
        )
        for one, prompt in _with_prompts(campaign, page)
    ]
    return render_tab(
        request, campaign, "judgements", alpha=result.alpha, skills=skills, page=page, rows=rows
    )


@admin_page(MAY_VIEW)
def download(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = campaign_with(campaign_id)
    response = HttpResponse(content_type="text/csv; charset=utf-8")
    response["Content-Disposition"] = f'attachment; filename="judgements-{campaign.pk}.csv"'
    rows = (
        (
            *(one.item.scenario.name, one.item.pk, "\n".join(map(str, prompt.passages))),
            *(one.label, prompt.summary_of(one.label), round(one.confidence, 3)),
            " ".join(f"{label}={count}" for label, count in one.votes.most_common()),
            one.item.known_answer,
        )
        for one, prompt in _with_prompts(campaign, judge(campaign).items)
    )
    write_table(response, COLUMNS, rows)  # type: ignore[arg-type]
    return response


@admin_page(MAY_CHANGE)
@require_POST
def known_answer(request: HttpRequest, campaign_id: int, item_id: int) -> HttpResponse:
    item = get_object_or_404(campaign_with(campaign_id).items, pk=item_id)
    with refusals_as_messages(request):
        set_known_answer(item, request.POST.get("label", ""))
    return go_back(request, reverse("campaign-judgements", args=[campaign_id]))


def _with_prompts(
    campaign: Campaign, judged: Sequence[Judgement]
) -> Iterator[tuple[Judgement, Prompt]]:
    task_named(campaign.task).prefetch([one.item for one in judged])
    return ((one, prompt) for one in judged if (prompt := prompt_of(campaign, one.item)))
