"""A visit's task pages and its finish page. The visit's token in the address is the only key."""

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from acquisition.campaigns.tasks import Mistake, Task, task_named
from acquisition.contributors.entries import Entered
from acquisition.crowd import pages
from acquisition.crowd.pages import crowd_page, notice
from acquisition.models import Assignment, Campaign, Visit, VisitState
from acquisition.services.campaigns.wordings import stored_wording
from acquisition.services.visits import answers

VISITS = Visit.objects.select_related("campaign", "contributor").only(
    *(
        "state",
        "erased",
        "wording",
        "has_questions",
        "contributor__platform",
        "contributor__pseudonym",
    ),
    *(f"campaign__{name}" for name in ("token", "completion_code", "return_url")),
)
ASSIGNMENTS = Assignment.objects.select_related("campaign", "visit", "item__scenario").only(
    *("number", "question", "attention_word", "draft", "answered_at", "included", "label"),
    *("sequence", "story", "link"),
    *(f"campaign__{name}" for name in ("token", "name", "task", "quota", "hold_minutes")),
    *(f"visit__{name}" for name in ("state", "erased", "wording", "task_count", "answered_at")),
    "visit__token",
    *(f"item__{name}" for name in ("content", "known_answer", "scenario__name")),
)


def visit_url(token: str, visit_token: str) -> str:
    return f"/c/{token}/{visit_token}/"


def end_page(campaign: Campaign, visit: Visit, kind: str = "finished") -> HttpResponse:
    wording, contributor = stored_wording(campaign.token, visit.wording_id), visit.contributor
    if visit.erased:
        return notice(wording, "done")
    failed = visit.state == VisitState.FAILED
    code = campaign.failed_check_code if failed else campaign.completion_code
    return notice(
        wording,
        "failed" if failed else kind,
        200,
        reference=wording.say("reference", reference=contributor.pseudonym),
        **pages.hand_off(campaign, wording, contributor.platform, code),
    )


@crowd_page
def resume(request: HttpRequest, token: str, visit_token: str) -> HttpResponse:
    """Lead to the first unanswered task, or show the finish page."""
    visit = next(iter(VISITS.filter(token=visit_token)), None)
    if not visit or visit.campaign.token != token:
        return _unknown_visit(request, token, visit_token, 0)
    if visit.is_working and visit.has_questions:
        return HttpResponseRedirect(f"{request.path}about/")
    if visit.is_working and (number := answers.next_number(visit)):
        return HttpResponseRedirect(f"{request.path}{number}/")
    return end_page(visit.campaign, visit)


@crowd_page
def work(request: HttpRequest, token: str, visit_token: str, number: int) -> HttpResponse:
    onward = visit_url(token, visit_token)
    if not (assignment := _assignment(token, visit_token, number)):
        return _no_task(request, token, visit_token, number)
    if assignment.visit.erased:
        return HttpResponseRedirect(onward)
    task = task_named(assignment.campaign.task)
    if request.method == "POST":
        return _answer(request, assignment, pages.entered_in(request, task), onward)
    if not answers.can_change(assignment):
        return notice(assignment.visit.wording, "stored", onward=onward)
    return _form(request, task, assignment, onward)


@crowd_page
def draft(request: HttpRequest, token: str, visit_token: str, number: int) -> HttpResponse:
    if not (assignment := _assignment(token, visit_token, number)):
        return _no_task(request, token, visit_token, number)
    entered = pages.entered_in(request, task_named(assignment.campaign.task))
    is_saved = request.method == "POST" and answers.save_draft(assignment, entered)
    if not pages.is_autosave(request):
        # The page opens at its note, which would else be out of sight below a long form.
        note = "?saved#saved" if is_saved else ""
        return HttpResponseRedirect(f"{visit_url(token, visit_token)}{number}/{note}")
    if is_saved:
        return HttpResponse(status=204)
    return pages.setback(request, assignment.visit.wording, _why_no_draft(assignment), 409)


@crowd_page
def nowhere(request: HttpRequest, token: str, rest: str) -> HttpResponse:
    return pages.not_found(request, token)


def _why_no_draft(assignment: Assignment) -> str:
    if assignment.visit.erased:
        return "done"
    return "unsent" if answers.can_change(assignment) else "stored"


def _no_task(request: HttpRequest, token: str, visit_token: str, number: int) -> HttpResponse:
    """Go on with the visit if only the task has gone, and otherwise explain."""
    if Visit.objects.filter(token=visit_token, campaign__token=token).exists():
        return HttpResponseRedirect(visit_url(token, visit_token))
    return _unknown_visit(request, token, visit_token, number)


def _assignment(token: str, visit_token: str, number: int) -> Assignment | None:
    found = next(iter(ASSIGNMENTS.filter(visit__token=visit_token, number=number)), None)
    if not found or found.campaign.token != token:
        return None
    found.visit.wording = stored_wording(token, found.visit.wording_id)
    return found


def _answer(
    request: HttpRequest, assignment: Assignment, entered: Entered, onward: str
) -> HttpResponse:
    """Store the answer, and redirect, so that the back button keeps working."""
    try:
        is_stored = answers.store_answer(assignment, entered)
    except Mistake:
        answers.save_draft(assignment, entered)
        return HttpResponseRedirect(f"{request.path}?mistake")
    return HttpResponseRedirect(onward if is_stored else request.path)


def _form(request: HttpRequest, task: Task, assignment: Assignment, onward: str) -> HttpResponse:
    entered = {"choice": [assignment.label]} if assignment.answered_at else assignment.draft
    can_go_back = assignment.number > 1 and task.can_change
    shown = pages.task_page(
        task,
        assignment,
        entered,
        mistake=answers.mistake_in(task, assignment, entered) if "mistake" in request.GET else "",
        previous=f"{onward}{assignment.number - 1}/" if can_go_back else "",
        draft_url=f"{onward}{assignment.number}/draft/",
        draft_saved="saved" in request.GET and bool(assignment.draft),
        is_change=bool(assignment.answered_at),
    )
    if shown is None:
        answers.skip(assignment)
    return shown or HttpResponseRedirect(onward)


def _unknown_visit(request: HttpRequest, token: str, visit_token: str, number: int) -> HttpResponse:
    """Give a tab that a second session replaced its own text back, or say that the link is bad."""
    replaced = Assignment.objects.filter(
        campaign__token=token, replaced_token=visit_token, visit__erased=False
    ).select_related("campaign", "visit")
    own = replaced.filter(number=number).first()
    if not (assignment := own or replaced.exclude(replaced_draft={}).first() or replaced.first()):
        return pages.not_found(request, token)
    entered = assignment.replaced_draft
    if request.method == "POST":
        entered = pages.entered_in(request, task_named(assignment.campaign.task))
        if own:
            answers.save_replaced_draft(own, entered)
    wording = stored_wording(token, assignment.visit.wording_id)
    return pages.setback(request, wording, "replaced", 409, entered)
