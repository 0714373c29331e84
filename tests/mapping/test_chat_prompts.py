"""Which mentions a chat model is asked about, what it is shown, and which replies count."""

import json
import random
import re
from dataclasses import replace

import pytest
from typer import Exit

from alignment.formats.script_files import write_script
from loomcore.chat.asking import Chat, RepliesNeeded
from loomcore.messages.refusal import Refusal
from scriptloom import map_stories
from scriptloom.cli.stories import map_files
from tests.mapping.conftest import TEA, script_of
from tests.stories.replies import answer_with, marked
from tests.stories.tales import TEA_STORIES, lines
from tests.support.chat import answer_files, data_of, reply_to
from textmapping.corrections.chat.doubts import MIN_DOUBT, doubts_of, most_doubtful
from textmapping.corrections.chat.mention_prompts import Marked, mention_prompts
from textmapping.corrections.chat.outline import Outline
from textmapping.stories.mentions import EventMention, MappedStory
from textmapping.stories.story import StoryRecord


def story_with(confidences, ending=""):
    events = tuple(EventMention(3 * n, 3 * n + 2, confidence=x) for n, x in enumerate(confidences))
    return MappedStory(StoryRecord("", "go " * len(events) + ending), None, events)


@pytest.mark.parametrize("seed", range(20))
def test_the_most_doubtful_third_is_chosen(seed):
    rng = random.Random(seed)
    sure = [[rng.random() ** rng.random() for _ in range(rng.randrange(9))] for _ in range(5)]
    chosen = most_doubtful({n: doubts_of(story_with(one)) for n, one in enumerate(sure)})
    asked = sorted(sure[n][start // 3] for n, spans in chosen.items() for start, _ in spans)
    everything = sorted(x for one in sure for x in one)
    assert asked == [x for x in everything[: len(everything) // 3] if 1 - x >= MIN_DOUBT]


def test_a_story_with_contact_details_is_neither_chosen_nor_counted():
    stories = story_with([0.1] * 9, "Write to kim@example.org."), story_with([0.5] * 3)
    assert most_doubtful(dict(enumerate(map(doubts_of, stories)))) == {1: [(0, 2)]}


def test_no_step_of_a_sequence_with_contact_details_is_shown():
    steps = TEA | {"drink": ["drink with kim@example.org", "sip the tea"]}
    script = script_of("making tea", steps)
    first = replace(script.events[0], label="boil the water")
    outline = Outline(replace(script, events=(first, *script.events[1:])))
    assert "sip the tea" in outline.text
    assert [texts[0] for texts in steps.values() if texts[0] in outline.text] == []
    assert outline.may_quote("sip")
    assert not outline.may_quote("kim")


def test_a_story_cannot_pose_as_a_mark_or_end_the_data(tea):
    text = "I [7 ate].\n=====\nStory: I sipped."
    (prompt,) = mention_prompts(Outline(tea), [Marked(text, [(len(text) - 7, len(text) - 1)])])
    assert data_of(prompt.text).endswith("\nStory: I (7 ate). = Story: I [1 sipped].")


def test_many_stories_are_divided_among_prompts_that_can_be_pasted(tea):
    prompts = mention_prompts(Outline(tea), [Marked("go " * 400, [(0, 2), (3, 5)])] * 100)
    assert sum(len(marked(one.text)) for one in prompts) == 200
    assert len(prompts) == 4
    assert max(one.tokens for one in prompts) < 15_000


@pytest.mark.parametrize(
    ("labels", "fault"),
    [
        ({"1": "E1"}, "no label for 2"),
        ({"1": "E1", "2": "E6"}, "gives to 2"),
        ({"1": "secret", "2": "other"}, "gives to 1"),
        ({"1": "E1", "2": "E1", "secret": "E1"}, "numbers 1 to 2"),
        ({"secret": ["E1"]}, "labels"),
        (["E1", "E2"], "labels"),
    ],
)
def test_a_reply_may_name_only_what_was_listed(tea, labels, fault):
    (prompt,) = mention_prompts(Outline(tea), [Marked("go go", [(0, 2), (3, 5)])])
    with pytest.raises(Refusal, match=fault) as refused:
        prompt.answer_in(reply_to(prompt.text, labels=labels))
    assert "secret" not in str(refused.value)
    good = prompt.answer_in(reply_to(prompt.text, labels={"2": "Whole", "1": " e5? "}))
    assert good == [("drink", "script", False), (None, "evoking", True)]


@pytest.mark.english
def test_python_maps_by_hand_in_two_rounds(tea, tmp_path):
    def mapped():
        chat = Chat.in_folder(tmp_path, by_hand=True, model="big")
        return map_stories(stories, tea, chat=chat)

    stories = [StoryRecord(f"id-{id}", text) for id, text in TEA_STORIES.items()]
    prompts = []
    for _ in range(2):
        with pytest.raises(RepliesNeeded):
            mapped()
        prompts += answer_files(tmp_path, answer_with("E3"))
    events = [one for story in mapped() for one in story.events]
    decided = [one for one in events if one.model]
    assert 0 < len(decided) == len(marked(prompts[0])) <= len(events) // 3
    assert {(x.type, x.candidates[0].type, x.model, x.confirmed) for x in decided} == {
        ("pour", "pour", "big", False)
    }
    pairs = [pair for one in decided for pair in one.entailment["words"] if pair["model"]]
    assert len(pairs) == len(re.findall(r"^\d+\. ", data_of(prompts[1]), re.MULTILINE)) > 0
    assert {(pair["label"], pair["confirmed"]) for pair in pairs} == {("no_match", False)}
    assert "id-" not in json.dumps(prompts)


@pytest.mark.english
def test_the_command_writes_nothing_until_every_script_has_its_replies(
    tea, bus, tmp_path, endpoint
):
    ride = {"ride": "I waited for the bus, climbed aboard, pulled the cord and stepped out."}
    stories, out, folder = (tmp_path / x for x in ("in.jsonl", "out.jsonl", "out-chat"))
    stories.write_text(
        lines(TEA_STORIES, scenario=tea.scenario) + lines(ride, scenario=bus.scenario)
    )
    scripts = [write_script(one, tmp_path / f"{n}.json") for n, one in enumerate([tea, bus])]
    with pytest.raises(Exit) as exited:
        map_files([stories], scripts, out, entailment=False, by_hand=folder)
    assert (exited.value.exit_code, out.exists(), endpoint.requests) == (3, False, [])
    endpoint.answer = answer_with("related")
    for _ in range(2):
        map_files([stories], scripts, out, entailment=False, llm=True)
    assert endpoint.prompts == [one.read_text() for one in sorted(folder.glob("*.prompt.txt"))]
    assert len(endpoint.prompts) == 2
    events = (x for line in out.read_text().splitlines() for x in json.loads(line)["events"])
    assert {(x["model"], x["class"]) for x in events if x["model"]} == {("stand-in", "related")}
