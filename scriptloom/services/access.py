"""Who gets in: the first owner, the count of failed logins, and API tokens."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from acquisition.corpus.cleaning import clean_name
from loomcore.messages.refusal import Place
from scriptloom.models import ApiToken, LoginAttempt

FIRST_USER = "admin"
MAY_USE_API = "scriptloom.add_apitoken"
PAUSE_MINUTES = 10


def ensure_first_user(password: str | None = None) -> str | None:
    """If nobody can log in yet, add an owner and return the password."""
    if User.objects.exists():
        return None
    password = password or secrets.token_urlsafe(12)
    User.objects.create_superuser(FIRST_USER, password=password)
    return password


@transaction.atomic
def count_login_attempt(key: str) -> int:
    """Count an attempt before its password is checked, so that parallel guesses all count."""
    LoginAttempt.objects.filter(
        since__lt=timezone.now() - timedelta(minutes=PAUSE_MINUTES)
    ).delete()
    attempt, _ = LoginAttempt.objects.select_for_update().get_or_create(key=key)
    LoginAttempt.objects.filter(key=key).update(count=F("count") + 1)
    return attempt.count + 1


def forget_login_attempts(key: str) -> None:
    LoginAttempt.objects.filter(key=key).delete()


def issue_token(user: User, name: str) -> str:
    """Make a token and return its secret, which can't be shown again."""
    secret = f"sl_{secrets.token_urlsafe(32)}"
    name = clean_name(name, "name", Place("Token"))[:100]
    ApiToken.objects.create(user=user, name=name, digest=_digest(secret))
    return secret


def user_of(secret: str) -> User | None:
    return User.objects.filter(api_tokens__digest=_digest(secret), is_active=True).first()


def revoke_token(user: User, token_id: int) -> None:
    """Delete a token. People may revoke their own, and owners anyone's."""
    visible_tokens(user).filter(pk=token_id).delete()


def visible_tokens(user: User) -> QuerySet[ApiToken]:
    tokens = ApiToken.objects.select_related("user")
    return tokens if user.is_superuser else tokens.filter(user=user)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
