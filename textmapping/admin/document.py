"""The JSON documents from which the story page draws itself. Offsets count code points."""

from collections.abc import Mapping
from typing import Any

from django.contrib.auth.models import User
from django.utils import timezone

from alignment.script.thinning import readable_count, strong_edges
from loomcore.services.history import Kind
from textmapping.corrections.entailments import OUTDATED, paired_words
from textmapping.corrections.statements import span_of
from textmapping.entailment.evidence import Entailment
from textmapping.models import Correction
from textmapping.services.permissions import MAY_CORRECT
from textmapping.services.stories import StoredStory
from textmapping.stories.mentions import LAYERS, EventMention, Layer, Mention, ParticipantMention

Document = dict[str, Any]
LINES_SHOWN = 30


def story_document(stored: StoredStory, user: User) -> Document:
    mapped, log = stored.mapped, stored.log
    imported = _imported_names(stored)
    return {
        "text": stored.row.text,
        "words": [(token.start, token.end) for token in stored.words.tokens],
        "version": stored.mapping.version_id or 0,
        "types": {layer: list(stored.choices[layer].items()) for layer in LAYERS},
        "mentions": {
            x: [_mention(stored, one, x, imported) for one in mapped.mentions(x)] for x in LAYERS
        },
        "implied": [[one.type, one.offset, one.probability] for one in mapped.implied],
        "seen": log.history.number,
        "history": [_line(line) for line in stored.history.lines[: -LINES_SHOWN - 1 : -1]],
        "mayEdit": user.has_perm(MAY_CORRECT),
        "mayUndo": log.next_reversal(Kind.UNDO, user).edit is not None,
        "mayRedo": log.next_reversal(Kind.REDO, user).edit is not None,
    }


def graph_document(stored: StoredStory) -> Document | None:
    """Describe the script that the story is mapped to. An edge names its events by their rows."""
    if not (script := stored.types.script):
        return None
    rows = {event.id: row for row, event in enumerate(script.events)}
    edges = strong_edges(script, readable_count(script))
    return {
        "events": [[event.id, event.label, event.support] for event in script.events],
        "edges": [[rows[edge.before], rows[edge.after], edge.count] for edge in edges],
        "sequences": script.sequence_count,
    }


def _imported_names(stored: StoredStory) -> dict[tuple[Layer, tuple[int, int]], str]:
    """Find the name that an imported InScript file gave each of its mentions."""
    if not (reference := stored.reference):
        return {}
    given = reference.mentions()
    return {
        (layer, span_of(mention)): label.name
        for layer in LAYERS
        for label, mention in zip(reference.story.labels(layer), given.mentions(layer), strict=True)
    }


def _mention(
    stored: StoredStory, mention: Mention, layer: Layer, imported: dict[Any, str]
) -> Document:
    entailment = mention.entailment if isinstance(mention, EventMention) else None
    return {
        "layer": layer,
        "span": span_of(mention),
        "type": mention.type,
        "kind": mention.kind,
        "confidence": mention.confidence,
        "candidates": mention.candidates,
        "confirmed": mention.confirmed,
        "model": mention.model if isinstance(mention, EventMention) else None,
        "chain": mention.chain if isinstance(mention, ParticipantMention) else None,
        "entailment": entailment and _entailment(entailment),
        "wasLabelled": stored.outdated.get((layer, span_of(mention))),
        "imported": imported.get((layer, span_of(mention))),
    }


def _entailment(stored: Mapping[str, Any]) -> Document:
    found = Entailment.from_json(stored)
    document = found.to_json()
    for index, pair in enumerate(document["words"]):
        pair["choices"] = found.choices(index)
    return document | {OUTDATED: OUTDATED in stored, "seen": (found.event, paired_words(found))}


def _line(line: Correction) -> Document:
    return {
        "author": line.author_name,
        "deed": line.summary,
        "time": timezone.localtime(line.created_at).strftime("%d %b, %H:%M"),
    }
