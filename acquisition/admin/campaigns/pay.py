"""The Pay tab: the ledger, pay files, bonuses, and the upload of Prolific's export."""

from decimal import Decimal, InvalidOperation

from django.contrib import messages
from django.db.models import Case, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from acquisition.admin.campaigns import tabs
from acquisition.admin.campaigns.tabs import MAY_PAY, MAY_SEE_PAY, campaign_page, render_tab
from acquisition.corpus.cleaning import one_line
from acquisition.models import Campaign, PaymentState
from acquisition.services.campaigns.costs import money
from acquisition.services.campaigns.progress import progress
from acquisition.services.payments import earnings, ledger
from acquisition.services.studies.checks import check_before_filing
from acquisition.services.visits.submissions import reconcile
from loomcore.admin.pages import go_back, refusals_as_messages
from loomcore.files.sources import Source, check_size
from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted

RARE_STATES = (PaymentState.SENT, PaymentState.CANCELLED)


@campaign_page(MAY_SEE_PAY)
def pay(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    return _render(request, campaign)


@campaign_page(MAY_PAY, post_only=True)
def make_file(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    for warning in check_before_filing(campaign):
        messages.warning(request, warning)
    if made := ledger.make_payouts(campaign, bonus="bonus" in request.POST):
        messages.success(request, f"Made {counted(len(made), 'file')} to download below.")
    else:
        messages.info(request, "Nothing is due.")
    return redirect("campaign-pay", campaign.pk)


@campaign_page(MAY_PAY, post_only=True)
def download(request: HttpRequest, campaign: Campaign, payout_id: int) -> HttpResponse:
    payout = get_object_or_404(campaign.payouts, pk=payout_id)
    response = HttpResponse(ledger.hand_out(payout), content_type="text/plain; charset=utf-8")
    response["Content-Disposition"] = f'attachment; filename="{payout.file_name}"'
    return response


@campaign_page(MAY_PAY)
def add_bonus(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    if request.method == "POST":
        name, ids = request.POST.get("name", ""), request.POST.get("ids", "").replace(",", " ")
        try:
            added = ledger.add_bonus(campaign, name, _amount(request), ids.split())
        except Refusal as refusal:
            messages.error(request, str(refusal))
            return _render(request, campaign, refused_bonus=request.POST)
        messages.success(request, f"Added {counted(added, 'payment')}.")
    return redirect("campaign-pay", campaign.pk)


@campaign_page(MAY_PAY, post_only=True)
def top_up(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    with refusals_as_messages(request):
        added = earnings.top_up(campaign)
        messages.success(request, f"Added {counted(added, 'top-up')} to the bonuses that are due.")
    return redirect("campaign-pay", campaign.pk)


@campaign_page(MAY_PAY, post_only=True)
def record_adjustment(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    with refusals_as_messages(request):
        currency = one_line(request.POST.get("currency", campaign.currency))
        changed = earnings.record_adjustment(campaign, _amount(request), currency)
        later = "For people who come later, raise the reward under Settings."
        messages.success(request, f"Changed {counted(changed, 'reward')}. {later}")
    return redirect("campaign-pay", campaign.pk)


@campaign_page(MAY_PAY, post_only=True)
def withhold(request: HttpRequest, campaign: Campaign, payment_id: int) -> HttpResponse:
    if "anyway" in request.POST:
        ledger.pay_anyway(campaign, payment_id)
    else:
        ledger.set_withheld(campaign, payment_id, "withhold" in request.POST)
    return go_back(request, reverse("campaign-pay", args=[campaign.pk]))


@campaign_page(MAY_PAY)
def reconcile_export(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    if file := request.FILES.get("export"):
        with refusals_as_messages(request):
            check_size(str(file.name), file.size or 0)
            result = reconcile(campaign, Source(str(file.name), file.read()))
            return _render(request, campaign, result=result)
    return redirect("campaign-pay", campaign.pk)


def _amount(request: HttpRequest) -> Decimal:
    try:
        return Decimal(request.POST.get("amount", ""))
    except InvalidOperation as error:
        raise Refusal("Give the amount as a number, such as 0.50.") from error


def _render(request: HttpRequest, campaign: Campaign, **context: object) -> HttpResponse:
    payments = ledger.shown_payments(campaign).select_related("visit__contributor")
    withheld_first = Case(When(state=PaymentState.WITHHELD, then=0), default=1)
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
        page=tabs.page_of(request, payments.order_by(withheld_first, "-id")),
        on_prolific=tabs.is_on_prolific(campaign),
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
