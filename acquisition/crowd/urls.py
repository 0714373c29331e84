from django.urls import path

from acquisition.crowd.entrance import declined, entrance
from acquisition.crowd.work import draft, nowhere, resume, work

urlpatterns = [
    path("<slug:token>/", entrance, name="crowd-entrance"),
    path("<slug:token>/declined/<slug:platform>/", declined),
    path("<slug:token>/<slug:visit_token>/", resume),
    path("<slug:token>/<slug:visit_token>/<int:number>/", work),
    path("<slug:token>/<slug:visit_token>/<int:number>/draft/", draft),
    path("<slug:token>/<path:rest>/", nowhere),
]
