import pytest

from loomcore.language.languages import SEVERAL, common_language, language_name

ENGLISH = ["Fill the kettle", "boil the water", "put a tea bag in the mug"]
GERMAN = ["Den Wasserkocher füllen", "Wasser kochen", "einen Teebeutel in die Tasse legen"]
JAPANESE = ["やかんに水を入れる", "お湯を沸かす", "カップにティーバッグを入れる"]
HEBREW = ["למלא את הקומקום", "להרתיח את המים", "לשים שקית תה בכוס"]


@pytest.mark.parametrize(
    ("writings", "language"),
    [
        ([ENGLISH] * 3, "en"),
        ([GERMAN, [step.upper() for step in GERMAN]], "de"),
        ([JAPANESE] * 2, "ja"),
        ([HEBREW] * 2, "he"),
        ([ENGLISH] * 30 + [GERMAN], "en"),
        ([ENGLISH] * 30 + [GERMAN] * 3, SEVERAL),
        ([ENGLISH] * 90 + [JAPANESE], SEVERAL),
        ([["get", "dig", "plant", "fill", "water"]] * 8 + [ENGLISH] * 3, "en"),
        ([["order latte", "pay barista", "sip latte"], ["order espresso", "pay", "sip"]], "en"),
        ([["a", "b"], ["1", "\0\x7f\ud800"]], "en"),
        ([], "en"),
    ],
)
def test_the_language_of_some_writers(writings, language):
    assert common_language(writings) == language == common_language(writings[::-1])


def test_a_language_has_its_english_name():
    assert list(map(language_name, ["pt-BR", "he", "zh", "xyz"])) == [
        "Portuguese",
        "Hebrew",
        "Chinese",
        "xyz",
    ]
