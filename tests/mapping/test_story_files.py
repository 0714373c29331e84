import json
import zipfile
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from acquisition.corpus.cleaning import MAX_STORY_LENGTH
from loomcore.files.sources import Source, read_sources
from loomcore.messages.refusal import Refusal
from textmapping.formats.inscript import (
    InScriptChain,
    InScriptLabel,
    InScriptSentence,
    InScriptStory,
    InScriptToken,
    inscript_xml,
    read_inscript,
)
from textmapping.formats.mentions_jsonl import mentions_json
from textmapping.formats.reading import parse_story_files, read_stories
from textmapping.stories.mentions import (
    EventMention,
    ImpliedEvent,
    MappedStory,
    MentionKind,
    ParticipantMention,
    TypeScore,
)
from textmapping.stories.story import StoryRecord

PIECES = ["tea", "👩‍👩‍👧", "e\u0301", "שלום", '"', "'", "<&>", "\\", "=1", "\u2028"]
words = st.lists(st.sampled_from(PIECES), min_size=1, max_size=3).map("".join)
texts = st.lists(words | st.sampled_from([" ", "\n", "\r\n", "\t"]), max_size=8).map("".join)

XML = """<!DOCTYPE story SYSTEM "../InScript.dtd">
<story id="1" scenario="tea"><text><content>I boiled water.</content><sentences>
<sentence id="1"><token id="1-1" content="I"/><token id="1-2" content="boiled"/>
<token id="1-3" content="hot"/><token id="1-4" content="water"/></sentence>
</sentences></text><annotations><participants>
<label id="0" from="1-3" to="1-4" name="ScrPart_water" text="hot water" type="participant"/>
<label id="2" from="1-1" name="ScrPart_other" text="I" type="participant"/>
</participants><events><label id="1" from="1-2" name="ScrEv_boil" text="boiled" type="event"/>
</events><chains><chain elements="0"/></chains></annotations></story>"""


def parse(name, content):
    data = content.encode() if isinstance(content, str) else content
    return parse_story_files([Source(name, data)])


@st.composite
def inscript_stories(draw):
    def token(name):
        dep = draw(st.none() | words)
        tags = draw(st.none() | words), draw(st.none() | words)
        return InScriptToken(name, draw(words), *tags, dep, dep and name)

    sizes = [1, *draw(st.lists(st.integers(0, 3), max_size=3))]
    sentences = [
        InScriptSentence(str(n), tuple(token(f"{n}-{i}") for i in range(size)))
        for n, size in enumerate(sizes)
    ]
    ids = [one.id for sentence in sentences for one in sentence.tokens]
    lasts = st.sampled_from([None, ids[-1]])
    labels = [
        InScriptLabel(str(n), draw(words), draw(texts), first, draw(lasts))
        for n, first in enumerate(draw(st.lists(st.sampled_from(ids), max_size=4)))
    ]
    chain = InScriptChain(tuple(one.id for one in labels[::2]), draw(st.none() | words))
    layers = tuple(labels[::2]), tuple(labels[1::2]), (chain,)
    return InScriptStory("a", draw(words), draw(words), draw(texts), tuple(sentences), *layers)


@st.composite
def mapped_stories(draw):
    story = StoryRecord(draw(words) + "1", draw(texts) + "end", draw(words))
    start = draw(st.integers(0, len(story.text) - 1))
    name, confirmed = draw(words), draw(st.booleans())
    typed = (
        start,
        len(story.text),
        name,
        MentionKind.SCRIPT,
        0.5,
        (TypeScore(name, 0.25),),
        confirmed,
    )
    events = EventMention(*typed, {"verb": name}), EventMention(0, 1, None, MentionKind.EVOKING)
    implied = (ImpliedEvent(name, start, 0.75),)
    return MappedStory(story, story.scenario, events, (ParticipantMention(*typed, 0),), implied)


@given(inscript_stories())
def test_an_inscript_story_survives_writing_and_reading(story):
    assert read_inscript(Source("a.xml", inscript_xml(story))) == story


@given(inscript_stories())
def test_offsets_point_at_the_tokens(story):
    found = [story.text[start:end] for start, end in story.token_spans().values()]
    assert found == [token.content for one in story.sentences for token in one.tokens]


@given(mapped_stories(), st.booleans())
def test_mentions_survive_writing_and_reading(mapped, escaped):
    assert parse("a.jsonl", json.dumps(mentions_json(mapped), ensure_ascii=escaped)) == [mapped]


