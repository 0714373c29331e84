"""What every page of our own inside the admin needs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import render
from django.utils.http import url_has_allowed_host_and_scheme
from unfold.admin import ModelAdmin

from loomcore.messages.refusal import Refusal

View = Callable[..., HttpResponseBase]
FILTER_LOOKUPS = ("exact", "id__exact", "isnull")


class ListAdmin(ModelAdmin):
    """An admin whose list takes only the filters that it shows.

    Django would filter by any field that the address names, and so give away the hidden ones.
    """

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        for shown in self.list_filter:
            if isinstance(shown, str):
                if lookup in (f"{shown}__{end}" for end in FILTER_LOOKUPS):
                    return True
            elif lookup == getattr(shown, "parameter_name", None):
                return True
        return False


class ReadOnlyAdmin(ListAdmin):
    """An admin for rows that only services may write."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


def admin_page(permission: str) -> Callable[[View], View]:
    """Require a login and this permission."""

    def protect(view: View) -> View:
        @wraps(view)
        def checked(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
            if not request.user.has_perm(permission):
                raise PermissionDenied
            return view(request, *args, **kwargs)

        with_login = admin.site.admin_view(checked)

        @wraps(with_login)
        def answered(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
            if problem := _login_problem(request):
                return HttpResponse(problem, "text/plain", 401)
            return with_login(request, *args, **kwargs)

        return answered

    return protect


def _login_problem(request: HttpRequest) -> str:
    """Say why an open page must wait for a login. A redirect would give it the login page."""
    author = request.headers.get("X-Author")
    if (author or "HX-Request" in request.headers) and not admin.site.has_permission(request):
        return "Your session has ended."
    if author and author != str(request.user.pk):
        return f"Your session has ended, and {request.user} is logged in now."
    return ""


def render_page(request: HttpRequest, template: str, title: str, /, **context: Any) -> HttpResponse:
    """Render a template that extends `loomcore/page.html`."""
    # The admin's names win: it loads whatever `scripts` and `styles` hold.
    return render(request, template, context | admin.site.each_context(request) | {"title": title})


def go_back(request: HttpRequest, fallback: str) -> HttpResponseRedirect:
    referrer = request.headers.get("Referer", "")
    is_ours = url_has_allowed_host_and_scheme(referrer, {request.get_host()})
    return HttpResponseRedirect(referrer if is_ours else fallback)


@contextmanager
def refusals_as_messages(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        messages.error(request, str(refusal))


def user_of(request: HttpRequest) -> User:
    assert isinstance(request.user, User)
    return request.user


def whole_number(given: str | None, name: str) -> int:
    if not (given and given.isascii() and given.isdigit() and len(given) < 10):
        raise Refusal(f'"{name}" must be a whole number.')
    return int(given)
