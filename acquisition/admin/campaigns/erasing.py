"""Finding a contributor, and erasing them on request."""

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from acquisition.campaigns.erasure import erase, find_contributor
from loomcore.pages import admin_page, refusals_as_messages, render_page


@admin_page("acquisition.delete_contributor")
def erase_page(request: HttpRequest) -> HttpResponse:
    # By POST, so that no proxy's log holds the id.
    name, found = request.POST.get("contributor", "").replace("\0", ""), {}
    if name:
        with refusals_as_messages(request):
            contributor = find_contributor(name)
            if "confirmed" in request.POST:
                messages.success(request, str(erase(contributor)))
                return redirect("erase-contributor")
            answers = Count("assignments", filter=Q(assignments__answered_at__isnull=False))
            visits = contributor.visits.select_related("campaign").annotate(answers=answers)
            found = {"contributor": contributor, "visits": visits}
    return render_page(request, "campaigns/erase.html", "Erase a contributor", name=name, **found)
