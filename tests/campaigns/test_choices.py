"""The link and pair tasks, attention checks and known answers."""

import pytest

from acquisition.campaigns.choice_task import Passage
from acquisition.corpus.records import StepKey
from acquisition.models import Assignment, Link, Payment, Scenario, Sequence
from acquisition.services.campaigns.judgements import judge
from acquisition.services.campaigns.progress import panels_for
from acquisition.services.inclusion import review_answers, set_included
from acquisition.services.sequences import load_links
from alignment.crowd.pair_task import steps_of
from alignment.questions.pair_scores import JudgedPair, score_pairs
from alignment.services.versions import current_script
from loomcore.messages.refusal import Refusal
from loomcore.models import Job
from tests.campaigns.crowd import STEPS, Person, aligned_tea, campaign_of, choice_campaign

pytestmark = pytest.mark.django_db


def truth(item):
    a, b = steps_of(item)
    return (
        "same" if a.position == b.position else "a_first" if a.position < b.position else "b_first"
    )


def current(person):
    visit, number = person.url.split("/")[3:5]
    return Assignment.objects.get(visit__token=visit, number=number)


def test_the_most_doubtful_step_is_asked_first_and_its_links_feed_the_alignment():
    campaign = choice_campaign("link", items_each=1, tasks_each=1)
    for name, choice in (("ann", "match:4"), ("bob", "gap:0"), ("cy", "nowhere")):
        person = Person(campaign, name).start()
        assert person.page.findtext(".//mark") == "sip it"
        assert person.choose(choice).code
    links = load_links(Scenario.objects.get())
    assert [(one.other_position, one.after_position) for one in links] == [
        (4, None),
        (None, 0),
        (None, None),
    ]
    assert {one.step for one in links} == {StepKey("2", 4)}
    assert Job.objects.filter(kind="align").count() == 1
    review_answers(Assignment.objects.filter(label="nowhere"), included=False)
    assert len(load_links(Scenario.objects.get())) == 2


def test_a_changed_choice_replaces_the_old_one():
    ann = Person(choice_campaign("link")).start()
    first = ann.url
    ann.choose("match:1").open(ann.page.xpath("//form//a/@href")[0])
    assert (ann.url, ann.page.xpath("//input[@checked]/@value")) == (first, ["match:1"])
    assert ann.choose("gap:2").choose("nowhere").code
    assert Link.objects.values_list("other_position", "after_position").earliest("id") == (None, 2)
    assert list(Assignment.objects.order_by("number").values_list("label", flat=True)) == [
        "gap:2",
        "nowhere",
    ]
    assert Link.objects.count() == 2


def test_a_choice_that_was_not_offered_is_a_mistake():
    assert "Please choose" in Person(choice_campaign("link")).start().choose("match:99").text


def test_an_item_that_has_gone_traps_nobody():
    ann = Person(choice_campaign()).start().choose()
    set_included(Sequence.objects.all(), False)
    assert ann.choose("same").code
    assert Payment.objects.get().state == "due"


def test_a_task_about_a_script_says_that_it_needs_one():
    with pytest.raises(Refusal, match="align them first"):
        campaign_of("link")


def test_a_mark_counts_code_points():
    assert Passage("", "👩‍👩‍👧 cafe\u0301 boils", (12, 17)).parts[1] == "boils"


def test_a_script_is_scored_against_the_aggregated_pairs():
    campaign = choice_campaign(items_each=9, tasks_each=9)
    for name in ("ann", "bob", "spammer"):
        person = Person(campaign, name).start()
        while person.at == "task":
            person.choose("either" if name == "spammer" else truth(current(person).item))
    result = judge(campaign)
    assert all(one.label == truth(one.item) for one in result.items)
    assert sorted(result.skills.values())[0] < 0.3 < sorted(result.skills.values())[1]
    ((row,),) = (panel.rows for panel in panels_for(campaign))
    assert [cell.text for cell in row[1:]] == [9, *["1.00 (1.00, 1.00)"] * 2]
    review_answers(Assignment.objects.filter(label="either"), included=False)
    assert result.alpha < judge(campaign).alpha == 1


def test_pair_scores_count_wrong_claims_and_misses():
    boil, bag, also_boil = StepKey("1", 1), StepKey("1", 2), StepKey("2", 1)
    judged = [(boil, also_boil, "same"), (boil, bag, "same"), (bag, also_boil, "b_first")]
    judged.append((boil, StepKey("gone", 1), "same"))
    scores = score_pairs(current_script(aligned_tea()), list(map(JudgedPair._make, judged)))
    assert scores == (3, (1, 0.5, 2 / 3), (0.5, 1, 2 / 3))


def test_known_answers_are_right_and_take_no_place():
    campaign = choice_campaign(known_answers=2, quota=1)
    known = campaign.items.exclude(known_answer="")
    assert {item.known_answer for item in known} == {"same", "a_first", "b_first"}
    assert all(item.known_answer == truth(item) for item in known)
    assert "Task 1 of 4" in Person(campaign).start().text
    assert sorted(Assignment.objects.values_list("place", flat=True)) == ["held"] * 2 + ["none"] * 2


def test_a_failed_check_counts_once_whatever_is_autosaved_or_sent_again():
    campaign = choice_campaign(attention_checks=2, minutes=5)
    ann = Person(campaign).start()
    first = ann.url
    assert "about reading" in ann.choose().text
    for _ in range(3):
        ann.post(f"{first}draft/", {"check": "wrong"})
    ann.choose(check="wrong").post(first, {"choice": "same", "check": "wrong"})
    assert ann.choose(check=current(ann).attention_word).code == campaign.completion_code
    assert Assignment.objects.filter(failed_check=True).count() == 1


def test_failing_the_check_of_a_short_study_leaves_the_pay_to_an_owner():
    campaign = campaign_of(attention_checks=1)
    ann = Person(campaign).start().send(step=STEPS, check="wrong")
    assert (ann.at, ann.code) == ("failed", campaign.failed_check_code)
    assert (Payment.objects.get().state, Sequence.objects.get().included) == ("withheld", True)
