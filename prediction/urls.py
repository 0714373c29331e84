from django.urls import URLPattern, URLResolver, include, path

from prediction.admin import models_page, predict_page, schemas_page

predictor = [
    path("train/", models_page.train, name="train-predictor"),
    path("delete/", models_page.delete, name="delete-predictor"),
    path("download/", models_page.download, name="download-predictor"),
]

urlpatterns: list[URLPattern | URLResolver] = [
    path("admin/predict/", predict_page.predict_page, name="predict"),
    path("admin/models/", models_page.models_page, name="predictors"),
    path("admin/models/schemas/", schemas_page.schemas_page, name="schemas"),
    path("admin/models/<slug:model>/", include(predictor)),
]
