"""Checking a typed text and finding its gap. It needs no parser, so its refusals are quick."""

import re

from acquisition.corpus.cleaning import printable
from loomcore.messages.refusal import Refusal

GAP = "___"
MAX_LENGTH = 5_000
MAX_TOP = 100
DEFAULT_TOP = 10

MARKER = re.compile(r"_{2,}|[\[<{(](?:gap|blank|mask|\.{3}|…)[\]>})]", re.IGNORECASE)
# Dots that touch a word are the writer's pause.
LONE_DOTS = re.compile(r"(?<!\S)(?:\.{3,}|…)(?![^\s.,;])")
# Pasted text brings these, and the parser would take them for letters.
INVISIBLE = re.compile(r"[\xad\u200b\u2060\ufeff]")
GAP_FOR_A_NOUN = re.compile(rf"\b(?:the|an?|my|your)[ \t]+{GAP}")
SENTENCE_BREAK = re.compile(r"\s*\n\s*|(?<=\D[.!?])\s+")


def check_text(text: str) -> str:
    """Refuse a text that can't be answered, or return it with its gap written as GAP."""
    # Browsers count a line break as one character, and send two.
    if (length := len(text) - text.count("\r\n")) > MAX_LENGTH:
        raise Refusal(
            f"The text has {length:,} characters, and the limit is {MAX_LENGTH:,}. "
            "Keep the sentences nearest to the missing event."
        )
    text = printable(INVISIBLE.sub("", text))
    marked, gaps = (MARKER if MARKER.search(text) else LONE_DOTS).subn(GAP, text)
    if gaps > 1:
        raise Refusal(f"The text has {gaps} gaps. Keep one, and fill in or remove the others.")
    if found := GAP_FOR_A_NOUN.search(marked):
        raise Refusal(
            f'In "{found[0]}" a noun is missing, but a gap stands for an event. Put it in place of '
            'a sentence or a verb, as in "The waiter ___."'
        )
    if not marked.replace(GAP, "").strip():
        raise Refusal('There is no text. Give the start of a story, such as "I filled the kettle."')
    _require_english(text)
    return marked


def _require_english(text: str) -> None:
    from textmapping.stories.english import foreign_language, refuse_foreign  # It slows --help.

    refuse_foreign("Prediction", "the text", foreign_language(text))


def check_top(top: int) -> None:
    if not 1 <= top <= MAX_TOP:
        raise Refusal(f"{top} events can't be listed. Ask for 1 to {MAX_TOP}.")
