"""InScript's XML (Modi et al. 2016): read and written without loss, and its labels as mentions."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any
from urllib.parse import quote, unquote

from lxml import etree

from loomcore.files.markup import Element, attribute, parse_xml, place_of
from loomcore.files.sources import Source
from textmapping.stories.mentions import (
    EventMention,
    Layer,
    MappedStory,
    MentionKind,
    ParticipantMention,
)
from textmapping.stories.story import StoryRecord

LABEL_ATTRIBUTES = ("id", "name", "text", "from")
DOCTYPE = '<!DOCTYPE story SYSTEM "../InScript.dtd">'

# InScript's ten scenarios, and DeScript's names for them.
FULL_NAMES = {
    "bath": "taking a bath",
    "bicycle": "repairing a flat bicycle tire",
    "bus": "riding on a bus",
    "cake": "baking a cake",
    "flight": "flying in an airplane",
    "grocery": "going grocery shopping",
    "haircut": "getting a hair cut",
    "library": "borrowing a book from the library",
    "train": "going on a train",
    "tree": "planting a tree",
}
PREFIXES: dict[Layer, str] = {"events": "ScrEv_", "participants": "ScrPart_"}
CLASSES: dict[Layer, dict[MentionKind, str]] = {
    "events": {
        MentionKind.EVOKING: "Evoking",
        MentionKind.RELATED: "RelNScrEv",
        MentionKind.UNRELATED: "UnrelEv",
    },
    "participants": {
        MentionKind.EVOKING: "Evoking",
        MentionKind.RELATED: "ScrPart_other",
        MentionKind.UNRELATED: "NPart",
    },
}
KINDS = {name: kind for names in CLASSES.values() for kind, name in names.items()}
KINDS["ScrEv_other"] = MentionKind.RELATED
# The DTD has no attribute for this, but allows any processing instruction.
AUTOMATIC = re.compile(rb"<\?automatic-labels ([^?]*)\?>")
BY_MODEL = re.compile(rb"<\?model-labels ([\w%./~-][^?]*)\?>")
"""It holds the model's name, percent-encoded, and then the ids."""
UNKNOWN_CONFIDENCE = 0.5


@dataclass(frozen=True, slots=True)
class InScriptToken:
    id: str
    content: str
    pos: str | None = None
    lemma: str | None = None
    dep: str | None = None
    head: str | None = None
    """The id of the token that it depends on. It is given exactly where `dep` is."""


@dataclass(frozen=True, slots=True)
class InScriptSentence:
    id: str
    tokens: tuple[InScriptToken, ...]


@dataclass(frozen=True, slots=True)
class InScriptLabel:
    id: str
    name: str
    text: str
    first: str
    last: str | None = None
    """The id of its last token, as `first` is of its first. A label of one token has none."""


@dataclass(frozen=True, slots=True)
class InScriptChain:
    labels: tuple[str, ...]
    name: str | None = None


@dataclass(frozen=True, slots=True)
class InScriptStory:
    name: str
    """The stem of its file's name, which is the story's id everywhere else: "cake_002"."""
    id: str
    scenario: str
    content: str
    sentences: tuple[InScriptSentence, ...]
    participants: tuple[InScriptLabel, ...] = ()
    events: tuple[InScriptLabel, ...] = ()
    chains: tuple[InScriptChain, ...] = ()

    @property
    def text(self) -> str:
        """The text that offsets count in: the tokens joined by spaces, a sentence a line."""
        lines = (" ".join(token.content for token in one.tokens) for one in self.sentences)
        return "".join(f"{line}\n" for line in lines)

    def labels(self, layer: Layer) -> tuple[InScriptLabel, ...]:
        return self.events if layer == "events" else self.participants

    def token_spans(self) -> dict[str, tuple[int, int]]:
        spans, start = {}, 0
        for sentence in self.sentences:
            for token in sentence.tokens:
                spans[token.id] = start, start + len(token.content)
                start += len(token.content) + 1
            start += not sentence.tokens
        return spans


