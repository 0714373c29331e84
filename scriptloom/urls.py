"""Every address of the site. Loading them also loads the apps' admin pages."""

from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView

from scriptloom.admin import releases, tokens
from scriptloom.admin.downloads import download, export_page
from scriptloom.admin.login import login
from scriptloom.api import api
from scriptloom.operations.health import health

admin.autodiscover()

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("", include("loomcore.urls")),
    path("", include("acquisition.urls")),
    path("", include("alignment.urls")),
    path("", include("textmapping.urls")),
    path("", include("prediction.urls")),
    path("admin/export/", export_page, name="export"),
    path("admin/export/<slug:name>/", download, name="download"),
    path("admin/releases/", releases.releases, name="releases"),
    path("admin/releases/held/", releases.decide, name="release-hold"),
    path("admin/releases/<int:release_id>/", releases.download_release, name="release-download"),
    path("admin/api/", tokens.tokens, name="tokens"),
    path("admin/api/<int:token_id>/revoke/", tokens.revoke, name="token-revoke"),
    path("api/", api.urls),
    path("admin/login/", login),
    path("health", health),
    path("admin/", admin.site.urls),
]
