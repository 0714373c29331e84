"""The API calls for mapping stories, and reading and correcting their mentions."""

from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema

from acquisition.models import Scenario, Story
from loomcore.models import Job
from scriptloom.api.access import MAX_NUMBER, Given, Id, Needs, caller, paged
from scriptloom.api.jobs import JobOut
from textmapping.corrections.edits import Edit
from textmapping.services.corrections import correct
from textmapping.services.exports import story_json
from textmapping.services.languages import require_mappable
from textmapping.services.mappings import request_mapping
from textmapping.services.permissions import MAY_CORRECT, MAY_MAP, MAY_VIEW
from textmapping.services.stories import included_stories, load_story

router = Router(auth=Needs(MAY_VIEW))


class StoryOut(Schema):
    id: int
    key: str = Field(description="What files call it.")
    scenario_id: int | None
    text: str


class MappingIn(Given):
    scenario_id: int | None = Field(
        None, ge=1, le=MAX_NUMBER, description="Without it, stories with no scenario get one."
    )


class CorrectionIn(Given):
    edit: Edit


@router.get("/stories", response=list[StoryOut])
@paged
def list_stories(request: HttpRequest, scenario_id: int | None = None) -> QuerySet[Story]:
    """To add stories, post a file to `/imports`."""
    stories = included_stories().order_by("id")
    return stories if scenario_id is None else stories.filter(scenario__pk=scenario_id)


@router.get("/stories/{story_id}/mentions")
def get_mentions(request: HttpRequest, story_id: Id) -> dict[str, Any]:
    """As a line of the mentions file, with people's corrections applied."""
    if not (stored := load_story(story_id)):
        raise Http404
    return story_json(stored)


@router.post("/stories/{story_id}/corrections", auth=Needs(MAY_CORRECT))
def correct_story(request: HttpRequest, story_id: Id, body: CorrectionIn) -> dict[str, Any]:
    """A span is written as `[start, end]`, in code points. Answers with the story's mentions."""
    story = get_object_or_404(included_stories(), pk=story_id)
    return story_json(correct(story, caller(request), body.edit))


@router.post("/mappings", response=JobOut, auth=Needs(MAY_MAP))
def map_stories(request: HttpRequest, body: MappingIn) -> Job:
    scenario = get_object_or_404(Scenario, pk=body.scenario_id) if body.scenario_id else None
    require_mappable(scenario)
    return request_mapping(scenario)
