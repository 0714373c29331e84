import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse
from playwright.sync_api import expect

from acquisition.models import Scenario
from alignment.questions import queue
from alignment.services.decisions import apply_edit
from alignment.services.passes import finish_pass, start_pass
from alignment.services.reviews import load_review
from alignment.services.versions import current_script, store_version
from loomcore.services.roles import Role, set_role
from tests.review.small import HOSTILE, texts_by_event
from tests.support.data import store, store_sample


class Tab:
    def __init__(self, client, scenario, query=""):
        self.client, self.url = client, reverse("questions", args=[scenario.pk])
        self.query = query
        self.response = client.get(self.url + query)

    def __getitem__(self, name):
        return self.response.context[name]

    def post(self, **form):
        self.response = self.client.post(f"{self.url}reply/{self.query}", form)

    def answer(self, reply):
        self.post(edit=self[reply], seen=self["seen"])

    def skip_until(self, is_wanted):
        while not is_wanted(self["question"]):
            self.post(skip=self["question"].id)


def person(name, role):
    set_role(user := User.objects.create_user(name), role)
    (client := Client()).force_login(user)
    return user, client


def changing(question):
    return "no" if question.kind.name == "SPLIT" else "yes"


def test_an_answer_is_one_decision_that_says_what_it_moved_and_can_be_undone(admin_client, induced):
    store_version(scenario := store_sample(), induced)
    tab, before = Tab(admin_client, scenario), texts_by_event(current_script(scenario))
    tab.skip_until(lambda question: len(question.group) > len(question.left))
    question = tab["question"]
    tab.answer(changing(question))
    assert scenario.decisions.filter(kind="edit").count() == 1
    assert {step.key for step in tab["effect"].shown} == set(question.left)
    assert {step.key for step in tab["effect"].spread} == set(question.group) - set(question.left)
    assert "similar, as a suggestion" in tab.response.text
    assert texts_by_event(current_script(scenario)) != before
    tab.post(undo=1)
    assert texts_by_event(current_script(scenario)) == before
    assert tab["question"].id == question.id


def test_a_skipped_question_stays_away_until_it_is_called_back(admin_client, tea):
    tab = Tab(admin_client, tea)
    first = tab["question"]
    tab.post(skip=first.id)
    assert Tab(admin_client, tea)["question"] == tab["question"] != first
    assert not tea.decisions.filter(kind="edit")
    tab.post(unskip=1)
    assert tab["question"] == first


def test_an_answer_about_steps_that_someone_has_moved_is_refused(admin_client, tea):
    tab, (other, _) = Tab(admin_client, tea), person("other", Role.REVIEWER)
    apply_edit(tea, other, {"kind": "leave_out", "steps": tab["question"].left}, seen=None)
    tab.answer("yes")
    assert "Nothing was changed" in tab["refusal"]
    assert tea.decisions.filter(kind="edit").count() == 1


@pytest.mark.parametrize("form", [{"edit": "{", "seen": 1}, {"edit": "{}"}, {"undo": 1}])
def test_a_reply_that_makes_no_sense_gets_a_message(admin_client, tea, form):
    (tab := Tab(admin_client, tea)).post(**form)
    assert tab["refusal"]
    assert tab["question"]


def test_a_reader_sees_the_question_and_cannot_answer(tea):
    tab = Tab(person("reader", Role.READ_ONLY)[1], tea)
    assert "the same event?" in tab.response.text
    assert 'name="edit"' not in tab.response.text
    tab.answer("yes")
    assert tab.response.status_code == 403


def test_answers_in_a_pass_stay_in_it(admin_client, tea):
    user, client = person("reviewer", Role.REVIEWER)
    branch = start_pass(tea, user)
    tab = Tab(client, tea, f"?pass={branch.pk}")
    assert f"reply/?pass={branch.pk}" in tab.response.text
    tab.answer("yes")
    assert load_review(tea, branch).working.constraints
    assert not load_review(tea).working.constraints
    assert Tab(admin_client, tea, tab.query).response.status_code == 404
    finish_pass(tea, user)
    tab.answer("yes")
    assert "finished" in tab["refusal"]


@pytest.mark.parametrize(("little", "is_shown"), [(0, False), (1, True)])
def test_the_notice_follows_the_outlook(admin_client, tea, monkeypatch, little, is_shown):
    monkeypatch.setattr(queue, "LITTLE_GAIN", little)
    assert ("Little is left to gain" in Tab(admin_client, tea).response.text) == is_shown


def test_a_scenario_without_a_script_leads_to_its_first_page(admin_client):
    store()
    scenario = Scenario.objects.get()
    assert Tab(admin_client, scenario).response.url == reverse("script", args=[scenario.pk])


@pytest.mark.browser
@pytest.mark.django_db(transaction=True)
def test_one_key_answers_skips_or_undoes(owner_page, live_server, tea):
    page = owner_page
    page.goto(live_server.url + reverse("script", args=[tea.pk]))
    page.get_by_role("link", name="Questions").click()
    question, effect = page.locator("#question"), page.locator("#effect")

    def press(key):
        shown = question.get_attribute("data-id")
        page.keyboard.press(key)
        expect(question).not_to_have_attribute("data-id", shown)

    page.wait_for_load_state()
    for _ in range(30):
        if HOSTILE in page.locator(".example").all_inner_texts():
            break
        press("s")
    expect(page.locator(".example", has_text=HOSTILE)).to_be_visible()
    first = question.get_attribute("data-id")
    press("y")
    expect(effect).to_contain_text("Your last answer was yes")
    press("n")
    expect(effect).to_contain_text("Your last answer was no")
    assert load_review(tea).working.decisions.count == 2
    press("z")
    press("z")
    expect(question).to_have_attribute("data-id", first)
    assert not load_review(tea).working.decisions.count
