"""The Django app of the base, which the admin shows as Project."""

from django.apps import AppConfig


class LoomcoreConfig(AppConfig):
    name = "loomcore"
    verbose_name = "Project"
