import random
from collections import Counter

import pytest

from acquisition.models import Assignment, Payment, Sequence
from acquisition.quality.flags import flag_choosing, flag_typing
from acquisition.quality.votes import Vote, krippendorff_alpha, mace
from acquisition.services.sequences import load_sequences
from alignment.services.versions import current_script
from tests.campaigns.crowd import Person, campaign_of, choice_campaign
from tests.support.data import run_jobs, store_sample

GOOD = [
    "Run cold water into the kettle",
    "Turn the kettle on until it boils",
    "Drop a tea bag in your cup",
    "Pour the hot water over it",
    "Let it steep for three minutes",
    "Take the bag out",
    "Drink the tea",
]
SWIMMING = ["Drive to the pool", "Change clothes", "Dive in", "Swim ten laps", "Dry off"]
BACKWARDS = ["Enjoy your drink", "Stir in milk", "Remove tea bag", "Wait while it brews"]
BACKWARDS += ["Pour water in mug", "Boil it", "Fill a kettle up"]


def kinds(flags):
    return [flag.kind for flag in flags]


def test_alpha_is_as_in_krippendorffs_example_with_missing_data():
    units = [
        "111",
        "2232",
        "3333",
        "3333",
        "2222",
        "1234",
        "4444",
        "1121",
        "2222",
        "555",
        "11",
        "3",
    ]
    assert krippendorff_alpha(map(Counter, units)) == pytest.approx(0.743, abs=0.001)
    assert krippendorff_alpha(map(Counter, ["11", "11"])) is None


def test_mace_beats_the_majority_when_most_people_guess():
    draw = random.Random(1)
    truth = [draw.choice("abcd") for _ in range(200)]
    votes = [
        Vote(item, person, label if draw.random() < skill else draw.choice("aabcd"))
        for item, label in enumerate(truth)
        for person, skill in enumerate([0.9, 0.8, 0.7, 0, 0, 0, 0])
    ]
    result = mace(votes, {})
    majority = [
        Counter(v.label for v in votes if v.item == i).most_common(1)[0][0] for i in range(200)
    ]
    by_mace = sum(result.answers[item][0] == label for item, label in enumerate(truth))
    assert by_mace > 180 > sum(map(str.__eq__, majority, truth))
    assert min(result.skills[p] for p in range(3)) > 0.6 > 0.2 > result.skills[3]


def test_conduct_flags():
    assert kinds(flag_typing(240, pasted=20, seconds=90, usual_seconds=160)) == []
    assert kinds(flag_typing(240, 240, 9, 10)) == ["too fast", "mostly pasted"]
    assert kinds(flag_choosing([6] * 10, 7, [True, True, False], 0.8)) == []
    assert kinds(flag_choosing([1] * 10, 7, [False], 0.1)) == [
        "too fast",
        "known answers",
        "guessing",
    ]


@pytest.mark.django_db(transaction=True)
def test_the_job_flags_with_reasons_rejects_nobody_and_the_script_refreshes():
    scenario = store_sample()
    campaign = campaign_of(
        example="\n".join(["Wrapping", *(gift := [f"wrap {n}" for n in "vwxyz"])])
    )
    longest = max(load_sequences(scenario), key=lambda one: len(one.steps))
    answers = {
        "good": GOOD,
        "copy": [step.text.upper() for step in longest.steps],
        "example": gift,
        "swimmer": SWIMMING,
        "backwards": BACKWARDS,
        "masher": ["asdf", "sdfg hjk", "qwer", "zxcv", "jkl jkl"],
    }
    for name, steps in answers.items():
        Person(campaign, name).start().send(step=steps, pasted=900 * (name == "copy"))
    Assignment.objects.update(seconds=120)
    run_jobs()
    flags = dict(Assignment.objects.values_list("visit__contributor__platform_id", "flags"))
    assert {name: [flag["kind"] for flag in own] for name, own in flags.items()} == {
        "good": [],
        "copy": ["near-copy", "mostly pasted"],
        "example": ["near-copy", "gibberish"],
        "swimmer": ["off topic"],
        "backwards": ["odd order"],
        "masher": ["gibberish"],
    }
    assert f"sequence {longest.id}" in flags["copy"][0]["reason"]
    assert not Sequence.objects.filter(included=False).exists()
    assert Payment.objects.filter(state="due").count() == 6
    assert current_script(scenario).sequence_count == 36


@pytest.mark.django_db(transaction=True)
def test_the_job_flags_missed_known_answers_and_keeps_the_items_stocked():
    campaign = choice_campaign(known_answers=2, items_each=6)
    ann = Person(campaign).start()
    while ann.at == "task":
        ann.choose("unrelated")
    run_jobs()
    assert all("missed 2 of 2" in str(one.flags) for one in Assignment.objects.all())
    assert (campaign.items.filter(known_answer="").count(), Assignment.objects.count()) == (6, 4)


@pytest.mark.slow
def test_the_flags_catch_planted_answers_in_held_out_scenarios(corpora):
    from benchmarks.campaign_flags import flagged_shares, halves
    from loomcore.language.encoder import load_encoder
    from loomcore.language.steps.encoder import for_steps

    scenarios = dict(list(halves()[1].items())[::2])
    shares = flagged_shares(scenarios, 100, 3, 2, lambda _: for_steps(load_encoder()))
    assert shares["planted"] >= 0.9
    assert shares["real"] <= 0.05
