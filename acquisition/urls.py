"""The addresses of the contributor pages, and of acquisition's admin pages."""

from django.urls import include, path

from acquisition.admin import variables
from acquisition.admin.erasure import erase_page
from acquisition.admin.upload import upload
from acquisition.crowd.entrance import declined, entrance
from acquisition.crowd.questions import questions
from acquisition.crowd.work import draft, nowhere, resume, work

crowd_pages = [
    path("", entrance, name="crowd-entrance"),
    path("declined/<slug:platform>/", declined),
    path("<slug:visit_token>/", resume),
    path("<slug:visit_token>/about/", questions),
    path("<slug:visit_token>/<int:number>/", work),
    path("<slug:visit_token>/<int:number>/draft/", draft),
    path("<path:rest>/", nowhere),
]

urlpatterns = [
    path("c/<slug:token>/", include(crowd_pages)),
    path("admin/", include("acquisition.admin.campaigns.urls")),
    path("admin/erase/", erase_page, name="erase-contributor"),
    path("admin/import/", upload, name="import"),
    path("admin/variables/", variables.variables, name="variables"),
    path("admin/variables/<int:scenario_id>/delete/", variables.delete, name="variable-delete"),
]
