"""The API calls for scenarios and their sequences."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema
from ninja.pagination import paginate

from acquisition.models import LanguageSource, Scenario, Sequence
from acquisition.services.inclusion import set_included
from acquisition.services.languages import choose_language
from acquisition.services.scenarios import ensure_scenario
from acquisition.services.variables import MAY_SEE_VARIABLES, delete_variable, tallies_by_scenario
from alignment.services.overview import scenarios_with_state, with_languages
from scriptloom.api.access import Given, Id, Needs, Paging, paged

router = Router(auth=Needs("acquisition.view_sequence"))


class ScenarioIn(Given):
    name: str


class ScenarioChange(Given):
    language: str = Field(description='A tag such as "de", "mul" for several, or "auto".')


class ScenarioOut(Schema):
    id: int
    name: str
    slug: str
    language: str = Field(validation_alias="language.tag")
    language_source: LanguageSource = Field(validation_alias="language.source")
    sequence_count: int
    step_count: int
    event_count: int | None


class StepOut(Schema):
    position: int
    text: str
    reference_event: str


class SequenceOut(Schema):
    id: int
    key: str = Field(description="What scripts, edits and files call it.")
    origin: str
    included: bool
    steps: list[StepOut]


class VariableOut(Schema):
    name: str
    texts: int = Field(description="The number of included sequences and stories that have it.")
    people: dict[str, int] = Field(description="The number of people with each value.")
    warning: str = Field(description="Of values that fewer than five people share.")


class DeletionOut(Schema):
    summary: str


class Inclusion(Given):
    included: bool


class PagingWithLanguages(Paging):
    def paginate_queryset(self, *args: Any, **kwargs: Any) -> Any:
        page = super().paginate_queryset(*args, **kwargs)
        return page | {"items": with_languages(page["items"])}


def _scenario_out(scenario_id: int) -> Any:
    return with_languages([get_object_or_404(scenarios_with_state(), pk=scenario_id)])[0]


@router.get("/scenarios", response=list[ScenarioOut])
@paginate(PagingWithLanguages)
def list_scenarios(request: HttpRequest) -> QuerySet[Any]:
    return scenarios_with_state()


@router.post("/scenarios", response=ScenarioOut, auth=Needs("acquisition.add_scenario"))
def add_scenario(request: HttpRequest, body: ScenarioIn) -> Any:
    """Answers with the scenario of that name, if there is one already."""
    return _scenario_out(ensure_scenario(body.name).pk)


@router.get("/scenarios/{scenario_id}", response=ScenarioOut)
def get_scenario(request: HttpRequest, scenario_id: Id) -> Any:
    return _scenario_out(scenario_id)


@router.patch(
    "/scenarios/{scenario_id}", response=ScenarioOut, auth=Needs("acquisition.change_scenario")
)
def change_scenario(request: HttpRequest, scenario_id: Id, body: ScenarioChange) -> Any:
    """A script stays as it is until it is aligned again."""
    choose_language(get_object_or_404(Scenario, pk=scenario_id), body.language)
    return _scenario_out(scenario_id)


@router.get("/scenarios/{scenario_id}/sequences", response=list[SequenceOut])
@paged
def list_sequences(request: HttpRequest, scenario_id: Id) -> QuerySet[Sequence]:
    """To add sequences, post a file to `/imports`."""
    scenario = get_object_or_404(Scenario, pk=scenario_id)
    return scenario.sequences.order_by("id").prefetch_related("steps")


@router.get(
    "/scenarios/{scenario_id}/variables", response=list[VariableOut], auth=Needs(MAY_SEE_VARIABLES)
)
@paged
def list_variables(request: HttpRequest, scenario_id: Id) -> list[dict[str, Any]]:
    """Each text's own values are in the export `variables`."""
    scenario = get_object_or_404(Scenario, pk=scenario_id)
    tallies = tallies_by_scenario([scenario]).get(scenario, [])
    return [one._asdict() | {"warning": one.warning} for one in tallies]


@router.delete(
    "/scenarios/{scenario_id}/variables", response=DeletionOut, auth=Needs(MAY_SEE_VARIABLES)
)
def remove_variable(request: HttpRequest, scenario_id: Id, name: str) -> DeletionOut:
    return DeletionOut(summary=delete_variable(name, [get_object_or_404(Scenario, pk=scenario_id)]))


@router.patch(
    "/sequences/{sequence_id}", response=SequenceOut, auth=Needs("acquisition.change_sequence")
)
def include_sequence(request: HttpRequest, sequence_id: Id, body: Inclusion) -> Sequence:
    """Leave a sequence out of scripts and exports, or take it back in."""
    set_included(Sequence.objects.filter(pk=sequence_id), body.included)
    return get_object_or_404(Sequence, pk=sequence_id)
