"""Checking Prolific's secured link, whose short-lived token vouches for the ids beside it."""

from functools import cache
from urllib.parse import urlsplit

import jwt
from django.conf import settings

from acquisition.contributors.platforms import PLATFORMS, PROLIFIC
from acquisition.services.visits.arrivals import Arrival, BadLink

ISSUER = "https://www.prolific.com"
CLOCK_SKEW_SECONDS = 30
KEY_LIFE_SECONDS = 3600


def check_token(token: str, arrival: Arrival) -> None:
    """Raise `BadLink`, or `ConnectionError` if Prolific's public keys can't be fetched."""
    try:
        claims = jwt.decode(
            token,
            _keys(settings.PROLIFIC_KEYS_URL).get_signing_key_from_jwt(token),
            algorithms=["RS256"],
            issuer=ISSUER,
            leeway=CLOCK_SKEW_SECONDS,
            options={"require": ["exp", "aud", "prolific"], "verify_aud": False},
        )
    except jwt.PyJWKClientConnectionError as error:
        raise ConnectionError(str(error)) from error
    except jwt.PyJWTError as error:
        raise BadLink from error
    vouched = [claims["prolific"].get(name) for name in PLATFORMS[PROLIFIC].parameters]
    if vouched != list(arrival[1:]) or not _is_for_us(claims["aud"]):
        raise BadLink


def _is_for_us(audience: str | list[str]) -> bool:
    # Prolific's docs ask for "the correct domain", and the claim holds the study's whole link.
    names = [audience] if isinstance(audience, str) else audience
    ours = urlsplit(settings.PUBLIC_URL).hostname
    return any((urlsplit(name).hostname or name) == ours for name in names)


@cache
def _keys(url: str) -> jwt.PyJWKClient:
    return jwt.PyJWKClient(url, lifespan=KEY_LIFE_SECONDS, timeout=5)
