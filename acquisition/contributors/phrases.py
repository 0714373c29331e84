"""The words on contributor pages. A campaign can reword or translate each phrase."""

import re
from collections.abc import Mapping

from loomcore.language.languages import is_english

PLACEHOLDER = re.compile(r"\{(\w+)\}")
CONSENT = """\
This study collects people's descriptions of everyday activities, for research on language and \
common knowledge.

We store your answers, how long they took, how many keys you pressed, how much was pasted, and the \
id that your platform sends us. We use that id to pay you and to find your answers. We don't store \
your IP address.

Your answers may be shown to other contributors and published in a research dataset, without \
your id. Please write nothing that identifies you or anyone else.

Taking part is voluntary, and you can stop at any time. To have your answers erased, write to the \
researcher who invited you.

By going on, you confirm that you are 18 or older and agree to this."""
PHRASES = {
    "study": "A study of everyday activities",
    "time": "About {minutes} min",
    "pay": "Reward: {reward}",
    "consent_title": "Before you start",
    "agree": "I agree. Start",
    "decline": "I don't agree",
    "progress": "Task {number} of {total}",
    "instructions_title": "Instructions",
    "example_title": "Example",
    "send": "Send and finish",
    "send_next": "Send and go on",
    "previous": "Previous task",
    "save_draft": "Save a draft",
    "draft_saved": "Draft saved.",
    "unsent": "Your change counts once you send it.",
    "offline": "No connection. Your answer is safe on this device, and we keep trying to send it.",
    "highlighted": "Highlighted:",
    "choose_one": "Please choose an answer.",
    "check": "To show that you are reading, choose “{word}”.",
    "check_missing": "Please answer the question about reading, too.",
    "word_1": "apple",
    "word_2": "river",
    "word_3": "window",
    "word_4": "pencil",
    "word_5": "garden",
    "stored_title": "This answer is stored",
    "stored": "We have the answer that you sent first. It can't be changed any more.",
    "go_on": "Go on",
    "finished_title": "Thank you!",
    "finished": "Your answers are stored.",
    "failed_title": "Thank you for your time",
    "failed": "Your answers are stored, but you missed a question that checks attention. "
    "The researcher will look at your work.",
    "code": "Your completion code",
    "return": "Return to {platform}",
    "return_plain": "Return",
    "reference": "If you ever want your answers erased, quote this reference: {reference}",
    "done_title": "You have already taken part",
    "done": "Each person can take part once. There is nothing more to do.",
    "full_title": "This study is full",
    "full": "All places are taken. This has nothing to do with you. If you came from a platform, "
    "please return the study there.",
    "not_open_title": "This study hasn't started yet",
    "not_open": "It takes no contributors yet. Please try this link again later.",
    "paused_title": "This study is paused",
    "paused": "It takes no new contributors at the moment. Please try this link again later.",
    "closed_title": "This study has ended",
    "closed": "It takes no more contributors. If you came from a platform, please return the "
    "study there.",
    "declined_title": "You chose not to take part",
    "declined": "That is fine. We have stored nothing about you.",
    "bad_link_title": "This link doesn't work",
    "bad_link": "It is incomplete, has expired or belongs to another study. Please open the study "
    "again from where you found it.",
    "unchecked_title": "We couldn't check your link",
    "unchecked": "The fault is on our side. Please open the study again in a minute.",
    "replaced_title": "This page is no longer in use",
    "replaced": "The study was opened again in another tab or on another device. Please go on "
    "there. Nothing can be sent from here.",
    "too_large_title": "This is too much text",
    "too_large": "It wasn't stored. Please go back and shorten it.",
    "busy_title": "Please wait a moment",
    "busy": "Too many requests came from your network. Please reload this page in a minute.",
    "fault_title": "Something went wrong",
    "fault": "The fault is on our side. Please reload this page in a minute.",
    "written": "Here is what you wrote, so that you can copy it",
}
STAND_INS = {
    "not_open_title": "study",
    "not_open": "paused",
    "replaced_title": "bad_link_title",
    "replaced": "bad_link",
    "busy_title": "study",
    "busy": "unchecked",
    "fault_title": "study",
    "fault": "unchecked",
    "unsent": "",
    "written": "",
}
"""The phrase that stands in, or "" for none, where a translation lacks one of these."""
WORDS = ("word_1", "word_2", "word_3", "word_4", "word_5")


def completed(texts: Mapping[str, str], language: str) -> dict[str, str]:
    """The texts, plus any phrase that didn't exist yet when they were stored."""
    full = {**PHRASES, **texts}
    if is_english(language):
        return full
    translated = {key: text for key, text in full.items() if text != PHRASES.get(key)} | {"": ""}
    return full | {
        key: translated[other]
        for key, other in STAND_INS.items()
        if key not in translated and other in translated
    }


def fill(text: str, values: Mapping[str, object]) -> str:
    """Replace the placeholders that have a value, and leave any other braces alone."""
    return PLACEHOLDER.sub(lambda match: str(values.get(match[1], match[0])), text)
