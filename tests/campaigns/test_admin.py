"""The owner's pages."""

import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import Permission, User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from lxml import html

from acquisition.admin.campaigns.urls import one_campaign
from acquisition.models import (
    Assignment,
    Campaign,
    Contributor,
    Item,
    Payout,
    Scenario,
    Step,
    Visit,
)
from acquisition.services.campaigns.setup import BadSettings, create_campaign, reword
from loomcore.messages.refusal import Refusal
from tests.campaigns.crowd import (
    STEPS,
    Person,
    aligned_tea,
    campaign_of,
    choice_campaign,
    expire_holds,
)

pytestmark = pytest.mark.django_db

TABS = ["", "progress/", "panels/", "answers/", "people/", "pay/", "settings/", "translation/"]


def at(campaign, page=""):
    return f"/admin/campaigns/{campaign.pk}/{page}"


def submit(client, url, **changes):
    (form,) = html.fromstring(client.get(url).text).find_class("settings")
    return client.post(url, dict(form.form_values()) | changes, follow=True)


@pytest.mark.parametrize("task", ["steps", "story", "link", "pair"])
def test_a_name_and_a_scenario_are_enough_and_the_preview_stores_nothing(admin_client, task):
    aligned_tea()
    page = submit(admin_client, f"/admin/campaigns/new/{task}/", name="p", scenarios="Making Tea")
    assert "at £9.00 an hour" in page.text
    campaign = Campaign.objects.get()
    assert Person(campaign).at == "not_open"
    assert "making tea" in admin_client.get(at(campaign, "preview/task/")).text
    answer = {"step": STEPS, "story": "word " * 150, "check": "word_1"}
    answer["choice"] = "nowhere" if task == "link" else "same"
    page = admin_client.post(at(campaign, "preview/task/"), answer, follow=True)
    assert campaign.completion_code in page.text
    assert not any(model.objects.exists() for model in (Visit, Contributor, Item))
    admin_client.post(at(campaign, "state/open/"))
    assert Person(campaign).start().at == "task"


def test_saving_the_settings_unchanged_keeps_the_wording_and_a_fault_saves_nothing(admin_client):
    campaign = campaign_of()
    assert "Saved" in submit(admin_client, at(campaign, "settings/")).text
    assert campaign.wordings.count() == 1
    page = submit(admin_client, at(campaign, "settings/"), scenarios="new", max_steps=2)
    assert "below the fewest steps" in page.text
    assert (Campaign.objects.get().max_steps, Scenario.objects.count()) == (16, 1)


def test_a_scenario_can_be_swapped_while_open(admin_client):
    campaign = campaign_of()
    ann = Person(campaign).start()
    submit(admin_client, at(campaign, "settings/"), scenarios="flying a kite")
    assert all("kite" in Person(campaign, name).start().text for name in ("bob", "cy", "dee"))
    assert ann.send(step=STEPS).code


@pytest.mark.parametrize(
    "settings",
    [
        {"quota": 0},
        {"platform": "mturk"},
        {"signed_link": True},
        {"return_url": "javascript:alert(1)"},
        {"completion_code": "a&b"},
        {"attention_checks": 2},
        {"items_each": 5},
        {"currency": "EUR", "platform": "prolific"},
    ],
)
def test_bad_settings_are_refused_by_name(settings):
    with pytest.raises(BadSettings) as bad:
        create_campaign("c", "steps", ["tea"], **settings)
    assert list(bad.value.problems) == list(settings)[:1]


def test_a_translation_must_keep_its_placeholders(admin_client):
    campaign = campaign_of()
    with pytest.raises(Refusal, match=r"must hold \{scenario\}"):
        reword(campaign, {"question": "Wie geht das?"})
    submit(admin_client, at(campaign, "translation/"), language="de", **{"phrase-agree": "Ja"})
    assert Person(campaign).page.findtext(".//button") == "Ja"


def test_the_dashboard_has_drop_out_median_time_and_hourly_pay(admin_client):
    campaign = campaign_of()
    for name in ("ann", "bob", "cy"):
        Person(campaign, name).finish()
    Person(campaign, "left").start()
    expire_holds()
    Visit.objects.update(answered_at=F("answered_at") - timedelta(hours=1))
    Visit.objects.update(started_at=F("answered_at") - timedelta(minutes=12))
    page = admin_client.get(at(campaign)).text
    for figure in ("3 of 50", "25%", "12 min 0 s", "£3.00", "Below the minimum"):
        assert figure in page
    page = admin_client.get(at(campaign, "pay/")).text
    assert "3 people are £1.80 short" in page
    assert "<b>adjustment</b>, not by a bonus" in page
    admin_client.post(at(campaign, "pay/adjustment/"), {"amount": "1.00", "currency": "GBP"})
    assert "£5.00" in admin_client.get(at(campaign)).text
    admin_client.post(at(campaign, "pay/top-up/"))
    assert "Below the minimum" not in admin_client.get(at(campaign)).text


