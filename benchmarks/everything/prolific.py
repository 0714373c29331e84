"""A whole study on a stand-in for Prolific, from the pages and from the command line.

What Prolific has done can't be taken back, so each case runs once and builds on the last.
"""

import os
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from decimal import Decimal
from typing import Any, NamedTuple
from unittest.mock import patch

from django.test import override_settings
from django.utils import timezone

from acquisition.contributors.platforms import PROLIFIC
from acquisition.models import Scenario
from acquisition.services.campaigns.setup import create_campaign
from acquisition.services.campaigns.wordings import present_wording
from acquisition.services.payments import ledger
from acquisition.services.studies.access import study_of, submission_key
from acquisition.services.studies.bonuses import quote_bonuses
from acquisition.services.studies.spendings import spend
from acquisition.services.visits import answers
from acquisition.services.visits.arrivals import Arrival, join
from benchmarks.everything.requests import Request, get, submit
from benchmarks.everything.study import an_answer
from loomcore.messages.refusal import Refusal
from tests.support.prolific import StandIn

WHY = "None of the steps is about the activity that the page named, as the instructions ask."
REJECTION = {"category": "LOW_EFFORT", "message": f"{WHY} We are sorry to reject it."}
SPARE_PEOPLE = 3
"""One is asked to return their submission, one is rejected, and one never comes."""


class PaidStudy:
    """What the participants and Prolific do between an owner's steps."""

    def __init__(self, stand_in: Any, focus: Scenario, name: str, crowd: int) -> None:
        self._stand_in, self._people = stand_in, crowd + SPARE_PEOPLE - 1
        quota = crowd + SPARE_PEOPLE
        self.campaign = create_campaign(name, "steps", [focus.name], platform=PROLIFIC, quota=quota)
        self.ids: dict[str, object] = {"paid_campaign": self.campaign.pk}

    def note_study(self) -> None:
        self.ids["study"] = self._stand_in.study["id"]

    def take_part(self) -> None:
        self.campaign.refresh_from_db()
        chance, wording = random.Random(0), present_wording(self.campaign)
        for name in (f"paid{number}" for number in range(self._people)):
            self._stand_in.start(name)
            submission = self._stand_in.of(name)
            arrival = Arrival(PROLIFIC, name, submission["study_id"], submission["id"])
            visit = join(self.campaign, arrival, wording, timezone.now())
            assert visit, f"{self.campaign} is full."
            for assignment in visit.assignments.order_by("number"):
                answers.store_answer(assignment, an_answer(assignment, chance))
            self._stand_in.complete(name, self.campaign.completion_code)
            self.ids[name] = submission_key(self.campaign, submission["id"])

    def add_bonus(self, name: str = "thanks") -> None:
        ledger.add_bonus(self.campaign, name, Decimal("0.50"))

    def lose_a_reply(self) -> None:
        """Lose Prolific's reply, which leaves a payment whose result is unknown."""
        self.add_bonus("thanks again")
        self._stand_in.fail("pay_bonuses", "drop")
        with suppress(Refusal):
            spend(quote := quote_bonuses(self.campaign), quote.seal, "owner")
        self.ids["attempt"] = study_of(self.campaign).spendings.latest("id").pk


class StudyCommand(NamedTuple):
    name: str
    arguments: tuple[str, ...] = ()
    """The arguments after the campaign's name. Names in braces stand for the study's ids."""


Event = Callable[[PaidStudy], None]

AT = "/admin/campaigns/{paid_campaign}/prolific/"
PAGE_STEPS: list[Request | Event] = [
    get(AT, note="with no study"),
    submit(f"{AT}do/create/", {"places": SPARE_PEOPLE}),
    PaidStudy.note_study,
    submit(f"{AT}do/update/", {"places": SPARE_PEOPLE}),
    submit(f"{AT}do/unfollow/"),
    submit(f"{AT}do/follow/", {"study": "{study}"}),
    submit(f"{AT}spend/publishing/", confirming=True),
    submit(f"{AT}spend/places/", confirming=True),
    PaidStudy.take_part,
    *(submit(f"{AT}do/{deed}/") for deed in ("check", "pause", "resume")),
    *(get(AT + page) for page in ("", "notices/", "submissions/{paid0}/")),
    submit(f"{AT}submissions/{{paid0}}/", {"reason": WHY}, note="ask to return"),
    submit(f"{AT}submissions/{{paid1}}/", REJECTION, note="reject"),
    submit(f"{AT}do/stop/"),
    submit(f"{AT}spend/approval/", status=200, note="to see the total"),
    submit(f"{AT}spend/approval/", confirming=True),
    PaidStudy.add_bonus,
    submit(f"{AT}spend/bonuses/", confirming=True),
    PaidStudy.lose_a_reply,
    submit(f"{AT}attempts/{{attempt}}/", {"shown": "paid"}),
]
PAGE_CASES = [step for step in PAGE_STEPS if isinstance(step, Request)]

YES = ("--yes",)
COMMAND_STEPS: list[StudyCommand | Event] = [
    StudyCommand("prolific create", ("--places", str(SPARE_PEOPLE))),
    PaidStudy.note_study,
    StudyCommand("prolific update", ("--places", str(SPARE_PEOPLE))),
    StudyCommand("prolific unfollow", YES),
    StudyCommand("prolific follow", ("{study}",)),
    StudyCommand("prolific publish", YES),
    StudyCommand("prolific add-places", YES),
    PaidStudy.take_part,
    *(StudyCommand(f"prolific {name}") for name in ("status", "pause", "resume")),
    StudyCommand("prolific ask-return", ("paid0", "--reason", WHY)),
    StudyCommand(
        "prolific reject", ("paid1", *(f"--{x}={value}" for x, value in REJECTION.items()), *YES)
    ),
    StudyCommand("campaign keep-work", ("paid1",)),
    StudyCommand("prolific stop", YES),
    StudyCommand("prolific approve", YES),
    PaidStudy.add_bonus,
    StudyCommand("prolific pay-bonuses", YES),
    PaidStudy.lose_a_reply,
    StudyCommand("prolific settle", ("{attempt}", "--paid")),
]
COMMAND_CASES = [step for step in COMMAND_STEPS if isinstance(step, StudyCommand)]


@contextmanager
def paid_study(focus: Scenario, name: str, crowd: int) -> Iterator[PaidStudy]:
    """Set up a study. Meanwhile this process, and those that it starts, call the stand-in."""
    stand_in = StandIn()
    try:
        with patch.dict(os.environ, stand_in.env), override_settings(PROLIFIC_URL=stand_in.url):
            yield PaidStudy(stand_in, focus, name, crowd)
    finally:
        stand_in.stop()
