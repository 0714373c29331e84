"""Prolific's limits, and its names for things."""

from datetime import timedelta
from enum import StrEnum

APPROVES_ITSELF_AFTER = timedelta(days=21)
SHORTEST_REJECTION = 100
"""The fewest characters that a rejection's message may have."""
MOST_APPROVALS, MOST_BONUSES = 1_000, 200
"""The most submissions that one call may name."""
REJECTION_CATEGORIES = {
    "FAILED_CHECK": "Failed the attention checks",
    "LOW_EFFORT": "Low effort",
    "FAILED_INSTRUCTIONS": "Didn't follow the instructions",
    "NO_DATA": "No answers arrived",
    "TOO_QUICKLY": "Too quick",
    "TOO_SLOWLY": "Too slow",
    "MALINGERING": "Malingering",
    "NO_CODE": "No completion code",
    "BAD_CODE": "A wrong completion code",
    "UNSUPP_DEVICE": "An unsupported device",
    "INCOMP_LONGITUDINAL": "An incomplete longitudinal study",
    "OTHER": "Another reason",
}
# Ids go into paths and into the lines of a bonus, so none may hold a separator.
ID_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_-]{0,99}$"


class StudyStatus(StrEnum):
    UNPUBLISHED = "UNPUBLISHED"
    SCHEDULED = "SCHEDULED"
    PUBLISHING = "PUBLISHING"
    ACTIVE = "ACTIVE"
    PAUSED = "PAUSED"
    AWAITING_REVIEW = "AWAITING REVIEW"
    COMPLETED = "COMPLETED"


class CodeType(StrEnum):
    COMPLETED = "COMPLETED"
    NO_CONSENT = "NO_CONSENT"
    FAILED_CHECK = "FAILED_ATTENTION_CHECK"
