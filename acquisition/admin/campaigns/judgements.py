"""The Judgements tab: aggregated answers, agreement and skills, or else the opinions summed up."""

import codecs

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from acquisition.admin.campaigns import tabs
from acquisition.admin.campaigns.tabs import MAY_CHANGE, MAY_VIEW, campaign_page, render_tab
from acquisition.campaigns.choice_task import opinion_task_of
from acquisition.models import Campaign, Contributor
from acquisition.services.campaigns.judgements import JudgedItem, judge, with_outcomes
from acquisition.services.campaigns.owner_answers import set_owner_answer
from loomcore.admin.pages import go_back, refusals_as_messages, user_of
from loomcore.files.tables import write_table

COLUMNS = (
    *("scenario", "item", "shown", "label", "answer", "confidence", "votes", "known_answer"),
    *("owner_answer", "applied", "reason"),
)


@campaign_page(MAY_VIEW)
def judgements(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    if task := opinion_task_of(campaign):
        return render_tab(request, campaign, "judgements", **task.results(campaign))
    result = judge(campaign)
    # An item that is set moves to the end of a long list, so these have a list of their own.
    by_owner = [one for one in result.items if one.item.owner_answer]
    views = {"All": result.items, "Set by an owner": by_owner}
    view = tabs.chosen_view(request, views)
    page = tabs.page_of(request, sorted(views[view], key=lambda one: one.confidence))
    people = Contributor.objects.filter(visits__campaign=campaign)
    skills = sorted((result.skills[p.pk], p.pseudonym) for p in people if p.pk in result.skills)
    return render_tab(
        request,
        campaign,
        "judgements",
        alpha=result.alpha,
        skills=skills,
        page=page,
        rows=with_outcomes(campaign, list(page)),
        judged=len(result.items),
        view=view,
        views=[(name, len(items)) for name, items in views.items()],
    )


@campaign_page(MAY_VIEW)
def download(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    response = HttpResponse(codecs.BOM_UTF8, content_type="text/csv; charset=utf-8")
    response["Content-Disposition"] = f'attachment; filename="judgements-{campaign.pk}.csv"'
    if task := opinion_task_of(campaign):
        response.write(task.results_table(campaign).csv())
        return response
    rows = map(_row, with_outcomes(campaign, judge(campaign).items))
    write_table(response, COLUMNS, rows)  # type: ignore[arg-type]
    return response


@campaign_page(MAY_CHANGE, post_only=True)
def set_answer(request: HttpRequest, campaign: Campaign, item_id: int) -> HttpResponse:
    item = get_object_or_404(campaign.items, pk=item_id)
    label = request.POST.get("label", "")
    with refusals_as_messages(request):
        set_owner_answer(item, label, user_of(request), request.POST.get("seen"))
        done = "Your answer stands above the votes." if label else "The votes decide."
        messages.success(request, f"Saved. {done}")
    return go_back(request, reverse("campaign-judgements", args=[campaign.pk]))


def _row(judged: JudgedItem) -> tuple[object, ...]:
    one, prompt, outcome = judged
    return (
        *(one.item.scenario.name, one.item.pk),
        "\n".join(map(str, prompt.for_review)) if prompt else "",
        *(one.label, judged.answer, round(one.confidence, 3)),
        " ".join(f"{label}={count}" for label, count in one.votes.most_common()),
        *(one.item.fixed_answer, one.item.owner_answer),
        *("yes" if outcome.is_applied else "no", outcome.reason),
    )
