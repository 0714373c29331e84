"""Issuing, checking and revoking API tokens."""

import hashlib
import secrets

from django.contrib.auth.models import User
from django.db.models import QuerySet

from acquisition.corpus.cleaning import clean_name
from loomcore.messages.refusal import Place
from scriptloom.models import ApiToken


def issue_token(user: User, name: str) -> str:
    """The secret, which can't be shown again."""
    secret = f"sl_{secrets.token_urlsafe(32)}"
    name = clean_name(name, "name", Place("Token"))[:100]
    ApiToken.objects.create(user=user, name=name, digest=_digest(secret))
    return secret


def user_of(secret: str) -> User | None:
    return User.objects.filter(api_tokens__digest=_digest(secret), is_active=True).first()


def revoke_token(user: User, token_id: int) -> None:
    """People revoke their own tokens, and owners anyone's."""
    visible_tokens(user).filter(pk=token_id).delete()


def visible_tokens(user: User) -> QuerySet[ApiToken]:
    tokens = ApiToken.objects.select_related("user")
    return tokens if user.is_superuser else tokens.filter(user=user)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
