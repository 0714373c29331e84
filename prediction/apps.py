from django.apps import AppConfig


class PredictionConfig(AppConfig):
    name = "prediction"

    def ready(self) -> None:
        from acquisition.signals import contributor_erased
        from loomcore.jobs import kinds
        from prediction.predictors.keeping import after_erasure
        from prediction.predictors.permissions import grant_to_roles
        from prediction.predictors.requesting import TRAIN

        kinds.register(TRAIN, "prediction.predictors.train_job.train", long=True)
        contributor_erased.connect(after_erasure)
        grant_to_roles()