def test_inscript_labels_become_confirmed_mentions():
    (story,) = parse("tea_001.xml", XML)
    assert story.story == StoryRecord("tea_001", "I boiled hot water\n", "tea")
    assert story.events == (EventMention(2, 8, "boil", MentionKind.SCRIPT, confirmed=True),)
    found = [(story.text_of(one), one.type, one.kind, one.chain) for one in story.participants]
    assert found == [
        ("hot water", "water", MentionKind.SCRIPT, 0),
        ("I", None, MentionKind.RELATED, None),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_text_file_is_one_story_as_given(encoding):
    text = "I went to the café.\r\nIt was shut.\r\n"
    assert parse("Monday.TXT", text.encode(encoding))[0].story == StoryRecord("Monday", text)


def test_json_lines_may_have_blank_lines_capitals_and_numbers_or_no_ids():
    stories = parse("s.jsonl", '{"ID": 7, "Text": "One."}\r\n\r\n{"text": "Two.", "age": 3}\r\n')
    assert [one.story for one in stories] == [StoryRecord("7", "One."), StoryRecord("s-3", "Two.")]


@pytest.mark.parametrize("name", ["s.json", "s.jsonl"])
@pytest.mark.parametrize("indent", [None, 2])
def test_stories_may_be_one_json_array(name, indent):
    stories = parse(name, json.dumps([{"id": 7, "text": "One."}, {"text": "Two."}], indent=indent))
    assert [one.story for one in stories] == [StoryRecord("7", "One."), StoryRecord("s-2", "Two.")]


def test_labels_that_an_export_calls_automatic_are_no_lesson():
    (story,) = parse("tea_001.xml", XML + "<?automatic-labels 1 2?>")
    assert [one.confirmed for one in (*story.events, *story.participants)] == [False, True, False]


def test_folders_and_archives_are_read_and_a_repeated_story_counts_once(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.txt").write_text("One.")
    with zipfile.ZipFile(tmp_path / "more.zip", "w") as archive:
        for name, content in (("a.txt", "One."), ("deep/b.xml", XML), ("notes.pdf", "%PDF")):
            archive.writestr(name, content)
    assert [one.id for one in read_stories([tmp_path / "in", tmp_path / "more.zip"])] == ["a", "b"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "One."}\n{"text": ', "a.jsonl, line 2: The JSON is broken"),
        ("a.jsonl", "[" * 100_000, "line 1: The JSON is broken"),
        ("a.jsonl", '["One."]', "a.jsonl, item 1: This is no JSON object"),
        ("a.jsonl", '{"id": "a"}', 'line 1: The story has no "text"'),
        ("a.jsonl", '{"text": ["One."]}', "At text:"),
        ("a.jsonl", '{"text": "\\ud83d"}', "line 1: "),
        ("a.jsonl", '{"id": 1, "text": "A"}\n{"id": 1, "text": "B"}', "line 2: Another story"),
        ("a.jsonl", '{"text": "A", "events": [{"start": 0, "end": 2}]}', "no span of the text"),
        ("a.jsonl", "\n", "a.jsonl: The file holds no story"),
        ("a.json", "[]", "a.json: The file holds no story"),
        ("a.json", '[{"text": "A"},\n{"id": 2}]', 'item 2: The story has no "text"'),
        ("a.txt", " \n", "a.txt: The story is empty"),
        ("a.txt", "a" * (MAX_STORY_LENGTH + 1), "the limit is 20,000"),
        ("a.docx", "PK", "Stories are read from"),
        ("a.xml", "<scripts/>", "not an InScript story"),
        ("a.xml", XML.replace('from="1-2"', 'from="9-9"'), 'line 8: The label points at .*"9-9"'),
        ("a.xml", XML.replace('to="1-4"', 'to="1-1"'), "ends before it starts"),
        ("a.xml", XML.replace('elements="0"', 'elements="0 5"'), 'holds the label "5"'),
        ("a.xml", XML.replace('id="1-3"', 'id="1-2"'), "Two tokens"),
        (
            "a.xml",
            XML.replace("</sentences>", '<token id="9" content="a"/></sentences>'),
            "outside",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_bad_input_is_refused_with_its_place_and_cause(name, content, message):
    with pytest.raises(Refusal, match=message):
        parse(name, content)


@pytest.mark.slow
def test_all_of_inscript_is_written_back_with_the_same_elements(corpora):
    def elements(data):
        return [(one.tag, dict(one.attrib), (one.text or "").strip()) for one in data.iter()]

    dtd = etree.DTD(corpora / "bench" / "InScript.dtd")
    sources = list(read_sources([corpora / "bench"], [".xml"]))
    assert len(sources) == 463
    for source in sources:
        story = read_inscript(source)
        written = etree.fromstring(data := inscript_xml(story))
        assert dtd.validate(written)
        assert elements(written) == elements(etree.fromstring(source.data))
        assert read_inscript(replace(source, data=data)) == story
