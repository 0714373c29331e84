"""The shipped translations, and campaigns in other languages than English."""

import pytest

from acquisition.campaigns.tasks import TASKS
from acquisition.contributors.phrases import CONSENT, PHRASES, PLACEHOLDER, WORDS
from acquisition.contributors.translations import FILES, shipped_texts
from acquisition.models import Visit
from acquisition.quality.chatbots import flag_chatbot
from acquisition.quality.flags import Flag, among_english, flag_keys, flag_typing, typed_length
from acquisition.services.campaigns import setup
from acquisition.services.campaigns.flags import SENTENCE_END
from acquisition.services.campaigns.wordings import editable_texts, english_texts
from tests.campaigns.abroad import GERMAN, GERMAN_STORY, JAPANESE, JAPANESE_STORY
from tests.campaigns.crowd import Person, campaign_of

pytestmark = pytest.mark.django_db


def warnings(campaign):
    return " ".join(setup.warnings_for(campaign))


def test_every_language_has_every_text_with_its_placeholders():
    def placeholders(texts):
        return {key: set(PLACEHOLDER.findall(text)) for key, text in texts.items()}

    assert set(FILES) == {"de", "es", "fr", "ja", "zh"}
    for language in FILES:
        for task in TASKS:
            shipped, english = shipped_texts(language, task), english_texts(task)
            assert placeholders(shipped) == placeholders(english), (language, task)
            assert all(text and text != english[key] for key, text in shipped.items())
            assert len({shipped[word] for word in WORDS}) == len(WORDS)


def test_the_language_alone_gives_the_texts_and_only_the_owner_hears_who_translated(admin_client):
    campaign = campaign_of(language="DE_at")
    ann = Person(campaign)
    assert (ann.page.get("lang"), "Ihre IP-Adresse" in ann.text) == ("de-AT", True)
    assert "in 5 bis 16 kurzen Schritten" in ann.start().text
    assert "odel" not in ann.text
    assert "into German, the consent text among them" in warnings(campaign)
    assert "still in English" not in warnings(campaign)
    page = admin_client.get(f"/admin/campaigns/{campaign.pk}/translation/").text
    assert "Model-translated" in page
    assert 'placeholder="Schritt hinzufügen"' in page


def test_a_change_of_language_keeps_own_texts_and_what_people_agreed_to():
    campaign = campaign_of(instructions="Mine", example="")
    setup.reword(campaign, editable_texts(campaign) | {"send": "Go!"})
    ann = Person(campaign).start()
    for language in ("de", "ja", "en"):
        setup.save_campaign(campaign, language=language)
        own = {"instructions": "Mine", "example": "", "send": "Go!"}
        defaults = shipped_texts(language, "steps") or english_texts("steps")
        assert editable_texts(campaign) == defaults | own
        assert Visit.objects.get().wording.texts["consent"] == CONSENT
        assert PHRASES["instructions_title"] in ann.open(ann.url).text


def test_a_campaign_from_before_the_translations_says_how_to_get_them():
    campaign = campaign_of()
    campaign.language = "fr"
    campaign.wording = campaign.wordings.create(
        language="fr", texts=campaign.wording.texts, terms=campaign.wording.terms
    )
    campaign.save()
    assert "Save its settings" in warnings(campaign)
    setup.save_campaign(campaign)
    assert "still in English" not in warnings(campaign)


def test_traditional_chinese_gets_no_simplified_texts():
    assert "still in English" in warnings(campaign_of(language="zh-TW"))


def test_a_bad_language_is_refused():
    with pytest.raises(setup.BadSettings, match='no language "jp"'):
        campaign_of(language="jp")


def test_a_japanese_story_is_counted_by_its_characters():
    ann = Person(campaign_of("story", language="ja")).start()
    assert "150語以上書いてください" in ann.send(story=JAPANESE_STORY[:100]).text
    assert ann.send(story=JAPANESE_STORY).at == "finished"
    assert len(list(filter(None, SENTENCE_END.split(JAPANESE_STORY)))) == 10


def test_an_input_method_takes_several_keys_for_a_character():
    text = "".join(JAPANESE[1])
    length, typed = len(text), typed_length(text)
    assert flag_typing(length, 0, 6, 10, typed)[0].kind == "too fast"
    assert flag_keys(length, 0, typed)[0].kind == "not typed"
    # Some input methods hand over a whole step at once.
    assert flag_typing(length, 0, 30, 60, typed) + flag_keys(length, len(JAPANESE[1]), typed) == []


@pytest.mark.parametrize(
    "lines",
    [
        ["Hier sind die üblichen Schritte", *GERMAN[0]],
        [*GERMAN[0], "Ich hoffe, das hilft"],
        ["¡Claro! Hervir el agua", "Servir el té"],
        ["Voici les étapes", "Faire bouillir l\u2019eau"],
        ["以下是泡茶的步骤", "烧水"],
        [*JAPANESE[0], "参考になれば幸いです。"],
    ],
)
def test_a_chatbots_framing_is_known_in_the_shipped_languages(lines):
    assert [x.kind for x in flag_chatbot(lines, is_story=False, is_english=False)] == [
        "chat framing"
    ]


def test_english_habits_say_nothing_about_other_languages():
    nouns = ["Ticket am Automaten", "einsteigen", "hinsetzen"]
    dashes = ["Чай \u2014 на стол", "Чашку \u2014 на блюдце", "Выпить"]
    for steps in (nouns, dashes):
        assert flag_chatbot(steps, is_story=False)
    for steps in (nouns, dashes, *GERMAN, *JAPANESE):
        assert not flag_chatbot(steps, is_story=False, is_english=False)
    assert not flag_chatbot(["寒かった\uff01", JAPANESE_STORY], is_story=True, is_english=False)
    assert not flag_chatbot([GERMAN_STORY], is_story=True, is_english=False)


def test_a_stray_among_english_answers_is_flagged_for_its_language_and_not_its_topic():
    flags = [Flag("off topic", "", 2), Flag("near-copy", "", 2)]
    assert [x.kind for x in among_english(flags, "de")] == ["near-copy", "other language"]
    assert among_english(flags, "en") == among_english(flags, None) == flags
