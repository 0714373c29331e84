import pytest

from acquisition.models import Scenario
from loomcore.services.chat_runs import USES
from tests.chat import words
from tests.support.data import store


@pytest.fixture
def endpoint(endpoint):
    endpoint.answer = words.last_word
    return endpoint


@pytest.fixture
def tea(transactional_db, monkeypatch):
    monkeypatch.setitem(USES, "words", words.USE)
    store()
    return Scenario.objects.get()
