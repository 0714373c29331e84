"""A campaign's own questions and link parameters."""

import pytest

from acquisition.contributors.phrases import PLACEHOLDER
from acquisition.contributors.questions import PHRASES
from acquisition.contributors.translations import FILES, shipped_question_phrases
from acquisition.models import ProlificStudy, Sequence, Story, Visit
from acquisition.services.campaigns import setup
from acquisition.services.studies.terms import barriers
from acquisition.services.variables import delete_variable
from acquisition.services.visits.submissions import Submission, apply_submissions
from tests.campaigns.crowd import STEPS, Person, campaign_of, expire_holds
from tests.support.data import erase_by_id, run_jobs
from tests.variables.test_storing import is_stored

pytestmark = pytest.mark.django_db

QUESTIONS = """age group: How old are you? [18-39 | 40 or <b>older</b>]
cups: How many cups a day? [number]
town: Where do you live?"""


def asking(task="steps", **settings):
    return campaign_of(task, questions=QUESTIONS, link_parameters="condition", **settings)


def answer(person, *values):
    return person.send(**{f"question-{n}": value for n, value in enumerate(values, 1)})


def test_answers_and_named_parameters_end_up_on_each_sequence_of_the_visit():
    campaign = asking(scenarios=["making tea", "riding a bus"], tasks_each=2)
    ann = Person(campaign, Condition="warm", other="secret")
    assert not is_stored("warm")
    assert ann.start().at == "questions" and "40 or <b>older</b>" in ann.text
    assert ann.open(ann.link).at == "questions"
    url = ann.url
    assert answer(ann, "18-39", "２,50", "").at == "task"
    assert ann.send(step=STEPS).post(url, {"question-3": "later"}).at == "task"
    assert ann.send(step=STEPS).code
    values = {"condition": "warm", "age group": "18-39", "cups": "2.5"}
    assert [one.variables for one in Sequence.objects.all()] == [values, values]
    assert Visit.objects.get().variables == {} and not is_stored("secret")


def test_answers_can_change_until_the_first_text_and_no_other_session_sees_them():
    ann = Person(campaign := asking(), condition="warm").start()
    url = ann.url
    answer(ann, "18-39", "2", "Atlantis")
    assert ann.open(url).values("question-3") == ["Atlantis"]
    answer(ann, "", "3", "Avalon")
    assert Visit.objects.get().variables == {"condition": "warm", "cups": "3", "town": "Avalon"}
    again = Person(campaign, SESSION_ID="another")
    assert again.at == "questions" and not again.values("question-3")
    answer(again, "", "4").send(step=STEPS)
    assert Sequence.objects.get().variables == {"condition": "warm", "cups": "4"}


@pytest.mark.django_db(transaction=True)
def test_those_who_never_finish_leave_no_values():
    campaign = campaign_of(link_parameters="condition", platform="prolific")

    def kept():
        return [
            own["condition"]
            for own in Visit.objects.order_by("id").values_list("variables", flat=True)
            if own
        ]

    for name in ("returned", "lapsed"):
        Person(campaign, name, condition=name).start()
    apply_submissions(campaign, [Submission("returned", "session-returned", "RETURNED")])
    expire_holds()
    Person(campaign, "busy", condition="busy").start()
    assert kept() == ["lapsed", "busy"]
    setup.close_campaign(campaign)
    assert kept() == ["busy"]
    run_jobs()
    assert kept() == []


def test_deleting_from_one_scenario_spares_what_a_visit_has_yet_to_give_another():
    campaign = campaign_of(scenarios=["tea", "bus"], tasks_each=2, link_parameters="condition")
    ann = Person(campaign, condition="warm").start().send(step=STEPS)
    delete_variable("condition", [Sequence.objects.get().scenario])
    ann.send(step=STEPS)
    assert [x.variables for x in Sequence.objects.order_by("id")] == [{}, {"condition": "warm"}]
    Person(campaign, "bob", condition="cold").start()
    delete_variable("condition")
    assert not is_stored("cold") and not is_stored("warm")


def test_every_question_is_optional_and_a_bad_parameter_turns_nobody_away():
    ann = Person(asking("story", min_words=2), condition="ann@example.org").start()
    assert answer(ann, "no such option").send(story="I made tea.").code
    assert Story.objects.get().variables == {}


def test_a_mistake_keeps_what_was_entered_and_stores_nothing():
    ann = answer(Person(asking()).start(), "18-39", "many", "ann@example.org")
    assert "Please give a number" in ann.text and "no contact details" in ann.text
    assert ann.page.xpath("//input[@checked]/@value") == ["18-39"]
    assert not is_stored("ann@example.org")


def test_erasure_reaches_a_visit_that_wrote_nothing():
    ann = Person(asking(), condition="warm").start()
    url = ann.url
    answer(ann, "", "", "Atlantis")
    erase_by_id("ann")
    ann.post(url, {"question-3": "Atlantis"})
    assert not is_stored("Atlantis") and not is_stored("warm")


def test_a_translated_option_is_stored_as_the_owner_named_it(admin_client):
    campaign = asking(language="de")
    setup.reword(campaign, {"ask:age group": "Wie alt?", "ask:age group:18-39": "unter 40"})
    for page in ("translation", "preview/questions"):
        assert "unter 40" in admin_client.get(f"/admin/campaigns/{campaign.pk}/{page}/").text
    ann = Person(campaign).start()
    setup.save_campaign(campaign, questions="age group: Your age? [young | old]")
    assert campaign.phrases == {}
    assert all(x in ann.open(ann.url).text for x in ("Wie alt?", "unter 40", "Keine Angabe"))
    answer(ann, ann.values("question-1")[0]).send(step=STEPS)
    assert Sequence.objects.get().variables == {"age group": "18-39"}
    for language in FILES:
        shipped = shipped_question_phrases(language)
        for key, text in PHRASES.items():
            assert PLACEHOLDER.findall(shipped[key]) == PLACEHOLDER.findall(text)


def test_a_study_may_add_only_the_named_parameters_to_its_link():
    campaign = asking(platform="prolific")
    for added, is_barred in (("&condition=a", False), ("&other=a", True)):
        study = ProlificStudy(campaign=campaign, link=campaign.link + added)
        assert any("sends people to" in one for one in barriers(study)) == is_barred


def test_settings_that_are_refused():
    for settings, cause in [
        ({"questions": "How old are you?"}, "Question 1: Give a name, a colon"),
        ({"questions": "age: How old? [a, b]"}, "different options with"),
        ({"questions": "e-mail: Your address?"}, "tells who someone is"),
        ({"link_parameters": "PROLIFIC_PID"}, "tells who someone is"),
        ({"link_parameters": "condition=a"}, "give condition"),
        ({"questions": "Age: How old?", "link_parameters": "age"}, "Two variables"),
        ({"task": "pair", "link_parameters": "age"}, "this task gives neither"),
    ]:
        with pytest.raises(setup.BadSettings, match=cause):
            campaign_of(**settings)
