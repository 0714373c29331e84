"""The login page, which slows down the guessing of passwords and stores no addresses.

Attempts count against the user name. A browser that has logged in before carries a signed cookie
and has a count of its own, so a stranger can't lock an owner out.
"""

import secrets
from datetime import timedelta
from typing import Any

from django.contrib import admin
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import salted_hmac
from unfold.forms import AuthenticationForm

from scriptloom.services.access import PAUSE_MINUTES, count_login_attempt, forget_login_attempts

MAX_ATTEMPTS = 10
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
        if count_login_attempt(key) > MAX_ATTEMPTS:
            raise ValidationError(f"Too many attempts. Try again in {PAUSE_MINUTES} minutes.")
        data = super().clean()
        if self.get_user():
            forget_login_attempts(key)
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
