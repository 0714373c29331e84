"""The addresses of the script workbench."""

from django.urls import include, path

from alignment.admin import (
    history_page,
    norms_page,
    questions_page,
    reviewers_page,
    revision_page,
    scores_page,
    script_page,
    start_page,
)
from alignment.admin.coverage_page import coverage

workbench = [
    path("", script_page.script_page, name="script"),
    path("align/", start_page.align, name="align"),
    path("controls/", script_page.controls, name="script-controls"),
    path("state/", script_page.state),
    path("graph/", script_page.graph),
    path("split/", script_page.split),
    path("edit/", script_page.edit),
    path("undo/", script_page.undo_or_redo, {"is_undo": True}),
    path("redo/", script_page.undo_or_redo, {"is_undo": False}),
    path("script.<slug:format>", script_page.script_file, name="script-file"),
    path("questions/", questions_page.questions, name="questions"),
    path("questions/reply/", questions_page.reply, name="questions-reply"),
    path("revision/", revision_page.revision, name="revision"),
    path("revision/revise/", revision_page.revise, name="revise"),
    path("revision/accept/", revision_page.accept, name="revision-accept"),
    path("revision/undo/", revision_page.undo, name="revision-undo"),
    path("revision/dismiss/", revision_page.dismiss, name="revision-dismiss"),
    path("coverage/", coverage, name="coverage"),
    path("norms/", norms_page.norms, name="norms"),
    path("norms/stability/", norms_page.measure_stability, name="measure-stability"),
    path("norms/<str:name>", norms_page.norms_file, name="norms-file"),
    path("scores/", scores_page.scores, name="scores"),
    path("scores/pin/", scores_page.pin, name="scores-pin"),
    path("scores/add/", scores_page.add_people, name="scores-add"),
    path("scores/run/", scores_page.run, name="scores-run"),
    path("scores/<slug:name>.csv", scores_page.download, name="scores-file"),
    path("scores/<int:sequence_id>/", scores_page.person, name="scores-person"),
    path("scores/<int:sequence_id>/correct/", scores_page.correct_step, name="scores-correct"),
    path("history/", history_page.history, name="history"),
    path("changes/", history_page.changes, name="changes"),
    path("restore/<int:number>/", history_page.restore, name="restore"),
    path("approve/", history_page.approve, name="approve"),
    path("withdraw/", history_page.withdraw, name="withdraw"),
    path("reviewers/", reviewers_page.reviewers, name="reviewers"),
    path("reviewers/start/", reviewers_page.start, name="start-pass"),
    path("reviewers/finish/", reviewers_page.finish, name="finish-pass"),
    path("reviewers/settle/", reviewers_page.settle, name="settle"),
    path("start/", start_page.start, name="start-script"),
    path("start/template/", start_page.start, name="start-from-template"),
    path("start/gold/", start_page.from_gold, name="start-from-gold"),
]

urlpatterns = [
    path("admin/scripts/align/", start_page.align, name="align-all"),
    path("admin/scripts/<int:scenario_id>/", include(workbench)),
]
