"""Registers the app's importer, crowd tasks, jobs, use of a chat model and signal receivers."""

from django.apps import AppConfig


class TextmappingConfig(AppConfig):
    name = "textmapping"

    def ready(self) -> None:
        from acquisition import signals
        from acquisition.campaigns import tasks
        from acquisition.services.imports.files import register_importer
        from alignment.signals import labels_in_use, script_changed
        from loomcore.jobs import kinds
        from loomcore.services.chat_runs import USES, Use
        from textmapping.crowd.entailment_task import EntailmentTask
        from textmapping.crowd.typing_task import TypingTask
        from textmapping.services import erasure, mappings, model_labels
        from textmapping.services.imports import STORIES
        from textmapping.services.mappings import MAP, PLACE
        from textmapping.services.permissions import MAY_MAP, grant_to_roles

        register_importer(STORIES)
        tasks.register(TypingTask())
        tasks.register(EntailmentTask())
        kinds.register(MAP, "textmapping.services.mappings.map_stories", permission=MAY_MAP)
        kinds.register(PLACE, "textmapping.services.placements.place_stories", permission=MAY_MAP)
        work = "textmapping.services.model_labels.label_mentions"
        USES[model_labels.USE] = Use(
            work,
            model_labels.result_url,
            model_labels.SENDS,
            model_labels.start_again,
            model_labels.take_back,
        )
        signals.answer_stored.connect(mappings.after_answer)
        signals.inclusion_changed.connect(mappings.map_again)
        signals.contributor_erased.connect(erasure.after_erasure)
        script_changed.connect(mappings.after_script)
        labels_in_use.connect(mappings.has_labelled_stories)
        grant_to_roles()
