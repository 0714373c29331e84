"""An owner's answers, and what the Judgements page says became of each item."""

import csv
import io

import pytest
from lxml import html

from acquisition.corpus.records import StepKey
from acquisition.models import Assignment, Scenario, Sequence
from acquisition.services.campaigns.flags import check
from acquisition.services.campaigns.judgements import MIN_CONFIDENCE, judge
from acquisition.services.campaigns.owner_answers import set_owner_answer
from acquisition.services.campaigns.progress import panels_for, progress
from acquisition.services.campaigns.setup import save_campaign
from acquisition.services.inclusion import review_answers, set_included
from alignment.services.alignments import request_alignment
from alignment.services.decisions import apply_edit
from alignment.services.versions import current_script
from loomcore.messages.refusal import Refusal
from loomcore.models import Job
from tests.campaigns.crowd import WORDINGS, Person, choice_campaign, outcomes
from tests.support.data import run_jobs

pytestmark = pytest.mark.django_db

ONE_ITEM = {"quota": 1, "tasks_each": 1, "items_each": 1}
SIP = StepKey("2", 4)


def answered(task, choice):
    campaign = choice_campaign(task, **ONE_ITEM)
    Person(campaign).start().choose(choice)
    return campaign, Assignment.objects.get().item


def beside_sip(item):
    """The positions of the other sequence's steps that share an event with "sip it"."""
    (event,) = (one for one in current_script(Scenario.objects.get()).events if SIP in one.keys)
    return [key.position for key in event.keys if key.sequence == item.content["other"]]


@pytest.mark.parametrize(
    ("task", "vote", "label"), [("pair", "same", "either"), ("link", "match:4", "gap:0")]
)
def test_an_owners_answer_stands_and_a_full_campaign_stays_full(admin_client, task, vote, label):
    campaign, item = answered(task, vote)
    admin_client.post(f"/admin/campaigns/{campaign.pk}/judgements/{item.pk}/", {"label": label})
    check(Job.objects.get(kind="check-answers"), lambda *_: None)()
    assert [(one.label, one.confidence) for one in judge(campaign).items] == [(label, 1)]
    assert (Person(campaign, "bob").at, progress(campaign).share) == ("full", "1 of 1")
    assert outcomes(campaign)[0].is_applied


def test_an_owners_answer_counts_in_the_score_even_with_no_vote_left(admin_user):
    campaign, item = answered("pair", "same")
    set_owner_answer(item, "a_first", admin_user)
    review_answers(Assignment.objects.all(), included=False)
    ((row,),) = (panel.rows for panel in panels_for(campaign))
    assert (row[1].text, judge(campaign).items[0].label) == (1, "a_first")
    with pytest.raises(Refusal, match="Choose from"):
        set_owner_answer(item, "perhaps", admin_user)


def test_the_items_that_owners_have_set_are_listed_apart(admin_client, admin_user):
    ann = Person(campaign := choice_campaign()).start().choose("same").choose("same")
    set_owner_answer(item := Assignment.objects.earliest("id").item, "either", admin_user)
    at = f"/admin/campaigns/{campaign.pk}/judgements/"
    (link,) = html.fromstring(admin_client.get(at).text).xpath("//a[.='Set by an owner (1)']/@href")
    listed = html.fromstring(admin_client.get(at + link).text).xpath("//table//form/@action")
    assert (ann.at, listed) == ("finished", [f"{at}{item.pk}/"])


def test_a_stale_page_undoes_no_colleagues_answer(admin_client):
    campaign, item = answered("pair", "same")
    at = f"/admin/campaigns/{campaign.pk}/judgements/"
    (form,) = (
        one for one in html.fromstring(admin_client.get(at).text).forms if "label" in one.fields
    )
    for label, said in (("either", "Saved"), ("either", "Saved"), ("", "has since been set")):
        sent = dict(form.fields) | {"label": label}
        assert said in admin_client.post(form.action, sent, follow=True).text
    item.refresh_from_db()
    assert item.owner_answer == "either"


def test_after_a_raised_quota_votes_on_other_items_unsettle_nothing():
    def vote(name, label):
        person = Person(campaign, name).start()
        while person.at == "task":
            person.choose(label)

    campaign = choice_campaign("pair", quota=2, tasks_each=8, items_each=8)
    for name in ("ann", "bob"):
        vote(name, "same")
    assert not any(one.doubt for one in judge(campaign).items)
    save_campaign(campaign, quota=9)
    (untouched := campaign.items.filter(known_answer="")[0]).retired = True
    untouched.save()
    for number in range(5):
        vote(f"p{number}", "either")
    (later,) = (one for one in judge(campaign).items if one.item == untouched)
    assert (later.votes, later.doubt) == ({"same": 2}, "")
    assert later.confidence < MIN_CONFIDENCE


def test_an_owners_link_binds_the_script_until_it_is_changed_or_cleared(admin_user):
    campaign, item = answered("link", "match:1")
    assert "only evidence" in outcomes(campaign)[0].reason
    for label, positions in (("match:2", [2]), ("nowhere", []), ("match:3", [3]), ("", [4])):
        set_owner_answer(item, label, admin_user)
        assert beside_sip(item) == positions
    assert judge(campaign).items[0].label == "match:1"


@pytest.mark.django_db(transaction=True)
def test_an_owners_link_outlives_realignment_and_a_later_edit_is_reported(admin_user):
    campaign, item = answered("link", "match:4")
    set_owner_answer(item, "match:1", admin_user)
    request_alignment(scenario := Scenario.objects.get())
    run_jobs()
    assert 1 in beside_sip(item)
    apply_edit(scenario, admin_user, {"kind": "move", "steps": [SIP]}, seen=None)
    assert "edited since" in outcomes(campaign)[0].reason
    set_owner_answer(item, "match:1", admin_user)
    assert outcomes(campaign)[0].is_applied


def test_an_item_whose_steps_were_left_out_is_still_listed_with_the_reason(admin_client):
    campaign, item = answered("pair", "same")
    set_included(Sequence.objects.all(), False)
    at = f"/admin/campaigns/{campaign.pk}/judgements/"
    assert "has been left out" in admin_client.get(at).text
    file = admin_client.get(f"{at}download/").text
    assert file.startswith("\ufeffscenario,")  # Or else Excel garbles accents.
    (row,) = csv.DictReader(io.StringIO(file))
    assert (row["label"], row["applied"], row["shown"]) == ("same", "no", "")
    refused = admin_client.post(f"{at}{item.pk}/", {"label": "either"}, follow=True)
    assert "takes no answer" in refused.text


@pytest.mark.parametrize("tab", ["answers", "judgements"])
def test_a_link_is_shown_with_the_second_sequence(admin_client, tab):
    campaign, item = answered("link", "nowhere")
    page = html.fromstring(admin_client.get(f"/admin/campaigns/{campaign.pk}/{tab}/").text)
    other = [texts[int(item.content["other"]) - 1] for texts in WORDINGS.values()]
    assert "\n".join(other) in page.text_content()
