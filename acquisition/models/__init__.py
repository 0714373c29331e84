from acquisition.models.assignments import Assignment
from acquisition.models.campaigns import Campaign, Item, Wording
from acquisition.models.contributors import Contributor
from acquisition.models.links import Link
from acquisition.models.payments import Payment, Payout
from acquisition.models.sequences import Scenario, Sequence, Step
from acquisition.models.stories import Story
from acquisition.models.studies import ProlificStudy, ProlificSubmission, Spending
from acquisition.models.visits import Visit

__all__ = [
    "Assignment",
    "Campaign",
    "Contributor",
    "Item",
    "Link",
    "Payment",
    "Payout",
    "ProlificStudy",
    "ProlificSubmission",
    "Scenario",
    "Sequence",
    "Spending",
    "Step",
    "Story",
    "Visit",
    "Wording",
]
