from decimal import Decimal

import pytest

from acquisition.prolific import transport as calling
from acquisition.services.campaigns.setup import create_campaign
from acquisition.services.payments.ledger import add_bonus
from acquisition.services.studies.reviews import quote_approval
from tests.prolific.running import confirm, finish, publish
from tests.support.prolific import TOKEN, StandIn


@pytest.fixture
def prolific(settings, monkeypatch):
    """The stand-in, with this process set up to call it and to lose no time between tries."""
    stand_in = StandIn()
    settings.PROLIFIC_URL = stand_in.url
    monkeypatch.setenv("SCRIPTLOOM_PROLIFIC_TOKEN", TOKEN)
    monkeypatch.setattr(calling, "PAUSES", (0, 0))
    yield stand_in
    stand_in.stop()


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(calling, "TIMEOUT_SECONDS", 1)


@pytest.fixture
def campaign(transactional_db):
    return create_campaign(
        "pilot", "steps", ["making tea"], platform="prolific", quota=4, minutes=4
    )


@pytest.fixture
def live(prolific, campaign):
    """The campaign, with its study published: 4 places at £0.60."""
    return publish(campaign)


@pytest.fixture
def approved(prolific, live):
    """Ann and Bob have their rewards, and a bonus of £0.50 is due to each."""
    finish(prolific, live, "ann", "bob")
    confirm(quote_approval(live))
    add_bonus(live, "thanks", Decimal("0.50"))
    return live
