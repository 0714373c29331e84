from django.apps import AppConfig


class PredictionConfig(AppConfig):
    name = "prediction"

    def ready(self) -> None:
        from acquisition.services.campaigns.flags import register_judge
        from acquisition.signals import contributor_erased, scenario_renamed
        from loomcore.jobs import kinds
        from prediction.services import drafts
        from prediction.services.drafts import DRAFT
        from prediction.services.generators import FINE_TUNE
        from prediction.services.predictors import MAY_TRAIN, TRAIN, after_erasure, grant_to_roles

        kinds.register(
            TRAIN, "prediction.services.predictors.train", permission=MAY_TRAIN, long=True
        )
        contributor_erased.connect(after_erasure)
        grant_to_roles()
        kinds.register(
            FINE_TUNE,
            "prediction.services.generators.fine_tune",
            permission=drafts.MAY_FINE_TUNE,
            long=True,
        )
        kinds.register(
            DRAFT, "prediction.services.drafts.draft", permission=drafts.MAY_DRAFT, long=True
        )
        contributor_erased.connect(drafts.after_erasure)
        scenario_renamed.connect(drafts.after_renaming)
        register_judge("prediction.cleanup.judging.early_judge")
        drafts.grant_to_roles()
