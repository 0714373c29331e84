"""Keeping the exact words that contributors saw."""

from collections.abc import Mapping
from functools import lru_cache

from acquisition.campaigns.tasks import task_named
from acquisition.contributors import phrases
from acquisition.corpus.cleaning import printable
from acquisition.models import Campaign, Wording
from acquisition.services.campaigns.costs import money
from loomcore.messages.refusal import Refusal, unknown
from loomcore.messages.wording import counted

LONG_TEXTS = ("instructions", "example", "consent")
KEYS_NAMED = 4


def original_phrases(campaign: Campaign) -> dict[str, str]:
    return {**task_named(campaign.task).phrases, **phrases.PHRASES}


def editable_texts(campaign: Campaign) -> dict[str, str]:
    """Every text of the campaign's pages, with the placeholders still in them."""
    long_texts = {key: getattr(campaign, key) for key in LONG_TEXTS}
    return {**long_texts, **original_phrases(campaign), **campaign.phrases}


def untranslated(campaign: Campaign) -> list[str]:
    """The keys of the texts that are still the English ones, in a campaign that isn't English."""
    if phrases.is_english(campaign.language):
        return []
    english = {**task_named(campaign.task).defaults, "consent": phrases.CONSENT}
    english |= original_phrases(campaign)
    texts = editable_texts(campaign)
    return [key for key, text in texts.items() if text and text == english.get(key)]


def translation_warning(campaign: Campaign) -> list[str]:
    if not (keys := untranslated(campaign)):
        return []
    named = ", ".join(keys[:KEYS_NAMED]) + (" and more" if keys[KEYS_NAMED:] else "")
    return [
        f'The language is "{campaign.language}", with {counted(len(keys), "text")} still in '
        f"English: {named}. See Translation, or `scriptloom campaign texts`."
    ]


def checked_phrases(campaign: Campaign, given: Mapping[str, str]) -> dict[str, str]:
    """The given phrases that differ from the original. Each must keep its placeholders."""
    originals = original_phrases(campaign)
    for key, text in given.items():
        if key not in originals:
            raise unknown("phrase", key, originals)
        if text.strip() and (lost := _placeholders(originals[key]) - _placeholders(text)):
            raise Refusal(f'The phrase "{text}" must hold {{{min(lost)}}}, as the original does.')
    cleaned = {key: printable(text) for key, text in given.items()}
    return {key: text for key, text in cleaned.items() if text and text != originals[key]}


def freeze_wording(campaign: Campaign) -> None:
    """Point the campaign at a record of its present wording."""
    terms = {
        "min_steps": campaign.min_steps,
        "max_steps": campaign.max_steps,
        "min_words": campaign.min_words,
        "minutes": campaign.minutes,
        "amount": f"{campaign.reward:.2f}",
        "currency": campaign.currency,
        "reward": money(campaign.reward, campaign.currency),
    }
    texts = {key: phrases.fill(text, terms) for key, text in editable_texts(campaign).items()}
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


def _placeholders(text: str) -> set[str]:
    return set(phrases.PLACEHOLDER.findall(text))
