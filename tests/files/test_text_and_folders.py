import pytest

from loomcore.files.sources import Source, read_sources
from loomcore.files.text import decode
from loomcore.messages.refusal import Refusal
from tests.support.data import TEA, parse


@pytest.mark.parametrize("text", ["café", "don’t", "“stir”", "чай", "お茶", "🍵", "\ufeffstir"])
@pytest.mark.parametrize("newline", [b"\n", b"\r\n", b"\r"])
def test_a_file_in_two_encodings_is_refused_at_the_line_that_is_not_utf_8(text, newline):
    data = newline.join([text.encode(), b"boil", "éclair".encode("cp1252"), b"eat"])
    with pytest.raises(Refusal, match=r"a\.txt, line 3: This line is not UTF-8"):
        decode(Source("a.txt", data))


@pytest.mark.parametrize("text", ["„zu Fuß“", "“CAFÉ”", "“le thé…”", "à\xa0«\xa0côté\xa0»", "5 €"])
def test_windows_1252_that_has_a_valid_utf_8_sequence_by_chance_is_read(text):
    assert decode(Source("a.txt", text.encode("cp1252"))) == text


def test_a_folder_gives_data_about_licences_but_not_its_own_notices(tmp_path):
    for name in ("License.txt", "LICENSE-CC.txt", "readme_first.txt", "license-renewal.txt"):
        (tmp_path / name).write_text(name)
    assert [one.data for one in read_sources([tmp_path], [".txt"])] == [b"license-renewal.txt"]


def test_a_scenario_may_be_called_like_a_notice(tmp_path):
    for name in ("readme.new.xml", "LICENSE renewal.new.xml"):
        (tmp_path / name).write_text(name)
    assert len(list(read_sources([tmp_path], [".xml"]))) == 2


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("zagotować wodę;włożyć torebkę;wypić herbatę", "cp1250"),
        ("uvařit vodu;zalít čaj;přidat cukr", "cp1250"),
        ("вскипятить воду;взять чашку;выпить чай", "cp1251"),
        ("вскипятить воду;взять чашку;выпить чай", "koi8-r"),
        ("お湯を沸かす;カップを用意する", "cp932"),
        ("Kanne wärmen;aufgießen;umrühren", "cp1252"),
        ("boil the water", "utf-16-le"),
    ],
)
def test_an_encoding_that_clearly_fits_is_read_however_far_down_it_shows(text, encoding):
    text = "boil the water\n" * 20_000 + text
    assert decode(Source("a.csv", text.encode(encoding))) == text


def test_an_unclear_encoding_is_refused_until_it_is_named():
    data = (text := "Step 1;Step 2\nia o cană;toarnă apa").encode("cp1250")
    with pytest.raises(Refusal, match="its encoding is unclear"):
        decode(Source("a.csv", data))
    assert decode(Source("a.csv", data, "cp1250")) == text
    assert decode(Source("a.csv", text.encode(), "cp1250")) == text


@pytest.mark.filterwarnings("error")
def test_a_file_that_is_no_text_is_refused_without_a_librarys_warning():
    with pytest.raises(Refusal, match="not a text file"):
        decode(Source("a.csv", b"boil the water\0pour it" * 20))


@pytest.mark.parametrize("name", ["klingon", "base64", "zip", "a\0"])
def test_an_unknown_encoding_is_refused(name):
    with pytest.raises(Refusal, match="There is no encoding"):
        parse(TEA, encoding=name)


def test_one_long_line_is_a_list_and_not_an_empty_file():
    (sequence,) = parse(" -> ".join(["x" * 1_400] * 100), "a.txt", scenario="tea").sequences
    assert len(sequence.steps) == 100
    with pytest.raises(Refusal, match="line 1: The step has 140,000 characters"):
        parse("x" * 140_000, "a.txt", scenario="tea")
    with pytest.raises(Refusal, match="line 1: The row can't be read"):
        parse("x" * 140_000)
