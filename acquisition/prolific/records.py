"""What Prolific says about studies and submissions. Its cents become decimal amounts here."""

from datetime import datetime, timedelta
from decimal import Decimal
from enum import StrEnum
from typing import Annotated

from pydantic import AfterValidator, AliasPath, BaseModel, Field, StringConstraints

APPROVES_ITSELF_AFTER = timedelta(days=21)
SHORTEST_REJECTION = 100
"""In characters."""
MOST_APPROVALS, MOST_BONUSES = 1_000, 200
"""In one call."""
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

ProlificId = Annotated[str, StringConstraints(pattern=ID_PATTERN)]
FromCents = Annotated[Decimal, AfterValidator(lambda cents: round(cents / 100, 2))]
# Prolific may add statuses, so one that isn't named below is kept as it comes.
StatusName = Annotated[str, StringConstraints(max_length=40)]


class StudyStatus(StrEnum):
    UNPUBLISHED = "UNPUBLISHED"
    SCHEDULED = "SCHEDULED"
    PUBLISHING = "PUBLISHING"
    ACTIVE = "ACTIVE"
    PAUSED = "PAUSED"
    AWAITING_REVIEW = "AWAITING REVIEW"
    COMPLETED = "COMPLETED"


class SubmissionStatus(StrEnum):
    RESERVED = "RESERVED"
    ACTIVE = "ACTIVE"
    AWAITING_REVIEW = "AWAITING REVIEW"
    APPROVED = "APPROVED"
    PARTIALLY_APPROVED = "PARTIALLY APPROVED"
    REJECTED = "REJECTED"
    RETURNED = "RETURNED"
    TIMED_OUT = "TIMED-OUT"
    SCREENED_OUT = "SCREENED OUT"


class CodeType(StrEnum):
    COMPLETED = "COMPLETED"
    NO_CONSENT = "NO_CONSENT"
    FAILED_CHECK = "FAILED_ATTENTION_CHECK"


class CompletionCode(BaseModel, frozen=True):
    code: str | None
    code_type: str


class ListedStudy(BaseModel, frozen=True):
    id: ProlificId
    internal_name: str | None = None


class StudyRecord(BaseModel, frozen=True):
    id: ProlificId
    name: str
    status: StatusName
    link: str = Field(validation_alias="external_study_url")
    signed_link: bool = Field(False, validation_alias="is_external_study_url_secure")
    completion_codes: tuple[CompletionCode, ...] = ()
    places: int = Field(validation_alias="total_available_places")
    minutes: float = Field(validation_alias="estimated_completion_time")
    reward: FromCents


class SubmissionRecord(BaseModel, frozen=True):
    id: ProlificId
    participant_id: ProlificId
    status: StatusName
    completed_at: datetime | None = None
    study_code: str | None = None
    return_requested: datetime | None = None


class PaidBonuses(BaseModel, frozen=True):
    bonus_payments: tuple[FromCents, ...] = ()


class StudyCost(BaseModel, frozen=True):
    currency: str = Field(
        validation_alias=AliasPath("rewards", "rewards", "currency"), max_length=3
    )
    rewards: FromCents = Field(validation_alias=AliasPath("rewards", "rewards", "amount"))
    fees: FromCents = Field(Decimal(0), validation_alias=AliasPath("rewards", "fees", "amount"))
    tax: FromCents = Field(Decimal(0), validation_alias=AliasPath("rewards", "tax", "amount"))
    bonuses: FromCents = Field(
        Decimal(0), validation_alias=AliasPath("bonuses", "rewards", "amount")
    )
    """What people got on top of their rewards, without fees."""

    @property
    def total(self) -> Decimal:
        """Of the rewards, with their fees and tax."""
        return self.rewards + self.fees + self.tax


class CalculatedCost(BaseModel, frozen=True):
    total_cost: FromCents


class BonusBatch(BaseModel, frozen=True):
    id: ProlificId
    total_amount: FromCents
    """With fees and tax."""


def to_cents(amount: Decimal) -> int:
    return int(amount * 100)
