"""Writing mentions as InScript's labels and chains."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count

from textmapping.formats.inscript import (
    CLASSES,
    PREFIXES,
    InScriptChain,
    InScriptFile,
    InScriptLabel,
    InScriptSentence,
    InScriptStory,
    InScriptToken,
)
from textmapping.stories.mentions import (
    LAYERS,
    EventMention,
    Layer,
    MappedStory,
    Mention,
    ParticipantMention,
)
from textmapping.stories.story import ParsedStory, Token

NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

Names = Mapping[Layer, Mapping[str, str]]
Spans = Mapping[str, tuple[int, int]]


def parse_as_inscript(parse: ParsedStory, mapped: MappedStory, names: Names) -> InScriptFile:
    ids = [
        f"{number}-{place}"
        for number, sentence in enumerate(parse.sentences, 1)
        for place in range(1, len(sentence.tokens) + 1)
    ]
    sentences = tuple(
        InScriptSentence(str(number), tuple(_token(token, ids) for token in sentence.tokens))
        for number, sentence in enumerate(parse.sentences, 1)
    )
    story = parse.story
    blank = InScriptStory(story.id, story.id, story.scenario, _as_xml(story.text), sentences)
    spans = {ids[token.number]: (token.start, token.end) for token in parse.tokens}
    return LabelWriter(InScriptFile(blank), spans, names).write(mapped)


def corrected_inscript(file: InScriptFile, mapped: MappedStory, names: Names) -> InScriptFile:
    return LabelWriter(file, file.story.token_spans(), names).write(mapped)


class LabelWriter:
    """Writes mentions over a file's labels.

    A label that still says the same keeps its id, name and place, and so does its chain.
    """

    def __init__(self, file: InScriptFile, spans: Spans, names: Names) -> None:
        self._story, self._before, self._names = file.story, file.mentions(), names
        self._tokens = [token for one in file.story.sentences for token in one.tokens]
        self._spans = [spans[token.id] for token in self._tokens]
        taken = {label.id for label in (*file.story.participants, *file.story.events)}
        self._free_ids = (str(number) for number in count() if str(number) not in taken)

    def write(self, mapped: MappedStory) -> InScriptFile:
        found = {layer: dict(self._labels(layer, mapped)) for layer in reversed(LAYERS)}
        story = replace(
            self._story,
            participants=tuple(found["participants"]),
            events=tuple(found["events"]),
            chains=self._chains(found["participants"]),
        )
        labels = (found["participants"] | found["events"]).items()
        automatic = {label.id for label, one in labels if not one.confirmed}
        models = {
            x.id: one.model for x, one in labels if isinstance(one, EventMention) and one.model
        }
        return InScriptFile(story, automatic, models)

    def _labels(self, layer: Layer, mapped: MappedStory) -> Iterator[tuple[InScriptLabel, Mention]]:
        left = list(mapped.mentions(layer))
        labelled = zip(self._story.labels(layer), self._before.mentions(layer), strict=True)
        for label, was in labelled:
            if same := [one for one in left if (one.start, one.end) == (was.start, was.end)]:
                now = next((x for x in same if self._name(layer, x) == label.name), same[0])
                left.remove(now)
                is_same = self._name(layer, now) == self._name(layer, was, given=True)
                yield (label if is_same else replace(label, name=self._name(layer, now))), now
        for mention in left:
            first = bisect_right(self._spans, mention.start, key=lambda span: span[1])
            end = bisect_left(self._spans, mention.end, key=lambda span: span[0])
            if tokens := self._tokens[first:end]:
                text = " ".join(token.content for token in tokens)
                span = tokens[0].id, tokens[-1].id if tokens[1:] else None
                name = self._name(layer, mention)
                yield InScriptLabel(next(self._free_ids), name, text, *span), mention

    def _name(self, layer: Layer, mention: Mention, *, given: bool = False) -> str:
        if mention.type is None:
            return CLASSES[layer][mention.kind]
        names = {} if given else self._names[layer]
        return PREFIXES[layer] + names.get(mention.type, mention.type)

    def _chains(self, labels: Mapping[InScriptLabel, Mention]) -> tuple[InScriptChain, ...]:
        pairs = zip(self._story.participants, self._before.participants, strict=True)
        before = {label.id: mention.chain for label, mention in pairs}
        now = {x.id: one.chain for x, one in labels.items() if isinstance(one, ParticipantMention)}
        moved = {id: chain for id, chain in now.items() if before.get(id, -1) != chain}
        gone = moved.keys() | before.keys() - now.keys()
        given = dict(enumerate(self._story.chains))
        members = {n: [id for id in one.labels if id not in gone] for n, one in given.items()}
        for id, chain in moved.items():
            if chain is not None:
                members.setdefault(chain, []).append(id)
        chains = {
            n: replace(given.get(n, InScriptChain(())), labels=tuple(ids))
            for n, ids in members.items()
        }
        return tuple(one for n, one in chains.items() if one.labels[1:] or one == given.get(n))


def _token(token: Token, ids: list[str]) -> InScriptToken:
    dependency = (token.dep, ids[token.head]) if token.head != token.number else (None, None)
    tags = token.tag or None, _as_xml(token.lemma) or None
    return InScriptToken(ids[token.number], _as_xml(token.text), *tags, *dependency)


def _as_xml(text: str) -> str:
    """Replaces the control characters that XML has no way to write."""
    return NOT_XML.sub("\N{REPLACEMENT CHARACTER}", text)
