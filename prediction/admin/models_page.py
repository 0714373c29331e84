"""The Models page: train, download and delete predictors, and draw narrative schemas."""

from base64 import b64encode

from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from loomcore.admin.pages import admin_page, go_back, refusals_as_messages, render_page
from loomcore.messages.refusal import Refusal
from prediction.models import TrainedPredictor
from prediction.services import predictors
from prediction.services.forecasts import project_schemas
from prediction.services.overview import predictor_statuses
from prediction.services.predictors import MAY_DELETE, MAY_PREDICT, MAY_TRAIN
from prediction.services.sources import MAPPED, SEQUENCES, STORIES, take_stock

SOURCES = {
    STORIES: ("Stories", "As plain text"),
    MAPPED: ("Mapped stories", "With their script's events and participants"),
    SEQUENCES: ("Sequences", "Each read as a short story"),
}


@admin_page(MAY_PREDICT)
def models_page(request: HttpRequest) -> HttpResponse:
    rows = predictor_statuses(stocks := take_stock())
    sources = [(name, *words, stocks[name].size) for name, words in SOURCES.items()]
    return render_page(
        request,
        "prediction/models.html",
        "Models",
        rows=rows,
        sources=sources,
        has_data=any(stocks[name].size for name in SOURCES),
    )


@admin_page(MAY_TRAIN)
@require_POST
def train(request: HttpRequest, model: str) -> HttpResponse:
    with refusals_as_messages(request):
        if not (sources := request.POST.getlist("source")):
            raise Refusal("Nothing was chosen to learn from. Tick at least one source.")
        predictors.request_training(model, sources)
    return go_back(request, reverse("predictors"))


@admin_page(MAY_DELETE)
@require_POST
def delete(request: HttpRequest, model: str) -> HttpResponse:
    predictors.delete_predictor(model)
    return redirect("predictors")


@admin_page(MAY_PREDICT)
def download(request: HttpRequest, model: str) -> HttpResponseBase:
    trained = get_object_or_404(TrainedPredictor, model=model)
    with refusals_as_messages(request):
        file = predictors.open_file(trained)
        return FileResponse(file, as_attachment=True, filename=trained.file_name)
    return redirect("predictors")


@admin_page(MAY_PREDICT)
def schemas_page(request: HttpRequest) -> HttpResponse:
    from prediction.schemas.schema import draw_schema, schemas_json

    try:
        schemas = project_schemas()
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("predictors")
    if "json" in request.GET:
        headers = {"Content-Disposition": 'attachment; filename="schemas.json"'}
        return HttpResponse(schemas_json(schemas), "application/json", headers=headers)
    drawn = [(schema, b64encode(draw_schema(schema)).decode()) for schema in schemas]
    return render_page(request, "prediction/schemas.html", "Narrative schemas", drawn=drawn)
