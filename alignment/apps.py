"""The alignment app, which registers its job, crowd tasks and permissions when Django starts."""

from django.apps import AppConfig


class AlignmentConfig(AppConfig):
    name = "alignment"

    def ready(self) -> None:
        from acquisition import signals
        from alignment import crowd
        from alignment.services import alignments, erasure, proposals, scores
        from alignment.services.permissions import MAY_ALIGN, grant_to_roles
        from loomcore.jobs import kinds
        from loomcore.services.chat_runs import USES

        kinds.register(
            alignments.ALIGN, "alignment.services.alignments.align", permission=MAY_ALIGN
        )
        kinds.register(
            "resample", "alignment.services.stability.measure", permission=MAY_ALIGN, long=True
        )
        kinds.register(scores.SCORE, "alignment.services.scores_sheet.score", permission=MAY_ALIGN)
        USES[proposals.REVISE] = proposals.USE
        crowd.register()
        signals.answer_stored.connect(alignments.after_answer)
        signals.inclusion_changed.connect(alignments.after_change)
        signals.answer_stored.connect(scores.after_answer)
        signals.inclusion_changed.connect(scores.after_change)
        signals.contributor_erased.connect(erasure.after_erasure)
        grant_to_roles()
