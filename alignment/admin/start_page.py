"""Starting from a template or from gold sets."""

from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from acquisition.models import Scenario
from alignment.admin.layout import render_tab, scenario_action, scenario_page
from alignment.services import starting_points
from alignment.services.permissions import MAY_EDIT
from loomcore.admin.pages import user_of


@scenario_page(MAY_EDIT)
def start(request: HttpRequest, scenario: Scenario) -> HttpResponse:
    labelled = starting_points.gold_steps(scenario).count()
    return render_tab(request, scenario, "", "alignment/workbench/start.html", gold_steps=labelled)


@scenario_action(MAY_EDIT)
def from_template(request: HttpRequest, scenario: Scenario) -> str:
    starting_points.start_from_template(scenario, user_of(request), request.POST.get("labels", ""))
    return f"{reverse('script', args=[scenario.pk])}?view=events"


@scenario_action(MAY_EDIT)
def from_gold(request: HttpRequest, scenario: Scenario) -> str:
    starting_points.start_from_gold(scenario, user_of(request))
    return f"{reverse('script', args=[scenario.pk])}?view=events"
