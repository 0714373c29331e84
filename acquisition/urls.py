from django.urls import include, path

from acquisition.admin.erasure import erase_page
from acquisition.admin.upload import upload

urlpatterns = [
    path("c/", include("acquisition.crowd.urls")),
    path("admin/", include("acquisition.admin.campaigns.urls")),
    path("admin/erase/", erase_page, name="erase-contributor"),
    path("admin/import/", upload, name="import"),
]
