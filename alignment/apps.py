from django.apps import AppConfig


class AlignmentConfig(AppConfig):
    name = "alignment"

    def ready(self) -> None:
        from acquisition.signals import contributor_erased
        from alignment import crowd
        from alignment.services import erasure
        from alignment.services.alignments import ALIGN
        from alignment.services.permissions import MAY_ALIGN, grant_to_roles
        from loomcore.jobs import kinds

        kinds.register(ALIGN, "alignment.services.alignments.align", permission=MAY_ALIGN)
        crowd.register()
        contributor_erased.connect(erasure.after_erasure)
        grant_to_roles()
