"""The releases page."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from acquisition.models import Scenario
from acquisition.services.variables import names_among, rare_values_in, tallies_by_scenario
from loomcore.admin.pages import admin_page, refusals_as_messages, render_page, user_of
from loomcore.jobs.queue import latest_jobs
from loomcore.messages.refusal import Refusal
from scriptloom.models import Release
from scriptloom.services.clearances import decide_hold, find_holds
from scriptloom.services.releases import (
    BUILD_RELEASE,
    MAY_RELEASE,
    may_download,
    open_bundle,
    request_release,
)


class ReleaseForm(forms.ModelForm[Release]):
    class Meta:
        model = Release
        fields = ["version", *Release.DETAILS, "scenarios"]
        help_texts = {
            "version": "Such as 1.0.",
            "scenarios": "With none chosen, it holds all but people to score.",
        }
        widgets = {"description": forms.Textarea({"rows": 3})}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            field.widget.attrs["class"] = "field"

    def validate_unique(self) -> None:
        """Accept a version that exists, since that one is built again."""


@admin_page("scriptloom.view_release")
def releases(request: HttpRequest) -> HttpResponse:
    may_release = request.user.has_perm(MAY_RELEASE)
    latest = Release.objects.values(*Release.DETAILS).first()
    form = ReleaseForm(request.POST or None, initial=latest and dict(latest))
    ticked, allow_rare = request.POST.getlist("variable"), "allow_rare" in request.POST
    if may_release and form.is_valid():
        try:
            request_release(**form.cleaned_data, variables=ticked, allow_rare=allow_rare)
            return redirect("releases")
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    jobs = latest_jobs(BUILD_RELEASE)
    user = user_of(request)
    rows = [(x, jobs.get(str(x.pk)), may_download(user, x)) for x in Release.objects.all()]
    holds = find_holds() if may_release else []
    tallies = tallies_by_scenario(Scenario.objects.all()) if may_release else {}
    variables = [(x, x in ticked, rare_values_in(tallies, [x])) for x in names_among(tallies)]
    return render_page(
        request,
        "scriptloom/releases.html",
        "Releases",
        form=form,
        rows=rows,
        holds=holds,
        variables=variables,
        has_rare=any(rare for *_, rare in variables),
        allow_rare=allow_rare,
    )


@admin_page(MAY_RELEASE)
@require_POST
def decide(request: HttpRequest) -> HttpResponse:
    hold_id = request.POST.get("keep") or request.POST.get("leave_out", "")
    try:
        decide_hold(hold_id, keep="keep" in request.POST, decided_by=request.user.get_username())
    except Refusal:
        messages.info(request, "That answer no longer waits for a decision.")
    return redirect("releases")


@admin_page("scriptloom.view_release")
def download_release(request: HttpRequest, release_id: int) -> HttpResponseBase:
    release = get_object_or_404(Release, pk=release_id)
    if not may_download(user_of(request), release):
        raise PermissionDenied
    with refusals_as_messages(request):
        return FileResponse(open_bundle(release), as_attachment=True, filename=release.file_name)
    return redirect("releases")
