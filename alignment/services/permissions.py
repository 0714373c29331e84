"""What each role may do with scripts."""

from loomcore.services.roles import Role, grant

MAY_VIEW = "alignment.view_scriptversion"
MAY_ALIGN = "alignment.add_scriptversion"
MAY_EDIT = "alignment.add_decision"
MAY_APPROVE = "alignment.approve_script"


def grant_to_roles() -> None:
    grant(
        Role.READ_ONLY,
        "acquisition.view_scenario",
        "acquisition.view_sequence",
        "acquisition.view_step",
        "loomcore.view_job",
        MAY_VIEW,
    )
    grant(Role.REVIEWER, MAY_EDIT, MAY_ALIGN)
