"""The addresses of the Predict, Models and Drafts pages."""

from django.urls import URLPattern, URLResolver, include, path

from prediction.admin import draft_page, drafts_page, models_page, predict_page

predictor = [
    path("train/", models_page.train, name="train-predictor"),
    path("delete/", models_page.delete, name="delete-predictor"),
    path("download/", models_page.download, name="download-predictor"),
]
draft = [
    path("", draft_page.draft_page, name="draft"),
    path("download/<slug:format>/", draft_page.download, name="download-draft"),
    path("comparison/<str:name>", draft_page.comparison_file, name="draft-comparison-file"),
    path("include/", draft_page.include, name="include-draft"),
    path("delete/", draft_page.delete, name="delete-draft"),
]

urlpatterns: list[URLPattern | URLResolver] = [
    path("admin/drafts/", drafts_page.drafts_page, name="drafts"),
    path("admin/drafts/new/", drafts_page.start_draft, name="start-draft"),
    path("admin/drafts/chat/", drafts_page.start_chat_draft, name="start-chat-draft"),
    path("admin/drafts/fine-tune/", drafts_page.fine_tune, name="fine-tune"),
    path("admin/drafts/<int:draft_id>/", include(draft)),
    path("admin/predict/", predict_page.predict_page, name="predict"),
    path("admin/models/", models_page.models_page, name="predictors"),
    path("admin/models/schemas/", models_page.schemas_page, name="schemas"),
    path("admin/models/<slug:model>/", include(predictor)),
]