@dataclass(frozen=True, slots=True)
class InScriptFile:
    story: InScriptStory
    automatic: Collection[str] = ()
    """The ids of the labels that no person has confirmed."""
    models: Mapping[str, str] = field(default_factory=dict)
    """For those of them that a chat model gave, its name."""

    @classmethod
    def read(cls, source: Source) -> "InScriptFile":
        found = AUTOMATIC.search(source.data)
        automatic = found[1].decode(errors="replace").split() if found else ()
        said = (one.decode(errors="replace").split() for one in BY_MODEL.findall(source.data))
        models = {id: unquote(name) for name, *ids in said for id in ids}
        return cls(read_inscript(source), frozenset(automatic), models)

    @property
    def has_labels(self) -> bool:
        """Whether any label is a person's. Otherwise a fresh mapping is worth more."""
        labels = (*self.story.participants, *self.story.events)
        return any(label.id not in self.automatic for label in labels)

    def with_id(self, story_id: str) -> "InScriptFile":
        return replace(self, story=replace(self.story, id=story_id))

    def xml(self) -> bytes:
        labels = (*self.story.participants, *self.story.events)
        ids = " ".join(label.id for label in labels if label.id in self.automatic)
        notes = [f"<?automatic-labels {ids}?>\n"] if ids else []
        for name in sorted(set(self.models.values())):
            ids = " ".join(label.id for label in labels if self.models.get(label.id) == name)
            notes.append(f"<?model-labels {quote(name, errors='replace')} {ids}?>\n")
        return inscript_xml(self.story) + "".join(notes).encode()

    def mentions(self) -> MappedStory:
        """The story with one mention for each label, in the file's order.

        InScript labels both "chocolate cake" and its "cake", so two mentions may share a head.
        """
        story, spans = self.story, self.story.token_spans()
        chains = {id: number for number, chain in enumerate(story.chains) for id in chain.labels}

        def fields(label: InScriptLabel, layer: Layer) -> dict[str, Any]:
            is_automatic = label.id in self.automatic
            type, kind = _meaning(label, PREFIXES[layer])
            return {
                "start": spans[label.first][0],
                "end": spans[label.last or label.first][1],
                "type": type,
                "kind": kind,
                "confidence": UNKNOWN_CONFIDENCE if is_automatic else 1.0,
                "confirmed": not is_automatic,
            }

        events = tuple(
            EventMention(**fields(one, "events"), model=self.models.get(one.id))
            for one in story.events
        )
        participants = tuple(
            ParticipantMention(**fields(one, "participants"), chain=chains.get(one.id))
            for one in story.participants
        )
        record = StoryRecord(story.name, story.text, story.scenario)
        return MappedStory(record, story.scenario, events, participants)


def read_inscript(source: Source) -> InScriptStory:
    root = parse_xml(source)
    if root.tag != "story" or root.find("text/sentences") is None:
        message = "This is not an InScript story, which has <story>, <text> and <sentences>."
        raise place_of(source, root).refusal(message)
    story = InScriptStory(
        PurePath(source.name).stem,
        attribute(source, root, "id"),
        attribute(source, root, "scenario"),
        root.findtext("text/content", ""),
        tuple(_sentence(source, one) for one in root.iterfind("text/sentences/sentence")),
        tuple(_label(source, one) for one in root.iterfind("annotations/participants/label")),
        tuple(_label(source, one) for one in root.iterfind("annotations/events/label")),
        tuple(_chain(source, one) for one in root.iterfind("annotations/chains/chain")),
    )
    for element, fault in _broken_references(source, root):
        raise place_of(source, element).refusal(fault)
    return story


