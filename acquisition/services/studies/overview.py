"""The figures and warnings of a study, from what is stored. Nothing here calls Prolific."""

from collections import Counter

from django.db.models import QuerySet

from acquisition.models import CampaignState, Payment, PaymentState, ProlificStudy
from acquisition.models.studies import POLL
from acquisition.prolific import statuses
from acquisition.prolific.rules import StudyStatus
from acquisition.services.campaigns.costs import money
from acquisition.services.payments.ledger import HAS_PAYEE, payable
from acquisition.services.studies import terms
from acquisition.services.studies.checks import lacks_poll
from acquisition.services.studies.payments import PAID_ELSEWHERE, payments_in
from acquisition.services.studies.reviews import under_review
from acquisition.services.studies.spendings import name_people
from loomcore.jobs.workers import any_worker_alive
from loomcore.messages.wording import applicable, counted


class StudyOverview:
    def __init__(self, study: ProlificStudy) -> None:
        self.study = study
        self.counts = Counter(study.submissions.values_list("status", flat=True))
        self.waiting = under_review(study)
        self.bonuses_due = payable(study.campaign, bonus=True).count()
        self.places_missing = terms.places_missing(study)
        self.disagreements = terms.disagreements(study)
        self.cautions = _cautions(study)
        self.spendings = list(study.spendings.all())
        self._currency = study.currency or study.campaign.currency

    @property
    def submitted(self) -> int:
        return sum(self.counts[status] for status in statuses.SUBMITTED)

    @property
    def rewards_due(self) -> int:
        return sum(not one.doubt for one in self.waiting)

    @property
    def tally(self) -> str:
        ordered = sorted(self.counts, key=lambda status: (statuses.STAGES.get(status, 9), status))
        return ", ".join(f"{self.counts[status]:,} {status.lower()}" for status in ordered)

    @property
    def each_person(self) -> str:
        return f"{money(self.study.reward, self._currency)} for {self.study.minutes} min"

    @property
    def cost(self) -> str:
        return money(self.study.cost, self._currency) if self.study.checked_at else "-"


def _cautions(study: ProlificStudy) -> list[str]:
    campaign = study.campaign
    payments = payments_in(study)
    approved = study.submissions.filter(status=statuses.APPROVED).count()
    repeats = approved - payments.filter(bonus="", state=PaymentState.PAID).count()
    owed = payments.filter(bonus="", state__in=(PaymentState.DUE, PaymentState.FILED))
    stranded = _payees(owed.filter(visit__platform_status__in=statuses.GONE))
    elsewhere = payments.filter(bonus=PAID_ELSEWHERE).values("visit")
    bonuses = payments.exclude(bonus="")
    withheld = _payees(bonuses.filter(state=PaymentState.WITHHELD, visit__in=elsewhere))
    is_open = campaign.state == CampaignState.OPEN
    spare = terms.places_spare(study) if is_open and study.is_live else 0
    found = {
        f"The last check failed. {study.problem}": study.problem,
        "The automatic checks have stopped. Checking now starts them again.": lacks_poll(study),
        "No worker is running, so the study isn't checked by itself.": (
            study.is_live and not any_worker_alive(POLL)
        ),
        f"The study is paused, because the campaign is {campaign.get_state_display().lower()}. "
        "Resuming opens it.": study.status == StudyStatus.PAUSED and not is_open,
        "Open the campaign before the study starts, or the study will be paused.": (
            study.status == StudyStatus.SCHEDULED and not is_open
        ),
        f"The study has {counted(spare, 'place')} more than the campaign has room for. Raise the "
        "quota, or stop the study once the campaign is full.": spare,
        f"Prolific has paid {counted(repeats, 'reward')} to people who came a second time. The "
        "ledger holds one reward a person.": repeats > 0,
        f"A reward is due to {name_people(stranded)}, with no submission that awaits review, as "
        "after a time-out. Approve it on Prolific's own page.": stranded,
        f"Prolific has paid bonuses to {name_people(withheld)} that weren't sent from this ledger, "
        "so theirs here are withheld. If those are others, make them due under Pay.": withheld,
    }
    return applicable(found)


def _payees(payments: QuerySet[Payment]) -> list[str]:
    ids = payments.filter(HAS_PAYEE).values_list("visit__contributor__platform_id", flat=True)
    return sorted(set(ids))
