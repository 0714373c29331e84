"""The Predict page: a text goes in, and ranked events come out."""

from collections.abc import Sequence
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from loomcore.admin.pages import admin_page, render_page
from loomcore.messages.refusal import Refusal
from prediction.models import TrainedPredictor
from prediction.predictors.registry import DEFAULT_MODEL
from prediction.queries.forecast import LikelyEvent
from prediction.queries.typed_text import GAP, MAX_LENGTH
from prediction.services.forecasts import example_text, predict
from prediction.services.overview import predictor_statuses
from prediction.services.predictors import MAY_PREDICT, pick_predictor
from prediction.services.sources import TEXT_SOURCES, describe, take_stock

SHORTEST_BAR = 0.08


@admin_page(MAY_PREDICT)
def predict_page(request: HttpRequest) -> HttpResponse:
    # The text comes by POST, so that it stays out of logs and the browser's history.
    model = request.POST.get("model") or request.GET.get("model")
    text = request.POST.get("text", "")
    if example := request.POST.get("example"):
        text = example_text(with_gap=example == "gap")
    answer = _answer(text, model, request.POST.get("protagonist")) if request.POST else {}
    context = {"text": text, "gap": GAP, "max_length": MAX_LENGTH, **answer, **_models(model)}
    if request.POST and "HX-Request" in request.headers:
        return render(request, "prediction/answer_swap.html", context | {"example": example})
    return render_page(request, "prediction/predict.html", "Predict", **context)


def _answer(text: str, model: str | None, protagonist: str | None) -> dict[str, Any]:
    try:
        forecast = predict(text, model, protagonist=protagonist)
    except Refusal as refusal:
        return {"problem": str(refusal)}
    ranking = zip(forecast.predictions, _bars(forecast.predictions), strict=True)
    return {"forecast": forecast, "ranking": list(ranking)}


def _models(wanted: str | None) -> dict[str, Any]:
    rows = predictor_statuses(stocks := take_stock())
    trained: dict[str, TrainedPredictor] = {x.name: x.trained for x in rows if x.trained}
    known = wanted if wanted in trained else None
    newest_first = sorted(trained.values(), key=lambda one: -one.pk)
    name = pick_predictor(newest_first, known).model if trained else DEFAULT_MODEL
    return {
        "all_sources": TEXT_SOURCES,
        "choices": list(trained),
        "model": name,
        "row": next((row for row in rows if row.name == name), None),
        "data": describe({source: stocks[source].size for source in TEXT_SOURCES}),
    }


def _bars(events: Sequence[LikelyEvent]) -> list[float]:
    """Return bar lengths up to 1. Plain scores have no zero, so their bars span their range."""
    if events and (best := events[0].probability):
        return [(event.probability or 0) / best for event in events]
    low = min((event.score for event in events), default=0)
    span = max((event.score for event in events), default=0) - low
    shares = [(event.score - low) / span if span else 1 for event in events]
    return [SHORTEST_BAR + (1 - SHORTEST_BAR) * share for share in shares]
