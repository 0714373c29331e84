"""Wording events readably. They hold lemmas, so articles and tense are not restored."""

import re
from collections.abc import Mapping

from loomcore.language.words import split_words
from prediction.chains.events import EventArgument, StoryEvent

AS_OBJECT = {"i": "me", "we": "us", "he": "him", "she": "her", "they": "them"}
PRONOUNS = frozenset(("it", "you", "this", "that", *AS_OBJECT, *AS_OBJECT.values()))
PLAIN_VERB_AFTER = frozenset(("i", "we", "you", "they"))


def names_in(text: str) -> dict[str, str]:
    """Find the words that the text only ever writes with a capital, by their lower-case form."""
    words = set(split_words(text))
    others = {word.lower(): word for word in sorted(words) if word.lower() not in words}
    return {x: word for x, word in others.items() if x not in PRONOUNS} | {"i": "I"}


def in_words(event: StoryEvent, names: Mapping[str, str]) -> str:
    """Word an event, as in "I pour water into mug" or "Waiter does not bring it"."""
    subject = event.subject.noun if event.subject and event.subject.noun else "someone"
    verb, _, rest = event.verb.partition(" ")
    if not event.negated:
        verb = _agreeing(verb, subject)
    elif verb == "be":
        verb = f"{_agreeing(verb, subject)} not"
    else:
        verb = f"{_agreeing('do', subject)} not {verb}"
    direct, other = _as_object(event.object, names), _as_object(event.prep_object, names)
    middle = (direct, rest) if direct in PRONOUNS else (rest, direct)
    words = names.get(subject, subject), verb, *middle, other and event.preposition, other
    text = " ".join(filter(None, words))
    return text[0].upper() + text[1:]


def _as_object(argument: EventArgument | None, names: Mapping[str, str]) -> str:
    noun = (argument.noun or "something") if argument else ""
    return AS_OBJECT.get(noun) or names.get(noun, noun)


def _agreeing(verb: str, subject: str) -> str:
    if verb == "be":
        return "am" if subject == "i" else "are" if subject in PLAIN_VERB_AFTER else "is"
    if subject in PLAIN_VERB_AFTER:
        return verb
    if verb == "have":
        return "has"
    stem = re.sub(r"(?<=[^aeiou])y$", "ie", verb)
    return stem + ("es" if re.search(r"(?:[sxz]|[cs]h|[^o]o)$", stem) else "s")
