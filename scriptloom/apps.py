"""Registers the release job, the roles' permissions and the reactions to erasure."""

from django.apps import AppConfig
from django.db.models.signals import pre_migrate


class ScriptloomConfig(AppConfig):
    name = "scriptloom"

    def ready(self) -> None:
        from acquisition.signals import contributor_erased, erasure_finishing
        from loomcore.jobs import kinds
        from loomcore.services.roles import Role, grant
        from scriptloom.operations.upgrades import copy_before_migrating, remove_copies
        from scriptloom.services.access import MAY_USE_API
        from scriptloom.services.releases import BUILD_RELEASE, MAY_RELEASE
        from scriptloom.services.withdrawals import delete_stray_bundles, withdraw_holding

        kinds.register(BUILD_RELEASE, "scriptloom.services.releases.build", permission=MAY_RELEASE)
        grant(Role.READ_ONLY, "scriptloom.view_release", MAY_USE_API)
        contributor_erased.connect(withdraw_holding)
        contributor_erased.connect(remove_copies)
        erasure_finishing.connect(delete_stray_bundles)
        pre_migrate.connect(copy_before_migrating, sender=self)
