from django.apps import AppConfig


class AcquisitionConfig(AppConfig):
    name = "acquisition"
    verbose_name = "Data"

    def ready(self) -> None:
        from acquisition.campaigns import tasks
        from acquisition.campaigns.writing_tasks import StepsTask, StoryTask
        from acquisition.models.studies import POLL
        from acquisition.services.campaigns.follow_up import CHECK
        from acquisition.services.erasure.erasing import MAY_ERASE
        from acquisition.services.erasure.finishing import FINISH
        from acquisition.services.erasure.vectors import FORGET
        from loomcore.jobs import kinds

        tasks.register(StepsTask())
        tasks.register(StoryTask())
        kinds.register(
            CHECK,
            "acquisition.services.campaigns.check_job.check",
            permission="acquisition.change_campaign",
        )
        kinds.register(
            FORGET, "acquisition.services.erasure.vectors.forget_vectors", permission=MAY_ERASE
        )
        kinds.register(
            FINISH, "acquisition.services.erasure.finishing.finish", permission=MAY_ERASE
        )
        poll = "acquisition.services.studies.polling.poll"
        kinds.register(POLL, poll, permission="acquisition.change_payment")
