"""The admin's list of sequences, and the actions that it shares with the list of stories."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.text import Truncator
from unfold.admin import TabularInline

from acquisition.admin.erasure import erase_writers
from acquisition.models import Sequence, Step
from acquisition.services.erasure.people import MAY_ERASE
from acquisition.services.erasure.traces import joined_steps
from acquisition.services.inclusion import set_included
from acquisition.services.variables import MAY_SEE_VARIABLES
from loomcore.admin.pages import ReadOnlyAdmin
from loomcore.messages.wording import counted


class TextAdmin(ReadOnlyAdmin):
    """A list of sequences or stories, which can be excluded, included again and erased."""

    actions = ["leave_out", "take_back", erase_writers]

    def has_curate_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(f"acquisition.change_{self.opts.model_name}")

    def has_erase_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(MAY_ERASE)

    @admin.action(description="Exclude from scripts and exports", permissions=["curate"])
    def leave_out(self, request: HttpRequest, texts: QuerySet[Any]) -> None:
        changed = counted(set_included(texts, False), str(self.opts.verbose_name))
        self.message_user(request, f"Excluded {changed}.")

    @admin.action(description="Include again", permissions=["curate"])
    def take_back(self, request: HttpRequest, texts: QuerySet[Any]) -> None:
        changed = counted(set_included(texts, True), str(self.opts.verbose_name))
        self.message_user(request, f"Included {changed} again.")


class StepInline(TabularInline):
    model = Step
    fields = ["position", "text", "reference_event"]
    hide_title = True


@admin.register(Sequence)
class SequenceAdmin(TextAdmin):
    list_display = ["key", "scenario", "steps", "origin", "included"]
    list_filter = ["scenario", "origin", "included"]
    list_per_page = 50
    list_select_related = ["scenario"]
    when_empty = "A sequence is one person's steps for an everyday activity."
    search_fields = ["steps__text", "=key"]
    ordering = ["id"]
    fields = [("scenario", "origin", "created_at", "included")]
    inlines = [StepInline]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Sequence]:
        return Sequence.objects.prefetch_related("steps")

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        is_shown = obj and obj.variables and request.user.has_perm(MAY_SEE_VARIABLES)
        return [*self.fields, "values"] if is_shown else self.fields

    @admin.display(description="Variables")
    def values(self, sequence: Sequence) -> str:
        return "; ".join(f"{name}: {value}" for name, value in sorted(sequence.variables.items()))

    def steps(self, sequence: Sequence) -> str:
        return Truncator(joined_steps(sequence)).chars(220)
