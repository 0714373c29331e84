"""Slowing down the guessing of passwords, without addresses.

Attempts count against the user name. A browser that has logged in before carries a signed cookie
and has a count of its own, so a stranger can't lock an owner out.
"""

import secrets
from datetime import timedelta
from typing import Any

from django.contrib import admin
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import salted_hmac
from unfold.forms import AuthenticationForm

from scriptloom.models import LoginAttempt

MAX_ATTEMPTS = 10
PAUSE_MINUTES = 10
COOKIE = "known-browser"


class ThrottledLoginForm(AuthenticationForm):
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": "The username or the password is wrong. An owner can set a new password, "
        "or run on the server: scriptloom changepassword NAME",
    }

    def clean(self) -> Any:
        username = self.cleaned_data.get("username", "")
        browser = self.request.get_signed_cookie(COOKIE, "", salt=username)
        # People type passwords into the name field, so the name is kept only as a digest.
        key = salted_hmac("login", f"{browser}:{username}", algorithm="sha256").hexdigest()
        if _count_attempt(key) > MAX_ATTEMPTS:
            raise ValidationError(f"Too many attempts. Try again in {PAUSE_MINUTES} minutes.")
        data = super().clean()
        if self.get_user():
            LoginAttempt.objects.filter(key=key).delete()
        return data


def login(request: HttpRequest) -> HttpResponse:
    response = admin.site.login(request)
    if request.method == "POST" and request.user.is_authenticated:
        response.set_signed_cookie(
            COOKIE,
            secrets.token_hex(8),
            salt=request.user.get_username(),
            max_age=timedelta(days=365),
            path=request.path,
            secure=request.is_secure(),
            httponly=True,
            samesite="Strict",
        )
    return response


@transaction.atomic
def _count_attempt(key: str) -> int:
    """Counted before the password is checked, so that parallel guesses all count."""
    LoginAttempt.objects.filter(
        since__lt=timezone.now() - timedelta(minutes=PAUSE_MINUTES)
    ).delete()
    attempt, _ = LoginAttempt.objects.select_for_update().get_or_create(key=key)
    LoginAttempt.objects.filter(key=key).update(count=F("count") + 1)
    return attempt.count + 1
