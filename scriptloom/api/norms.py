"""The API calls for a script's norms and stability."""

from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router, Schema

from acquisition.models import Scenario
from acquisition.services.variables import MAY_SEE_VARIABLES
from alignment.services.permissions import MAY_ALIGN, MAY_VIEW
from alignment.services.stability import request_stability
from loomcore.models import Job
from scriptloom.api.access import Id, Needs, caller
from scriptloom.api.jobs import JobOut

router = Router(auth=Needs(MAY_VIEW))
SCENARIO = "/scenarios/{scenario_id}"


class NormsOut(Schema):
    tables: dict[str, list[dict[str, Any]]]
    methods: str
    warnings: list[str]


@router.get(f"{SCENARIO}/norms", response=NormsOut)
def get_norms(request: HttpRequest, scenario_id: Id, by: str | None = None) -> dict[str, Any]:
    """The tables of the script as it stands. Only owners get variables, and compare `by` one."""
    from alignment.norms.report.methods import methods
    from alignment.services.norms import current_norms

    scenario = get_object_or_404(Scenario, pk=scenario_id)
    found = current_norms(scenario, by, with_variables=caller(request).has_perm(MAY_SEE_VARIABLES))
    tables = {name: list(found.table(name).records()) for name in found.table_names}
    return {"tables": tables, "methods": methods(found), "warnings": found.warnings}


@router.post(f"{SCENARIO}/stability", response=JobOut, auth=Needs(MAY_ALIGN))
def measure_stability(request: HttpRequest, scenario_id: Id) -> Job:
    """Induces again on resamples. Once it is done, the norms' events have their `stability`."""
    return request_stability(get_object_or_404(Scenario, pk=scenario_id))
