"""From the link to the finish page."""

import re

import pytest
from django.contrib.sessions.models import Session
from django.db import connection

from acquisition.models import Assignment, Contributor, Payment, Sequence, Step, Story, Visit
from acquisition.services.campaigns import setup
from acquisition.services.campaigns.wordings import editable_texts
from acquisition.signals import answer_stored
from loomcore.models import Job
from tests.campaigns.crowd import STEPS, Person, campaign_of
from tests.support.data import store

pytestmark = pytest.mark.django_db


def stored_steps():
    return list(Step.objects.order_by("id").values_list("text", flat=True))


def test_every_field_named_step_is_stored_in_order_and_prolific_gets_its_code():
    campaign = campaign_of()
    ann = Person(campaign).finish([STEPS[0], "", *STEPS[1:], "  "])
    assert stored_steps() == STEPS
    assert ann.code == campaign.completion_code
    assert ann.return_link == f"https://app.prolific.com/submissions/complete?cc={ann.code}"
    assert not ann.client.cookies
    assert not Session.objects.exists()


def test_a_plain_link_needs_no_parameters_and_remembers_the_browser():
    campaign = campaign_of()
    anyone = Person(campaign, None).finish()
    assert (anyone.code, anyone.return_link) == (campaign.completion_code, "")
    assert anyone.open(anyone.link).at == "done"
    assert Person(campaign, None).at == "consent"


def test_connect_gets_its_redirect():
    back = "https://connect.cloudresearch.com/participant/project/ABC/complete"
    campaign = campaign_of(platform="connect", currency="USD", return_url=back)
    person = Person(campaign, None, participantId="P1", assignmentId="A1", projectId="J1")
    assert person.finish().return_link == back
    assert Contributor.objects.values_list("platform", "platform_id").get() == ("connect", "P1")


@pytest.mark.parametrize("name", [None, "{{%PROLIFIC_PID%}}", "=1+1", "a,9.99", "a\nb", "a\0"])
def test_a_prolific_study_refuses_a_link_without_a_usable_id(name):
    person = Person(campaign_of(platform="prolific"), name)
    assert (person.at, person.response.status_code) == ("bad_link", 400)


def test_a_session_from_another_study_takes_no_place():
    campaign, other = campaign_of(study_id="study", quota=1), campaign_of(name="other")
    assert Person(campaign, STUDY_ID="another").at == "bad_link"
    visitor = Person(other, "bob")
    assert visitor.post(Person(campaign).link, visitor.fields()).at == "bad_link"
    task = Person(other, "cy").start()
    assert (
        task.post(task.url.replace(other.token, campaign.token), {"step": STEPS}).at == "bad_link"
    )
    assert Person(campaign).finish().code


def test_the_hand_off_can_be_repeated_but_not_for_a_second_session():
    campaign = campaign_of()
    ann = Person(campaign).finish()
    setup.close_campaign(campaign)
    assert ann.open(ann.url).code == campaign.completion_code
    again = Person(campaign)
    assert (again.at, again.return_link) == ("done", ann.return_link)
    second = Person(campaign, SESSION_ID="second")
    assert (second.at, second.code) == ("done", "")


def test_sending_twice_stores_once():
    ann = Person(campaign_of())
    consent = ann.fields()
    task = ann.post(ann.link, consent).post(ann.link, consent).url
    assert ann.send(step=STEPS).post(task, {"step": STEPS}).at == "finished"
    assert [model.objects.count() for model in (Visit, Sequence, Payment)] == [1, 1, 1]


def test_going_back_shows_that_the_answer_stands():
    ann = Person(campaign_of()).start()
    task = ann.url
    ann.send(step=STEPS)
    assert ann.open(task).at == "stored"
    assert "can't be changed" in ann.post(task, {"step": [*STEPS, "Drink"]}).text
    assert ann.post(task, {"step": ["too few"]}).at == "stored"
    assert stored_steps() == STEPS


def test_an_answer_that_was_not_stored_is_not_acknowledged_and_can_be_sent_again():
    def fail(**_):
        raise OSError("The disk is full.")

    ann = Person(campaign_of()).start()
    answer_stored.connect(fail)
    try:
        with pytest.raises(OSError, match="full"):
            ann.send(step=STEPS)
    finally:
        answer_stored.disconnect(fail)
    assert not Sequence.objects.exists()
    assert ann.open(ann.link).send(step=STEPS).code


@pytest.mark.parametrize(
    ("steps", "message"),
    [(STEPS[:4], "at least 5"), (STEPS * 4, "keep to 16"), ([*STEPS, "x" * 301], "Step 6 is too")],
)
def test_a_mistake_is_named_and_loses_nothing(steps, message):
    ann = Person(campaign_of()).finish(steps)
    assert message in ann.text
    assert ann.open(ann.link).values("step") == steps
    assert not Sequence.objects.exists()


