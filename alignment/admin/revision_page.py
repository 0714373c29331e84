"""The Revision tab: a chat model's proposal as differences, to accept whole or in part."""

from itertools import groupby

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from acquisition.models import Scenario
from alignment.admin.layout import render_tab, scenario_action, scenario_page
from alignment.decisions.working import DOUBTFUL_BELOW
from alignment.revision.changes import Kind, count_changes
from alignment.script.advice import in_words
from alignment.services import proposals
from alignment.services.permissions import MAY_EDIT, MAY_VIEW
from alignment.services.reviews import load_review
from loomcore.admin.chat_page import prepare_and_show
from loomcore.admin.pages import user_of, whole_number
from loomcore.services.chat_runs import MAY_ASK, unfinished_run

HEADINGS = {
    Kind.MERGE: "Merges",
    Kind.SPLIT: "New events",
    Kind.MOVE: "Moves",
    Kind.RENAME: "Names",
    Kind.PARTICIPANTS: "Participants",
    Kind.TRACKS: "Tracks",
    Kind.SCENES: "Scenes",
}


@scenario_page(MAY_VIEW)
def revision(request: HttpRequest, scenario: Scenario) -> HttpResponse:
    if not (review := load_review(scenario)):
        return redirect("script", scenario.pk)
    stored = proposals.stored_proposal(scenario)
    changes = proposals.proposal_of(stored, review).changes if stored else []
    steps = (step for step, _ in review.script.placements() if step.confidence is not None)
    return render_tab(
        request,
        scenario,
        "revision",
        "alignment/workbench/revision.html",
        stored=stored,
        in_words=in_words(count_changes(changes)),
        sections=[(HEADINGS[x], list(own)) for x, own in groupby(changes, lambda one: one.kind)],
        acceptances=proposals.acceptances(review),
        doubtful=sum((step.confidence or 0) < DOUBTFUL_BELOW for step in steps),
        run=unfinished_run(proposals.REVISE, scenario.pk),
    )


@scenario_action(MAY_ASK)
def revise(request: HttpRequest, scenario: Scenario) -> str:
    return prepare_and_show(proposals.start_revision(scenario))["Location"]


@scenario_action(MAY_EDIT)
def accept(request: HttpRequest, scenario: Scenario) -> str:
    keys = request.POST["all"].split() if "all" in request.POST else request.POST.getlist("change")
    messages.success(request, f"Accepted {proposals.accept(scenario, user_of(request), keys)}.")
    return reverse("revision", args=[scenario.pk])


@scenario_action(MAY_EDIT)
def undo(request: HttpRequest, scenario: Scenario) -> None:
    number = whole_number(request.POST.get("number"), "number")
    proposals.undo_acceptance(scenario, user_of(request), number)


@scenario_action(MAY_ASK)
def dismiss(request: HttpRequest, scenario: Scenario) -> None:
    proposals.dismiss(scenario)
