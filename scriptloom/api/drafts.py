"""The API calls for fine-tuning the generator, and making and reading its drafts."""

from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema

from acquisition.services.scenarios import find_scenarios
from alignment.formats.script_json import script_document
from loomcore.messages.refusal import Refusal
from loomcore.models import Job
from prediction.generator.settings import DEFAULT_COUNT, DEFAULT_SAMPLES, Training
from prediction.models import StoredDraft
from prediction.services import drafts
from prediction.services.generators import MAY_FINE_TUNE, request_fine_tuning
from scriptloom.api.access import MAX_NUMBER, Given, Needs, paged
from scriptloom.api.jobs import JobOut
from scriptloom.api.norms import NormsOut

router = Router(auth=Needs(drafts.MAY_VIEW))


class FineTuningIn(Given):
    base: str = Field(Training.base, description="A causal model's hub name or folder.")
    form: str = Training.form
    epochs: float | None = None
    leave_out: list[str] = Field([], description="Names of scenarios not to learn from.")


class DraftIn(Given):
    scenario: str
    count: int = Field(DEFAULT_COUNT, description="How many typical sequences.")
    samples: int = DEFAULT_SAMPLES
    seed: int = Field(0, ge=0, le=MAX_NUMBER)


class DraftOut(Schema):
    id: int
    scenario: str
    sequences: list[list[str]] = Field(description="Model-written, the most typical first.")
    knew_scenario: bool = Field(description="Whether the model learned from its sequences.")
    chat_model: str = Field(description="Which one wrote it. Empty for the project's own model.")
    drafted_at: datetime


class WholeDraftOut(DraftOut):
    script: dict[str, Any]
    comparison: dict[str, Any] | None = Field(description="With the crowd's script, by labels.")


@router.post("/generator", response=JobOut, auth=Needs(MAY_FINE_TUNE))
def fine_tune(request: HttpRequest, body: FineTuningIn) -> Job:
    """Fine-tune the project's language model on its sequences."""
    leave_out = find_scenarios(body.leave_out) if body.leave_out else []
    return request_fine_tuning(Training(body.base, body.form, body.epochs), leave_out)


@router.post("/drafts", response=JobOut, auth=Needs(drafts.MAY_DRAFT))
def start_draft(request: HttpRequest, body: DraftIn) -> Job:
    return drafts.request_draft(**body.model_dump())


@router.get("/drafts", response=list[DraftOut])
@paged
def list_drafts(request: HttpRequest) -> QuerySet[StoredDraft]:
    return StoredDraft.objects.defer("script")


@router.get("/drafts/{int:draft_id}", response=WholeDraftOut)
def get_draft(request: HttpRequest, draft_id: int) -> dict[str, Any]:
    stored = get_object_or_404(StoredDraft, pk=draft_id)
    comparison = drafts.compare_with_crowd(stored)
    return vars(stored) | {
        "script": script_document(drafts.load_draft(stored).script),
        "comparison": comparison and comparison.by_labels(),
    }


@router.get("/drafts/{int:draft_id}/comparison", response=NormsOut)
def get_comparison(request: HttpRequest, draft_id: int) -> dict[str, Any]:
    """The tables of the crowd's sequences and the draft's samples, by who wrote them."""
    from alignment.norms.report.methods import methods

    stored = get_object_or_404(StoredDraft, pk=draft_id)
    if not (comparison := drafts.compare_with_crowd(stored)):
        raise Refusal(
            f'"{stored.scenario}" has no script of people\'s sequences. Align some first.'
        )
    found = comparison.statistics
    tables = {name: list(found.table(name).records()) for name in found.table_names}
    return {"tables": tables, "methods": methods(found), "warnings": found.warnings}


@router.delete("/drafts/{int:draft_id}", response=None, auth=Needs(drafts.MAY_DELETE))
def delete_draft(request: HttpRequest, draft_id: int) -> None:
    drafts.delete_draft(get_object_or_404(StoredDraft, pk=draft_id).pk)
