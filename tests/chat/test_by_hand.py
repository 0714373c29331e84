"""Replies as people really copy and save them."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from loomcore.chat.asking import Chat, RepliesNeeded, UnusableReply
from loomcore.chat.prompts import Prompt, quoted
from loomcore.messages.refusal import Refusal
from tests.chat.words import last_word, pick
from tests.support.chat import answer_files, data_of, reply_to

CAFE, CAKE = pick("go to the café"), pick("bake cake")
GOOD = json.dumps(json.loads(last_word(CAFE.text)), indent=2, ensure_ascii=False)
ANY = Prompt("Any", "Say anything.", "tea", '"said": "..."', dict, 10)


@pytest.fixture
def folder(tmp_path):
    with pytest.raises(RepliesNeeded, match=r"01\.prompt\.txt -> .*01\.reply\.txt"):
        ask(tmp_path, CAFE)
    return tmp_path


def ask(folder, *prompts, model=""):
    return (chat := Chat.in_folder(folder, by_hand=True, model=model)).ask(prompts), chat.model


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        GOOD.replace("\n", "\r\n"),
        f"Sure! Here is {{your}} JSON:\n```json\n{GOOD}\n```\nAnything else?",
        f'<think>Maybe {{"word": "go"}}?</think>{GOOD}',
        GOOD.replace("  ", "\xa0\xa0"),
    ],
)
def test_a_reply_is_read_however_it_was_saved(folder, text, encoding):
    (folder / "01.reply.txt").write_bytes(saved := text.encode(encoding))
    assert ask(folder, CAFE, model="Big") == (["café"], "Big")
    assert (folder / "01.reply.txt").read_bytes() == saved


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("I can't help with that.", "no JSON object"),
        (GOOD[:-5], "cut off or malformed at line 3"),
        (GOOD.replace('"', "“"), "curly"),
        (GOOD * 2, "more than one reply"),
        (CAFE.text, "the prompt itself"),
        (last_word(CAKE.text), "may answer another prompt"),
        (GOOD.replace("café", "gin"), "names no word"),
        (GOOD.replace("café", "\\u0000"), "NUL"),
        ('{"a":' * 50_000, "nested too deeply"),
        ("x" * 500_001, "over the limit"),
        ("é" * 1_000_001, "over the limit"),
    ],
    ids=range(11),
)
def test_a_bad_reply_is_refused_by_its_files_name_and_left_as_it_is(folder, text, message):
    (reply := folder / "01.reply.txt").write_text(text, encoding="utf-8")
    with pytest.raises(Refusal, match=rf"01\.reply\.txt.*{message}"):
        ask(folder, CAFE)
    assert reply.read_text(encoding="utf-8") == text


def test_swapped_replies_are_both_named(folder):
    (folder / "01.reply.txt").write_text(last_word(CAKE.text))
    (folder / "02.prompt.txt").write_text(CAKE.text)
    (folder / "02.reply.txt").write_text(last_word(CAFE.text))
    with pytest.raises(UnusableReply, match=r"(?s)01\.reply\.txt.*02\.reply\.txt"):
        ask(folder, CAFE, CAKE)


def test_only_the_missing_replies_are_asked_for(folder, endpoint):
    answer_files(folder, last_word)
    (folder / "01.prompt.txt").write_text(CAFE.text, encoding="utf-8-sig", newline="\r\n")
    for _ in range(2):
        with pytest.raises(RepliesNeeded) as needed:
            ask(folder, CAKE, CAFE)
        assert [slot.number for slot in needed.value.slots] == ["02"]
        (folder / "02.reply.txt").write_text("\n")
    assert not endpoint.requests


def test_both_ways_share_a_folder(folder, endpoint):
    answer_files(folder, last_word)
    chat = Chat.in_folder(folder)
    assert chat.ask([CAFE, CAKE]) == ["café", "cake"]
    assert endpoint.prompts == [CAKE.text]
    assert chat.model == "an unnamed chat model and stand-in"
    assert ask(folder, CAKE) == (["cake"], "stand-in")


TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0\xa0"))
PROSE = TEXT.filter(lambda text: "{" not in text)
VALUES = st.recursive(TEXT | st.integers() | st.none(), st.lists, max_leaves=5)


@given(PROSE, VALUES, PROSE, st.sampled_from([None, 2]), st.booleans())
def test_any_fields_are_found_in_any_prose(before, value, after, indent, only_ascii):
    fields = json.loads(reply_to(ANY.text, said=value))
    text = json.dumps(fields, indent=indent, ensure_ascii=only_ascii)
    assert ANY.answer_in(before + text + after) == {"said": value}


@given(VALUES, st.data())
def test_no_reply_that_is_cut_off_is_taken(value, data):
    whole = reply_to(ANY.text, inner={"prompt": ANY.code}, said=value)
    with pytest.raises(Refusal):
        ANY.answer_in(whole[: data.draw(st.integers(0, len(whole) - 1))])


@given(st.lists(TEXT | st.sampled_from(["\n", "=====", "=\u200b=", "\u2028", "\x1b"])))
def test_no_text_leaves_the_data(parts):
    text = quoted("".join(parts))
    assert len(text.splitlines()) <= 1 and "==" not in text
    assert data_of(pick("".join(parts)).text) == text.strip()
