"""What Prolific says about studies and submissions. Its cents become decimal amounts here."""

from datetime import datetime
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import AfterValidator, AliasPath, BaseModel, Field, StringConstraints

from acquisition.prolific.rules import ID_PATTERN

ProlificId = Annotated[str, StringConstraints(pattern=ID_PATTERN)]
FromCents = Annotated[Decimal, AfterValidator(lambda cents: round(cents / 100, 2))]
# Prolific may add statuses, so each is kept as it comes.
StatusName = Annotated[str, StringConstraints(max_length=40)]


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
    currency: Literal["GBP", "USD"] = Field(
        validation_alias=AliasPath("rewards", "rewards", "currency")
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
        """The cost of the rewards, with their fees and tax."""
        return self.rewards + self.fees + self.tax


class CalculatedCost(BaseModel, frozen=True):
    total_cost: FromCents


class BonusBatch(BaseModel, frozen=True):
    id: ProlificId
    amount: FromCents | None = None
    """The sum that reaches people."""
    total_amount: FromCents
    """The sum with fees and tax."""


def to_cents(amount: Decimal) -> int:
    return int(amount * 100)