def test_an_oversized_request_is_refused():
    ann = Person(campaign_of()).start()
    assert ann.client.post(ann.url, {"step": "x" * 500_000}).status_code == 413


def test_a_draft_is_kept_without_javascript_and_hidden_from_whoever_knows_only_the_id():
    campaign = campaign_of()
    ann = Person(campaign).start()
    ann.post(ann.page.xpath("//@formaction")[0], {"step": ["my secret step"]})
    assert Person(campaign).values("step") == ["my secret step"]
    assert Person(campaign, SESSION_ID="guess").values("step") == []
    assert Person(campaign, "bob").start().values("step") == []


def test_each_reason_not_to_start_has_its_own_page():
    campaign = campaign_of(quota=1)
    ann, late = Person(campaign), Person(campaign, "late")
    declined = Person(campaign, "no")
    declined.open(f"/c/{campaign.token}/" + declined.page.xpath("//form/a/@href")[0])
    assert declined.at == "declined"
    assert declined.return_link.endswith(campaign.no_consent_code)
    assert not Contributor.objects.exists()

    ann.start()
    assert late.start().at == Person(campaign, "bob").at == "full"
    assert "eligible" not in late.text
    setup.pause_campaign(campaign)
    assert Person(campaign, "bob").at == "paused"
    setup.close_campaign(campaign)
    assert Person(campaign, "bob").at == "closed"
    assert ann.send(step=STEPS).code


def test_the_wording_limits_and_reward_that_a_person_saw_stay_with_them():
    campaign = campaign_of(instructions="Old words", reward=1)
    ann = Person(campaign)
    setup.save_campaign(campaign, instructions="New words", min_steps=9, reward=2)
    assert "Old words" in ann.start().text
    assert "New words" in Person(campaign, "bob").start().text
    ann.send(step=STEPS)
    answer = Assignment.objects.get(sequence__isnull=False)
    assert answer.visit.wording.texts["instructions"] == "Old words"
    assert answer.question == "What are the usual steps of making tea?"
    assert Payment.objects.get().amount == 1


def test_every_word_on_the_pages_can_be_translated():
    campaign = campaign_of(scenarios=["شاي"], attention_checks=1, completion_code="123")
    arabic = {
        key: "".join(c if i % 2 else "ن" for i, c in enumerate(_around_placeholders(text)))
        for key, text in editable_texts(campaign).items()
    }
    setup.reword(campaign, arabic, language="ar")
    person = Person(campaign, None)
    pages = [person.page, person.start().page, person.send(step=["ن"]).page]
    pages.append(person.send(step=["ن"] * 5, check=Assignment.objects.get().attention_word).page)
    for page in pages:
        assert (page.get("lang"), page.get("dir")) == ("ar", "rtl")
        shown = "".join(page.xpath("//text() | //@aria-label | //@title | //@data-offline"))
        assert not set(shown.replace(Contributor.objects.get().pseudonym, "")) & set("aeiou")


def _around_placeholders(text):
    return re.split(r"(\{\w+\})", text)


def test_any_script_emoji_and_markup_stay_text():
    steps = [
        "<script>alert(1)</script>",
        "cafe\u0301 ☕👩‍👩‍👧",
        "שלום",
        '"; x -> y {count}',
        "a\0b",
    ]
    ann = Person(campaign_of(scenarios=["<i>tea</i>"])).finish(steps[:4])
    assert ann.values("step") == steps[:4]
    assert not ann.page.xpath("//i | //main//script | //@style")
    assert "script-src 'self'" in ann.response["Content-Security-Policy"]
    ann.send(step=steps)
    assert stored_steps() == [*steps[:4], "a b"]


def test_forms_work_behind_a_proxy_and_no_address_is_stored():
    ann = Person(campaign_of())
    ann.client.defaults |= {"HTTP_ORIGIN": "https://public.example", "REMOTE_ADDR": "192.0.2.7"}
    assert ann.finish().code
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT * FROM {table}")
            assert "192.0.2.7" not in repr(cursor.fetchall())


def test_a_story_needs_its_words_and_keeps_its_lines():
    ann = Person(campaign_of("story", min_words=6)).start()
    assert "You have 2" in ann.send(story="Too short").text
    assert ann.send(story="I made tea.\r\nIt was 🍵 good.").code
    assert Story.objects.values_list("key", "text").get() == (
        "making-tea_001",
        "I made tea.\nIt was 🍵 good.",
    )


def test_answers_get_free_ids_and_leave_jobs_for_later():
    store("scenario,sequence,position,text\nmaking tea,2,1,boil\n")
    Person(campaign_of()).finish()
    assert sorted(Sequence.objects.values_list("key", flat=True)) == ["2", "3"]
    assert set(Job.objects.values_list("kind", "sent_at")) == {
        ("align", None),
        ("check-answers", None),
    }
