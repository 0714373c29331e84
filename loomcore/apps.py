"""The Django app of the base, which the admin shows as Project."""

from django.apps import AppConfig


class LoomcoreConfig(AppConfig):
    name = "loomcore"
    verbose_name = "Project"

    def ready(self) -> None:
        from loomcore.jobs import kinds
        from loomcore.services.chat_runs import MAY_ASK, PREPARE, SEND

        kinds.register(PREPARE, "loomcore.services.chat_runs.step", permission=MAY_ASK)
        kinds.register(SEND, "loomcore.services.chat_runs.step", permission=MAY_ASK, long=True)
