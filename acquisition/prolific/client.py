"""The calls to Prolific that running a study needs."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from itertools import count
from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel, ValidationError

from acquisition.prolific.records import (
    BonusBatch,
    CalculatedCost,
    ListedStudy,
    PaidBonuses,
    StudyCost,
    StudyRecord,
    SubmissionRecord,
    to_cents,
)
from acquisition.prolific.rules import CodeType, StudyStatus
from acquisition.prolific.transport import Caller, NotDone, ResultUnknown

PAGE_SIZE = 200
CALLS_AT_ONCE = 5
NO_CONSENT_REASON = "Did not consent to the study"

Record = TypeVar("Record", bound=BaseModel)
Listed = TypeVar("Listed", ListedStudy, SubmissionRecord)
StudyAction = Literal["PUBLISH", "PAUSE", "START", "STOP"]


class ResultsPage(BaseModel, Generic[Record]):
    results: list[Record]


@dataclass(frozen=True, slots=True)
class StudyTerms:
    """The part of a study that has to agree with its campaign."""

    link: str
    signed_link: bool
    codes: Mapping[CodeType, str]
    places: int
    minutes: int
    reward: Decimal


class ProlificClient:
    """Makes Prolific's calls. Those that create or spend are made once, and the others retried."""

    def __init__(self, caller: Caller) -> None:
        self._caller = caller

    def create_draft(
        self, terms: StudyTerms, name: str, description: str, internal_name: str, project: str
    ) -> StudyRecord:
        """Create a draft with an HTML description, in `project` or else the account's first."""
        body = {"name": name, "description": description, "internal_name": internal_name}
        body |= _fields(terms) | ({"project": project} if project else {})
        return _read(StudyRecord, self._caller.once("POST", "studies/", json=body))

    def update_draft(self, study: str, terms: StudyTerms) -> None:
        self._caller.with_retries("PATCH", f"studies/{study}/", json=_fields(terms))

    def drafts(self) -> list[ListedStudy]:
        return self._every(ResultsPage[ListedStudy], "studies/", state=StudyStatus.UNPUBLISHED)

    def study(self, study: str) -> StudyRecord:
        return self._get(StudyRecord, f"studies/{study}/")

    def cost(self, study: str) -> StudyCost:
        """What the study will have cost once all its places are filled."""
        return self._get(StudyCost, f"studies/{study}/cost/", is_projected=True)

    def price(self, reward: Decimal, places: int) -> Decimal:
        """The price of so many places, with fees and tax."""
        body = {"reward": to_cents(reward), "total_available_places": places}
        reply = self._caller.with_retries("POST", "study-cost-calculator/", json=body)
        return _read(CalculatedCost, reply).total_cost

    def change_study(self, study: str, action: StudyAction) -> None:
        self._caller.once("POST", f"studies/{study}/transition/", json={"action": action})

    def raise_places(self, study: str, total: int) -> None:
        """Set the study's number of places. This also makes a finished study recruit again."""
        self._caller.once("PATCH", f"studies/{study}/", json={"total_available_places": total})

    def submissions(self, study: str) -> list[SubmissionRecord]:
        # Oldest first, so that newcomers don't shift the pages while they are read.
        page = ResultsPage[SubmissionRecord]
        return self._every(page, "submissions/", study=study, ordering="started_at")

    def bonuses_paid(self, submissions: Sequence[str]) -> list[Decimal]:
        """The sum of each submission's bonuses. Prolific shows only one submission's in a call."""
        paths = [f"submissions/{submission}/" for submission in submissions]
        with ThreadPoolExecutor(CALLS_AT_ONCE) as pool:
            found = pool.map(partial(self._get, PaidBonuses), paths)
            return [sum(one.bonus_payments, Decimal(0)) for one in found]

    def approve(self, submissions: Sequence[str]) -> None:
        """Approve up to `MOST_APPROVALS` submissions. Prolific does so after it has answered."""
        body = {"submission_ids": list(submissions)}
        self._caller.once("POST", "submissions/bulk-approve/", json=body)

    def reject(self, submission: str, category: str, message: str) -> None:
        body = {"action": "REJECT", "rejection_category": category, "message": message}
        self._caller.with_retries("POST", f"submissions/{submission}/transition/", json=body)

    def ask_to_return(self, submission: str, reason: str) -> None:
        """Ask a person to return their submission. Each call sends them a message."""
        body = {"request_return_reasons": [reason]}
        self._caller.once("POST", f"submissions/{submission}/request-return/", json=body)

    def set_up_bonuses(self, study: str, amounts: Mapping[str, Decimal]) -> BonusBatch:
        """Prepare bonuses for up to `MOST_BONUSES` submissions. This pays nothing yet."""
        # Unlike every other amount, these are in pounds or dollars.
        lines = "\n".join(f"{submission},{amount:.2f}" for submission, amount in amounts.items())
        body = {"study_id": study, "csv_bonuses": lines}
        reply = self._caller.once("POST", "submissions/bonus-payments/", json=body)
        batch = _read(BonusBatch, reply)
        if batch.amount not in (None, total := sum(amounts.values())):
            raise NotDone(f"Prolific read the bonuses as {batch.amount} in all, not {total}.")
        return batch

    def pay_bonuses(self, batch: BonusBatch) -> None:
        """Have the batch paid within minutes. Prolific pays again for each further call."""
        self._caller.once("POST", f"bulk-bonus-payments/{batch.id}/pay/")

    def _get(self, shape: type[Record], path: str, **query: Any) -> Record:
        return _read(shape, self._caller.with_retries("GET", path, params=query))

    def _every(self, shape: type[ResultsPage[Listed]], path: str, **query: str) -> list[Listed]:
        """Read a list's pages until none is new, as Prolific doesn't say how a list ends."""
        found: dict[str, Listed] = {}
        for number in count(1):
            try:
                page = self._get(shape, path, page=number, page_size=PAGE_SIZE, **query)
            except NotDone as refusal:
                if refusal.status == 404 and number > 1:
                    break
                raise
            if all(one.id in found for one in page.results):
                break
            found |= {one.id: one for one in page.results}
        return list(found.values())


def _read(shape: type[Record], body: bytes) -> Record:
    try:
        return shape.model_validate_json(body)
    except ValidationError as error:
        where = ".".join(map(str, error.errors()[0]["loc"])) or "it isn't JSON"
        raise ResultUnknown(f"Prolific's answer isn't as documented ({where}).") from None


def _fields(terms: StudyTerms) -> dict[str, Any]:
    fields = {
        "external_study_url": terms.link,
        "prolific_id_option": "url_parameters",
        "completion_codes": [
            {"code": code, "code_type": kind, "actions": [_action_after(kind)]}
            for kind, code in terms.codes.items()
        ],
        "total_available_places": terms.places,
        "estimated_completion_time": terms.minutes,
        "reward": to_cents(terms.reward),
    }
    # Only some workspaces know this field.
    return fields | ({"is_external_study_url_secure": True} if terms.signed_link else {})


def _action_after(code: CodeType) -> dict[str, str]:
    if code == CodeType.NO_CONSENT:
        return {"action": "REQUEST_RETURN", "return_reason": NO_CONSENT_REASON}
    return {"action": "MANUALLY_REVIEW"}
