"""The permissions that each role has on stories."""

from loomcore.services.roles import Role, grant

MAY_VIEW = "acquisition.view_story"
MAY_MAP = "textmapping.add_mapping"
MAY_CORRECT = "textmapping.add_correction"


def grant_to_roles() -> None:
    grant(Role.READ_ONLY, MAY_VIEW)
    grant(Role.REVIEWER, MAY_MAP, MAY_CORRECT)
