"""The page on which people make and revoke their API tokens."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from loomcore.pages import admin_page, render_page, user_of
from loomcore.refusal import Refusal
from scriptloom.tokens import issue_token, revoke_token, visible_tokens

MAY_USE_API = "scriptloom.add_apitoken"


@admin_page(MAY_USE_API)
def tokens(request: HttpRequest) -> HttpResponse:
    user, outcome = user_of(request), dict[str, Any]()
    if request.method == "POST":
        try:
            outcome["secret"] = issue_token(user, request.POST.get("name", ""))
        except Refusal as refusal:
            outcome["problem"] = str(refusal)
    return render_page(
        request, "scriptloom/tokens.html", "API", tokens=visible_tokens(user), **outcome
    )


@admin_page(MAY_USE_API)
@require_POST
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    revoke_token(user_of(request), token_id)
    return redirect("tokens")
