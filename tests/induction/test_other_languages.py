"""The samples here are model-written."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from acquisition.corpus.records import SequenceRecord, StepRecord
from alignment.decisions.splitting import propose_split
from alignment.decisions.wording import match_template
from alignment.induction.default.clauses import cut
from alignment.induction.grouping import Grouping, Problem
from alignment.induction.methods import load_method
from alignment.induction.pipeline import build_script
from alignment.questions.space import StepSpace, wordings_of
from alignment.script.labels import MAX_CHARACTERS, shorten
from alignment.script.loops import is_repetition
from alignment.script.nouns import find_nouns
from alignment.script.packing import pack, unpack
from alignment.script.participants import find_participants
from alignment.script.participation import with_participants
from alignment.script.scenes import with_scenes
from alignment.script.structure import Participant, Scene
from loomcore.language.arrays import unit
from loomcore.language.encoder import load_encoder
from loomcore.messages.refusal import Refusal

TEA = {
    "de": "den Kessel füllen|Kessel aufstellen / das Wasser kochen|Wasser erhitzen / "
    "eine Tasse holen|einen Becher holen|die Tasse nehmen / "
    "Milch in die Tasse gießen|Milch dazugeben",
    "fr": "remplir la bouilloire|allumer la bouilloire / faire bouillir l'eau|chauffer l’eau / "
    "prendre une tasse|sortir la tasse / verser le lait dans la tasse|ajouter du lait",
    "ru": "наполнить чайник|включить чайник / вскипятить воду|нагреть воду / "
    "взять чашку|достать чашку / налить молоко в чашку|добавить молоко",
    "tr": "çaydanlığı doldur|çaydanlığı ocağa koy / suyu kaynat|suyu ısıt / "
    "fincanı al|fincanı çıkar / fincana süt koy|süt ekle",
    "hi": "केतली भरें|केतली चालू करें / पानी उबालें|पानी गरम करें / कप लें|कप निकालें / कप में दूध डालें|दूध मिलाएँ",
    "ar": "املأ الغلاية|شغل الغلاية / اغل الماء|سخن الماء / خذ الكوب|أحضر الكوب / "
    "صب الحليب في الكوب|أضف الحليب",
    "ja": "やかんを満たす|やかんを火にかける / 水を沸かす|水を温める / カップを取る|カップを出す / "
    "カップに牛乳を注ぐ|牛乳を加える",
    "zh": "装满水壶|打开水壶|把水壶放好 / 烧水|把水烧开|等水开 / 拿杯子|找一个杯子|洗杯子 / "
    "往杯子里倒牛奶|加牛奶|把牛奶加进去",
}
CUP_AND_MILK = {
    "de": ("tasse", "milch"),
    "fr": ("tasse", "lait"),
    "ru": ("чашку", "молоко"),
    "tr": ("fincanı", "süt"),
    "hi": ("कप", "दूध"),
    "ar": ("الكوب", "الحليب"),
    "ja": ("カップ", "牛乳"),
    "zh": ("杯子", "牛奶"),
}


def writers(language, count=6):
    events = [wordings.split("|") for wordings in TEA[language].split(" / ")]
    return [[some[n % len(some)] for some in events] for n in range(count)]


def problem_of(sequences, language):
    records = tuple(
        SequenceRecord("tea", f"{n:02}", tuple(StepRecord(*step) for step in enumerate(texts, 1)))
        for n, texts in enumerate(sequences)
    )
    return Problem(records, None, given_language=language)


def script_of(sequences, language, groups=None):
    """Unless `groups` says otherwise, steps at the same position make one event."""
    groups = groups or [range(len(texts)) for texts in sequences]
    return build_script(problem_of(sequences, language), Grouping(np.concatenate(groups)))


class Cramped:
    """An encoder whose cosines are all above 0.9, as some models' are."""

    def __init__(self, inner):
        self._inner = inner

    def encode(self, texts):
        return unit(np.pad(self._inner.encode(texts), ((0, 0), (0, 1)), constant_values=4))


@pytest.mark.slow
@pytest.mark.once
@pytest.mark.parametrize("language", TEA)
def test_things_are_participants_and_actions_are_not(language):
    script = script_of(sequences := writers(language), language)
    found = find_participants(script, load_encoder())
    role_of = {noun: one for one in found for noun in one.nouns}
    cup, milk = (role_of[noun] for noun in CUP_AND_MILK[language])
    assert (cup.events[0], milk.events) == ("e3", ("e4",))
    assert cup != milk
    verbs = {"holen", "prendre", "взять", "al", "लें", "خذ", "取", "拿"}
    assert any(verb in sequences[0][2] for verb in verbs)
    assert verbs.isdisjoint(role_of)


@pytest.mark.slow
@pytest.mark.once
def test_roles_do_not_depend_on_how_an_encoder_spreads_its_cosines():
    from loomcore.language.steps.encoder import for_language

    script, encoder = script_of(writers("de"), "de"), for_language(load_encoder(), "de")
    found = find_participants(script, Cramped(encoder))
    assert len(found) >= 4
    assert found == find_participants(script, encoder)


@pytest.mark.slow
@pytest.mark.once
def test_a_mix_has_one_participant_for_a_thing_with_a_label_in_its_main_language():
    script = script_of(writers("de", 8) + writers("ja"), "mul")
    by_label = {one.label: one.nouns for one in find_participants(script, load_encoder())}
    assert "牛乳" in by_label["milch"]


def test_japanese_nouns_stand_before_their_particles():
    text = "受付で手続きをして飲み物とごみを捨てる"
    marked = [use.form for use in find_nouns([text], "ja")[text] if use.has_article]
    assert marked == ["受付", "手続き", "飲み物", "ごみ"]


