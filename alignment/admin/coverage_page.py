"""The Coverage tab, which tells whether a scenario needs more sequences."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from acquisition.models import Scenario
from alignment.admin.layout import render_tab, scenario_page
from alignment.induction.saturation import Saturation, saturation
from alignment.services.permissions import MAY_VIEW
from alignment.services.versions import current_script

WIDTH, HEIGHT = 600, 280
TICKS = 5


@scenario_page(MAY_VIEW)
def coverage(request: HttpRequest, scenario: Scenario) -> HttpResponse:
    if not (script := current_script(scenario)):
        return redirect("script", scenario.pk)
    found = saturation(script)
    made = {name.replace("_", " "): value for name, value in script.provenance.items()}
    context = {
        "provenance": made,
        "script": script,
        "saturation": found,
        "chart": _chart(found, len(script.events)),
    }
    return render_tab(request, scenario, "coverage", "alignment/workbench/coverage.html", **context)


def _chart(found: Saturation, event_count: int) -> dict[str, Any]:
    across, up = WIDTH / max(found.sequences, 1), HEIGHT / max(event_count, 1)
    return {
        "points": " ".join(f"{x * across:.1f},{HEIGHT - y * up:.1f}" for x, y in found.curve),
        "columns": [(x, round(x * across)) for x in _ticks(found.sequences)],
        "rows": [(y, round(HEIGHT - y * up)) for y in _ticks(event_count)],
    }


def _ticks(top: int) -> range:
    strides = (digit * 10**power for power in range(9) for digit in (1, 2, 5))
    return range(0, top + 1, next(stride for stride in strides if stride * (TICKS + 1) >= top))
