"""Rating a script's events, from the contributor's page to the means."""

import csv
import io
from dataclasses import replace
from math import isnan

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from scipy import stats

from acquisition.models import Assignment, Contributor, Item, Sequence
from acquisition.services.campaigns.flags import check
from acquisition.services.campaigns.owner_answers import set_owner_answer
from acquisition.services.campaigns.progress import panels_for, progress, provenance
from acquisition.services.campaigns.setup import save_campaign
from acquisition.services.erasure.people import erase
from acquisition.services.inclusion import review_answers
from acquisition.services.visits.exclusions import mark_test
from alignment.norms.ratings import Rating, label_key, summarise
from alignment.services.decisions import apply_edit, undo
from alignment.services.ratings import load_ratings
from alignment.services.versions import current_script, store_version
from loomcore.messages.refusal import Refusal
from loomcore.models import Job
from scriptloom.exports.release.numbers import NumberedSelection
from tests.campaigns.crowd import Person, campaign_of
from tests.review.small import HOSTILE, ROWS, key, small_script, stored

OPINIONS = {"fill the kettle": 6, "boil the water": 7, "get a mug": 3, "pour the water": 5}


@pytest.fixture
def tea(db):
    return stored(ROWS, small_script())


def rating_campaign(task="centrality", **settings):
    return campaign_of(task, **{"quota": 3, "attention_checks": 0} | settings)


def shown(person):
    return person.page.xpath("string(//div[contains(@class, 'passage')]/p)")


def rate(campaign, name, shift=0, person=None):
    """Rates all that the person is shown, and returns the labels in their order."""
    person, labels = person or Person(campaign, name).start(), []
    while person.at == "task":
        labels.append(shown(person))
        person.choose(str(OPINIONS.get(labels[-1], 2) - shift))
    return labels


def means(scenario, script=None):
    found = load_ratings(scenario, script or current_script(scenario))
    return {id: one.mean for ratings in found for id, one in ratings.by_event.items()}


def test_means_and_intervals_are_scipys_and_reliability_tells_agreement_from_noise():
    script, chance = small_script(), np.random.default_rng(0)
    noise = chance.integers(1, 4, (20, 5))

    def summary(values):
        given = [
            Rating(person, label_key(event.label), int(value))
            for person, row in enumerate(values)
            for event, value in zip(script.events, row, strict=True)
        ]
        return summarise("centrality", "", script, given)

    agreed = summary(values := noise + np.arange(5))
    for column, one in zip(values.T, agreed.by_event.values(), strict=True):
        expected = (20, column.mean(), stats.tstd(column))
        interval = stats.ttest_1samp(column, 0).confidence_interval()
        assert (one.raters, one.mean, one.sd, one.low, one.high) == pytest.approx(
            (*expected, *interval)
        )
    assert agreed.reliability > 0.95
    assert summary(noise).reliability < 0.7
    alone, alike = summary([[4] * 5]), summary([[7] * 5] * 3).by_event["e1"]
    assert (alone.reliability, isnan(alone.by_event["e1"].low)) == (None, True)
    assert (alike.low, alike.high) == (7, 7)


def test_a_crowd_fills_the_quota_and_the_pages_show_the_means(tea, admin_client, admin_user):
    campaign = rating_campaign(quota=4)
    orders = [rate(campaign, f"p{number}", number % 2) for number in range(4)]
    assert {frozenset(order) for order in orders} == {frozenset([*OPINIONS, "drink"])}
    assert len(set(map(tuple, orders))) > 1
    assert (Person(campaign, "late").at, progress(campaign).share) == ("full", "20 of 20")
    with CaptureQueriesContext(connection) as queries:
        (ratings,) = load_ratings(tea, small_script())
    assert (len(queries), ratings.raters, ratings.reliability) == (2, 4, pytest.approx(1))
    assert ratings.question == (
        "How central is this action to making tea? (1 = Not at all central, 7 = Extremely central)"
    )
    assert list(ratings.answers.rows[4:6]) == [(1, "e5", 2), (2, "e1", 5)]
    at = f"/admin/campaigns/{campaign.pk}/judgements/"
    assert "5.58 to 7.00" in admin_client.get(at).text
    table = admin_client.get(f"{at}download/").content.decode("utf-8-sig")
    assert [row["mean"] for row in csv.DictReader(io.StringIO(table))][:2] == ["5.5", "6.5"]
    ((row,),) = (panel.rows for panel in panels_for(campaign))
    assert [cell.text for cell in row[1:]] == ["5 of 5", 4, "1.00", 0]
    assert provenance(campaign).alpha is None
    with pytest.raises(Refusal, match="asks for opinions"):
        set_owner_answer(Item.objects.first(), "7", admin_user)
    assert not Item.objects.exclude(owner_answer="").exists()


