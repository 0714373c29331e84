"""Registers acquisition's crowd tasks and jobs."""

from django.apps import AppConfig


class AcquisitionConfig(AppConfig):
    name = "acquisition"
    verbose_name = "Data"

    def ready(self) -> None:
        from acquisition.campaigns import tasks
        from acquisition.crowd.writing_tasks import StepsTask, StoryTask
        from acquisition.models.studies import POLL
        from acquisition.services.campaigns.flags import CHECK
        from acquisition.services.campaigns.lapses import CLEAR
        from acquisition.services.erasure.cleanup import FINISH, FORGET
        from acquisition.services.erasure.people import MAY_ERASE
        from loomcore.jobs import kinds

        tasks.register(StepsTask())
        tasks.register(StoryTask())
        kinds.register(
            CHECK,
            "acquisition.services.campaigns.flags.check",
            permission="acquisition.change_campaign",
        )
        kinds.register(
            FORGET, "acquisition.services.erasure.cleanup.forget_vectors", permission=MAY_ERASE
        )
        kinds.register(FINISH, "acquisition.services.erasure.cleanup.finish", permission=MAY_ERASE)
        clear = "acquisition.services.campaigns.lapses.clear"
        kinds.register(CLEAR, clear, permission="acquisition.change_campaign")
        poll = "acquisition.services.studies.checks.poll"
        kinds.register(POLL, poll, permission="acquisition.change_payment")
