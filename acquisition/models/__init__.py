"""The tables of scenarios, sequences, stories, campaigns, pay and studies."""

from acquisition.models.campaigns import Campaign, CampaignState, Item, Wording
from acquisition.models.contributors import Contributor
from acquisition.models.payments import Payment, PaymentState, Payout
from acquisition.models.sequences import (
    LanguageSource,
    Link,
    Scenario,
    Sequence,
    SequenceOrigin,
    Step,
    Story,
    StoryOrigin,
)
from acquisition.models.studies import (
    ProlificStudy,
    ProlificSubmission,
    Spending,
    SpendingKind,
    SpendingState,
)
from acquisition.models.visits import Assignment, PlaceState, Visit, VisitState

__all__ = [
    "Assignment",
    "Campaign",
    "CampaignState",
    "Contributor",
    "Item",
    "LanguageSource",
    "Link",
    "Payment",
    "PaymentState",
    "Payout",
    "PlaceState",
    "ProlificStudy",
    "ProlificSubmission",
    "Scenario",
    "Sequence",
    "SequenceOrigin",
    "Spending",
    "SpendingKind",
    "SpendingState",
    "Step",
    "Story",
    "StoryOrigin",
    "Visit",
    "VisitState",
    "Wording",
]