def test_only_kept_ratings_count_and_each_person_once_on_a_scale(tea):
    first = rating_campaign(quota=4, items_each=1)
    for name in ("ann", "excluded", "erased", "test"):
        rate(first, name, name != "ann")
    rate(rating_campaign(name="again", items_each=1), "ann", 2)
    rate(rating_campaign("typicality", name="other", items_each=1), "ann", 3)
    review_answers(Assignment.objects.filter(visit__contributor__platform_id="excluded"), False)
    erase(Contributor.objects.get(platform_id="erased"))
    mark_test(first, [first.visits.get(contributor__platform_id="test").pk], True)
    assert [(one.scale, one.answers.rows) for one in load_ratings(tea, small_script())] == [
        ("centrality", [(1, "e1", 6)]),
        ("typicality", [(1, "e1", 3)]),
    ]


def test_ratings_stay_with_the_words_that_were_rated(tea, admin_user, admin_client):
    def edit(kind, **fields):
        apply_edit(tea, admin_user, {"kind": kind, **fields}, seen=None)

    rate(campaign := rating_campaign(quota=1, items_each=5), "ann")
    rated = {"e1": 6, "e2": 7, "e3": 3, "e4": 5, "e5": 2}
    edit("rename", event="e5", label="Drink")
    assert means(tea) == rated
    edit("merge", events=["e2", "e1"])
    edit("split", event="e3", steps=[list(key("get a tea bag"))])
    edit("rename", event="e4", label=HOSTILE)
    assert means(tea) == {"e2": 7, "e3": 3, "e5": 2}
    assert means(tea, small_script()) == rated
    assert means(tea, NumberedSelection([tea], current_script).script_of(tea)) == means(tea)
    at = f"/admin/campaigns/{campaign.pk}/"
    assert "2 ratings set aside" in admin_client.get(f"{at}judgements/").text
    assert admin_client.get(f"{at}answers/").text.count("No event has the label") == 2
    save_campaign(campaign)
    assert set(rate(campaign, "bob")) == {HOSTILE, "get a tea bag"}
    assert HOSTILE not in admin_client.get(f"{at}judgements/").text
    undo(tea, admin_user)
    assert means(tea)["e4"] == 5


def test_a_rating_sent_after_a_rename_is_not_credited_to_the_new_label(tea, admin_user):
    ann = Person(campaign := rating_campaign(items_each=1)).start()
    apply_edit(tea, admin_user, {"kind": "rename", "event": "e1", "label": "sing"}, seen=None)
    assert (shown(ann), ann.choose("7").at, means(tea)) == ("fill the kettle", "finished", {})
    assert campaign.visits.get().payments.count() == 1


def test_realigning_keeps_the_labels_once_rating_has_started(tea):
    rate(rating_campaign(items_each=1), "ann")
    first, *rest = (script := small_script()).events
    first = replace(first, label="fill kettle", label_source=key("fill kettle"))
    store_version(tea, replace(script, events=(first, *rest)))
    assert means(tea) == {"e1": 6}


def test_an_erased_writers_label_is_neither_shown_nor_kept_as_a_key(tea):
    rate(campaign := rating_campaign(), "ann")
    bob = Person(campaign, "bob").start()
    erase(Sequence.objects.get(key="1"))
    # Another writer has the words of the first two labels too.
    assert set(rate(campaign, "bob", person=bob.open(bob.url))) == {*list(OPINIONS)[:2]}
    assert means(tea) == {"e1": 6, "e2": 7}
    kept = str(list(Item.objects.values()))
    assert label_key("get a mug") not in kept
    assert "kettle" not in kept


def test_one_number_for_everything_is_flagged_and_disagreeing_is_not(tea, admin_user):
    for number in range(5):
        apply_edit(tea, admin_user, {"kind": "add_event", "label": f"foil {number}"}, seen=None)
    campaign = rating_campaign(quota=4)
    rate(campaign, "ann")
    rate(campaign, "bob")
    contrary, flat = (Person(campaign, name).start() for name in ("contrary", "flat"))
    for _ in range(10):
        contrary.choose(str(8 - OPINIONS.get(shown(contrary), 2)))
        flat.choose("4")
    Assignment.objects.update(seconds=5)
    check(Job.objects.get(kind="check-answers"), lambda *_: None)()
    flagged = Assignment.objects.filter(suspicion__gt=0)
    assert {(one.visit.contributor.platform_id, one.flags[0]["kind"]) for one in flagged} == {
        ("flat", "one answer")
    }


def test_a_rater_gets_whole_scenarios_and_only_the_scales_numbers_are_taken(tea):
    stored(ROWS, replace(small_script(), scenario="brewing tea"))
    campaign = rating_campaign(scenarios=["making tea", "brewing tea"], tasks_each=5)
    ann = Person(campaign).start()
    assert len(set(Assignment.objects.values_list("item__scenario"))) == 1
    assert ann.values("choice") == list("1234567")
    assert "Please choose an answer" in ann.choose("8").text
