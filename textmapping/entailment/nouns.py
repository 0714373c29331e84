"""Aligning a clause's participants with a pattern's, and labelling each."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from textmapping.entailment.evidence import WordPair
from textmapping.entailment.frames import Filler, Frame
from textmapping.entailment.labels import WordLabel
from textmapping.entailment.lexicon import Relation
from textmapping.entailment.patterns import Pattern, PatternSlot
from textmapping.entailment.script_nouns import NounMatch, ScriptNouns
from textmapping.stories.clauses import ArgumentRole

MIN_LIKENESS = 0.35
# A slot that may stay empty asks for more, and most of a noun that is another participant.
MIN_LIKENESS_IF_OPTIONAL = 0.48
MIN_LIKENESS_OF_RIVAL = 0.58
WEIGHT_OF_FIELD = 0.15
TIME = "noun.time"


class NounLink(NamedTuple):
    """A filler of the clause, and the slot and noun of the pattern that it is aligned with."""

    filler: Filler
    slot: PatternSlot
    noun: str
    relation: Relation


def align(frame: Frame, pattern: Pattern, nouns: ScriptNouns) -> list[NounLink]:
    """Links fillers to slots by participant. Those left over take a free slot in their position."""
    links = [link for one in frame.fillers if (link := _by_participant(one, pattern, nouns))]
    linked, taken = {link.filler for link in links}, {link.slot for link in links}
    held = {link.filler.position for link in links}
    for filler in frame.fillers:
        free = [s for s in pattern.slots if s not in taken and filler.position in s.positions]
        if free and filler not in linked and filler.position not in held:
            links += filter(None, [_by_position(filler, free, nouns)])
    return links


def noun_pairs(
    frame: Frame, pattern: Pattern, links: Sequence[NounLink], nouns: ScriptNouns
) -> Iterator[WordPair]:
    by_filler = {link.filler: link for link in links}
    for filler in frame.fillers:
        span = filler.token.start, filler.token.end
        if link := by_filler.get(filler):
            word, (label, path, reason) = filler.noun or filler.token.word, link.relation
            yield WordPair(label, word, link.noun, span, link.slot.group.id, path, reason)
        elif filler.noun and not _acts_as_protagonist(filler, nouns):
            participant = _participant(filler, nouns)
            yield WordPair(WordLabel.ADDITIONAL, filler.noun, None, span, participant)
    filled = {link.slot for link in links}
    for slot in pattern.slots:
        if not slot.optional and slot not in filled:
            yield WordPair(WordLabel.MISSING, None, slot.nouns[0], None, slot.group.id)


def _acts_as_protagonist(filler: Filler, nouns: ScriptNouns) -> bool:
    """Whether the subject is the person whom the steps address: "Mom melted the butter"."""
    return filler.role == ArgumentRole.SUBJECT and filler.is_person and not _is_known(filler, nouns)


def _by_participant(filler: Filler, pattern: Pattern, nouns: ScriptNouns) -> NounLink | None:
    if filler.noun is None:
        return None
    matches = nouns.matches(filler.noun)
    match = next(iter(matches.values()), None)
    if given := nouns.by_id.get(filler.participant or ""):
        label = WordLabel.INSTANCE if filler.is_name else WordLabel.INFERENCE
        typed = Relation(label, reason="a person gave it this type")
        match = matches.get(given) or NounMatch(given, given.label, typed)
    for slot in pattern.slots:
        if match and slot.group == match.group:
            return NounLink(filler, slot, match.noun, match.relation)
    return None


def _by_position(
    filler: Filler, free: Sequence[PatternSlot], nouns: ScriptNouns
) -> NounLink | None:
    if filler.noun and (link := _by_meaning(filler, filler.noun, free, nouns)):
        return link
    slot = next((slot for slot in free if not slot.optional), None)
    if slot is None:
        return None
    if filler.is_pronoun:
        # Its chain is likelier to be wrong than the story is to be about something else.
        relation = Relation(WordLabel.INFERENCE, reason="a pronoun in the same position")
    elif _is_known(filler, nouns) or filler.is_person or nouns.field_of(filler.noun or "") == TIME:
        return None
    else:
        relation = Relation(WordLabel.NO_MATCH, reason="the same position, but nothing in common")
    return NounLink(filler, slot, slot.nouns[0], relation)


def _by_meaning(
    filler: Filler, word: str, free: Sequence[PatternSlot], nouns: ScriptNouns
) -> NounLink | None:
    slots = {slot.group: slot for slot in free}
    for group, match in nouns.matches(word).items():
        if group in slots:
            return NounLink(filler, slots[group], match.noun, match.relation)
    if filler.is_name and not nouns.group_of(word):
        name = Relation(WordLabel.INSTANCE, reason="a name or number in the same position")
        return NounLink(filler, free[0], free[0].nouns[0], name)

    def score(pair: tuple[PatternSlot, str]) -> float:
        field = nouns.field_of(word)
        is_same_field = field is not None and field == nouns.field_of(pair[1])
        return nouns.likeness(word, pair[1]) + WEIGHT_OF_FIELD * is_same_field

    pairs = ((slot, noun) for slot in free for noun in nouns.nouns_of(slot.group))
    slot, noun = best = max(pairs, key=score)
    if score(best) < _least_likeness(filler, slot, nouns):
        return None
    reason = f"the same position, likeness {nouns.likeness(word, noun):.2f}"
    return NounLink(filler, slot, noun, Relation(WordLabel.INFERENCE, reason=reason))


def _least_likeness(filler: Filler, slot: PatternSlot, nouns: ScriptNouns) -> float:
    if not slot.optional or filler.role == ArgumentRole.SUBJECT:
        return MIN_LIKENESS
    return MIN_LIKENESS_OF_RIVAL if _is_known(filler, nouns) else MIN_LIKENESS_IF_OPTIONAL


def _is_known(filler: Filler, nouns: ScriptNouns) -> bool:
    return _participant(filler, nouns) is not None


def _participant(filler: Filler, nouns: ScriptNouns) -> str | None:
    group = nouns.by_id.get(filler.participant or "") or nouns.group_of(filler.noun or "")
    return group.id if group else None
