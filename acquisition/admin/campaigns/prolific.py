"""The Prolific tab: the study, its submissions, and the confirmation of whatever spends."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render

from acquisition.admin.campaigns import tabs
from acquisition.admin.campaigns.tabs import MAY_PAY, campaign_page, render_tab
from acquisition.models import Campaign, ProlificStudy, SpendingKind, SpendingState
from acquisition.prolific.rules import REJECTION_CATEGORIES, SHORTEST_REJECTION
from acquisition.services.studies import bonuses, drafts, recruitment, reviews, terms
from acquisition.services.studies.access import find_study, has_token, study_of
from acquisition.services.studies.checks import check
from acquisition.services.studies.overview import StudyOverview
from acquisition.services.studies.spendings import Quote, spend
from loomcore.admin.pages import refusals_as_messages, user_of, whole_number
from loomcore.messages.refusal import Refusal


@campaign_page(MAY_PAY)
def study_tab(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    if request.GET.get("seen") == _stamp(find_study(campaign)):
        return HttpResponse(status=204)
    return _render(request, campaign)


@campaign_page(MAY_PAY)
def notices(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Render the warnings about the study that the campaign's other tabs show."""
    if not (study := find_study(campaign)):
        return HttpResponse()
    context = {
        "campaign": study.campaign,
        "disagreements": terms.disagreements(study),
        "places_missing": terms.places_missing(study),
        "is_unsure": study.spendings.filter(state=SpendingState.UNKNOWN).exists(),
    }
    return render(request, "campaigns/prolific/notices.html", context)


@campaign_page(MAY_PAY, post_only=True)
def act(request: HttpRequest, campaign: Campaign, action: str) -> HttpResponse:
    with refusals_as_messages(request):
        messages.success(request, _carry_out(action, campaign, request.POST))
        return redirect("campaign-prolific", campaign.pk)
    # Shown at once, so that the form keeps what was typed.
    return _render(request, tabs.campaign_with(campaign.pk))


@campaign_page(MAY_PAY, post_only=True)
def confirm(request: HttpRequest, campaign: Campaign, kind: str) -> HttpResponse:
    """Show what an action will cost. Spend it if the form carries the seal of that very quote."""
    with refusals_as_messages(request):
        quote, seal = _quote(kind, campaign, request.POST), request.POST.get("seal")
        if seal != quote.seal:
            asked = [(x, request.POST[x]) for x in ("places", "submission") if x in request.POST]
            context = {"quote": quote, "asked": asked, "has_changed": bool(seal)}
            return render_tab(request, campaign, "prolific", part="confirm", **context)
        messages.success(request, spend(quote, seal, user_of(request).username))
    return redirect("campaign-prolific", campaign.pk)


@campaign_page(MAY_PAY, post_only=True)
def settle(request: HttpRequest, campaign: Campaign, attempt: int) -> HttpResponse:
    owner = user_of(request).username
    with refusals_as_messages(request):
        if (shown := request.POST.get("shown")) not in ("paid", "unpaid"):
            raise Refusal("Say whether Prolific shows the bonuses as paid.")
        outcome = bonuses.settle_by_hand(campaign, attempt, paid=shown == "paid", by=owner)
        messages.success(request, outcome)
    return redirect("campaign-prolific", campaign.pk)


@campaign_page(MAY_PAY)
def decline(request: HttpRequest, campaign: Campaign, key: str) -> HttpResponse:
    """Show the form that rejects a submission or asks for its return, and carry it out."""
    form = request.POST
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
            return redirect("campaign-prolific", campaign.pk)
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
    context: dict[str, object]
    if study := find_study(campaign):
        overview = StudyOverview(study)
        context = {
            "part": "study",
            "study": study,
            "overview": overview,
            "page": tabs.page_of(request, overview.waiting),
            "stamp": _stamp(study),
            "adjustment": bonuses.ADJUSTMENT,
        }
    else:
        context = {"part": "start", "default_title": drafts.default_title(campaign)}
    return render_tab(request, campaign, "prolific", has_token=has_token(), **context)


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
