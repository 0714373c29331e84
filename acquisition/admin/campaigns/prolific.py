"""The Prolific tab: the study, its submissions, and the confirmation of whatever spends."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from acquisition.admin.campaigns.tabs import MAY_PAY, campaign_with, render_tab
from acquisition.models import Campaign, ProlificStudy, SpendingKind, SpendingState
from acquisition.prolific.rules import REJECTION_CATEGORIES, SHORTEST_REJECTION
from acquisition.services.studies import bonuses, drafts, recruitment, reviews, terms
from acquisition.services.studies.access import find_study, has_token, study_of
from acquisition.services.studies.checks import check
from acquisition.services.studies.overview import overview_of
from acquisition.services.studies.spendings import Quote, spend
from loomcore.admin.pages import admin_page, refusals_as_messages, user_of, whole_number
from loomcore.messages.refusal import Refusal

PAGE_SIZE = 50


@admin_page(MAY_PAY)
def study_tab(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = campaign_with(campaign_id)
    study = find_study(campaign)
    if request.GET.get("seen") == _stamp(study):
        return HttpResponse(status=204)
    return _render(request, campaign)


@admin_page(MAY_PAY)
def notices(request: HttpRequest, campaign_id: int) -> HttpResponse:
    """Render the warnings about the study that the campaign's other tabs show."""
    if not (study := find_study(campaign_with(campaign_id))):
        return HttpResponse()
    context = {
        "campaign": study.campaign,
        "disagreements": terms.disagreements(study),
        "places_missing": terms.places_missing(study),
        "is_unsure": study.spendings.filter(state=SpendingState.UNKNOWN).exists(),
    }
    return render(request, "campaigns/prolific/notices.html", context)


@admin_page(MAY_PAY)
@require_POST
def act(request: HttpRequest, campaign_id: int, action: str) -> HttpResponse:
    campaign = campaign_with(campaign_id)
    with refusals_as_messages(request):
        messages.success(request, _carry_out(action, campaign, request.POST))
        return redirect("campaign-prolific", campaign_id)
    # Shown at once, so that the form keeps what was typed.
    return _render(request, campaign_with(campaign_id))


@admin_page(MAY_PAY)
@require_POST
def confirm(request: HttpRequest, campaign_id: int, kind: str) -> HttpResponse:
    """Show what an action will cost. Spend it if the form carries the seal of that very quote."""
    campaign = campaign_with(campaign_id)
    with refusals_as_messages(request):
        quote, seal = _quote(kind, campaign, request.POST), request.POST.get("seal")
        if seal != quote.seal:
            asked = [(x, request.POST[x]) for x in ("places", "submission") if x in request.POST]
            context = {"quote": quote, "asked": asked, "has_changed": bool(seal)}
            return render_tab(request, campaign, "prolific", part="confirm", **context)
        messages.success(request, spend(quote, seal, user_of(request).username))
    return redirect("campaign-prolific", campaign_id)


@admin_page(MAY_PAY)
@require_POST
def settle(request: HttpRequest, campaign_id: int, attempt: int) -> HttpResponse:
    campaign, owner = campaign_with(campaign_id), user_of(request).username
    with refusals_as_messages(request):
        if (shown := request.POST.get("shown")) not in ("paid", "unpaid"):
            raise Refusal("Say whether Prolific shows the bonuses as paid.")
        outcome = bonuses.settle_by_hand(campaign, attempt, paid=shown == "paid", by=owner)
        messages.success(request, outcome)
    return redirect("campaign-prolific", campaign_id)


@admin_page(MAY_PAY)
def decline(request: HttpRequest, campaign_id: int, key: str) -> HttpResponse:
    """Show the form that rejects a submission or asks for its return, and carry it out."""
    campaign, form = campaign_with(campaign_id), request.POST
    study = get_object_or_404(ProlificStudy, campaign=campaign)
    submission = get_object_or_404(study.submissions, key=key)
    if request.method == "POST":
        with refusals_as_messages(request):
            if "reason" in form:
                outcome = reviews.ask_to_return(campaign, key, form["reason"])
            else:
                category, message = form.get("category", ""), form.get("message", "")
                outcome = reviews.reject(campaign, key, category, message)
            messages.success(request, outcome)
            return redirect("campaign-prolific", campaign_id)
    return render_tab(
        request,
        campaign,
        "prolific",
        part="decline",
        submission=submission,
        categories=REJECTION_CATEGORIES,
        shortest=SHORTEST_REJECTION,
    )


def _render(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    if not (study := find_study(campaign)):
        title = drafts.default_title(campaign)
        return render_tab(
            request, campaign, "prolific", part="start", has_token=has_token(), default_title=title
        )
    overview = overview_of(study)
    return render_tab(
        request,
        campaign,
        "prolific",
        part="study",
        has_token=has_token(),
        study=study,
        overview=overview,
        page=Paginator(overview.waiting, PAGE_SIZE).get_page(request.GET.get("page")),
        stamp=_stamp(study),
        adjustment=bonuses.ADJUSTMENT,
    )


def _stamp(study: ProlificStudy | None) -> str:
    """A value that changes with each check of the study, so that the page is redrawn only then."""
    checked = study.checked_at.timestamp() if study and study.checked_at else 0
    return f"{checked}-{len(study.problem) if study else ''}"


def _places(form: QueryDict) -> int | None:
    return whole_number(given, "Places") if (given := form.get("places", "").strip()) else None


def _carry_out(action: str, campaign: Campaign, form: QueryDict) -> str:
    match action:
        case "create":
            drafts.create_draft(
                campaign,
                title=form.get("title", ""),
                places=_places(form),
                project=form.get("project", ""),
                signed_link="signed_link" in form,
            )
            return "The draft is on Prolific. Nobody sees it until you publish it."
        case "update":
            drafts.update_draft(campaign, _places(form))
            return "The draft now has the campaign's link, codes, time and reward."
        case "follow":
            drafts.follow(campaign, form.get("study", ""))
            return "The campaign follows the study, and has taken its reward, time and codes."
        case "unfollow":
            drafts.unfollow(campaign)
            return "The study is no longer followed. Nothing was changed on Prolific."
        case "check":
            check(study_of(campaign))
            return "The campaign is in step with Prolific."
        case "pause":
            return recruitment.pause_study(campaign)
        case "resume":
            return recruitment.resume_study(campaign)
        case "stop":
            return recruitment.stop_study(campaign)
    raise Http404


def _quote(kind: str, campaign: Campaign, form: QueryDict) -> Quote:
    match kind:
        case SpendingKind.PUBLISHING:
            return recruitment.quote_publishing(campaign)
        case SpendingKind.PLACES:
            return recruitment.quote_places(campaign, _places(form))
        case SpendingKind.APPROVAL:
            return reviews.quote_approval(campaign, form.getlist("submission"))
        case SpendingKind.BONUSES:
            return bonuses.quote_bonuses(campaign)
    raise Http404
