"""The Drafts page: fine-tune the language model, ask for a draft, and list those there are."""

from datetime import timedelta

from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.views.decorators.http import require_POST

from acquisition.models import Scenario
from acquisition.services.scenarios import crowd_scenarios
from loomcore.admin.chat_page import prepare_and_show
from loomcore.admin.pages import admin_page, refusals_as_messages, render_page, whole_number
from loomcore.jobs.queue import latest_ids
from loomcore.models import Job
from loomcore.services.chat_runs import MAY_ASK
from prediction.generator.prompts import FORMS
from prediction.generator.settings import Training
from prediction.models import StoredDraft, TrainedGenerator
from prediction.predictors.extra import has_neural
from prediction.services import chat_drafts, generators
from prediction.services.drafts import DRAFT, MAY_DRAFT, MAY_VIEW, request_draft

FEW_SCENARIOS = 10
FAILURES_SHOWN_FOR = timedelta(days=1)


@admin_page(MAY_VIEW)
def drafts_page(request: HttpRequest) -> HttpResponse:
    trained = TrainedGenerator.objects.first()
    generator = trained if trained and trained.folder.is_dir() else None
    tuning = Job.objects.filter(kind=generators.FINE_TUNE).first()
    stock = generators.peoples_sequences().aggregate(
        sequences=Count("id"), scenarios=Count("scenario", distinct=True)
    )
    return render_page(
        request,
        "prediction/drafts.html",
        "Drafts",
        has_neural=has_neural(),
        generator=generator,
        can_generate=bool(generator and has_neural() and request.user.has_perm(MAY_DRAFT)),
        tuning=tuning if tuning and tuning.state != Job.State.DONE else None,
        stock=stock,
        knows_little=stock["scenarios"] < FEW_SCENARIOS,
        defaults=Training(),
        forms=list(FORMS),
        scenarios=crowd_scenarios(),
        jobs=_open_jobs(),
        runs=chat_drafts.open_runs() if request.user.has_perm(MAY_ASK) else [],
        drafts=StoredDraft.objects.defer("script"),
    )


@admin_page(MAY_DRAFT)
@require_POST
def start_draft(request: HttpRequest) -> HttpResponse:
    with refusals_as_messages(request):
        seed = whole_number(request.POST.get("seed", "0"), "seed")
        request_draft(request.POST.get("scenario", ""), seed=seed)
    return redirect("drafts")


@admin_page(MAY_ASK)
@require_POST
def start_chat_draft(request: HttpRequest) -> HttpResponse:
    with refusals_as_messages(request):
        seed = whole_number(request.POST.get("seed", "0"), "seed")
        run = chat_drafts.start_drafting(request.POST.get("scenario", ""), seed=seed)
        return prepare_and_show(run)
    return redirect("drafts")


@admin_page(generators.MAY_FINE_TUNE)
@require_POST
def fine_tune(request: HttpRequest) -> HttpResponse:
    with refusals_as_messages(request):
        how = Training(request.POST.get("base", "").strip(), request.POST.get("form", ""))
        ids = [whole_number(given, "leave_out") for given in request.POST.getlist("leave_out")]
        generators.request_fine_tuning(how, list(Scenario.objects.filter(pk__in=ids)))
    return redirect("drafts")


def draft_selected(_: object, request: HttpRequest, scenarios: QuerySet[Scenario]) -> HttpResponse:
    """Draft the scenarios that are ticked on the list of scenarios."""
    with refusals_as_messages(request):
        for scenario in scenarios:
            request_draft(scenario.name)
    return redirect("drafts")


def _open_jobs() -> QuerySet[Job]:
    """Find the drafting jobs under way, and each scenario's latest if it has just failed."""
    jobs = Job.objects.filter(kind=DRAFT)
    latest = latest_ids(jobs)
    failed = Q(state=Job.State.FAILED, finished_at__gt=timezone.now() - FAILURES_SHOWN_FOR)
    return jobs.filter(Q(state__in=Job.ACTIVE) | Q(failed, pk__in=latest))
