"""Addresses that lead to no task: a tab that a second session replaced, or a broken link."""

from django.http import HttpRequest, HttpResponse

from acquisition.campaigns.tasks import task_named
from acquisition.crowd.pages import crowd_page, entered_in, not_found, setback
from acquisition.models import Assignment
from acquisition.services.campaigns.answering import save_replaced_draft
from acquisition.services.campaigns.wordings import stored_wording


@crowd_page
def nowhere(request: HttpRequest, token: str, rest: str) -> HttpResponse:
    return not_found(request, token)


def unknown_visit(request: HttpRequest, token: str, visit_token: str, number: int) -> HttpResponse:
    """A replaced tab gets its text back, and nothing of the session that replaced it."""
    replaced = Assignment.objects.filter(
        campaign__token=token, replaced_token=visit_token, visit__erased=False
    ).select_related("campaign", "visit")
    own = replaced.filter(number=number).first()
    if not (assignment := own or replaced.exclude(replaced_draft={}).first() or replaced.first()):
        return not_found(request, token)
    entered = assignment.replaced_draft
    if request.method == "POST":
        entered = entered_in(request, task_named(assignment.campaign.task))
        if own:
            save_replaced_draft(own, entered)
    wording = stored_wording(token, assignment.visit.wording_id)
    return setback(request, wording, "replaced", 409, entered)
