"""The tables of API tokens, failed logins and releases."""

from scriptloom.models.access import ApiToken, LoginAttempt
from scriptloom.models.releases import Clearance, Holdings, Release, ReleaseState

__all__ = ["ApiToken", "Clearance", "Holdings", "LoginAttempt", "Release", "ReleaseState"]
