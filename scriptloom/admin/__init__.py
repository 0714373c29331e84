"""The home page, the login, and the pages of exports, releases, API tokens and users."""

from django.contrib import admin

from scriptloom.admin import people as people
from scriptloom.admin.login import ThrottledLoginForm

admin.site.login_form = ThrottledLoginForm
admin.site.index_template = "scriptloom/home.html"
admin.site.index_title = "Overview"
