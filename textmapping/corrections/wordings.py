"""The short wording of a clause, which finds what stories often say and the script lacks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from textmapping.corrections.references import CANDIDATES
from textmapping.corrections.statements import with_events
from textmapping.stories.clauses import ArgumentRole, clause_at
from textmapping.stories.mentions import EventMention, MappedStory, MentionKind, TypeScore

# These tell of states and intentions, not of steps.
NO_ACTIONS = frozenset(("be", "have", "do", "want", "need", "like", "love", "know", "think"))
ACCEPTED_CONFIDENCE = 0.95


def wording_of(mapped: MappedStory, mention: EventMention) -> str | None:
    """Gives the verb with its particle and one noun: "turn off oven", "wait in line"."""
    tokens = mapped.parse.tokens_in(mention.start, mention.end) if mapped.parse else []
    if not (mapped.parse and tokens) or tokens[0].lemma in NO_ACTIONS:
        return None
    clause = clause_at(mapped.parse, tokens[0])
    nouns = [one for one in clause.arguments if one.head.tag.startswith("NN")]
    for role in () if clause.negated else (ArgumentRole.OBJECT, ArgumentRole.PREPOSITIONAL):
        for noun in (one for one in nouns if one.role == role):
            return " ".join(filter(None, [clause.predicate, noun.preposition, noun.head.lemma]))
    return None


def unmatched(mapped: MappedStory) -> Iterator[tuple[str, int, int, str | None]]:
    """Gives the wording, span and likeliest event of each clause that may be a missing step."""
    for mention in mapped.events:
        is_open = mention.kind == MentionKind.UNRELATED and not mention.confirmed
        may_be_step = is_open or mention.kind == MentionKind.RELATED
        if may_be_step and (wording := wording_of(mapped, mention)):
            likeliest = mention.candidates[0].type if mention.candidates else None
            yield wording, mention.start, mention.end, likeliest


def with_paraphrases(mapped: MappedStory, events: Mapping[str, str]) -> MappedStory:
    """Gives each clause that is worded like an accepted paraphrase the event of that paraphrase."""

    def typed(mention: EventMention) -> EventMention:
        is_settled = mention.confirmed and mention.kind != MentionKind.RELATED
        if is_settled or not (event := events.get(wording_of(mapped, mention) or "")):
            return mention
        return replace(
            mention,
            type=event,
            kind=MentionKind.SCRIPT,
            confirmed=False,
            model=None,
            confidence=ACCEPTED_CONFIDENCE,
            candidates=promoted(mention.candidates, event, ACCEPTED_CONFIDENCE),
        )

    return with_events(mapped, map(typed, mapped.events)) if events else mapped


def promoted(candidates: Sequence[TypeScore], event: str, score: float) -> tuple[TypeScore, ...]:
    """Puts this event first. The others share what its score leaves."""
    others = [one for one in candidates if one.type != event][: CANDIDATES - 1]
    rest = (one._replace(score=round(one.score * (1 - score), 4)) for one in others)
    return TypeScore(event, score), *rest
