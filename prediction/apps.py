"""Registers prediction's jobs, permissions and signal receivers."""

from django.apps import AppConfig


class PredictionConfig(AppConfig):
    name = "prediction"

    def ready(self) -> None:
        from acquisition.services.campaigns.flags import register_judge
        from acquisition.signals import contributor_erased, scenario_renamed
        from loomcore.jobs import kinds
        from loomcore.services.chat_runs import USES, Use
        from prediction.services import chat_drafts, drafts, generators, predictors

        for kind, work, permission in (
            (predictors.TRAIN, "prediction.services.predictors.train", predictors.MAY_TRAIN),
            (
                generators.FINE_TUNE,
                "prediction.services.generators.fine_tune",
                generators.MAY_FINE_TUNE,
            ),
            (drafts.DRAFT, "prediction.services.drafts.draft", drafts.MAY_DRAFT),
        ):
            kinds.register(kind, work, permission=permission, long=True)
        USES[chat_drafts.USE] = Use(
            "prediction.services.chat_drafts.work",
            chat_drafts.result_url,
            chat_drafts.SENDS,
            chat_drafts.start_again,
        )
        predictors.grant_to_roles()
        drafts.grant_to_roles()
        contributor_erased.connect(predictors.after_erasure)
        # The generator goes first, so that a draft which is being stored is refused or found.
        contributor_erased.connect(generators.after_erasure)
        contributor_erased.connect(drafts.after_erasure)
        scenario_renamed.connect(generators.after_renaming)
        scenario_renamed.connect(drafts.after_renaming)
        register_judge("prediction.cleanup.judging.early_judge")
