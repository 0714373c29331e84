"""When something can't be saved, the page says so in the campaign's words and keeps the text."""

from importlib import import_module

import pytest
from django.apps import apps
from lxml import html

from acquisition.contributors.phrases import CONSENT, PHRASES, STAND_INS
from acquisition.contributors.translations import shipped_texts
from acquisition.crowd import entrance, pages
from acquisition.models import Assignment, Sequence, Visit, Wording
from acquisition.services.campaigns import setup
from acquisition.services.campaigns.setup import warnings_for
from acquisition.services.campaigns.wordings import editable_texts, stored_wording
from acquisition.signals import answer_stored
from tests.campaigns.crowd import STEPS, Person, campaign_of, choice_campaign

pytestmark = pytest.mark.django_db

TEXT = "\n".join(STEPS)


def translated(campaign, language="de"):
    texts = {key: f"DE {text}" for key, text in editable_texts(campaign).items()}
    setup.reword(campaign, texts, language=language)
    return campaign


def autosave(person, url, **fields):
    response = person.client.post(f"{url}draft/", fields, headers={"Accept": "text/plain"})
    return response.status_code, response.text


def written(person):
    return person.page.xpath("string(//textarea[@id='written'])")


def is_german(person):
    said = [text.strip() for text in person.page.xpath("//main//*[not(self::textarea)]/text()")]
    return person.page.get("lang") == "de" and all(x.startswith("DE ") for x in said if x)


def test_a_changed_choice_is_never_called_a_saved_draft():
    ann = Person(choice_campaign()).start()
    first = ann.url
    assert autosave(ann, first, choice="same") == (204, "")
    ann.choose("same").open(first)
    assert not ann.page.xpath("//@formaction")
    assert autosave(ann, first, choice="either") == (409, PHRASES["unsent"])
    assert "Draft saved" not in ann.post(f"{first}draft/", {"choice": "either"}).text
    assert "Draft saved" not in ann.open(f"{first}?saved").text
    assert ann.page.xpath("//input[@checked]/@value") == ["same"]


def test_a_second_tab_is_told_that_the_answer_stands():
    ann = Person(campaign_of()).start()
    task = ann.url
    ann.send(step=STEPS)
    assert autosave(ann, task, step="more") == (409, "{stored_title}\n{stored}".format(**PHRASES))


def test_a_replaced_tab_gets_its_text_back_and_nothing_of_the_new_session():
    campaign = translated(campaign_of())
    old = Person(campaign).start()
    task = old.url
    autosave(old, task, step=STEPS[:2])
    Person(campaign, SESSION_ID="second")
    new = Person(campaign, SESSION_ID="third")
    assert new.values("step") == []
    autosave(new, new.url, step="only for the new tab")

    assert (old.open(task).at, written(old)) == ("replaced", "\n".join(STEPS[:2]))
    notice = "DE {replaced_title}\nDE {replaced}".format(**PHRASES)
    assert autosave(old, task, step=STEPS[:3]) == (409, notice)
    assert (old.post(task, {"step": STEPS}).at, written(old)) == ("replaced", TEXT)
    assert is_german(old)
    assert written(old.open(task.removesuffix("1/"))) == TEXT
    assert not Sequence.objects.exists()
    assert new.open(new.url).values("step") == ["only for the new tab"]


def test_text_that_is_copied_from_a_replaced_tab_counts_as_it_was_written():
    campaign = campaign_of()
    old = Person(campaign).start()
    new = Person(campaign, SESSION_ID="second")
    old.send(step=STEPS, presses=70, pasted=4)
    new.send(step=STEPS, presses=1, pasted=len(written(old)))
    kept = Assignment.objects.values_list("key_presses", "pasted", "replaced_draft").get()
    assert kept == (71, 4, {})
    assert (old.open(old.url).at, written(old), old.code) == ("replaced", "", "")


