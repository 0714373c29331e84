from hypothesis import given
from hypothesis import strategies as st

from loomcore.language.words import count_words, folded_words, split_words


def test_characters_and_their_pairs_stand_for_words_without_spaces():
    assert folded_words("等车。OK") == ["等", "等车", "车", "ok"]
    assert {"バス", "乗る"} <= set(folded_words("バスに乗る"))
    assert set(folded_words("ขึ้นรถ")) & set(folded_words("ลงจากรถ")) == {"รถ"}


def test_combining_marks_stay_inside_their_words():
    assert folded_words("टिकट खरीदें।") == ["टिकट", "खरीदें"]


def test_a_text_without_spaces_counts_about_as_its_translation():
    english = "In the morning I walked to the bus stop. After ten minutes the bus came."
    japanese = "朝、私はバス停まで歩いて行きました。十分ほど待つと、バスが来ました。"
    chinese = "早上我走到了公交车站。等了十分钟以后车来了。"
    assert count_words(english) == 15
    assert 12 <= count_words(japanese) <= 18
    assert 12 <= count_words(chinese) <= 18


@given(st.text(st.characters(max_codepoint=0x12F)))
def test_latin_words_are_split_as_exported_names_are(text):
    assert folded_words(text) == split_words(text.casefold())


@given(st.text())
def test_each_word_is_a_part_of_the_text_so_that_erasing_finds_it(text):
    assert all(word and word in text.casefold() for word in folded_words(text))
