"""Events in readable words. They hold lemmas, so articles and tense are not restored."""

import re

from prediction.narrative.events import Argument, StoryEvent

AS_OBJECT = {"i": "me", "we": "us", "he": "him", "she": "her", "they": "them"}
PLAIN_VERB_AFTER = frozenset(("i", "we", "you", "they"))


def in_words(event: StoryEvent) -> str:
    """Such as "I pour water into mug", "Waiter does not bring it" or "Someone asks me"."""
    subject = event.subject.noun if event.subject and event.subject.noun else "someone"
    verb, _, rest = event.verb.partition(" ")
    if not event.negated:
        verb = _agreeing(verb, subject)
    elif verb == "be":
        verb = f"{_agreeing(verb, subject)} not"
    else:
        verb = f"{_agreeing('do', subject)} not {verb}"
    direct, other = _as_object(event.object), _as_object(event.prep_object)
    middle = (direct, rest) if direct in ("it", "you", *AS_OBJECT.values()) else (rest, direct)
    text = " ".join(filter(None, (subject, verb, *middle, other and event.preposition, other)))
    return text[0].upper() + text[1:]


def _as_object(argument: Argument | None) -> str:
    return AS_OBJECT.get(argument.noun, argument.noun or "something") if argument else ""


def _agreeing(verb: str, subject: str) -> str:
    if verb == "be":
        return "am" if subject == "i" else "are" if subject in PLAIN_VERB_AFTER else "is"
    if subject in PLAIN_VERB_AFTER:
        return verb
    if verb == "have":
        return "has"
    stem = re.sub(r"(?<=[^aeiou])y$", "ie", verb)
    return stem + ("es" if re.search(r"(?:[sxz]|[cs]h|[^o]o)$", stem) else "s")
