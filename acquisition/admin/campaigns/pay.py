"""The ledger's page: pay files, bonuses, and Prolific's export."""

from decimal import Decimal, InvalidOperation

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Case, Count, Sum, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from acquisition.admin.campaigns.frame import campaign_with, render_tab
from acquisition.campaigns import ledger
from acquisition.campaigns.costs import money
from acquisition.campaigns.platforms import PROLIFIC
from acquisition.campaigns.progress import progress
from acquisition.campaigns.reconciling import reconcile
from acquisition.campaigns.submissions import Reconciliation
from acquisition.models import Campaign, Payment
from loomcore.files.sources import Source, check_size
from loomcore.pages import admin_page, go_back, refusals_as_messages
from loomcore.refusal import Refusal
from loomcore.wording import counted

MAY_PAY = "acquisition.change_payment"
PAGE_SIZE = 50


@admin_page("acquisition.view_payment")
def pay(request: HttpRequest, campaign_id: int) -> HttpResponse:
    return _render(request, campaign_with(campaign_id))


@admin_page(MAY_PAY)
@require_POST
def make_file(request: HttpRequest, campaign_id: int) -> HttpResponse:
    made = ledger.make_payouts(campaign_with(campaign_id), bonus="bonus" in request.POST)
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
@require_POST
def add_bonus(request: HttpRequest, campaign_id: int) -> HttpResponse:
    with refusals_as_messages(request):
        name, ids = request.POST.get("name", ""), request.POST.get("ids", "").replace(",", " ")
        added = ledger.add_bonus(campaign_with(campaign_id), name, _amount(request), ids.split())
        messages.success(request, f"Added {counted(added, 'payment')}.")
    return redirect("campaign-pay", campaign_id)


@admin_page(MAY_PAY)
@require_POST
def withhold(request: HttpRequest, campaign_id: int, payment_id: int) -> HttpResponse:
    ledger.set_withheld(campaign_with(campaign_id), payment_id, "withhold" in request.POST)
    return go_back(request, reverse("campaign-pay", args=[campaign_id]))


@admin_page(MAY_PAY)
def reconcile_export(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = campaign_with(campaign_id)
    if file := request.FILES.get("export"):
        with refusals_as_messages(request):
            check_size(str(file.name), file.size or 0)
            result = reconcile(campaign, Source(str(file.name), file.read()))
            return _render(request, campaign, result)
    return redirect("campaign-pay", campaign_id)


def _amount(request: HttpRequest) -> Decimal:
    try:
        return Decimal(request.POST.get("amount", ""))
    except InvalidOperation as error:
        raise Refusal("Give the bonus as a number, such as 0.50.") from error


def _render(
    request: HttpRequest, campaign: Campaign, result: Reconciliation | None = None
) -> HttpResponse:
    payments = ledger.payments_of(campaign)
    sums = payments.values_list("state", "currency").annotate(Sum("amount")).order_by("currency")
    totals = {
        label: " + ".join(money(total, unit) for found, unit, total in sums if found == state)
        for state, label in Payment.State.choices
    }
    withheld_first = Case(When(state=Payment.State.WITHHELD, then=0), default=1)
    listed = payments.select_related("visit__contributor").order_by(withheld_first, "-id")
    files = campaign.payouts.annotate(people=Count("payments__visit", distinct=True))
    return render_tab(
        request,
        campaign,
        "pay",
        totals=totals,
        rewards_due=ledger.payable(campaign, bonus=False).count(),
        bonuses_due=ledger.payable(campaign, bonus=True).count(),
        payouts=files.annotate(total=Sum("payments__amount")).order_by("-id"),
        top_up=progress(campaign).top_up,
        page=Paginator(listed, PAGE_SIZE).get_page(request.GET.get("page")),
        result=result,
        on_prolific=campaign.platform == PROLIFIC
        or campaign.visits.filter(contributor__platform=PROLIFIC).exists(),
    )