def test_a_reviewers_noun_finds_its_events_without_spaces_or_an_encoder():
    script = script_of(writers("zh"), "zh")
    given = [Participant("p1", "杯子", ("杯子",)), Participant("p2", "奶", ("奶",))]
    found = with_participants(script, given, script.noun_uses).participants
    assert [one.events for one in found] == [("e3", "e4"), ("e4",)]


@given(st.lists(st.text("茶杯水をカーてกเ่ाकال a,1", max_size=12)), st.sampled_from([*TEA, "th"]))
def test_a_possible_noun_is_a_part_of_its_step(texts, language):
    for text, uses in find_nouns(texts, language).items():
        assert all(use.form in text for use in uses)


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("1、烧水（大约五分钟）！", "烧水"),
        ("①カップを取る。", "カップを取る"),
        ("把茶叶放进茶壶里，然后等水烧开以后再慢慢地倒进去", "把茶叶放进茶壶里"),
        ("茶" * 50, "茶" * 29 + "…"),
    ],
)
def test_labels_without_spaces_are_short_and_bare(text, label):
    assert shorten(text) == label


@given(st.text("茶を่ก（）、。1 ", min_size=1, max_size=90).filter(str.strip))
def test_any_label_without_spaces_fits(text):
    assert 0 < len(shorten(text)) <= MAX_CHARACTERS


def test_a_german_label_keeps_its_capitals():
    sequences = [["die Tasse holen"], ["die tasse holen"], ["hol die Tasse"], ["die tasse holen"]]
    assert script_of(sequences, "de").events[0].label == "die Tasse holen"


def test_a_german_scene_gets_no_english_ending_even_when_it_is_read_again():
    script = script_of([["pack die Tasche"]] * 2, "de")
    script = with_scenes(script, [Scene("s1", "", ("e1",))])
    again = unpack(pack(script), "tea", {step.key: step.text for step, _ in script.placements()})
    assert [one.scenes[0].label for one in (script, again)] == ["Pack die Tasche"] * 2


def test_a_mix_is_labelled_in_one_language_and_its_languages_are_no_tracks():
    # Two of the four events haven't been joined across the languages.
    groups = [[0, 1, 2, 3]] * 24 + [[0, 4, 5, 3]] * 20
    script = script_of(writers("ru", 24) + writers("de", 20), "mul", groups)
    assert script.tracks == ()
    shared = [event.label for event in script.events if event.support == 44]
    assert len(shared) == 2
    assert all(label in TEA["ru"] for label in shared)


def test_the_tracks_of_a_mix_hold_the_writers_of_each_language():
    def ways(*steps):
        return [list(steps[:4])] * 14 + [[steps[0], *steps[4:]]] * 10

    english = ways(
        *("choose the pizza", "pick up the phone", "dial on the phone", "put down the phone"),
        *("open the website", "pay on the website", "close the website"),
    )
    german = ways(
        *("die Pizza aussuchen", "das Telefon nehmen", "die Nummer wählen", "wieder auflegen"),
        *("die Webseite öffnen", "mit der Karte bezahlen", "die Seite schließen"),
    )
    groups = ([[0, 1, 2, 3]] * 14 + [[0, 4, 5, 6]] * 10) * 2
    script = script_of(english + german, "mul", groups)
    assert [len(track.sequences) for track in script.tracks] == [28, 20]


@pytest.mark.parametrize(
    ("language", "text", "count"),
    [
        ("zh", "付钱，然后找座位。", 2),
        ("zh", "找座位。", 0),
        ("ja", "電話して予約を取る", 2),
        ("tr", "çıkarıp sepete koy", 2),
        ("pl", "zapłać i usiądź", 2),
        ("de", "zahlen und sich setzen", 2),
        ("hi", "टिकट लें और बैठें।", 2),
        ("es", "llegar a las once en punto", 0),
        ("en", "then i pay", 0),
    ],
)
def test_steps_are_cut_at_their_own_languages_joints(language, text, count):
    clauses = cut(text, language)
    assert len(clauses.words if clauses else ()) == count


@pytest.mark.parametrize(
    "text", ["Schritte 2-3 wiederholen", "重复第2到3步", "手順2〜3を繰り返す", "повторить шаги 2–3"]
)
def test_a_step_that_says_to_repeat_others_is_a_loop(text):
    script = script_of([[*steps, text] for steps in writers("de")], "de")
    assert [(loop.first, loop.last) for loop in script.loops] == [("e2", "e3")]


@pytest.mark.parametrize("text", ["die Bestellung wiederholen", "重复一下订单", "3 repetitions"])
def test_saying_something_again_is_no_loop(text):
    assert not is_repetition(text)


def test_the_question_queue_reads_a_japanese_verb_at_the_end():
    class Blank:
        def encode(self, texts):
            return np.ones((len(texts), 4), np.float32)

    script = script_of([["カップを取る", "カップを洗う"], ["皿を取る", "皿を洗う"]], "ja")
    verbs = StepSpace(wordings_of(script), Blank(), "ja").verbs
    assert (verbs @ verbs[0]).round().tolist() == [1, 0, 1, 0]


def test_splits_and_templates_go_by_words_without_spaces():
    script = script_of(
        [[text] for text in ("拿杯子", "洗杯子", "加牛奶", "倒牛奶", "买牛奶")], "zh"
    )
    assert [key.sequence for key in propose_split(script, "e1")] == ["00", "01"]
    ((_, event, _),) = match_template(["取杯子"], script_of(writers("zh"), "zh"))
    assert event.id == "e3"


@pytest.mark.parametrize("method", ["msa", "cluster"])
def test_the_methods_that_need_wordnet_refuse_other_languages(method):
    with pytest.raises(Refusal, match='"tea" is in German'):
        load_method(method)(problem_of(writers("de"), None))
