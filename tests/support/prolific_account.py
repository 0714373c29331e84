"""A researcher's account as Prolific's OpenAPI description has it, kept in memory."""

import secrets
from collections import Counter
from datetime import UTC, datetime
from decimal import Decimal, InvalidOperation

REQUIRED = {
    "name": str,
    "description": str,
    "external_study_url": str,
    "prolific_id_option": str,
    "total_available_places": int | float,
    "estimated_completion_time": int | float,
    "reward": int | float,
}
OPTIONAL = {"internal_name", "project", "completion_codes", "is_external_study_url_secure"}
ACTIONS = {
    "MANUALLY_REVIEW": set(),
    "AUTOMATICALLY_APPROVE": set(),
    "REQUEST_RETURN": {"return_reason"},
}
TRANSITIONS = {
    ("UNPUBLISHED", "PUBLISH"): "ACTIVE",
    ("ACTIVE", "PAUSE"): "PAUSED",
    ("ACTIVE", "STOP"): "COMPLETED",
    ("PAUSED", "START"): "ACTIVE",
    ("PAUSED", "STOP"): "COMPLETED",
}
CATEGORIES = {
    *("TOO_QUICKLY", "TOO_SLOWLY", "FAILED_INSTRUCTIONS", "INCOMP_LONGITUDINAL", "FAILED_CHECK"),
    *("LOW_EFFORT", "MALINGERING", "NO_CODE", "BAD_CODE", "NO_DATA", "UNSUPP_DEVICE", "OTHER"),
}
LISTED = ("id", "status", "started_at", "completed_at", "return_requested")


class ApiError(Exception):
    def __init__(self, status, detail):
        self.status, self.detail = status, detail


def require(condition, detail, status=400):
    if not condition:
        raise ApiError(status, detail)


def new_id():
    return secrets.token_hex(12)


def now():
    return datetime.now(UTC).isoformat().replace("+00:00", "Z")


