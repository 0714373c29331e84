"""What each role may do with drafts. Only owners fine-tune, or include a draft in the data."""

from loomcore.services.roles import Role, grant

MAY_VIEW = "prediction.view_storeddraft"
MAY_DRAFT = "prediction.add_storeddraft"
MAY_DELETE = "prediction.delete_storeddraft"
MAY_FINE_TUNE = "prediction.add_trainedgenerator"
MAY_INCLUDE = "acquisition.add_sequence"


def grant_to_roles() -> None:
    grant(Role.READ_ONLY, MAY_VIEW)
    grant(Role.REVIEWER, MAY_DRAFT, MAY_DELETE)
