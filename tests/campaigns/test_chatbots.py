"""The flags for answers that a chatbot wrote."""

import pytest

from acquisition.models import Assignment, Payment
from acquisition.quality.chatbots import flag_chatbot
from acquisition.quality.flags import flag_keys
from tests.campaigns.crowd import STEPS, Person, campaign_of
from tests.support.data import run_jobs

OPENING, PARTING = "Certainly! Here are the typical steps", "Let me know if you need more."
STORY = "I filled the kettle and boiled the water. Then I poured it over a tea bag, and drank it."


def kinds(lines, is_story=False):
    return [flag.kind for flag in flag_chatbot(lines, is_story=is_story)]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([OPENING, *STEPS], ["chat framing"]),
        (["Hier sind die üblichen Schritte:", *STEPS], ["chat framing"]),
        ([*STEPS, "Would you like me to shorten it?"], ["chat framing"]),
        (["**Boil** the water", *STEPS], ["markdown"]),
        (["## Tea", *STEPS, PARTING], ["chat framing", "markdown"]),
        ([f"Stage {name}: do this now" for name in "abcde"], ["chatbot style"]),
        ([f"{step}." for step in STEPS], ["chatbot style"]),
        ([f"{step.replace(' the', '')}." for step in STEPS], []),
        ([f"I {step.lower()}." for step in STEPS], []),
        (STEPS, []),
        ([step.title() for step in STEPS], []),
        ([f"Step {n}: {step}" for n, step in enumerate(STEPS, 1)], []),
        (["Make sure you have a mug", "Add 2*3 spoons", "Press the # key", "Enjoy!"], []),
        ([], []),
    ],
)
def test_steps(lines, expected):
    assert kinds(lines) == expected


def test_stories():
    assert kinds(["Sure! Here is a story.", "", STORY], is_story=True) == ["chat framing"]
    assert kinds([f"Of course, I was thirsty. {STORY}"], is_story=True) == []
    assert kinds([f"{STORY} " * 3], is_story=True) == ["chatbot style"]
    aside = "I really needed it, because I was very cold."
    assert kinds([f"{STORY} {aside} " * 3], is_story=True) == []


@pytest.mark.parametrize(
    ("length", "presses", "is_flagged"),
    [(400, 0, True), (400, 12, True), (400, 60, False), (400, None, False), (40, 0, False)],
)
def test_text_needs_key_presses_where_they_were_counted(length, presses, is_flagged):
    assert bool(flag_keys(length, presses)) == is_flagged


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("task", ["steps", "story"])
def test_the_job_flags_a_pasted_reply_and_rejects_nobody(task):
    campaign = campaign_of(task, min_words=5)
    reply = [
        OPENING,
        "**Heat** some fresh water",
        "Drop tea leaves in a pot",
        "Let it brew",
        PARTING,
    ]
    Person(campaign, "bot").start().send(step=reply, story="\n".join(reply), presses=0)
    Person(campaign, "ann").start().send(step=STEPS, story=STORY)
    Assignment.objects.update(seconds=120)
    run_jobs()
    bot, ann = ([x["kind"] for x in one.flags] for one in Assignment.objects.order_by("id"))
    assert {"chat framing", "markdown", "not typed"} <= set(bot)
    assert ann == []
    assert Assignment.objects.filter(included=True).count() == 2
    assert Payment.objects.filter(state="due").count() == 2


@pytest.mark.slow
def test_pasted_replies_are_caught_and_few_of_peoples_answers_are_marked(corpora):
    from benchmarks.campaign_chatbots import model_written, peoples

    replies = model_written("test") + model_written("second_test")
    assert sum(one.is_flagged_with(presses=0) for one in replies) >= 0.8 * len(replies)
    for answers in peoples(corpora).values():
        assert sum(one.reads_as_a_chatbots for one in answers) <= 0.02 * len(answers)