def inscript_xml(story: InScriptStory) -> bytes:
    root = etree.Element("story", id=story.id, scenario=story.scenario)
    text = _add(root, "text")
    _add(text, "content").text = story.content
    sentences = _add(text, "sentences")
    for sentence in story.sentences:
        element = _add(sentences, "sentence", id=sentence.id)
        for token in sentence.tokens:
            _add_token(element, token)
    annotations = _add(root, "annotations")
    _add_labels(annotations, "participant", story.participants)
    _add_labels(annotations, "event", story.events)
    chains = _add(annotations, "chains")
    for chain in story.chains:
        _add(chains, "chain", elements=" ".join(chain.labels), name=chain.name)
    return etree.tostring(
        root, encoding="UTF-8", xml_declaration=True, pretty_print=True, doctype=DOCTYPE
    )


def _sentence(source: Source, element: Element) -> InScriptSentence:
    tokens = tuple(_token(source, token) for token in element.iterfind("token"))
    return InScriptSentence(attribute(source, element, "id"), tokens)


def _token(source: Source, element: Element) -> InScriptToken:
    parts = {part.tag: part for part in element}
    fields = (("pos", "type"), ("lemma", "type"), ("dep", "type"), ("dep", "head"))
    return InScriptToken(
        attribute(source, element, "id"),
        attribute(source, element, "content"),
        *(attribute(source, parts[tag], name) if tag in parts else None for tag, name in fields),
    )


def _label(source: Source, element: Element) -> InScriptLabel:
    id, name, text, first = (attribute(source, element, key) for key in LABEL_ATTRIBUTES)
    return InScriptLabel(id, name, text, first, element.get("to"))


def _chain(source: Source, element: Element) -> InScriptChain:
    return InScriptChain(tuple(attribute(source, element, "elements").split()), element.get("name"))


def _broken_references(source: Source, root: Element) -> Iterator[tuple[Element, str]]:
    places: dict[str, dict[str | None, int]] = {"token": {}, "label": {}}
    in_sentences = set(root.iterfind("text/sentences/sentence/token"))
    for element in root.iter("token", "label"):
        if element.tag == "token" and element not in in_sentences:
            yield element, "The token stands outside a <sentence>. Move it into one."
        known, name = places[element.tag], element.get("id")
        if name in known:
            yield element, f'Two {element.tag}s have the id "{name}". Give each its own.'
        known[name] = len(known)
    tokens = places["token"]
    for label in root.iter("label"):
        first, last = label.get("from"), label.get("to", label.get("from"))
        for name in (name for name in (first, last) if name not in tokens):
            yield label, f'The label points at the token "{name}", which is not there.'
        if tokens[last] < tokens[first]:
            yield label, 'The label ends before it starts. Swap "from" and "to".'
    for chain in root.iter("chain"):
        for name in attribute(source, chain, "elements").split():
            if name not in places["label"]:
                yield chain, f'The chain holds the label "{name}", which is not there.'


def _add(parent: Element, tag: str, **attributes: str | None) -> Element:
    given = {name: value for name, value in attributes.items() if value is not None}
    return etree.SubElement(parent, tag, given)


def _add_token(sentence: Element, token: InScriptToken) -> None:
    element = _add(sentence, "token", content=token.content, id=token.id)
    for tag, value in (("pos", token.pos), ("lemma", token.lemma)):
        if value is not None:
            _add(element, tag, type=value)
    if token.dep is not None:
        _add(element, "dep", head=token.head, type=token.dep)


def _add_labels(annotations: Element, layer: str, labels: tuple[InScriptLabel, ...]) -> None:
    parent = _add(annotations, f"{layer}s")
    for label in labels:
        span = {"from": label.first, "to": label.last}
        _add(parent, "label", **span, id=label.id, name=label.name, text=label.text, type=layer)


def _meaning(label: InScriptLabel, prefix: str) -> tuple[str | None, MentionKind]:
    if label.name.startswith(prefix) and label.name not in KINDS:
        return label.name.removeprefix(prefix), MentionKind.SCRIPT
    return None, KINDS.get(label.name, MentionKind.UNRELATED)
