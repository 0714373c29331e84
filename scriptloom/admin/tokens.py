"""The page on which people make and revoke their API tokens."""

from typing import Any
from uuid import uuid4

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from loomcore.admin.pages import admin_page, render_page, user_of
from loomcore.messages.refusal import Refusal
from scriptloom.services.access import MAY_USE_API, issue_token, revoke_token, visible_tokens

USED_FORMS = "token_forms"
REMEMBERED_FORMS = 50


@admin_page(MAY_USE_API)
def tokens(request: HttpRequest) -> HttpResponse:
    user, outcome = user_of(request), dict[str, Any]()
    if request.method == "POST":
        # The secret is stored nowhere, so it can't wait for a redirect: a reload posts again.
        form_key, used = request.POST.get("form_key", "")[:40], request.session.get(USED_FORMS, [])
        if form_key in used:
            messages.info(request, "That token is made already, and its secret was shown once.")
            return redirect("tokens")
        try:
            outcome["secret"] = issue_token(user, request.POST.get("name", ""))
            if form_key:
                request.session[USED_FORMS] = [*used, form_key][-REMEMBERED_FORMS:]
        except Refusal as refusal:
            outcome["problem"] = str(refusal)
    return render_page(
        request,
        "scriptloom/tokens.html",
        "API",
        tokens=visible_tokens(user),
        form_key=uuid4().hex,
        **outcome,
    )


@admin_page(MAY_USE_API)
@require_POST
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    revoke_token(user_of(request), token_id)
    return redirect("tokens")
