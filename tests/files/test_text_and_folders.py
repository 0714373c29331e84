import pytest

from loomcore.files.sources import Source, read_sources
from loomcore.files.text import decode
from loomcore.refusal import Refusal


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
