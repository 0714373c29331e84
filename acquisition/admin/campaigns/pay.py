"""The Pay tab: the ledger, pay files, bonuses, and the upload of Prolific's export."""

from decimal import Decimal, InvalidOperation

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Case, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from acquisition.admin.campaigns.tabs import (
    MAY_PAY,
    MAY_SEE_PAY,
    campaign_with,
    is_on_prolific,
    render_tab,
)
from acquisition.corpus.cleaning import one_line
from acquisition.models import Campaign, PaymentState
from acquisition.services.campaigns.costs import money
from acquisition.services.campaigns.progress import progress
from acquisition.services.payments import earnings, ledger
from acquisition.services.studies.checks import check_before_filing
from acquisition.services.visits.submissions import reconcile
from loomcore.admin.pages import admin_page, go_back, refusals_as_messages
from loomcore.files.sources import Source, check_size
from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted

PAGE_SIZE = 50
RARE_STATES = (PaymentState.SENT, PaymentState.CANCELLED)


@admin_page(MAY_SEE_PAY)
def pay(request: HttpRequest, campaign_id: int) -> HttpResponse:
    return _render(request, campaign_with(campaign_id))


@admin_page(MAY_PAY)
@require_POST
def make_file(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = campaign_with(campaign_id)
    for warning in check_before_filing(campaign):
        messages.warning(request, warning)
    made = ledger.make_payouts(campaign, bonus="bonus" in request.POST)
    if made:
        messages.success(request, f"Made {counted(len(made), 'file')} to download below.")
    else:
        messages.info(request, "Nothing is due.")
    return redirect("campaign-pay", campaign_id)


@admin_page(MAY_PAY)
@require_POST
def download(request: HttpRequest, campaign_id: int, payout_id: int) -> HttpResponse:
    payout = get_object_or_404(campaign_with(campaign_id).payouts, pk=payout_id)
    response = HttpResponse(ledger.hand_out(payout), content_type="text/plain; charset=utf-8")
    response["Content-Disposition"] = f'attachment; filename="{payout.file_name}"'
    return response


@admin_page(MAY_PAY)
def add_bonus(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = campaign_with(campaign_id)
    if request.method == "POST":
        name, ids = request.POST.get("name", ""), request.POST.get("ids", "").replace(",", " ")
        try:
            added = ledger.add_bonus(campaign, name, _amount(request), ids.split())
        except Refusal as refusal:
            messages.error(request, str(refusal))
            return _render(request, campaign, refused_bonus=request.POST)
        messages.success(request, f"Added {counted(added, 'payment')}.")
    return redirect("campaign-pay", campaign_id)


@admin_page(MAY_PAY)
@require_POST
def top_up(request: HttpRequest, campaign_id: int) -> HttpResponse:
    with refusals_as_messages(request):
        added = earnings.top_up(campaign_with(campaign_id))
        messages.success(request, f"Added {counted(added, 'top-up')} to the bonuses that are due.")
    return redirect("campaign-pay", campaign_id)


@admin_page(MAY_PAY)
@require_POST
def record_adjustment(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = campaign_with(campaign_id)
    with refusals_as_messages(request):
        currency = one_line(request.POST.get("currency", campaign.currency))
        changed = earnings.record_adjustment(campaign, _amount(request), currency)
        later = "For people who come later, raise the reward under Settings."
        messages.success(request, f"Changed {counted(changed, 'reward')}. {later}")
    return redirect("campaign-pay", campaign_id)


@admin_page(MAY_PAY)
@require_POST
def withhold(request: HttpRequest, campaign_id: int, payment_id: int) -> HttpResponse:
    if "anyway" in request.POST:
        ledger.pay_anyway(campaign_with(campaign_id), payment_id)
    else:
        ledger.set_withheld(campaign_with(campaign_id), payment_id, "withhold" in request.POST)
    return go_back(request, reverse("campaign-pay", args=[campaign_id]))


@admin_page(MAY_PAY)
def reconcile_export(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = campaign_with(campaign_id)
    if file := request.FILES.get("export"):
        with refusals_as_messages(request):
            check_size(str(file.name), file.size or 0)
            result = reconcile(campaign, Source(str(file.name), file.read()))
            return _render(request, campaign, result=result)
    return redirect("campaign-pay", campaign_id)


def _amount(request: HttpRequest) -> Decimal:
    try:
        return Decimal(request.POST.get("amount", ""))
    except InvalidOperation as error:
        raise Refusal("Give the amount as a number, such as 0.50.") from error


def _render(request: HttpRequest, campaign: Campaign, **context: object) -> HttpResponse:
    payments = ledger.payments_of(campaign).exclude(ledger.OF_A_TEST, state=PaymentState.CANCELLED)
    withheld_first = Case(When(state=PaymentState.WITHHELD, then=0), default=1)
    listed = payments.select_related("visit__contributor").order_by(withheld_first, "-id")
    return render_tab(
        request,
        campaign,
        "pay",
        totals={
            PaymentState(state).label: total
            for state, total in ledger.totals(campaign).items()
            if total or state not in RARE_STATES
        },
        rewards_due=ledger.payable(campaign, bonus=False).count(),
        bonuses_due=ledger.payable(campaign, bonus=True).count(),
        files=ledger.pay_files(campaign),
        page=Paginator(listed, PAGE_SIZE).get_page(request.GET.get("page")),
        on_prolific=is_on_prolific(campaign),
        **_fairness(campaign),
        **context,
    )


def _fairness(campaign: Campaign) -> dict[str, object]:
    so_far = progress(campaign)
    earned = earnings.earnings(campaign, so_far.median_seconds)
    # The currencies of the underpaid come first, as an adjustment is for them.
    currencies = list(dict.fromkeys(one.currency for one in earned.underpaid + earned.people))
    least = [earnings.least_reward(campaign, unit, earned.seconds) for unit in currencies]
    return {
        "median_time": so_far.median_time,
        "earnings": earned,
        "currencies": currencies,
        "least_rewards": " or ".join(map(money, least, currencies)),
    }
