"""The compact JSON in which mentions and parses are stored, without the story's text."""

from typing import Any

from textmapping.stories.mentions import (
    EventMention,
    ImpliedEvent,
    MappedStory,
    Mention,
    MentionKind,
    ParticipantMention,
    TypeScore,
)
from textmapping.stories.story import ParsedStory, Sentence, StoryRecord, Token

Row = list[Any]


def pack_mentions(mapped: MappedStory) -> dict[str, list[Row]]:
    return {
        "events": [_pack(one) + ([one.model] if one.model else []) for one in mapped.events],
        "participants": [[*_pack(one), one.chain] for one in mapped.participants],
        "implied": [[one.type, one.offset, float(one.probability)] for one in mapped.implied],
    }


def unpack_mentions(
    packed: dict[str, list[Row]], story: StoryRecord, parse: ParsedStory | None
) -> MappedStory:
    return MappedStory(
        story,
        story.scenario or None,
        tuple(map(_unpack_event, packed.get("events", ()))),
        tuple(ParticipantMention(*_unpack(row)) for row in packed.get("participants", ())),
        tuple(ImpliedEvent(*row) for row in packed.get("implied", ())),
        parse=parse,
    )


def pack_parse(parse: ParsedStory) -> list[list[Row]]:
    return [
        [[t.start, t.end, t.lemma, t.tag, t.pos, t.head, t.dep] for t in sentence.tokens]
        for sentence in parse.sentences
    ]


def unpack_parse(packed: list[list[Any]], story: StoryRecord) -> ParsedStory:
    sentences, first = [], 0
    for number, rows in enumerate(packed):
        tokens = (
            Token(index, start, end, story.text[start:end], lemma, tag, pos, head, dep, number)
            for index, (start, end, lemma, tag, pos, head, dep) in enumerate(rows, first)
        )
        sentences.append(Sentence(tuple(tokens)))
        first += len(rows)
    return ParsedStory(story, tuple(sentences))


def _pack(one: Mention) -> Row:
    candidates = [[name, float(score)] for name, score in one.candidates]
    label = one.type, one.kind.value, float(one.confidence)
    return [one.start, one.end, *label, candidates, one.confirmed]


def _unpack_event(row: Row) -> EventMention:
    start, end, name, kind, confidence, candidates, confirmed, *model = _unpack(row)
    return EventMention(start, end, name, kind, confidence, candidates, confirmed, None, *model)


def _unpack(row: Row) -> Row:
    start, end, name, kind, confidence, candidates, *rest = row
    return [
        start,
        end,
        name,
        MentionKind(kind),
        confidence,
        tuple(map(TypeScore._make, candidates)),
        *rest,
    ]
