"""The Models page: train, download and delete predictors."""

from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from loomcore.admin.pages import admin_page, go_back, refusals_as_messages, render_page
from loomcore.messages.refusal import Refusal
from prediction.models import TrainedPredictor
from prediction.services.overview import predictor_statuses
from prediction.services.predictors import (
    MAY_DELETE,
    MAY_PREDICT,
    MAY_TRAIN,
    delete_predictor,
    open_file,
    request_training,
)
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
        request_training(model, sources)
    return go_back(request, reverse("predictors"))


@admin_page(MAY_DELETE)
@require_POST
def delete(request: HttpRequest, model: str) -> HttpResponse:
    delete_predictor(model)
    return redirect("predictors")


@admin_page(MAY_PREDICT)
def download(request: HttpRequest, model: str) -> HttpResponseBase:
    trained = get_object_or_404(TrainedPredictor, model=model)
    with refusals_as_messages(request):
        return FileResponse(open_file(trained), as_attachment=True, filename=trained.file_name)
    return redirect("predictors")
