import pytest

from acquisition.prolific import calling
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
