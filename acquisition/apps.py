from django.apps import AppConfig


class AcquisitionConfig(AppConfig):
    name = "acquisition"
    verbose_name = "Data"

    def ready(self) -> None:
        from acquisition.campaigns import tasks
        from acquisition.campaigns.follow_up import CHECK, FORGET
        from acquisition.campaigns.writing_tasks import StepsTask, StoryTask
        from loomcore.jobs import kinds

        tasks.register(StepsTask())
        tasks.register(StoryTask())
        kinds.register(
            CHECK, "acquisition.campaigns.check_job.check", permission="acquisition.change_campaign"
        )
        kinds.register(
            FORGET,
            "acquisition.campaigns.erasure.forget_vectors",
            permission="acquisition.delete_contributor",
        )
