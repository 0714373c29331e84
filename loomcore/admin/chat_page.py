"""The page of a run with a chat model: what goes where, its size, and its prompts and replies."""

from collections.abc import Callable
from functools import wraps

from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from loomcore.admin.pages import View, admin_page, refusals_as_messages, render_page
from loomcore.chat.endpoint import Endpoint
from loomcore.messages.refusal import Refusal
from loomcore.models import ChatRun, Job
from loomcore.models.chats import GONE, WAITING
from loomcore.services.chat_runs import (
    MAY_ASK,
    PREPARE,
    USES,
    ask_anew,
    drop_runs,
    jobs_of,
    ready_to_send,
    request_step,
)
from loomcore.services.exchanges import reloaded, take_replies


def prepare_and_show(run: ChatRun) -> HttpResponse:
    """The answer to a button that starts a run. It sends nothing."""
    if not _is_busy(run):
        endpoint, _ = _endpoint_or_fault()
        request_step(run, asking=endpoint.model if endpoint and not run.model else "")
    return redirect("chat-run", run.pk)


def _is_busy(run: ChatRun) -> bool:
    return jobs_of(run.pk).filter(state__in=Job.ACTIVE).exists()


def _endpoint_or_fault() -> tuple[Endpoint | None, str]:
    try:
        return Endpoint.from_environment(), ""
    except Refusal as refusal:
        return None, str(refusal)


def _with_run(view: Callable[[HttpRequest, ChatRun], HttpResponseBase | None]) -> View:
    """A form's view may return nothing, to show the run's page with any refusal."""

    @admin_page(MAY_ASK)
    @wraps(view)
    def answer(request: HttpRequest, run_id: int) -> HttpResponseBase:
        if not (run := ChatRun.objects.filter(pk=run_id).first()):
            messages.warning(request, GONE)
            return redirect("admin:index")
        with refusals_as_messages(request):
            if response := view(request, run):
                return response
        return redirect("chat-run", run.pk)

    return answer


@_with_run
def run_page(request: HttpRequest, run: ChatRun) -> HttpResponse:
    # The job is read first. If it ends just now, the run is fresh, or else the page loads again.
    jobs = jobs_of(run.pk)
    job = jobs.filter(state__in=Job.ACTIVE).last() or jobs.first()
    run, use = reloaded(run), USES[run.use]
    if run.finished_at and "record" not in request.GET:
        messages.success(request, f"{run.outcome}.")
        return redirect(use.result_url(run))
    endpoint, setup_fault = _endpoint_or_fault()
    exchanges = list(run.exchanges.all())
    # A pasted reply's fault stands beside it, and trying it again unchanged would be no use.
    is_told_below = job and job.kind == PREPARE and any(one.fault for one in exchanges)
    return render_page(
        request,
        "loomcore/chat_run.html",
        run.title,
        run=run,
        sends=use.sends,
        loses_result=run.finished_at and use.take_back is not None,
        result_url=use.result_url(run),
        job=None if job and job.state == Job.State.FAILED and is_told_below else job,
        # The template gets no object that holds the key.
        destination=endpoint and str(endpoint),
        is_local=endpoint and endpoint.is_local,
        cap=endpoint and endpoint.max_tokens,
        setup_fault=setup_fault,
        waiting=[] if run.finished_at else [one for one in exchanges if not one.is_answered],
        answered=[one for one in exchanges if one.is_answered],
    )


@_with_run
@require_POST
def send(request: HttpRequest, run: ChatRun) -> HttpResponse | None:
    if str(endpoint := Endpoint.required()) != request.POST.get("to"):
        raise Refusal("Nothing was sent, as the model's settings have changed. Check them here.")
    # A second job would pay again for a prompt that the first one failed at.
    if _is_busy(run):
        return None
    if (current := ready_to_send(run)) != run:
        messages.warning(request, "Nothing was sent, as the prompts have changed. Check them here.")
        return prepare_and_show(current)
    request_step(run, endpoint)
    return None


@_with_run
@require_POST
def paste(request: HttpRequest, run: ChatRun) -> None:
    ids = run.exchanges.values_list("id", flat=True)
    replies = {pk: request.POST.get(f"reply-{pk}", "") for pk in ids}
    if take_replies(run, replies, request.POST.get("model", "")):
        request_step(run)
    elif any(map(str.strip, replies.values())):
        raise Refusal("That prompt was answered meanwhile, so this reply wasn't used.")
    else:
        raise Refusal("Paste the model's reply first.")


@_with_run
@require_POST
def anew(request: HttpRequest, run: ChatRun) -> HttpResponse:
    if _is_busy(run):
        raise Refusal("The run is being worked on. Wait for that, or cancel it.")
    if not run.exchanges.exclude(WAITING).exists():
        raise Refusal("This run has no reply to forget.")
    if again := ask_anew(run):
        return prepare_and_show(again)
    messages.success(request, "The replies are forgotten. The next run asks anew.")
    return redirect(USES[run.use].result_url(run))


@_with_run
@require_POST
def discard(request: HttpRequest, run: ChatRun) -> HttpResponse:
    drop_runs(Q(pk=run.pk, finished_at=None))
    return redirect(USES[run.use].result_url(run))