class Account:
    """Amounts are in cents. Bulk approvals and bonuses wait in `backlog` while `is_slow`."""

    def __init__(self):
        self.currency, self.balance, self.fee_share = "GBP", 1_000_000, 1 / 3
        self.may_sign_links, self.largest_page, self.past_the_end = True, 100, "empty"
        self.studies, self.submissions, self.batches = {}, {}, {}
        self.payments, self.messages = [], []
        self.is_slow, self.backlog = False, []

    # What participants and Prolific itself do.

    @property
    def study(self):
        """The newest."""
        return [*self.studies.values()][-1]

    def start(self, participant):
        """Take a place, and get the link that Prolific sends this person to."""
        study = self.study
        assert study["status"] == "ACTIVE"
        assert self._count(study, but=("RETURNED", "TIMED-OUT")) < study["total_available_places"]
        submission = dict.fromkeys((*LISTED, "entered_code")) | {
            "id": new_id(),
            "participant": participant,
            "study_id": study["id"],
            "status": "ACTIVE",
            "started_at": now(),
            "bonus_payments": [],
        }
        self.submissions[submission["id"]] = submission
        link = study["external_study_url"].replace("{{%PROLIFIC_PID%}}", participant)
        link = link.replace("{{%STUDY_ID%}}", study["id"])
        return link.replace("{{%SESSION_ID%}}", submission["id"])

    def of(self, participant):
        newest_first = reversed(self.submissions.values())
        return next(one for one in newest_first if one["participant"] == participant)

    def complete(self, participant, code):
        submission, study = self.of(participant), self.study
        submission.update(status="AWAITING REVIEW", completed_at=now(), entered_code=code)
        actions = [
            x for one in study["completion_codes"] if one["code"] == code for x in one["actions"]
        ]
        if any(one["action"] == "REQUEST_RETURN" for one in actions):
            submission["return_requested"] = now()
        done = self._count(study, but=("RETURNED", "TIMED-OUT", "ACTIVE"))
        if done >= study["total_available_places"]:
            study["status"] = "AWAITING REVIEW"

    def leave(self, participant, status="RETURNED"):
        self.of(participant)["status"] = status
        if self.study["status"] == "AWAITING REVIEW":
            self.study["status"] = "ACTIVE"

    def approve(self, submission):
        if submission["status"] in ("AWAITING REVIEW", "TIMED-OUT"):
            submission["status"] = "APPROVED"
            study = self.studies[submission["study_id"]]
            self.payments.append((submission["participant"], "reward", study["reward"]))
            unreviewed = self._count(study, but=("RETURNED", "TIMED-OUT", "APPROVED", "REJECTED"))
            if study["status"] == "AWAITING REVIEW" and not unreviewed:
                study["status"] = "COMPLETED"

    def adjust(self, cents):
        """Raise the reward, and pay the difference to those who are approved."""
        more, self.study["reward"] = cents - self.study["reward"], cents
        approved = (x for x in self._submissions(self.study) if x["status"] == "APPROVED")
        self.payments += [(one["participant"], "reward", more) for one in approved]

    def give_bonus(self, submission, cents):
        submission["bonus_payments"].append(cents)
        self.payments.append((submission["participant"], "bonus", cents))

    def catch_up(self):
        while self.backlog:
            self.backlog.pop(0)()

    def paid(self):
        """The cents that each person has got, by their id and "reward" or "bonus"."""
        totals = Counter()
        for participant, kind, cents in self.payments:
            totals[participant, kind] += cents
        return dict(totals)

    # The calls. Each takes the query and the body together, and returns a status and a body.

    def list_studies(self, given):
        fitting = [x for x in self.studies.values() if given.get("state") in (None, x["status"])]
        shown = ("id", "name", "internal_name", "status")
        return 200, {"results": [{key: one[key] for key in shown} for one in fitting]}

    def create_study(self, given):
        study = {"internal_name": None, "completion_codes": []} | given
        self._check(study)
        study |= {"id": new_id(), "status": "UNPUBLISHED"}
        self.studies[study["id"]] = study
        return self._shown(study, 201)

    def get_study(self, given, study_id):
        return self._shown(self._study(study_id))

    def update_study(self, given, study_id):
        study = self._study(study_id)
        if study["status"] == "UNPUBLISHED":
            self._check({k: v for k, v in study.items() if k not in ("id", "status")} | given)
        else:
            require(given.keys() == {"total_available_places"}, "The study is published.")
            more = given["total_available_places"] - study["total_available_places"]
            require(more > 0, {"total_available_places": ["It can only be increased."]})
            self._charge(more * study["reward"])
            if study["status"] in ("COMPLETED", "AWAITING REVIEW"):
                study["status"] = "ACTIVE"
        study.update(given)
        return self._shown(study)

    def transition_study(self, given, study_id):
        study = self._study(study_id)
        status = TRANSITIONS.get((study["status"], given.get("action")))
        require(status, f"The study is {study['status']}.", 409)
        if given["action"] == "PUBLISH":
            self._charge(study["total_available_places"] * study["reward"])
        study["status"] = status
        return self._shown(study)

    def study_cost(self, given, study_id):
        study = self._study(study_id)
        own = self._submissions(study)
        approved = sum(one["status"] == "APPROVED" for one in own)
        people = (
            study["total_available_places"] if given.get("is_projected") == "true" else approved
        )
        parts = {
            "rewards": people * study["reward"],
            "bonuses": sum(sum(one["bonus_payments"]) for one in own),
        }
        return 200, {
            part: {
                name: {"amount": float(amount), "currency": self.currency}
                for name, amount in zip(
                    ("rewards", "fees", "tax"), self._priced(cents), strict=True
                )
            }
            for part, cents in parts.items()
        }

    def calculate_cost(self, given):
        require(given.keys() == {"reward", "total_available_places"}, "Give both fields.")
        cents = given["reward"] * given["total_available_places"]
        return 200, {"total_cost": float(sum(self._priced(cents)))}

    def list_submissions(self, given):
        require("study" in given, {"study": ["This field is required."]})
        own = self._submissions(self._study(given["study"]))
        if given.get("ordering") != "started_at":
            own.reverse()
        size = min(int(given.get("page_size", 20)), self.largest_page)
        first = (int(given.get("page", 1)) - 1) * size
        require(not first or first < len(own) or self.past_the_end == "empty", "No such page.", 404)
        return 200, {
            "results": [
                {key: one[key] for key in LISTED}
                | {"participant_id": one["participant"], "study_code": one["entered_code"]}
                | {"has_siblings": False}
                for one in own[first : first + size]
            ]
        }

    def get_submission(self, given, submission_id):
        return 200, self._submission(submission_id)

    def transition_submission(self, given, submission_id):
        submission = self._submission(submission_id)
        status = {"APPROVE": "APPROVED", "REJECT": "REJECTED"}.get(given.get("action"))
        require(status, {"action": ["It is not a valid choice."]})
        if status == "REJECTED":
            require(len(given.get("message", "")) >= 100, {"message": ["It is too short."]})
            require(given.get("rejection_category") in CATEGORIES, "The category is unknown.")
        if submission["status"] != status:
            require(submission["status"] == "AWAITING REVIEW", "It doesn't await review.", 409)
            if status == "APPROVED":
                self.approve(submission)
            else:
                submission["status"] = status
                self.messages.append((submission["participant"], given["message"]))
        return 200, submission

    def request_return(self, given, submission_id):
        submission, reasons = self._submission(submission_id), given.get("request_return_reasons")
        require(reasons and isinstance(reasons, list), "Give the reasons as a list.")
        submission["return_requested"] = now()
        self.messages.append((submission["participant"], " ".join(reasons)))
        return 200, submission

    def bulk_approve(self, given):
        require(0 < len(given.get("submission_ids", ())) <= 1_000, "Give 1 to 1,000 ids.")
        submissions = [self._submission(one) for one in given["submission_ids"]]
        self._later(lambda: [self.approve(one) for one in submissions])
        return 200, "The bulk approval is in progress."

    def set_up_bonuses(self, given):
        study, lines = self._study(given.get("study_id")), given.get("csv_bonuses", "").splitlines()
        require(0 < len(lines) <= 200, "Give 1 to 200 lines.")
        known = {x[key]: x for x in self._submissions(study) for key in ("id", "participant")}
        bonuses = []
        for name, _, amount in (line.partition(",") for line in lines):
            require(name in known, {"csv_bonuses": [f"{name} took no part in the study."]})
            try:
                bonuses.append((known[name], int(Decimal(amount) * 100)))
            except InvalidOperation:
                raise ApiError(400, {"csv_bonuses": [f"{amount} is no amount."]}) from None
        self.batches[batch_id := new_id()] = bonuses
        amount, fees, vat = self._priced(sum(cents for _, cents in bonuses))
        priced = {"amount": amount, "fees": fees, "vat": vat, "total_amount": amount + fees + vat}
        return 201, {"id": batch_id, "study": study["id"]} | priced

    def pay_bonuses(self, given, batch_id):
        require(bonuses := self.batches.get(batch_id), "Not found.", 404)
        self._charge(sum(cents for _, cents in bonuses))
        self._later(lambda: [self.give_bonus(*one) for one in bonuses])
        return 202, "The bonuses will be paid."

    def _check(self, study):
        problems = {name: ["It is unknown."] for name in study.keys() - REQUIRED.keys() - OPTIONAL}
        for name, kind in REQUIRED.items():
            if not isinstance(study.get(name), kind) or not study[name]:
                problems[name] = ["This field is required."]
        require(not problems, problems)
        hourly = study["reward"] * 60 / study["estimated_completion_time"]
        least = {"GBP": 600, "USD": 800}[self.currency]
        require(hourly >= least, {"reward": ["It is below the minimum hourly reward."]})
        codes = study["completion_codes"]
        require(len({one["code"] for one in codes}) == len(codes) > 0, "Give unique codes.")
        for code in codes:
            require(code.keys() == {"code", "code_type", "actions"}, "A code lacks a field.")
            for action in code["actions"]:
                fits = action.keys() - {"action"} == ACTIONS.get(action["action"])
                require(fits, "An action is unknown, or lacks a field.")
        require(
            self.may_sign_links or not study.get("is_external_study_url_secure"),
            {"is_external_study_url_secure": ["This workspace doesn't have the feature."]},
        )

    def _shown(self, study, status=200):
        numbers = ("total_available_places", "estimated_completion_time", "reward")
        return status, study | {name: float(study[name]) for name in numbers}

    def _priced(self, cents):
        fees = round(cents * self.fee_share)
        return cents, fees, round(fees * 0.2)

    def _charge(self, cents):
        require(sum(self._priced(cents)) <= self.balance, "The workspace has too little money.")
        self.balance -= sum(self._priced(cents))

    def _later(self, work):
        self.backlog.append(work)
        if not self.is_slow:
            self.catch_up()

    def _study(self, study_id):
        require(study_id in self.studies, "Not found.", 404)
        return self.studies[study_id]

    def _submission(self, submission_id):
        require(submission_id in self.submissions, "Not found.", 404)
        return self.submissions[submission_id]

    def _submissions(self, study):
        return [one for one in self.submissions.values() if one["study_id"] == study["id"]]

    def _count(self, study, but):
        return sum(one["status"] not in but for one in self._submissions(study))
