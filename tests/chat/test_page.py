"""The page of a run, for owners alone."""

import pytest

from loomcore.admin.chat_page import prepare_and_show
from loomcore.chat.endpoint import Endpoint
from loomcore.models import ChatRun, Exchange, Job
from loomcore.models.chats import WAITING
from loomcore.services.chat_runs import SEND
from loomcore.services.roles import Role
from tests.chat.words import last_word, meanwhile, start
from tests.support.chat import KEY, reply_to
from tests.support.data import person_with, run_jobs, store


@pytest.fixture
def opened(tea):
    def open_page():
        address = prepare_and_show(start(tea)).url
        run_jobs()
        return address

    return open_page


def send(client, address):
    client.post(f"{address}send/", {"to": str(Endpoint.required())})


@pytest.mark.once
def test_only_owners_reach_a_run(opened, endpoint, client):
    address = opened()
    for role in set(Role) - {Role.OWNER}:
        client.force_login(person_with(role.value))
        assert client.get(address).status_code == 403
        for action in ("send", "paste", "anew", "discard"):
            assert client.post(f"{address}{action}/").status_code == 403
        assert client.post("/admin/drafts/chat/", {"scenario": "tea"}).status_code == 403


def test_nothing_is_sent_but_to_the_model_that_the_page_showed(opened, endpoint, admin_client):
    store("scenario,sequence,position,text\nmaking tea,3,1,</textarea><b>stir\n")
    page = admin_client.get(address := opened()).text
    assert "stand-in at 127.0.0.1" in page and KEY not in page and "<b>stir" not in page
    assert admin_client.get(f"{address}send/").status_code == 405
    refused = admin_client.post(f"{address}send/", {"to": "other at example.org"}, follow=True)
    run_jobs()
    assert "Nothing was sent" in refused.text and not endpoint.requests


def test_two_owners_who_send_at_once_pay_once(opened, endpoint, admin_client):
    address = opened()
    assert opened() == address
    endpoint.faults = [meanwhile(lambda: send(admin_client, address), 400)]
    send(admin_client, address)
    send(admin_client, address)
    run_jobs()
    assert len(endpoint.requests) == Job.objects.filter(kind=SEND).count() == 1


def test_of_two_pasted_replies_the_first_stands(opened, admin_client):
    address, asked = opened(), Exchange.objects.get()
    for word in ("water", "mug"):
        fields = {f"reply-{asked.pk}": reply_to(asked.prompt, word=word), "model": word}
        answer = admin_client.post(f"{address}paste/", fields, follow=True)
        run_jobs()
    assert "answered meanwhile" in answer.text
    assert "w a t e r" in Exchange.objects.get(WAITING).prompt
    assert Exchange.objects.first().model == ChatRun.objects.get().model == "water"


def test_a_new_model_is_offered_what_an_earlier_one_answered(
    opened, endpoint, admin_client, monkeypatch
):
    send(admin_client, opened())
    run_jobs()
    assert admin_client.get(opened()).url == "/admin/"
    monkeypatch.setenv("SCRIPTLOOM_LLM_MODEL", "better")
    assert "better at 127.0.0.1" in admin_client.get(opened()).text
    assert len(endpoint.requests) == 2


def test_asking_anew_forgets_a_runs_replies(opened, endpoint, admin_client):
    endpoint.faults = [None, 400]
    send(admin_client, address := opened())
    run_jobs()
    assert "Ask anew" in admin_client.get(address).text
    admin_client.post(f"{address}anew/")
    run_jobs()
    assert not Exchange.objects.get().is_answered
    send(admin_client, address)
    run_jobs()
    assert len(endpoint.requests) == 4
    assert "replies are forgotten" in admin_client.post(f"{address}anew/", follow=True).text
    assert not Exchange.objects.exists()


@pytest.mark.browser
def test_an_owner_pastes_and_sends(tea, endpoint, owner_page, live_server):
    page = owner_page
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(live_server.url + prepare_and_show(start(tea)).url)
    page.get_by_text("No worker is running").wait_for()
    run_jobs()
    page.get_by_role("button", name="Copy").click()
    page.get_by_role("button", name="Copied").wait_for()
    prompt = page.evaluate("navigator.clipboard.readText()")
    assert prompt == Exchange.objects.get().prompt

    def paste(text):
        page.get_by_label("Its reply").fill(text)
        page.get_by_role("button", name="Use the reply").click()
        page.get_by_role("progressbar").wait_for()
        run_jobs()

    page.get_by_label("Which model replied?").fill("Big")
    paste("I'd <b>rather</b> not.")
    page.get_by_text("This reply can't be used").wait_for()
    assert page.get_by_label("Its reply").input_value() == "I'd <b>rather</b> not."
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    paste(last_word(prompt))
    page.get_by_role("button", name="Send").click()
    page.get_by_role("progressbar").wait_for()
    run_jobs()
    page.get_by_text("Big and stand-in picked t.").wait_for()
    assert len(endpoint.requests) == 1

    page.goto(live_server.url + prepare_and_show(start(tea)).url)
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Discard this run").click()
    page.wait_for_url("**/admin/")
    assert not ChatRun.objects.filter(finished_at=None).exists()
