"""The addresses of the campaign pages."""

from django.urls import include, path

from acquisition.admin.campaigns import (
    answers,
    dashboard,
    judgements,
    pay,
    people,
    prolific,
    settings,
)
from acquisition.admin.campaigns.preview import preview

one_campaign = [
    path("", dashboard.dashboard, name="campaign-dashboard"),
    path("progress/", dashboard.live_progress, name="campaign-progress"),
    path("panels/", dashboard.panels, name="campaign-panels"),
    path("state/<slug:change>/", dashboard.change_state, name="campaign-state"),
    path("delete/", dashboard.delete, name="campaign-delete"),
    path("preview/<slug:name>/", preview, name="campaign-preview"),
    path("settings/", settings.settings, name="campaign-settings"),
    path("translation/", settings.translation, name="campaign-translation"),
    path("answers/", answers.answers, name="campaign-answers"),
    path("answers/decide/", answers.decide_answers, name="campaign-decide"),
    path("judgements/", judgements.judgements, name="campaign-judgements"),
    path("judgements/download/", judgements.download, name="campaign-judgements-file"),
    path("judgements/<int:item_id>/", judgements.set_answer, name="campaign-owner-answer"),
    path("people/", people.people, name="campaign-people"),
    path("people/<int:visit_id>/", people.decide_visit, name="campaign-decide-visit"),
    path("pay/", pay.pay, name="campaign-pay"),
    path("pay/files/", pay.make_file, name="campaign-make-file"),
    path("pay/files/<int:payout_id>/", pay.download, name="campaign-pay-file"),
    path("pay/bonus/", pay.add_bonus, name="campaign-bonus"),
    path("pay/top-up/", pay.top_up, name="campaign-top-up"),
    path("pay/adjustment/", pay.record_adjustment, name="campaign-adjustment"),
    path("pay/<int:payment_id>/", pay.withhold, name="campaign-withhold"),
    path("pay/reconcile/", pay.reconcile_export, name="campaign-reconcile"),
    path("prolific/", prolific.study_tab, name="campaign-prolific"),
    path("prolific/notices/", prolific.notices, name="prolific-notices"),
    path("prolific/do/<slug:action>/", prolific.act, name="prolific-do"),
    path("prolific/spend/<slug:kind>/", prolific.confirm, name="prolific-spend"),
    path("prolific/attempts/<int:attempt>/", prolific.settle, name="prolific-settle"),
    path("prolific/submissions/<slug:key>/", prolific.decline, name="prolific-decline"),
]

urlpatterns = [
    path("campaigns/", dashboard.campaign_list, name="campaigns"),
    path("campaigns/new/<slug:task>/", settings.new, name="new-campaign"),
    path("campaigns/<int:campaign_id>/", include(one_campaign)),
]
