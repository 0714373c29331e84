"""What each role may do with predictors."""

from loomcore.services.roles import Role, grant

MAY_PREDICT = "prediction.view_trainedpredictor"
MAY_TRAIN = "prediction.add_trainedpredictor"
MAY_DELETE = "prediction.delete_trainedpredictor"


def grant_to_roles() -> None:
    grant(Role.READ_ONLY, MAY_PREDICT)
    grant(Role.REVIEWER, MAY_TRAIN, MAY_DELETE)
