"""The forms that set a campaign up and translate it."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect

from acquisition.admin.campaigns.tabs import MAY_CHANGE, campaign_page, campaign_with, render_tab
from acquisition.campaigns.tasks import TASKS
from acquisition.contributors.platforms import PROLIFIC
from acquisition.contributors.questions import EXAMPLE
from acquisition.models import Campaign, CampaignState, Scenario
from acquisition.services.campaigns import setup
from acquisition.services.campaigns.costs import DERIVED
from acquisition.services.campaigns.wordings import (
    LONG_TEXTS,
    english_texts,
    model_translated,
    original_phrases,
    present_wording,
    question_texts,
    untranslated,
)
from loomcore.admin.pages import admin_page, refusals_as_messages, render_page
from loomcore.language.languages import ENGLISH
from loomcore.messages.refusal import Refusal

SECTIONS = {
    "What to collect": (
        *("name", "platform", "scenarios", "quota", "tasks_each", "items_each"),
        *("min_steps", "max_steps", "min_words"),
    ),
    "Pay": ("minutes", "reward", "currency", "fee_percent"),
    "What contributors read": ("language", "instructions", "example", "consent"),
    "Variables": ("questions", "link_parameters"),
    "Quality": ("attention_checks", "known_answers", "hold_minutes"),
    "Hand-off": (
        *("completion_code", "no_consent_code", "failed_check_code"),
        *("study_id", "return_url", "signed_link"),
    ),
}
HELP = {
    "name": "Contributors don't see it.",
    "platform": "A plain link is open to anyone who has it.",
    "scenarios": "One on each line, such as “baking a cake”. New ones are added to the project.",
    "quota": "Answers for each scenario.",
    "tasks_each": "Nobody gets the same one twice.",
    "minutes": "Empty: from the task.",
    "reward": "For each person. Empty: £9 or $12 an hour.",
    "fee_percent": "Empty: the academic rate.",
    "language": "A tag such as de or pt-BR. In de, es, fr, ja and zh, saving puts the default "
    "texts into that language. A model translated them, so check them.",
    "instructions": "{min_steps}, {max_steps}, {min_words}, {minutes} and {reward} are filled in.",
    "consent": "Add who you are, how to reach you, and what your ethics board requires.",
    "questions": "Optional to answer, asked once after consent. One on each line, such as "
    f"“{EXAMPLE}”. End with [number] for a number, or with nothing for a short text. "
    "Say in the consent text what you ask for.",
    "link_parameters": "Those to keep from the study link, such as “condition, site”.",
    "attention_checks": "For each person: “choose the word…”.",
    "known_answers": "For each person, on top of their tasks.",
    "hold_minutes": "Since the person last did something.",
    "completion_code": "The platform must have the same codes.",
    "study_id": "If given, links of other studies are turned away.",
    "return_url": "Connect's redirect URL, or your own. Prolific needs none.",
    "signed_link": "Prolific calls it a secure external URL. It needs the study id.",
}


class CampaignForm(forms.Form):
    def __init__(self, campaign: Campaign, data: Any = None) -> None:
        super().__init__(data, label_suffix="")
        self.campaign = campaign
        others = {name for task in TASKS.values() for name in task.settings}
        others -= set(TASKS[campaign.task].settings)
        for name in (name for names in SECTIONS.values() for name in names if name not in others):
            self.fields[name] = field = self._field(name)
            field.help_text = HELP.get(name, "")
            if not isinstance(field, forms.BooleanField):
                field.widget.attrs |= {"class": "field", "dir": "auto"}
            if isinstance(field.widget, forms.Textarea):
                field.widget.attrs["rows"] = 4
        if "items_each" in self.fields:
            self.fields["quota"].help_text = "Answers for each item."

    def _field(self, name: str) -> forms.Field:
        if name == "scenarios":
            names = self.campaign.scenarios.all() if self.campaign.pk else ()
            return forms.CharField(widget=forms.Textarea, initial="\n".join(map(str, names)))
        model_field: Any = Campaign._meta.get_field(name)
        field: forms.Field = model_field.formfield(
            initial=getattr(self.campaign, name),
            show_hidden_initial=False,
            **{"assume_scheme": "https"} if name == "return_url" else {},
        )
        field.required = field.required and name not in (*DERIVED, "language")
        is_draft = self.campaign.pk and self.campaign.state == CampaignState.DRAFT
        if name in DERIVED and is_draft and field.initial == DERIVED[name](self.campaign):
            # Left empty, it goes on following the other settings.
            field.widget.attrs["placeholder"], field.initial = field.initial, None
        return field

    def sections(self) -> list[tuple[str, list[forms.BoundField]]]:
        return [
            (title, [self[name] for name in names if name in self.fields])
            for title, names in SECTIONS.items()
            if not self.fields.keys().isdisjoint(names)
        ]

    def save(self) -> bool:
        if not self.is_valid():
            return False
        settings = dict(self.cleaned_data)
        settings["language"] = settings["language"] or self.campaign.language
        scenarios = filter(str.strip, settings.pop("scenarios").splitlines())
        try:
            setup.save_campaign(self.campaign, scenarios, **settings)
        except setup.BadSettings as bad:
            for name, problems in bad.problems.items():
                self.add_error(name if name in self.fields else None, " ".join(problems))
        except Refusal as refusal:
            self.add_error("scenarios", str(refusal))
        return not self.errors


@admin_page("acquisition.add_campaign")
def new(request: HttpRequest, task: str) -> HttpResponse:
    if task not in TASKS:
        raise Http404
    campaign = setup.blank_campaign(task)
    campaign.platform = PROLIFIC
    form = CampaignForm(campaign, request.POST or None)
    if form.save():
        return redirect("campaign-dashboard", form.campaign.pk)
    title = f"New campaign: {TASKS[task].title.lower()}"
    return render_page(
        request, "campaigns/new.html", title, form=form, known=Scenario.objects.all()
    )


@campaign_page(MAY_CHANGE)
def settings(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    form = CampaignForm(campaign, request.POST or None)
    if form.save():
        messages.success(request, "Saved. Those who have started keep the wording that they saw.")
        return redirect("campaign-dashboard", campaign.pk)
    stored = campaign_with(campaign.pk)  # A refused form has left its values in `campaign`.
    return render_tab(request, stored, "settings", form=form, known=Scenario.objects.all())


@campaign_page(MAY_CHANGE)
def translation(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    originals = original_phrases(campaign)
    shown = {
        key: request.POST.get(f"phrase-{key}", campaign.phrases.get(key, "")) for key in originals
    }
    language = request.POST.get("language", campaign.language)
    if request.method == "POST":
        with refusals_as_messages(request):
            setup.reword(campaign, shown, language=language)
            messages.success(request, "Saved.")
            return redirect("campaign-translation", campaign.pk)
    lacking, english = untranslated(campaign), english_texts(campaign.task)
    english |= question_texts(campaign, ENGLISH)
    by_model = model_translated(present_wording(campaign), campaign.task)
    rows = [
        (key, english[key], text, originals[key] if key in by_model else "", key in lacking)
        for key, text in shown.items()
    ]
    return render_tab(
        request,
        campaign,
        "translation",
        rows=rows,
        by_model=len(by_model),
        language=language,
        lacking_phrases=sum(key in originals for key in lacking),
        lacking_texts=[key for key in lacking if key in LONG_TEXTS],
    )
