"""Connecting to Prolific with the token in the environment, and finding a campaign's study."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

from django.conf import settings
from django.db import connection
from pydantic import SecretStr

from acquisition.models import Campaign, ProlificStudy
from acquisition.prolific.client import ProlificClient
from acquisition.prolific.transport import Caller
from acquisition.services.visits.arrivals import person_digest
from loomcore.messages.refusal import Refusal

TOKEN_VARIABLE = "SCRIPTLOOM_PROLIFIC_TOKEN"


def has_token() -> bool:
    return bool(_token())


@contextmanager
def connect() -> Iterator[ProlificClient]:
    # On SQLite, a transaction that waits for Prolific would make every contributor wait too.
    assert not connection.in_atomic_block, "Prolific is never called inside a transaction."
    if not has_token():
        raise Refusal(f"Set {TOKEN_VARIABLE} to an API token from Prolific's settings.")
    with closing(Caller(settings.PROLIFIC_URL, _token())) as caller:
        yield ProlificClient(caller)


def find_study(campaign: Campaign) -> ProlificStudy | None:
    return ProlificStudy.objects.filter(campaign=campaign).exclude(prolific_id="").first()


def study_of(campaign: Campaign) -> ProlificStudy:
    if study := find_study(campaign):
        return study
    raise Refusal(f"{campaign} has no study on Prolific yet. Create a draft, or follow a study.")


def submission_key(campaign: Campaign, submission_id: str) -> str:
    return person_digest(campaign, "submission", submission_id)


def _token() -> SecretStr:
    return SecretStr(os.environ.get(TOKEN_VARIABLE, "").strip())
