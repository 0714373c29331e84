from scriptloom.models.access import ApiToken, LoginAttempt
from scriptloom.models.releases import Clearance, Holdings, Release

__all__ = ["ApiToken", "Clearance", "Holdings", "LoginAttempt", "Release"]
