"""A story as the page's JavaScript gets it. Offsets count code points."""

from typing import Any

from django.contrib.auth.models import User
from django.utils import timezone

from loomcore.services.history import Kind
from textmapping.corrections.entailments import OUTDATED
from textmapping.corrections.statements import span_of
from textmapping.entailment.evidence import Entailment
from textmapping.models import Correction
from textmapping.services.permissions import MAY_CORRECT
from textmapping.services.stories import StoredStory
from textmapping.stories.mentions import LAYERS, Layer, Mention

Document = dict[str, Any]
LINES_SHOWN = 30


def story_document(stored: StoredStory, user: User) -> Document:
    mapped, log = stored.mapped, stored.log
    imported = _imported_names(stored)
    return {
        "text": stored.row.text,
        "words": [(token.start, token.end) for token in stored.words.tokens],
        "version": stored.mapping.version_id,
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


def _imported_names(stored: StoredStory) -> dict[tuple[Layer, tuple[int, int]], str]:
    if not (reference := stored.reference):
        return {}
    given = reference.mentions()
    return {
        (layer, span_of(mention)): label.name
        for layer in LAYERS
        for label, mention in zip(
            getattr(reference.story, layer), getattr(given, layer), strict=True
        )
    }


def _mention(
    stored: StoredStory, mention: Mention, layer: Layer, imported: dict[Any, str]
) -> Document:
    entailment = getattr(mention, "entailment", None)
    return {
        "layer": layer,
        "span": span_of(mention),
        "type": mention.type,
        "kind": mention.kind,
        "confidence": mention.confidence,
        "candidates": mention.candidates,
        "confirmed": mention.confirmed,
        "chain": getattr(mention, "chain", None),
        "entailment": entailment and _entailment(entailment),
        "wasLabelled": stored.outdated.get((layer, span_of(mention))),
        "imported": imported.get((layer, span_of(mention))),
    }


def _entailment(stored: Document) -> Document:
    found = Entailment.from_json(stored)
    document = found.to_json() | {OUTDATED: OUTDATED in stored}
    for index, pair in enumerate(document["words"]):
        pair["choices"] = found.choices(index)
    return document


def _line(line: Correction) -> Document:
    return {
        "author": line.author_name,
        "deed": line.summary,
        "time": timezone.localtime(line.created_at).strftime("%d %b, %H:%M"),
    }
