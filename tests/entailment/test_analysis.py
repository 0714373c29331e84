import json
from dataclasses import replace

import pytest
from lxml import etree
from typer.testing import CliRunner

from alignment.formats.script_json import script_json
from loomcore.messages.refusal import Refusal
from scriptloom.cli import app
from tests.entailment import garden
from textmapping.entailment.analysis import analyse
from textmapping.formats.mentions_jsonl import write_mentions

pytestmark = pytest.mark.english

TOLD = [
    ("I [dug] a hole.", "dig"),
    ("I [used] a shovel for an hour.", "dig"),
    ("I [purchased] a tree.", "buy"),
    ("I [bought] a birch.", "buy"),
    ("I [rested].", "rest"),
]


@pytest.fixture
def evaluate(tmp_path):
    stories = [garden.story(*one) for one in TOLD]
    named = (replace(one, story=replace(one.story, id=str(n))) for n, one in enumerate(stories))
    mentions, script = write_mentions(tmp_path / "stories.jsonl", named), tmp_path / "script.json"
    script.write_bytes(script_json(replace(garden.script(), scenario="trees & <b>")))
    arguments = [str(mentions), "--script", str(script)]
    return lambda *more: CliRunner().invoke(
        app, ["evaluate", "entailment", *arguments, *more], catch_exceptions=False
    )


def test_the_command_prints_the_shares(evaluate):
    result = evaluate("--json")
    shares = json.loads(result.stdout)
    seen = {part: {k: v for k, v in shares[part].items() if v} for part in list(shares)[:3]}
    assert seen == {
        "verb": {"identity": 0.75, "synonymy": 0.25},
        "participant": {"identity": 0.75, "hyponymy": 0.25},
        "clause": {"identity": 0.25, "equality": 0.25, "entailment": 0.5},
    }
    assert shares["participant_with_unaligned"]["additional"] == 0.2
    assert shares["verb_identity_one_description"] == pytest.approx((2 / 3 + 1 / 3 + 0 + 1) / 4)
    assert "Left out 1 mention of events that the script lacks." in result.stderr


def test_the_table_and_the_chart_show_them(evaluate, tmp_path):
    lines = evaluate("--chart", str(tmp_path / "shares.svg")).stdout.splitlines()
    assert ["Synonymy", "25.0%", "0.0%"] in [line.split() for line in lines]
    texts = [one.text for one in etree.parse(tmp_path / "shares.svg").iter("{*}text")]
    assert texts[0] == "Entailment labels: trees & <b>"
    assert texts[texts.index("Entailment") + 1] == "50%"


def test_a_chart_in_another_format_is_refused(evaluate):
    with pytest.raises(Refusal, match="drawn as SVG"):
        evaluate("--chart", "shares.png")


@pytest.mark.parametrize(
    ("event", "message"), [(None, "no typed event mentions"), ("bake", 'such as "bake"')]
)
def test_stories_without_the_scripts_events_are_refused(annotator, event, message):
    with pytest.raises(Refusal, match=message):
        analyse(annotator, [garden.story("I [baked].", event)])
