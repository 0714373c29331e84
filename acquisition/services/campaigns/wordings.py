"""Keeping the exact words that contributors saw."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from acquisition.campaigns.tasks import task_named
from acquisition.contributors import phrases, questions
from acquisition.contributors.translations import shipped_question_phrases, shipped_texts
from acquisition.corpus.cleaning import printable
from acquisition.models import Campaign, Wording
from acquisition.services.campaigns.costs import money
from loomcore.language.languages import ENGLISH, SEVERAL, base_of, language_name
from loomcore.messages.refusal import Refusal, unknown
from loomcore.messages.wording import applicable, counted

LONG_TEXTS = ("instructions", "example", "consent")
KEYS_NAMED = 4


def english_texts(task_name: str) -> dict[str, str]:
    task = task_named(task_name)
    long_texts = {key: task.defaults.get(key, "") for key in LONG_TEXTS}
    return {**long_texts, "consent": phrases.CONSENT, **task.phrases, **phrases.PHRASES}


def default_texts(task_name: str, language: str) -> dict[str, str]:
    """What the pages say unless an owner rewords them: the shipped translation, or else English."""
    shipped = shipped_texts(language, task_name)
    return {key: shipped.get(key, text) for key, text in english_texts(task_name).items()}


def question_texts(campaign: Campaign, language: str) -> dict[str, str]:
    """The words of the page of questions, if the campaign has one."""
    asked = questions.parse_questions(campaign.questions)
    own = {key: text for question in asked for key, text in question.texts.items()}
    return own and questions.PHRASES | shipped_question_phrases(language) | own


def original_phrases(campaign: Campaign) -> dict[str, str]:
    defaults = default_texts(campaign.task, campaign.language)
    defaults |= question_texts(campaign, campaign.language)
    return {key: text for key, text in defaults.items() if key not in LONG_TEXTS}


def editable_texts(campaign: Campaign) -> dict[str, str]:
    """Every text of the campaign's pages, with the placeholders still in them."""
    long_texts = {key: getattr(campaign, key) for key in LONG_TEXTS}
    return {**long_texts, **original_phrases(campaign), **campaign.phrases}


def follow_language(campaign: Campaign, earlier_language: str) -> None:
    """Put the texts that are still defaults into the campaign's language. An owner's own stay."""
    languages = (ENGLISH, earlier_language, campaign.language)
    *_, present = defaults = [
        default_texts(campaign.task, x) | question_texts(campaign, x) for x in languages
    ]

    def is_default(key: str, text: str) -> bool:
        return any(text == some.get(key) for some in defaults)

    for key in LONG_TEXTS:
        if is_default(key, getattr(campaign, key)):
            setattr(campaign, key, present[key])
    campaign.phrases = {k: text for k, text in campaign.phrases.items() if not is_default(k, text)}


def follow_questions(campaign: Campaign, before: Campaign) -> None:
    """Drop the translations of questions that have gone or changed."""
    present = question_texts(campaign, ENGLISH)
    stale = {
        key for key, text in question_texts(before, ENGLISH).items() if present.get(key) != text
    }
    campaign.phrases = {key: text for key, text in campaign.phrases.items() if key not in stale}


def untranslated(campaign: Campaign) -> list[str]:
    """The keys of the texts that people read in English, in a campaign of another language."""
    if base_of(campaign.language) in (ENGLISH, SEVERAL):
        return []
    return _keys_shown_as(
        present_wording(campaign), english_texts(campaign.task) | questions.PHRASES
    )


def model_translated(wording: Wording, task_name: str) -> list[str]:
    """The keys of the texts that people read as they were shipped."""
    shipped = shipped_texts(wording.language, task_name)
    return _keys_shown_as(wording, shipped | shipped_question_phrases(wording.language))


def translation_warnings(campaign: Campaign) -> list[str]:
    english = untranslated(campaign)
    shipped = model_translated(present_wording(campaign), campaign.task)
    named = ", ".join(english[:KEYS_NAMED]) + (" and more" if english[KEYS_NAMED:] else "")
    where = "See Translation, or `scriptloom campaign texts`."
    if shipped_texts(campaign.language, campaign.task).keys() & english:
        where = "Save its settings to take Scriptloom's translation."
    among = ", the consent text among them" if "consent" in shipped else ""
    checks = {
        f'The language is "{campaign.language}", with {counted(len(english), "text")} still in '
        f"English: {named}. {where}": bool(english),
        f"A model translated {counted(len(shipped), 'text')} into "
        f"{language_name(campaign.language)}{among}. Check them before people arrive: see Preview, "
        "or `scriptloom campaign texts`.": bool(shipped),
    }
    return applicable(checks)


def checked_phrases(campaign: Campaign, given: Mapping[str, str]) -> dict[str, str]:
    """The given phrases that aren't empty. Each must keep its placeholders."""
    originals = original_phrases(campaign)
    for key, text in given.items():
        if key not in originals:
            raise unknown("phrase", key, originals)
        if text.strip() and (lost := _placeholders(originals[key]) - _placeholders(text)):
            raise Refusal(f'The phrase "{text}" must hold {{{min(lost)}}}, as the original does.')
    return {key: cleaned for key, text in given.items() if (cleaned := printable(text))}


def freeze_wording(campaign: Campaign) -> None:
    """Point the campaign at a record of its present wording."""
    terms: dict[str, Any] = {
        "min_steps": campaign.min_steps,
        "max_steps": campaign.max_steps,
        "min_words": campaign.min_words,
        "minutes": campaign.minutes,
        "amount": f"{campaign.reward:.2f}",
        "currency": campaign.currency,
        "reward": money(campaign.reward, campaign.currency),
    }
    texts = {key: phrases.fill(text, terms) for key, text in editable_texts(campaign).items()}
    if asked := questions.parse_questions(campaign.questions):
        terms["questions"] = list(map(list, asked))
    if parameters := questions.parse_parameters(campaign.link_parameters):
        terms["link_parameters"] = parameters
    old = campaign.wording
    if not old or (old.language, old.texts, old.terms) != (campaign.language, texts, terms):
        campaign.wording = campaign.wordings.create(
            language=campaign.language, texts=texts, terms=terms
        )
        campaign.save(update_fields=["wording"])


def present_wording(campaign: Campaign) -> Wording:
    assert campaign.wording_id, "Saving a campaign freezes its wording."
    return stored_wording(campaign.token, campaign.wording_id)


@lru_cache(maxsize=100)
def stored_wording(campaign_token: str, wording_id: int) -> Wording:
    """A wording with all its phrases. It never changes, so each process reads it once."""
    wording = Wording.objects.get(pk=wording_id, campaign__token=campaign_token)
    wording.texts = phrases.completed(wording.texts, wording.language)
    return wording


def _keys_shown_as(wording: Wording, texts: Mapping[str, str]) -> list[str]:
    """It goes by the stored wording, which may date from before a translation was shipped."""
    return [
        key
        for key, text in texts.items()
        if text and wording.texts.get(key) == phrases.fill(text, wording.terms)
    ]


def _placeholders(text: str) -> set[str]:
    return set(phrases.PLACEHOLDER.findall(text))
