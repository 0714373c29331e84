"""The client against the stand-in: units, paging, retries, and where the token goes."""

from contextlib import closing
from dataclasses import replace
from decimal import Decimal

import pytest
from pydantic import SecretStr

from acquisition.prolific import transport
from acquisition.prolific.client import ProlificClient, StudyTerms
from acquisition.prolific.rules import CodeType
from acquisition.prolific.transport import Caller, NotDone, ResultUnknown
from loomcore.messages.refusal import Refusal
from tests.support.prolific import TOKEN, StandIn

CODES = {kind: f"CODE{number}" for number, kind in enumerate(CodeType)}
TERMS = StudyTerms("https://scripts.example.org/c/1/", False, CODES, 300, 4, Decimal("0.57"))


@pytest.fixture
def client(prolific, impatient):
    with closing(Caller(prolific.url, SecretStr(TOKEN))) as caller:
        yield ProlificClient(caller)


@pytest.fixture
def study(client):
    draft = client.create_draft(TERMS, "Tea", "<p>Write.</p>", "pilot", "")
    client.change_study(draft.id, "PUBLISH")
    return draft.id


@pytest.fixture
def batch(prolific, client, study):
    prolific.start("ann")
    return client.set_up_bonuses(study, {prolific.of("ann")["id"]: Decimal("0.29")})


def test_rewards_travel_as_cents_and_bonuses_as_decimals(prolific, client, study, batch):
    assert prolific.study["reward"] == 57
    assert client.study(study).reward == Decimal("0.57")
    assert client.cost(study).total == client.price(TERMS.reward, 300) == Decimal("239.40")
    assert (batch.total_amount, prolific.paid()) == (Decimal("0.41"), {})
    client.pay_bonuses(batch)
    client.pay_bonuses(batch)
    assert prolific.paid() == {("ann", "bonus"): 58}
    assert client.bonuses_paid([prolific.of("ann")["id"]]) == [Decimal("0.58")]


@pytest.mark.parametrize("past_the_end", ["empty", "not found"])
@pytest.mark.parametrize("people", [0, 7, 20, 21])
def test_every_page_is_read_however_short(prolific, client, study, people, past_the_end):
    prolific.largest_page, prolific.past_the_end = 10, past_the_end
    for name in (names := [f"p{number}" for number in range(people)]):
        prolific.start(name)
    assert [one.participant_id for one in client.submissions(study)] == names


def test_a_failed_page_gives_no_shorter_list(prolific, client, study):
    prolific.start("ann")
    prolific.fail("list_submissions", "pass")
    prolific.fail("list_submissions", 500, times=3)
    with pytest.raises(ResultUnknown):
        client.submissions(study)


@pytest.mark.parametrize("status", [429, 500, 502, 503])
def test_a_read_is_tried_three_times(prolific, client, study, status):
    prolific.fail("get_study", status, times=2)
    assert client.study(study).status == "ACTIVE"
    prolific.fail("get_study", status, times=4)
    with pytest.raises(Refusal):
        client.study(study)
    assert prolific.calls.count("get_study") == 6


def test_a_short_retry_after_is_waited_and_a_long_one_passed_on(
    prolific, client, study, monkeypatch
):
    monkeypatch.setattr(transport.time, "sleep", (pauses := []).append)
    prolific.fail("get_study", 429, headers={"Retry-After": 7})
    prolific.fail("get_study", 429, headers={"Retry-After": 600})
    with pytest.raises(NotDone) as refusal:
        client.study(study)
    assert (pauses, refusal.value.wait_seconds) == ([7], 600)


@pytest.mark.parametrize(
    ("how", "failure"),
    [(how, NotDone) for how in (400, 403, 429)]
    + [(how, ResultUnknown) for how in (408, 500, 504, "drop", "hang")],
)
def test_a_payment_is_sent_once_and_a_refusal_is_told_from_silence(
    prolific, client, batch, how, failure
):
    prolific.fail("pay_bonuses", how)
    with pytest.raises(failure) as raised:
        client.pay_bonuses(batch)
    assert prolific.calls.count("pay_bonuses") == 1
    assert TOKEN not in str(raised.value)


def test_a_call_that_found_nobody_did_nothing(prolific, client, batch):
    prolific.stop()
    with pytest.raises(NotDone, match="can't be reached"):
        client.pay_bonuses(batch)


def test_a_refusal_names_the_field_and_an_odd_answer_is_no_result(prolific, client):
    with pytest.raises(NotDone, match="reward: It is below the minimum"):
        client.create_draft(replace(TERMS, reward=Decimal("0.1")), "Tea", "Write.", "pilot", "")
    prolific.fail("create_study", "garble", takes_effect=True)
    with pytest.raises(ResultUnknown, match="isn't as documented"):
        client.create_draft(TERMS, "Tea", "Write.", "pilot", "")


def test_the_token_follows_no_redirect_and_takes_no_proxy(prolific, study, monkeypatch):
    other = StandIn()
    monkeypatch.setenv("http_proxy", other.url.removesuffix("/api/v1/"))
    monkeypatch.setenv("no_proxy", "")
    prolific.fail("get_study", 307, headers={"Location": f"{other.url}studies/"})
    with closing(Caller(prolific.url, SecretStr(TOKEN))) as caller, pytest.raises(ResultUnknown):
        ProlificClient(caller).study(study)
    other.stop()
    assert (prolific.calls[-1], other.calls) == ("get_study", [])


@pytest.mark.parametrize(
    "address",
    ["http://example.invalid/", "http://localhost@example.invalid/", "ftp://localhost", "https://"],
)
def test_an_address_that_would_expose_the_token_is_refused_before_any_call(address):
    with pytest.raises(Refusal, match="must start with https"):
        Caller(address, SecretStr(TOKEN))


def test_a_wrong_or_mangled_token_is_named_and_not_shown(prolific):
    with pytest.raises(Refusal, match="Copy it again") as refusal:
        Caller(prolific.url, SecretStr("first\nsecond"))
    assert "first" not in str(refusal.value)
    with (
        closing(Caller(prolific.url, SecretStr("wrong"))) as caller,
        pytest.raises(NotDone, match="doesn't accept SCRIPTLOOM_PROLIFIC_TOKEN"),
    ):
        ProlificClient(caller).drafts()
