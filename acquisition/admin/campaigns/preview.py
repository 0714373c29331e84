"""A preview of the contributor pages, which an owner can try without storing anything."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt

from acquisition.admin.campaigns.tabs import MAY_VIEW, campaign_page
from acquisition.campaigns.tasks import task_named
from acquisition.contributors.phrases import WORDS
from acquisition.crowd.pages import consent_page, entered_in, hand_off, notice, task_page
from acquisition.crowd.questions import are_answered, fields_of, questions_page
from acquisition.models import Assignment, Campaign, Item, Visit
from acquisition.services.campaigns.wordings import present_wording
from acquisition.services.visits.answers import mistake_in
from loomcore.admin.pages import refusals_as_messages
from loomcore.messages.refusal import Refusal

PAGES = {
    "consent": "Consent",
    "questions": "Questions",
    "task": "Task",
    "finished": "Finished",
    "failed": "Failed check",
    "declined": "No consent",
    "done": "Already done",
    "full": "Full",
    "not_open": "Not open yet",
    "paused": "Paused",
    "closed": "Closed",
    "stored": "Sent twice",
    "replaced": "Opened elsewhere",
    "bad_link": "Bad link",
    "unchecked": "Link not checked",
    "too_large": "Too much text",
    "busy": "Too many requests",
    "fault": "Server fault",
}
NOTHING_TO_ASK = "There is nothing to ask about yet."

Links = list[tuple[str, str, bool]]


@campaign_page(MAY_VIEW)
@csrf_exempt
def preview(request: HttpRequest, campaign: Campaign, name: str) -> HttpResponse:
    if name not in PAGES:
        raise Http404
    wording, back = present_wording(campaign), reverse("campaign-dashboard", args=[campaign.pk])
    shown = [key for key in PAGES if key != "questions" or wording.questions]
    links = [(PAGES[key], f"../{key}/", key == name) for key in shown]
    links.append(("Leave the preview", back, False))
    if name == "task":
        with refusals_as_messages(request):
            return _task(request, campaign, links)
        return redirect(back)
    if name == "questions":
        if not (fields := fields_of(request, wording)) or are_answered(request, fields):
            return redirect("../task/")
        return questions_page(wording, fields, preview=links)
    if request.method == "POST":
        return redirect("../questions/" if wording.questions else "../task/")
    if name == "consent":
        return consent_page(wording, campaign.platform, decline_url="../declined/", preview=links)
    return notice(wording, name, 200, preview=links, **_particulars(campaign, name))


def _particulars(campaign: Campaign, name: str) -> dict[str, str]:
    if name == "stored":
        return {"onward": "../finished/"}
    if name in ("replaced", "fault") and not task_named(campaign.task).can_change:
        return {"written": present_wording(campaign).texts["example"]}
    codes = dict.fromkeys(["finished", "done"], campaign.completion_code)
    codes |= {"failed": campaign.failed_check_code, "declined": campaign.no_consent_code}
    if name not in codes:
        return {}
    return hand_off(campaign, present_wording(campaign), campaign.platform, codes[name])


def _task(request: HttpRequest, campaign: Campaign, links: Links) -> HttpResponse:
    task, assignment = task_named(campaign.task), _sample(campaign)
    entered, mistake = entered_in(request, task), ""
    if request.method == "POST" and not (mistake := mistake_in(task, assignment, entered)):
        return redirect("../finished/")
    if not (shown := task_page(task, assignment, entered, preview=links, mistake=mistake)):
        raise Refusal(NOTHING_TO_ASK)
    return shown


def _sample(campaign: Campaign) -> Assignment:
    wording, task = present_wording(campaign), task_named(campaign.task)
    visit = Visit(wording=wording, task_count=campaign.tasks_each + campaign.known_answers)
    for scenario in campaign.scenarios.all():
        for proposal in task.propose(scenario, 1):
            return Assignment(
                visit=visit,
                number=1,
                item=Item(campaign=campaign, scenario=scenario, **proposal._asdict()),
                question=wording.say("question", scenario=scenario.name),
                attention_word=WORDS[1] if campaign.attention_checks else "",
            )
    raise Refusal(NOTHING_TO_ASK)
