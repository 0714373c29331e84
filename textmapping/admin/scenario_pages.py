"""The pages about all of a scenario's stories: unmatched mentions, passes and agreement."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from acquisition.models import Scenario
from alignment.admin.layout import scenario_page
from alignment.services.permissions import MAY_EDIT
from alignment.services.versions import approved_version, current_script
from loomcore.admin.pages import refusals_as_messages, render_page, user_of
from loomcore.messages.refusal import unknown
from textmapping.admin.story_list import list_url, pass_url
from textmapping.services import suggestions
from textmapping.services.agreement import agreements
from textmapping.services.passes import next_for_pass
from textmapping.services.permissions import MAY_CORRECT, MAY_VIEW


@scenario_page(MAY_VIEW)
def suggestions_page(request: HttpRequest, scenario: Scenario) -> HttpResponse:
    script = current_script(scenario)
    events = {event.id: event.label for event in script.events} if script else {}
    verdicts = scenario.paraphrases.order_by("-id")
    context = {
        "scenario": scenario,
        "list_url": list_url(scenario.pk),
        "suggestions": suggestions.suggestions(scenario),
        "events": events.items(),
        "verdicts": [(one, events.get(one.event)) for one in verdicts],
        "approved": approved_version(scenario),
    }
    title = f"Unmatched mentions in stories of {scenario.name}"
    return render_page(request, "textmapping/suggestions.html", title, **context)


@scenario_page(MAY_EDIT)
@require_POST
def decide(request: HttpRequest, scenario: Scenario) -> HttpResponse:
    with refusals_as_messages(request):
        messages.success(request, _decide(request, scenario))
    return redirect("story-suggestions", scenario.pk)


@scenario_page(MAY_CORRECT)
def start_pass(request: HttpRequest, scenario: Scenario) -> HttpResponse:
    """Lead straight into the user's pass over a story, so that its shared labels stay unseen."""
    if story := next_for_pass(scenario, user_of(request)):
        return redirect(pass_url(story))
    messages.info(request, "No story waits for your pass.")
    return redirect(list_url(scenario.pk))


@scenario_page(MAY_VIEW)
def agreement_page(request: HttpRequest, scenario: Scenario) -> HttpResponse:
    title = f"Agreement on stories of {scenario.name}"
    context = {"agreements": agreements(scenario), "list_url": list_url(scenario.pk)}
    return render_page(request, "textmapping/agreement.html", title, **context)


def _decide(request: HttpRequest, scenario: Scenario) -> str:
    """Store the verdict that the form gives, and return the message for it."""
    user, form = user_of(request), request.POST
    wording = form.get("wording", "").replace("\0", "")
    match verdict := form.get("verdict", ""):
        case "paraphrase":
            suggestions.accept_paraphrase(scenario, user, wording, form.get("event", ""))
            return f'"{wording}" is a paraphrase now. The stories are being mapped again.'
        case "event":
            suggestions.accept_event(scenario, user, wording, form.get("label", wording))
            return "The script has a new event. Move steps to it to give it a place in the order."
        case "dismiss":
            suggestions.dismiss(scenario, user, wording)
            return f'"{wording}" won\'t be offered again.'
        case "reopen":
            suggestions.reopen(scenario, wording)
            return f'"{wording}" is undecided again.'
    raise unknown("verdict", verdict, ["paraphrase", "event", "dismiss", "reopen"])
