"""The alignment app, which registers its job, crowd tasks and permissions when Django starts."""

from django.apps import AppConfig


class AlignmentConfig(AppConfig):
    name = "alignment"

    def ready(self) -> None:
        from acquisition import signals
        from alignment import crowd
        from alignment.services import alignments, erasure
        from alignment.services.permissions import MAY_ALIGN, grant_to_roles
        from loomcore.jobs import kinds

        kinds.register(
            alignments.ALIGN, "alignment.services.alignments.align", permission=MAY_ALIGN
        )
        crowd.register()
        signals.answer_stored.connect(alignments.after_answer)
        signals.inclusion_changed.connect(alignments.after_change)
        signals.contributor_erased.connect(erasure.after_erasure)
        grant_to_roles()
