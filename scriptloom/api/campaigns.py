"""The API calls for creating, watching, opening and closing campaigns."""

from decimal import Decimal
from typing import Literal

from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema

from acquisition.contributors.questions import EXAMPLE, parse_parameters
from acquisition.models import Campaign, CampaignState
from acquisition.services.campaigns import setup
from acquisition.services.campaigns.progress import progress
from acquisition.services.studies.recruitment import change_campaign
from scriptloom.api.access import Given, Id, Needs, paged

router = Router(auth=Needs("acquisition.view_campaign"))


class CampaignIn(Given):
    """What isn't given gets the task's default."""

    name: str
    task: str = "steps"
    scenarios: list[str] = Field(min_length=1, max_length=1_000)
    quota: int | None = None
    tasks_each: int | None = None
    items_each: int | None = None
    min_steps: int | None = None
    max_steps: int | None = None
    min_words: int | None = None
    attention_checks: int | None = None
    known_answers: int | None = None
    hold_minutes: int | None = None
    language: str | None = Field(
        None, description="de, es, fr, ja and zh come with model-translated texts. Check them."
    )
    instructions: str | None = None
    example: str | None = None
    consent: str | None = None
    questions: list[str] = Field([], description=f"Their answers become variables: `{EXAMPLE}`.")
    link_parameters: list[str] = Field([], description="Those to keep as variables.")
    minutes: int | None = None
    reward: Decimal | None = None
    currency: str | None = None
    platform: str | None = None
    study_id: str | None = None
    signed_link: bool | None = None
    completion_code: str | None = None
    no_consent_code: str | None = None
    failed_check_code: str | None = None
    return_url: str | None = None


class CampaignOut(Schema):
    id: int
    name: str
    task: str
    state: CampaignState
    language: str
    platform: str
    link: str
    quota: int
    tasks_each: int
    minutes: int
    reward: Decimal
    currency: str
    completion_code: str
    no_consent_code: str
    failed_check_code: str
    questions: list[str]
    link_parameters: list[str]

    @staticmethod
    def resolve_questions(campaign: Campaign) -> list[str]:
        return list(filter(str.strip, campaign.questions.splitlines()))

    @staticmethod
    def resolve_link_parameters(campaign: Campaign) -> list[str]:
        return parse_parameters(campaign.link_parameters)


class ScenarioProgressOut(Schema):
    name: str = Field(alias="scenario.name")
    places: int
    filled: int
    held: int
    surplus: int
    excluded: int
    flagged: int


class ProgressOut(Schema):
    scenarios: list[ScenarioProgressOut]
    finished: int
    working: int
    dropped: int
    median_seconds: float | None


@router.get("/campaigns", response=list[CampaignOut])
@paged
def list_campaigns(request: HttpRequest) -> QuerySet[Campaign]:
    return Campaign.objects.all()


@router.post("/campaigns", response=CampaignOut, auth=Needs("acquisition.add_campaign"))
def create_campaign(request: HttpRequest, body: CampaignIn) -> Campaign:
    """It starts as a draft. Scenarios that don't exist yet are added."""
    lists = {
        "questions": "\n".join(body.questions),
        "link_parameters": ", ".join(body.link_parameters),
    }
    return setup.create_campaign(**body.model_dump(exclude_none=True) | lists)


@router.get("/campaigns/{campaign_id}", response=CampaignOut)
def get_campaign(request: HttpRequest, campaign_id: Id) -> Campaign:
    return get_object_or_404(Campaign, pk=campaign_id)


@router.get("/campaigns/{campaign_id}/progress", response=ProgressOut)
def get_progress(request: HttpRequest, campaign_id: Id) -> object:
    return progress(get_object_or_404(Campaign, pk=campaign_id))


@router.post(
    "/campaigns/{campaign_id}/{action}",
    response=CampaignOut,
    auth=Needs("acquisition.change_campaign"),
)
def change_state(
    request: HttpRequest, campaign_id: Id, action: Literal["open", "pause", "close"]
) -> Campaign:
    change_campaign(campaign := get_object_or_404(Campaign, pk=campaign_id), action)
    return campaign
