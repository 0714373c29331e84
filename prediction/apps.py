from django.apps import AppConfig


class PredictionConfig(AppConfig):
    name = "prediction"

    def ready(self) -> None:
        from acquisition.services.campaigns.judges import register_judge
        from acquisition.signals import contributor_erased, scenario_renamed
        from loomcore.jobs import kinds
        from prediction.drafts import following, permissions
        from prediction.drafts.generators import FINE_TUNE
        from prediction.drafts.requesting import DRAFT
        from prediction.trained.keeping import after_erasure
        from prediction.trained.permissions import MAY_TRAIN, grant_to_roles
        from prediction.trained.requesting import TRAIN

        kinds.register(TRAIN, "prediction.trained.train_job.train", permission=MAY_TRAIN, long=True)
        contributor_erased.connect(after_erasure)
        grant_to_roles()
        kinds.register(
            FINE_TUNE,
            "prediction.drafts.fine_tune_job.fine_tune",
            permission=permissions.MAY_FINE_TUNE,
            long=True,
        )
        kinds.register(
            DRAFT, "prediction.drafts.draft_job.draft", permission=permissions.MAY_DRAFT, long=True
        )
        contributor_erased.connect(following.after_erasure)
        scenario_renamed.connect(following.after_renaming)
        register_judge("prediction.generation.cleanup.judging.early_judge")
        permissions.grant_to_roles()