def test_every_error_page_is_in_the_campaigns_wording():
    def fail(**_):
        raise OSError("The disk is full.")

    campaign = translated(campaign_of())
    ann = Person(campaign).start()
    task, ann.client.raise_request_exception = ann.url, False
    answer_stored.connect(fail)
    try:
        for url, fields, kind, text in (
            (task, {"step": STEPS}, "fault", TEXT),
            (task, {"step": "x" * 500_000}, "too_large", ""),
            (task, {"step": ["x"] * 3_000}, "too_large", ""),
            (f"/c/{campaign.token}/cut-off/1/", {"step": STEPS}, "bad_link", TEXT),
            (f"{task}one/more/", {}, "bad_link", ""),
            (f"/c/{campaign.token}/declined/nowhere/", {}, "bad_link", ""),
        ):
            ann.post(url, fields)
            assert (ann.at, written(ann), is_german(ann)) == (kind, text, True)
    finally:
        answer_stored.disconnect(fail)


@pytest.mark.parametrize("language", ["en", "de"])
def test_a_wording_that_was_stored_without_the_newer_phrases_still_works(language):
    campaign = translated(campaign_of()) if language == "de" else campaign_of()
    texts = Wording.objects.get(pk=campaign.wording_id).texts
    older = {key: text for key, text in texts.items() if key not in STAND_INS}
    Wording.objects.filter(pk=campaign.wording_id).update(texts=older)
    stored_wording.cache_clear()
    old = Person(campaign).start()
    Person(campaign, SESSION_ID="second")
    assert (old.send(step=STEPS).at, written(old)) == ("replaced", TEXT)
    assert is_german(old) if language == "de" else PHRASES["replaced"] in old.text


@pytest.mark.parametrize("language", ["en", "de"])
def test_a_drafts_link_says_that_the_study_has_not_started(language):
    person = Person(setup.create_campaign("c", "steps", ["making tea"], language=language))
    assert person.at == "not_open"
    texts = shipped_texts(language, "steps") or PHRASES
    assert texts["not_open_title"] in person.text
    assert texts["not_open"] in person.text


def test_the_upgrade_tells_newcomers_that_key_presses_are_counted():
    upgrade = import_module("acquisition.migrations.0009_consent_to_key_counts")
    earlier = CONSENT.replace(upgrade.AFTER, upgrade.BEFORE)
    campaign, own = campaign_of(consent=earlier), campaign_of(name="own", consent="Agree?")
    Person(campaign).start()
    upgrade.mention_key_counts(apps, None)
    assert "how many keys you pressed" in Person(campaign, "bob").text
    assert Visit.objects.get().wording.texts["consent"] == earlier
    campaign.refresh_from_db()
    assert (campaign.consent, own.wordings.count()) == (CONSENT, 1)


def test_untranslated_texts_are_warned_of(admin_client):
    def warning():
        return "".join(one for one in warnings_for(campaign) if "in English" in one)

    campaign = campaign_of()
    assert not warning()
    setup.save_campaign(campaign, language="nl")
    assert "instructions, example, consent, question and more" in warning()
    translated(campaign, "nl")
    assert not warning()
    setup.reword(campaign, {"full": ""})
    assert "1 text still in English: full." in warning()
    page = admin_client.get(f"/admin/campaigns/{campaign.pk}/translation/")
    assert page.text.count(">Not translated<") == 1
    Person(campaign).finish()  # That folds away the box with the warnings.
    dashboard = html.fromstring(admin_client.get(f"/admin/campaigns/{campaign.pk}/").text)
    assert "2 warnings" in dashboard.xpath("string(//details[contains(@class, 'launch')]/summary)")


def test_nobody_waits_for_a_newcomer_who_waits_for_prolific(monkeypatch):
    def check_with_prolific(_):
        turns.append(pages._turn.locked())
        return False

    Person(campaign := campaign_of(quota=1)).start()
    turns = []
    monkeypatch.setattr(entrance, "has_room_after_check", check_with_prolific)
    assert (Person(campaign, "bob").at, turns) == ("full", [False])


def test_the_preview_has_every_notice(admin_client):
    at = f"/admin/campaigns/{translated(campaign_of()).pk}/preview"
    for kind in (key for key in PHRASES if f"{key}_title" in PHRASES):
        assert f'id="{kind}"' in admin_client.get(f"{at}/{kind}/").text
