"""The list of scenarios, with each one's state and its Align button."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import CASCADE, QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import format_html
from unfold.views import ChangeList

from acquisition.corpus.cleaning import name_key, one_line
from acquisition.corpus.language_tags import chosen_tag
from acquisition.models import Campaign, Link, Scenario, Step
from acquisition.services.languages import choose_language, languages_of
from acquisition.services.scenarios import (
    campaigns_with_work_in,
    delete_scenario,
    ensure_scenario,
    mark_for_scoring,
    rename_scenario,
)
from alignment.induction.methods import MIN_SEQUENCES
from alignment.models import Scoring
from alignment.services.alignments import request_alignment
from alignment.services.overview import scenarios_with_state, with_languages
from alignment.services.permissions import MAY_ALIGN
from loomcore.admin.pages import ListAdmin, View
from loomcore.messages.refusal import Refusal
from loomcore.models import Job

_more_actions: list[tuple[str, tuple[View, str, str]]] = []


def add_action(action: View, description: str, permission: str) -> None:
    """Let an upper app offer something to do with the selected scenarios."""
    _more_actions.append((permission, (action, action.__name__, description)))


class ScenarioForm(forms.ModelForm[Scenario]):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if (scenario := self.instance).pk and (field := self.fields.get("chosen_language")):
            field.help_text = f"Now: {languages_of([scenario])[scenario.pk]}. {field.help_text}"

    def clean_chosen_language(self) -> str:
        try:
            return chosen_tag(self.cleaned_data["chosen_language"]) or ""
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from refusal

    def clean_name(self) -> str:
        if not (name := one_line(self.cleaned_data["name"])):
            raise forms.ValidationError("Give the scenario a name.")
        if Scenario.objects.exclude(pk=self.instance.pk).filter(name_key=name_key(name)).exists():
            raise forms.ValidationError("Another scenario has this name.")
        return name


class ScenarioList(ChangeList):
    def get_results(self, request: HttpRequest) -> None:
        super().get_results(request)
        jobs = Job.objects.in_bulk([row.job_id for row in self.result_list if row.job_id])
        for row in with_languages(self.result_list):
            row.job = jobs.get(row.job_id)


@admin.register(Scenario)
class ScenarioAdmin(ListAdmin):
    form = ScenarioForm
    list_display_links = None
    list_before_template = "alignment/scenario_list_top.html"
    when_empty = "A scenario is an everyday activity. It arrives with its sequences."
    search_fields = ["name"]
    actions = ["align_selected"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return scenarios_with_state()

    def get_readonly_fields(self, request: HttpRequest, obj: Scenario | None = None) -> list[str]:
        is_scored = obj and Scoring.objects.filter(people=obj).exists()
        return ["is_for_scoring"] if is_scored else []

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ScenarioList]:
        return ScenarioList

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        def state(scenario: Any) -> str:
            context = {"scenario": scenario, "job": scenario.job, "minimum": MIN_SEQUENCES}
            return render_to_string("alignment/scenario_state.html", context, request)

        columns = ["scenario", "language", "sequences", "steps", "events", state]
        return [*columns, "rename"] if self.has_change_permission(request) else columns

    @admin.display(ordering="name_key")
    def scenario(self, scenario: Scenario) -> str:
        return _link(reverse("script", args=[scenario.pk]), scenario.name)

    def language(self, scenario: Any) -> str:
        return str(scenario.language)

    @admin.display(ordering="sequence_count")
    def sequences(self, scenario: Any) -> str:
        url = (
            f"{reverse('admin:acquisition_sequence_changelist')}?scenario__id__exact={scenario.pk}"
        )
        return _link(url, f"{scenario.sequence_count:,}")

    @admin.display(ordering="step_count")
    def steps(self, scenario: Any) -> str:
        return f"{scenario.step_count:,}"

    @admin.display(ordering="event_count")
    def events(self, scenario: Any) -> Any:
        return scenario.event_count

    @admin.display(description="")
    def rename(self, scenario: Scenario) -> str:
        return _link(reverse("admin:acquisition_scenario_change", args=[scenario.pk]), "Edit")

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        allowed = (one for permission, one in _more_actions if request.user.has_perm(permission))
        return dict(super().get_actions(request)) | {one[1]: one for one in allowed}

    def has_align_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(MAY_ALIGN)

    @admin.action(description="Align selected scenarios", permissions=["align"])
    def align_selected(self, request: HttpRequest, scenarios: QuerySet[Scenario]) -> None:
        for scenario in scenarios:
            request_alignment(scenario)

    def save_model(self, request: HttpRequest, obj: Scenario, form: Any, change: bool) -> None:
        if change:
            rename_scenario(obj, obj.name)
        else:
            obj.pk = ensure_scenario(obj.name).pk
        if "chosen_language" in form.changed_data:
            choose_language(obj, obj.chosen_language)
        if "is_for_scoring" in form.changed_data:
            mark_for_scoring(obj, is_for_scoring=obj.is_for_scoring)

    def delete_model(self, request: HttpRequest, obj: Scenario) -> None:
        delete_scenario(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Scenario]) -> None:
        for scenario in queryset:
            delete_scenario(scenario)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """List what a deletion takes along, such as the sequences, and what forbids it.

        A campaign's answers are the record of consent and pay, so they keep their scenario.
        """
        worked = campaigns_with_work_in(objs)
        collecting = Campaign.objects.filter(scenarios__in=objs).exclude(pk__in=worked).distinct()
        protected = [
            f"Campaign: {one}, whose contributors' answers would be lost" for one in worked
        ]
        protected += [f"Campaign: {one}, which asks about it" for one in collecting]
        scorings = Scoring.objects.filter(scenario__in=objs).exclude(people__in=objs)
        lost = [str(scenario) for scenario in objs] + [
            f'The scores and corrections of "{name}". Its people stay, and are still kept out of '
            "alignments, exports, releases and training."
            for name in scorings.values_list("people__name", flat=True)
        ]
        return lost, _counts_of_parts(objs), set(), protected


def _counts_of_parts(scenarios: Any) -> dict[Any, int]:
    """Count what goes with the scenarios. Django would load every row to count it."""
    paths: dict[Any, str] = {Step: "sequence__scenario", Link: "other_sequence__scenario"}
    paths |= {
        relation.related_model: relation.field.name
        for relation in Scenario._meta.related_objects
        if relation.on_delete is CASCADE
    }
    counts = {Scenario._meta.verbose_name_plural: len(scenarios)}
    for model, path in paths.items():
        if count := model.objects.filter(**{f"{path}__in": scenarios}).count():
            counts[model._meta.verbose_name_plural] = count
    return counts


def _link(url: str, text: str) -> str:
    return format_html('<a class="link" dir="auto" href="{}">{}</a>', url, text)
