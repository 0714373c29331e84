"""The sentence that tells what an alignment has made."""

from loomcore.language.languages import is_english, language_name
from loomcore.messages.wording import counted


def outcome(events: int, sequences: int, language: str) -> str:
    made = f"{counted(events, 'event')} from {counted(sequences, 'sequence')}"
    return made if is_english(language) else f"{made} in {language_name(language)}"