def test_the_queue_puts_flags_first_and_the_undisputed_are_kept_at_once(admin_client):
    campaign = campaign_of()
    for name in ("ann", "bob", "cy"):
        Person(campaign, name).finish([f"<i>{name}</i>", *STEPS])
    Assignment.objects.update(suspicion=0)
    Assignment.objects.filter(sequence__key="2").update(suspicion=2)
    page = html.fromstring(admin_client.get(at(campaign, "answers/")).text)
    assert page.xpath("//article//ol/li[1]/text()") == ["<i>bob</i>", "<i>ann</i>", "<i>cy</i>"]
    admin_client.post(at(campaign, "answers/decide/"), {"verdict": "keep:unflagged"})
    bob = Assignment.objects.get(reviewed=False)
    admin_client.post(at(campaign, "answers/decide/"), {"verdict": f"exclude:{bob.pk}"})
    exported = admin_client.get("/admin/export/steps/").getvalue().decode()
    assert "ann" in exported
    assert "bob" not in exported


def test_judgements_are_listed_and_downloaded(admin_client):
    campaign = choice_campaign()
    Person(campaign).start().choose("same").choose("same")
    assert "They are the same action" in admin_client.get(at(campaign, "answers/")).text
    assert "1 × " in admin_client.get(at(campaign, "judgements/")).text
    assert admin_client.get(at(campaign, "judgements/download/")).text.count("same=1") == 2


def test_paying_reconciling_and_erasing_through_the_pages(admin_client):
    campaign = campaign_of()
    Person(campaign).finish()
    admin_client.post(at(campaign, "pay/bonus/"), {"name": "thanks", "amount": "0.5"})
    admin_client.post(at(campaign, "pay/files/"), {"bonus": ""})
    file = admin_client.post(at(campaign, f"pay/files/{Payout.objects.get().pk}/"))
    assert file.text == "ann,0.50\n"
    export = SimpleUploadedFile("export.csv", b"Participant id,Status\nann,APPROVED\n")
    assert "1 paid" in admin_client.post(at(campaign, "pay/reconcile/"), {"export": export}).text
    assert "1 answer" in admin_client.post("/admin/erase/", {"contributor": "ann"}).text
    assert Step.objects.exclude(text="").exists()
    admin_client.post("/admin/erase/", {"contributor": "ann", "confirmed": ""})
    assert not Step.objects.exclude(text="").exists()
    assert "on record" in admin_client.post(at(campaign, "delete/"), follow=True).text


def test_an_unused_campaign_can_be_deleted(admin_client):
    used, unused = campaign_of(), campaign_of(name="unused")
    admin_client.post(at(unused, "delete/"))
    assert Campaign.objects.get() == used


def test_a_refused_bonus_keeps_what_was_typed(admin_client):
    campaign = campaign_of()
    Person(campaign).finish()
    typed = {"name": "thanks", "amount": "0.50", "ids": "ann\n</textarea>stranger"}
    page = html.fromstring(admin_client.post(at(campaign, "pay/bonus/"), typed).text)
    (form,) = page.xpath("//form[.//textarea]")
    assert typed.items() <= dict(form.form_values()).items()
    assert "Nobody with these ids" in page.text_content()
    assert admin_client.get(at(campaign, "pay/bonus/")).url == at(campaign, "pay/")


def test_a_visit_is_found_marked_as_a_test_and_unmarked(admin_client):
    campaign, other = campaign_of(), campaign_of(name="other")
    Person(campaign).finish(), Person(campaign, "bob").finish()
    found = html.fromstring(admin_client.post(at(campaign, "people/"), {"find": " Bob "}).text)
    (url,) = found.xpath("//button[@value='test']/@formaction")
    elsewhere = url.replace(at(campaign), at(other))
    assert admin_client.post(elsewhere, {"verdict": "test"}).status_code == 404
    assert "Tests (1)" in admin_client.post(url, {"verdict": "test"}, follow=True).text
    assert "1 of 50" in admin_client.get(at(campaign)).text
    assert "bob" not in admin_client.get(at(campaign, "pay/")).text
    assert "To review (1)" in admin_client.get(at(campaign, "answers/")).text
    admin_client.post(url, {"verdict": "real"})
    assert "2 of 50" in admin_client.get(at(campaign)).text


def test_a_drafts_time_reward_and_fee_follow_its_other_settings(admin_client):
    campaign = create_campaign("c", "steps", "ab")
    submit(admin_client, at(campaign, "settings/"), tasks_each=2, platform="prolific")
    campaign.refresh_from_db()
    assert f"{campaign.minutes} {campaign.reward} {campaign.fee_percent}" == "7 1.05 33.3"


def test_a_reviewer_and_a_stranger_reach_no_campaign_page(client):
    campaign = campaign_of()
    routes = [str(path.pattern).replace("<slug:change>", "close") for path in one_campaign]
    urls = [at(campaign, re.sub(r"<.*?>", "1", route)) for route in routes]
    urls += ["/admin/campaigns/", "/admin/campaigns/new/steps/", "/admin/erase/"]
    assert all("/admin/login/" in client.post(url).url for url in urls)
    reviewer = User.objects.create_user("reviewer", is_staff=True)
    reviewer.user_permissions.set(Permission.objects.filter(codename__endswith="_sequence"))
    client.force_login(reviewer)
    assert {client.post(url).status_code for url in urls} == {403}


def test_queries_do_not_grow_with_the_answers(admin_client):
    campaign, counts = campaign_of(scenarios="abc"), []
    for names in ("a", "bcd"):
        for name in names:
            Person(campaign, name).finish()
        with CaptureQueriesContext(connection) as queries:
            assert {admin_client.get(at(campaign, tab)).status_code for tab in TABS} == {200}
        counts.append(len(queries))
    assert counts[0] == counts[1]
