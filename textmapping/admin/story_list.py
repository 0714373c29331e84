"""The list of stories, least certain first, with each scenario's progress above it."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import Truncator
from django.views.decorators.http import require_POST

from acquisition.admin.sequences import TextAdmin
from acquisition.models import Scenario, Story
from loomcore.admin.chat_page import prepare_and_show
from loomcore.admin.pages import admin_page, go_back, refusals_as_messages
from loomcore.language.languages import language_name
from loomcore.messages.wording import counted
from loomcore.services.chat_runs import MAY_ASK
from textmapping.services.languages import require_mappable
from textmapping.services.mappings import request_mapping
from textmapping.services.model_labels import remove_labels, start_labelling
from textmapping.services.overview import (
    LEAST_CERTAIN_FIRST,
    MODEL_LABELLED,
    OUTDATED,
    REVIEWED,
    TO_REVIEW,
    progress_by_scenario,
)
from textmapping.services.permissions import MAY_CORRECT, MAY_MAP
from textmapping.stories.english import foreign_language

LARGE_FIELDS = ("parse", "mentions", "crowd", "model_labels", "entailments", "unmatched")
STATES = {
    "open": ("To review", TO_REVIEW),
    "outdated": ("Look again", OUTDATED),
    "model": ("Model-labelled", MODEL_LABELLED),
    "reviewed": ("Reviewed", REVIEWED),
    "unmapped": ("Not mapped", Q(mapping__version=None)),
}


def list_url(scenario_id: int | None = None) -> str:
    url = reverse("admin:acquisition_story_changelist")
    return f"{url}?scenario__id__exact={scenario_id}" if scenario_id else url


def pass_url(story: Story) -> str:
    return f"{reverse('story', args=[story.pk])}?pass=own"


class StateFilter(admin.SimpleListFilter):
    title = "state"
    parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(name, title) for name, (title, _) in STATES.items()]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Story]) -> QuerySet[Story]:
        _, condition = STATES.get(self.value() or "", ("All", Q()))
        return queryset.filter(condition)


@admin.register(Story)
class StoryAdmin(TextAdmin):
    list_display = ["story", "opening", "scenario", "events", "certainty", "state"]
    list_display_links = None
    list_filter = ["scenario", StateFilter, "origin", "included"]
    list_per_page = 50
    list_before_template = "textmapping/story_list_top.html"
    when_empty = "A story tells of one time that someone did the activity."
    search_fields = ["text", "key"]
    ordering = LEAST_CERTAIN_FIRST

    def get_queryset(self, request: HttpRequest) -> QuerySet[Story]:
        stories = Story.objects.exclude(text="").select_related("scenario", "mapping")
        return stories.defer(*(f"mapping__{name}" for name in LARGE_FIELDS))

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        may_correct = request.user.has_perm(MAY_CORRECT)
        return [*self.list_display, "independent_pass"] if may_correct else [*self.list_display]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        chosen = request.GET.get("scenario__id__exact")
        rows = [
            row
            for row in progress_by_scenario()
            if not chosen or (row.scenario and str(row.scenario.pk) == chosen)
        ]
        return super().changelist_view(request, {"title": "Stories", "progress": rows})

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        story = self.get_object(request, object_id)
        return redirect("story", story.pk) if story else redirect(list_url())

    @admin.display(ordering="key")
    def story(self, story: Story) -> str:
        url = reverse("story", args=[story.pk])
        return format_html('<a class="link" dir="auto" href="{}">{}</a>', url, story.key)

    def opening(self, story: Story) -> str:
        return format_html("<bdi>{}</bdi>", Truncator(story.text).chars(50))

    @admin.display(ordering="mapping__event_count")
    def events(self, story: Story) -> int | None:
        return story.mapping.event_count if _has_mentions(story) else None

    @admin.display(ordering="mapping__certainty")
    def certainty(self, story: Story) -> str | None:
        return f"{story.mapping.certainty:.0%}" if _has_mentions(story) else None

    def state(self, story: Story) -> str:
        return format_html('<span class="badge {}">{}</span>', *_state(story))

    @admin.display(description="Pass")
    def independent_pass(self, story: Story) -> str:
        if not (story.scenario and story.included):
            return ""
        link = '<a class="link" href="{}" title="Label it in your independent pass">Open</a>'
        return format_html(link, pass_url(story))

    @admin.action(description="Exclude from mapping and exports", permissions=["curate"])
    def leave_out(self, request: HttpRequest, stories: QuerySet[Story]) -> None:
        super().leave_out(request, stories)


@admin_page(MAY_MAP)
@require_POST
def map_stories(request: HttpRequest, scenario_id: int | None = None) -> HttpResponse:
    scenario = get_object_or_404(Scenario, pk=scenario_id) if scenario_id else None
    with refusals_as_messages(request):
        require_mappable(scenario)
        request_mapping(scenario)
    return go_back(request, list_url())


@admin_page(MAY_ASK)
@require_POST
def ask_model(request: HttpRequest, scenario_id: int) -> HttpResponse:
    with refusals_as_messages(request):
        return prepare_and_show(start_labelling(get_object_or_404(Scenario, pk=scenario_id)))
    return go_back(request, list_url())


@admin_page(MAY_ASK)
@require_POST
def remove_model_labels(request: HttpRequest, scenario_id: int) -> HttpResponse:
    count = remove_labels(get_object_or_404(Scenario, pk=scenario_id))
    messages.success(request, f"Removed the model's labels from {counted(count, 'story')}.")
    return go_back(request, list_url())


def _has_mentions(story: Story) -> bool:
    return hasattr(story, "mapping") and story.mapping.mention_count > 0


def _state(story: Story) -> tuple[str, str]:
    """Choose the class and the text of the story's badge."""
    mapping = story.mapping if hasattr(story, "mapping") else None
    if not story.included:
        return "", "Excluded"
    if mapping and mapping.fits_none and not story.scenario:
        return "warning", "No scenario fits"
    if mapping and mapping.outdated_count:
        return "warning", f"Look again at {mapping.outdated_count}"
    if mapping and mapping.is_reviewed:
        return "good", "Reviewed"
    if mapping and mapping.confirmed_count:
        return "warning", f"{mapping.confirmed_count} of {mapping.mention_count} confirmed"
    if mapping and mapping.version_id:
        return "", "To review"
    language = foreign_language(story.text)
    return "", f"Not mapped: in {language_name(language)}" if language else "Not mapped"
